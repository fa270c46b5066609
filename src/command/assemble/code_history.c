/*
 * Only sampled addresses matter, and there are few. So each address space's events are played over
 * a sorted array of those, and each address keeps the code that it held while it was sampled.
 */
#include "assemble/code_history.h"

#include "base/memory.h"

typedef struct Occupancy {
    int64_t since;
    RawCodeId code;  /* zero while there is none */
    uint32_t offset; /* of the address in that code */
    bool is_late;
} Occupancy;

typedef ARRAY(Occupancy) Occupancies;

typedef struct Address {
    uint64_t pc;
    int64_t first_seen;
    int64_t last_seen;
    Occupancies occupancies[CODE_SOURCE_COUNT];
} Address;

typedef struct ProcessSamples {
    const RawProcess *process;
    ARRAY(RawSample *) samples;
} ProcessSamples;

typedef struct History {
    const Capture *capture;
    Samples *samples;
    Interner by_pc; /* to Addresses */
    ARRAY(Address *) sorted;
    Interner loaded[CODE_SOURCE_COUNT]; /* from where code starts now to its RawCodeId */
} History;

static int compare_addresses(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE((*(Address *const *)left)->pc, (*(Address *const *)right)->pc);
}

static int compare_occupancies(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Occupancy *)left)->since, ((const Occupancy *)right)->since);
}

static const RawProcess *parent_of(const Capture *capture, const RawProcess *process) {
    return process->wire.forked_from ? capture_process(capture, process->wire.forked_from) : NULL;
}

/* A forked child starts with the code that its parent had. */
static CodeEvents list_events(const Capture *capture, const RawProcess *process) {
    CodeEvents events = {0};
    for (int64_t until = INT64_MAX; process; process = parent_of(capture, process)) {
        ARRAY_EACH(event, &process->code_events) {
            if (event->time <= until) {
                ARRAY_PUSH(&events, *event);
            }
        }
        until = process->wire.time;
    }
    ARRAY_SORT(&events, code_event_compare, NULL);
    return events;
}

static void list_addresses(History *history, const ProcessSamples *sampled) {
    ARRAY_EACH(sample, &sampled->samples) {
        const int64_t time = (*sample)->time;
        samples_list_frames(history->samples, history->samples, (*sample)->stack);
        ARRAY_EACH(frame, &history->samples->frames) {
            if (raw_frame_may_be_generated(frame)) {
                Address *address = interner_put(&history->by_pc, &frame->pc, sizeof frame->pc);
                const bool is_new = address->pc == 0;
                address->pc = frame->pc;
                address->first_seen =
                    is_new || time < address->first_seen ? time : address->first_seen;
                address->last_seen = MAX(address->last_seen, time);
            }
        }
    }
    INTERNER_EACH(id, &history->by_pc)
        ARRAY_PUSH(&history->sorted, interner_at(&history->by_pc, id));
    ARRAY_SORT(&history->sorted, compare_addresses, NULL);
}

/* Of those that come after the last sample only the first is kept, since it may be late. */
static void add_occupancy(const Address *address, Occupancies *occupancies, Occupancy occupancy) {
    if (occupancies->count > 0 && (occupancy.since <= address->first_seen ||
                                   occupancy.since == ARRAY_LAST(occupancies)->since)) {
        *ARRAY_LAST(occupancies) = occupancy;
    } else if (occupancies->count == 0 || ARRAY_LAST(occupancies)->since <= address->last_seen) {
        ARRAY_PUSH(occupancies, occupancy);
    }
}

/* Moves `id` into the addresses from `start` on, or out of those that it still has. */
static void change_occupancy(History *history, const CodeEvent *event, RawCodeId id, uint64_t start,
                             bool is_arriving) {
    const RawCode *code = code_log_at(&history->capture->definitions.code, id);
    const Address *before = &(Address){.pc = start - 1};
    for (size_t i = ARRAY_COUNT_UP_TO(&history->sorted, &before, compare_addresses);
         i < history->sorted.count && history->sorted.items[i]->pc - start < code->length; i++) {
        Address *address = history->sorted.items[i];
        Occupancies *occupancies = &address->occupancies[event->source];
        if (is_arriving) {
            add_occupancy(address, occupancies,
                          (Occupancy){.since = event->time,
                                      .code = id,
                                      .offset = address->pc - start,
                                      .is_late = event->code && (code->flags & SEAM_CODE_LATE)});
        } else if (occupancies->count > 0 && ARRAY_LAST(occupancies)->code == id &&
                   ARRAY_LAST(occupancies)->since <= address->last_seen) {
            add_occupancy(address, occupancies, (Occupancy){.since = event->time});
        }
    }
}

