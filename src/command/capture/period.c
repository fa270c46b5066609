#include "capture/period.h"

#include <errno.h>
#include <signal.h>

#include "base/clock.h"
#include "capture/needed.h"
#include "wire/code.h"

void period_note_living(Capture *capture, bool is_by_wall) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    Interner exited = {0};
    ARRAY_EACH(remainder, &capture->processes.remainders) {
        if (!remainder->before_exec) {
            ids_add(&exited, remainder->thread);
        }
    }
    INTERNER_EACH(id, &capture->processes.threads) {
        const WireThread *thread =
            &((const RawThread *)interner_at(&capture->processes.threads, id))->wire;
        if (thread->id && (!is_by_wall || thread->origin == WIRE_BY_LIBRARY) &&
            !ids_have(&exited, thread->id) && thread_is_running(capture, thread)) {
            capture_note_alive(capture, thread->id, now);
        }
    }
    interner_free(&exited);
}

typedef struct Handover {
    const Capture *old;
    const Ended *ended;
    Needed needed;
    Capture next;
} Handover;

/* The set that must have the first field of a kind of record, which is then an id. */
static const Interner *owners_of(const Needed *needed, WireType type) {
    switch (type) {
    case WIRE_THREAD:
    case WIRE_THREAD_NAME:
    case WIRE_THREAD_POINTER:
        return &needed->threads;
    case WIRE_PROCESS:
        return &needed->processes;
    case WIRE_MODULE:
    case WIRE_MARK:
    case WIRE_SYMBOL:
        return &needed->modules;
    case WIRE_FUNCTION:
    case WIRE_LOADS:
    case WIRE_INSTRUCTION:
        return &needed->functions;
    case WIRE_BLOB:
    case WIRE_SCRIPT_TEXT:
        return &needed->blobs;
    default:
        return NULL;
    }
}

/* A thread's name and a walker thread's state come again whenever they change. */
static bool is_outdated(const Capture *capture, const WireRecord *head) {
    const WireThread *thread = (const WireThread *)(head + 1);
    const WireThreadName *name = (const WireThreadName *)(head + 1);
    const WireWalkerThread *walker = (const WireWalkerThread *)(head + 1);
    return (head->type == WIRE_THREAD &&
            thread->revision < capture_raw_thread(capture, thread->id)->wire.revision) ||
           (head->type == WIRE_THREAD_NAME &&
            name->id < capture_raw_thread(capture, name->thread)->name_id) ||
           (head->type == WIRE_WALKER_THREAD &&
            walker->id < capture_process(capture, walker->process)->walker_thread.id);
}

static bool is_warning_current(const Needed *needed, const WireProcessWarning *warning) {
    return warning->process ? ids_have(&needed->running, warning->process)
                            : warning->pid > 0 && (kill(warning->pid, 0) == 0 || errno == EPERM);
}

static bool are_arguments_needed(const Needed *needed, const WireArguments *arguments) {
    return arguments->exec_time
               ? interner_find(&needed->exec_times, &arguments->exec_time, sizeof(int64_t))
               : ids_have(&needed->processes, arguments->process);
}

/* Whether the next period gets the record as it is. */
static bool is_needed(const Handover *handover, const WireRecord *head) {
    const Needed *needed = &handover->needed;
    const Interner *owners = owners_of(needed, head->type);
    const void *body = head + 1;
    switch (head->type) {
    case WIRE_RUNTIME:
        return ids_have(&needed->processes, ((const WireRuntime *)body)->process);
    case WIRE_WALKER_THREAD:
        return ids_have(&needed->processes, ((const WireWalkerThread *)body)->process);
    case WIRE_EXEC:
        return interner_find(&needed->exec_times, &((const WireExec *)body)->time, sizeof(int64_t));
    case WIRE_ARGUMENTS:
        return are_arguments_needed(needed, body);
    case WIRE_EXIT:
        return ((const WireExit *)body)->time > handover->ended->end;
    case WIRE_PROCESS_WARNING:
        return is_warning_current(needed, body);
    case WIRE_SOURCE_FOLDER:
        return true;
    default:
        return owners && ids_have(owners, *(const WireId *)body);
    }
}

/* A function may be listed again, and the capture does not notice copies of instructions. */
static bool is_new(Interner *instructions, const WireRecord *head) {
    const uint32_t known = interner_count(instructions);
    return head->type != WIRE_INSTRUCTION || interner_add(instructions, head, head->size) > known;
}

