#include "capture/needed_code.h"

typedef ARRAY(int64_t) Times;
typedef ARRAY(uint64_t) Addresses;

/* `loads` has the loads since the last time that matters, by where their code is now. */
static void merge_event(Interner *loads, CodeEvent *event) {
    CodeEvent **load = event->code ? NULL : interner_get(loads, &event->from, sizeof event->from);
    if (load && *load) {
        event->code = event->to ? (*load)->code : 0;
        event->from = 0;
        **load = (CodeEvent){0};
        *load = NULL;
    }
    if (event->to) {
        CodeEvent **occupancy = interner_put(loads, &event->to, sizeof event->to);
        if (*occupancy) {
            **occupancy = (CodeEvent){0};
        }
        *occupancy = event->code ? event : NULL;
    }
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Before `until`, it drops the code that both came and went between two of the `times`. */
static void shorten_history(CodeEvents *events, Times *times, int64_t until) {
    Interner loads = INTERNER_OF(CodeEvent *);
    size_t passed = 0;
    ARRAY_SORT(times, compare_times, NULL);
    ARRAY_SORT(events, code_event_compare, NULL);
    for (size_t i = 0; i < events->count && events->items[i].time < until; i++) {
        for (; passed < times->count && times->items[passed] < events->items[i].time; passed++) {
            interner_free(&loads);
        }
        merge_event(&loads, &events->items[i]);
    }
    ARRAY_KEEP_IF(event, events, event->from || event->to);
    interner_free(&loads);
}

/* A stack that is kept, as a fork's is, needs its process's code as it was at that time. */
static Interner list_needed_times(const Needed *needed, const Capture *capture,
                                  const Ended *ended) {
    Interner by_process = INTERNER_OF(Times);
    ARRAY_EACH(sample, &capture->samples.all) {
        const RawProcess *process = capture_process_of(capture, sample->thread);
        if (process && needed_has_sample(needed, sample, ended)) {
            Times *times = interner_put(&by_process, &process->wire.id, sizeof(WireId));
            ARRAY_PUSH(times, sample->time);
        }
    }
    return by_process;
}

static int compare_addresses(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Those of all processes and all stacks, in order. */
static Addresses list_sampled_addresses(const Samples *samples) {
    Addresses addresses = {0};
    for (RawStackId id = 1; id <= samples_node_count(samples); id++) {
        const RawFrame *frame = &samples_node(samples, id)->frame;
        if (raw_frame_may_be_generated(frame)) {
            ARRAY_PUSH(&addresses, frame->pc);
        }
    }
    ARRAY_SORT(&addresses, compare_addresses, NULL);
    return addresses;
}

static bool has_address_in(const Addresses *addresses, uint64_t start, uint32_t length) {
    const size_t count =
        ARRAY_COUNT_UP_TO(addresses, &(uint64_t){start + length - 1}, compare_addresses);
    return addresses->items && count > 0 && addresses->items[count - 1] >= start;
}

/* Many runtimes never say that code has gone. Since a sweep, they have loaded what still runs. */
static void drop_idle_code(Needed *needed, CodeEvents *events, const CodeLog *log,
                           const Addresses *sampled, const Ended *ended) {
    ARRAY_EACH(event, events) {
        const RawCode *code = event->code ? code_log_at(log, event->code) : NULL;
        if (!code || !(code->flags & SEAM_CODE_CACHED)) {
            continue;
        }
        if (has_address_in(sampled, event->to, code->length)) {
            needed->used_code++;
        } else if (ended->follows_sweep && event->time < ended->start) {
            *event = (CodeEvent){0};
        } else {
            needed->idle_code++;
        }
    }
    ARRAY_KEEP_IF(event, events, event->from || event->to);
}

void needed_find_code(Needed *needed, const Capture *capture, const Ended *ended) {
    Interner all_times = list_needed_times(needed, capture, ended);
    Addresses sampled = list_sampled_addresses(&capture->samples);
    INTERNER_EACH(index, &needed->processes) {
        const WireId id = ids_at(&needed->processes, index);
        const RawProcess *process = capture_process(capture, id);
        CodeEvents *events = ids_put(&needed->code_events, id);
        for (size_t i = 0; process && i < process->code_events.count; i++) {
            ARRAY_PUSH(events, process->code_events.items[i]);
        }
        shorten_history(events, ids_put(&all_times, id), ended->start);
        drop_idle_code(needed, events, &capture->definitions.code, &sampled, ended);
    }
    ARRAY_FREE(&sampled);
    INTERNER_EACH(index, &all_times)
        ARRAY_FREE((Times *)interner_at(&all_times, index));
    interner_free(&all_times);
}
