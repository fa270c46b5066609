/* The metric `task`: each task's elapsed time, under its chain of awaits. */
#include "assemble/assembly.h"
#include "base/clock.h"
#include "model/numbers.h"

/* By the id of a stack: whether nearly all its time is that of tasks that only idled. */
static Interner find_idle_stacks(const TaskLog *log) {
    enum { MOST_OTHER_PART = 10 };
    Interner lengths = INTERNER_OF(int64_t);
    Interner totals = INTERNER_OF(int64_t);
    Interner idle = {0};
    ARRAY_EACH(wait, &log->long_waits)
        *(int64_t *)ids_put(&lengths, wait->stack) +=
            task_log_is_long(log, wait->length) ? wait->length : 0;
    ARRAY_EACH(time, &log->times)
        *(int64_t *)ids_put(&totals, time->place.stack) += time->value;
    INTERNER_EACH(index, &lengths) {
        const WireId stack = ids_at(&lengths, index);
        const int64_t total = *(int64_t *)ids_put(&totals, stack);
        if (total - *(int64_t *)interner_at(&lengths, index) <= total / MOST_OTHER_PART) {
            interner_add(&idle, &stack, sizeof stack);
        }
    }
    interner_free(&lengths);
    interner_free(&totals);
    return idle;
}

static StackId find_stack(Assembly *assembly, TaskPlace place, const Interner *idle) {
    Naming *naming = &assembly->naming;
    const RawSample *raw = samples_find(&naming->samples, place.stack);
    const StackId stack = raw ? layering_stack(&assembly->layering, raw->stack) : 0;
    if (place.is_running && stack) {
        return stack;
    }
    const StackId awaiting = layering_push_placeholder(naming, stack, "(await)", SEAM_LAYER_WAIT);
    return ids_have(idle, place.stack)
               ? layering_push_hidden(naming, awaiting, PROFILE_IDLE_TASK, SEAM_LAYER_WAIT)
               : awaiting;
}

static void warn_of_low_rate(Assembly *assembly, const TaskLog *log) {
    enum { NOTICEABLE_PART = 4 };
    if (log->late_count > 0 &&
        log->late_time > (log->last_time - log->first_time) / NOTICEABLE_PART) {
        NAMING_WARN(&assembly->naming,
                    "There were up to %s tasks, so Seam lowered its rate for them to one look in "
                    "%s. Record for longer to see brief awaits.",
                    number_count((int64_t)log->most_tasks).text,
                    number_time(log->late_time / log->late_count).text);
    }
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Entry *)left)->time, ((const Entry *)right)->time);
}

void assembly_add_tasks(Assembly *assembly) {
    const TaskLog *log = &assembly->capture->period.tasks;
    Profile *profile = assembly->profile;
    if (log->times.count == 0) {
        return;
    }
    Interner idle = find_idle_stacks(log);
    Dataset dataset = {.metric = profile_add_string(profile, "task"),
                       .unit = profile_add_string(profile, "nanoseconds")};
    ARRAY_EACH(time, &log->times) {
        const ThreadId thread = assembly_thread(assembly, time->place.thread)->id;
        ARRAY_PUSH(&dataset.entries, (Entry){.time = (time->time - assembly->options->start) /
                                                     MICROSECOND * MICROSECOND,
                                             .value = time->value / MICROSECOND * MICROSECOND,
                                             .thread = thread,
                                             .stack = find_stack(assembly, time->place, &idle),
                                             .samples = time->samples});
    }
    ARRAY_SORT(&dataset.entries, compare_times, NULL);
    ARRAY_PUSH(&profile->datasets, dataset);
    warn_of_low_rate(assembly, log);
    interner_free(&idle);
}