static void carry_records(Handover *handover) {
    Interner instructions = {0};
    INTERNER_EACH(id, &handover->old->records) {
        const WireRecord *head = capture_record(handover->old, id);
        if (head && is_needed(handover, head) && !is_outdated(handover->old, head) &&
            is_new(&instructions, head)) {
            capture_add_records(&handover->next, (const unsigned char *)head, head->size);
        }
    }
    interner_free(&instructions);
    INTERNER_EACH(index, &handover->next.definitions.functions) {
        RawFunction *function = interner_at(&handover->next.definitions.functions, index);
        function->owner = *(const WireId *)ids_put(&handover->needed.owners, function->wire.id);
        function->idle_sweeps = needed_idle_sweeps(
            &handover->needed, ids_get(&handover->old->definitions.functions, function->wire.id));
    }
}

/* A thread may have ended just as the period did. Its nodes then come in the next. */
static void carry_counts(Handover *handover) {
    const Interner *counts = &handover->old->counts_so_far;
    INTERNER_EACH(index, counts) {
        const WireEarlierCounts *node = interner_at(counts, index);
        if (ids_have(&handover->needed.threads, node->thread)) {
            capture_send(&handover->next, WIRE_EARLIER_COUNTS, node, sizeof *node, NULL, 0);
        }
    }
}

/* Code that has moved is loaded where it is now. */
static void carry_code_event(Handover *handover, WireId process, const CodeEvent *event) {
    const RawCode *code =
        event->code ? code_log_at(&handover->old->definitions.code, event->code) : NULL;
    if (code) {
        WireCodeLoad load = *(const WireCodeLoad *)(code->record + 1);
        load.time = event->time;
        load.start = event->to;
        capture_send(&handover->next, WIRE_CODE_LOAD, &load, sizeof load,
                     (const char *[]){code->name, code->tier}, 2);
    } else {
        const WireCodeChange change = {process, event->time, event->from, event->to};
        capture_send(&handover->next, WIRE_CODE_CHANGE, &change, sizeof change, NULL, 0);
    }
}

static void carry_code(Handover *handover) {
    const Interner *by_process = &handover->needed.code_events;
    INTERNER_EACH(index, by_process) {
        const CodeEvents *events = interner_at(by_process, index);
        ARRAY_EACH(event, events)
            carry_code_event(handover, ids_at(by_process, index), event);
    }
}

/* `times` gets, by thread, the CPU time that the period has had. */
static void carry_samples(Handover *handover, Interner *times) {
    const Samples *samples = &handover->old->samples;
    ARRAY_EACH(sample, &samples->all) {
        if (needed_has_sample(&handover->needed, sample, handover->ended)) {
            capture_copy_sample(&handover->next, samples, *sample);
        } else if (!sample->id) {
            *(int64_t *)ids_put(times, sample->thread) += sample->weight;
        }
    }
}

/* A remainder that the period has had stays without its time, to tell how its thread ended. */
static void carry_remainders(Handover *handover, Interner *times) {
    ARRAY_EACH(each, &handover->old->processes.remainders) {
        WireRemainder remainder = *each;
        const RawThread *thread = capture_raw_thread(handover->old, remainder.thread);
        if (remainder.time <= handover->ended->end) {
            const int64_t used =
                remainder.cpu_clock - thread->wire.cpu_clock - thread->earlier.cpu_time;
            int64_t *time = ids_put(times, remainder.thread);
            *time = MAX(*time, used);
            remainder.user = remainder.kernel = 0;
        }
        if (ids_have(&handover->needed.threads, remainder.thread)) {
            capture_send(&handover->next, WIRE_REMAINDER, &remainder, sizeof remainder, NULL, 0);
        }
    }
}

static void carry_threads(Handover *handover) {
    Interner times = INTERNER_OF(int64_t);
    carry_samples(handover, &times);
    carry_remainders(handover, &times);
    INTERNER_EACH(index, &handover->needed.threads) {
        const WireId id = ids_at(&handover->needed.threads, index);
        const RawThread *thread = capture_raw_thread(handover->old, id);
        const WireEarlierPeriods earlier = {
            .thread = id,
            .has_start = thread->wire.id && thread->wire.time <= handover->ended->end,
            .cpu_time = thread->earlier.cpu_time + *(const int64_t *)ids_put(&times, id),
            .last_seen = thread->last_seen};
        capture_send(&handover->next, WIRE_EARLIER_PERIODS, &earlier, sizeof earlier, NULL, 0);
    }
    handover->next.processes.new_threads.count = 0;
    interner_free(&times);
}

bool period_begin_next(Capture *capture, const Waits *waits, const Ended *ended) {
    Handover handover = {capture, ended, .needed = needed_find(capture, waits, ended)};
    handover.next = capture_succeed(capture);
    FileCache *files = handover.next.files;
    sources_keep_functions(&files->sources, &handover.needed.functions);
    carry_records(&handover);
    carry_code(&handover);
    carry_threads(&handover);
    carry_counts(&handover);
    symbolizer_forget(&files->symbolizer);
    images_forget(&files->images);
    needed_free(&handover.needed);
    capture_free(capture);
    *capture = handover.next;
    return handover.needed.sweeps;
}