/* Returns the code that started there, or zero. */
static RawCodeId vacate(History *history, const CodeEvent *event, uint64_t start) {
    RawCodeId *loaded = interner_get(&history->loaded[event->source], &start, sizeof start);
    const RawCodeId id = loaded ? *loaded : 0;
    if (id) {
        change_occupancy(history, event, id, start, false);
        *loaded = 0;
    }
    return id;
}

static void play(History *history, const CodeEvent *event) {
    const RawCodeId id = event->code ? event->code : vacate(history, event, event->from);
    if (id && event->to) {
        vacate(history, event, event->to);
        change_occupancy(history, event, id, event->to, true);
        *(RawCodeId *)interner_put(&history->loaded[event->source], &event->to, sizeof event->to) =
            id;
    }
}

/* A file may also list the VM's own code, whose names and layers its adapter knows better. */
static size_t count_sources(const Capture *capture, const RawFrame *frame) {
    ARRAY_EACH(runtime, &capture->processes.runtimes) {
        if (frame->id && frame->id == runtime->wire.module) {
            return BY_RUNTIME + 1;
        }
    }
    return CODE_SOURCE_COUNT;
}

static const Occupancy *find_occupancy(const Address *address, int64_t time, size_t source_count) {
    for (const Occupancies *occupancies = address->occupancies;
         occupancies < address->occupancies + source_count; occupancies++) {
        const size_t next =
            ARRAY_COUNT_UP_TO(occupancies, &(Occupancy){.since = time}, compare_occupancies);
        if (next > 0 && occupancies->items[next - 1].code) {
            return &occupancies->items[next - 1];
        }
        if (next < occupancies->count && occupancies->items[next].is_late) {
            return &occupancies->items[next];
        }
    }
    return NULL;
}

static void rewrite(History *history, RawSample *sample) {
    Samples *samples = history->samples;
    samples_list_frames(samples, samples, sample->stack);
    ARRAY_EACH(frame, &samples->frames) {
        const Occupancy *occupancy =
            raw_frame_may_be_generated(frame)
                ? find_occupancy(interner_get(&history->by_pc, &frame->pc, sizeof frame->pc),
                                 sample->time, count_sources(history->capture, frame))
                : NULL;
        if (occupancy) {
            *frame =
                (RawFrame){.kind = RAW_GENERATED, .id = occupancy->code, .pc = occupancy->offset};
        }
    }
    sample->stack = samples_intern_frames(samples);
}

static void apply_to_process(const Capture *capture, Samples *samples,
                             const ProcessSamples *sampled, const CodeEvents *events) {
    History history = {.capture = capture, .samples = samples, .by_pc = INTERNER_OF(Address)};
    for (int source = 0; source < CODE_SOURCE_COUNT; source++) {
        history.loaded[source] = INTERNER_OF(RawCodeId);
    }
    list_addresses(&history, sampled);
    ARRAY_EACH(event, events)
        play(&history, event);
    ARRAY_EACH(sample, &sampled->samples)
        rewrite(&history, *sample);

    for (int source = 0; source < CODE_SOURCE_COUNT; source++) {
        ARRAY_EACH(address, &history.sorted)
            ARRAY_FREE(&(*address)->occupancies[source]);
        interner_free(&history.loaded[source]);
    }
    ARRAY_FREE(&history.sorted);
    interner_free(&history.by_pc);
}

void code_history_apply(const Capture *capture, Samples *samples) {
    Interner by_process = INTERNER_OF(ProcessSamples);
    for (size_t i = 0; capture->definitions.code.codes.count > 0 && i < samples->all.count; i++) {
        RawSample *sample = &samples->all.items[i];
        const RawThread *thread = capture_raw_thread(capture, sample->thread);
        const RawProcess *process = thread && thread->has_run_unknown_code
                                        ? capture_process_of(capture, sample->thread)
                                        : NULL;
        if (process) {
            ProcessSamples *sampled = interner_put(&by_process, &process->wire.id, sizeof(WireId));
            sampled->process = process;
            ARRAY_PUSH(&sampled->samples, sample);
        }
    }
    INTERNER_EACH(id, &by_process) {
        ProcessSamples *sampled = interner_at(&by_process, id);
        CodeEvents events = list_events(capture, sampled->process);
        if (events.count > 0) {
            apply_to_process(capture, samples, sampled, &events);
        }
        ARRAY_FREE(&events);
        ARRAY_FREE(&sampled->samples);
    }
    interner_free(&by_process);
}
