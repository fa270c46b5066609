/* What the next period needs from the capture of one that has ended. */
#pragma once

#include "capture/period.h"

/* Sets of WireIds, but where it says otherwise. */
typedef struct Needed {
    Interner threads;
    Interner processes;
    Interner running; /* processes that still run, and those whose memory they have by a fork */
    Interner stacks;
    Interner exec_times; /* of the calls that started the needed processes */
    Interner modules;
    Interner functions;
    Interner owners; /* from a function to the process that defined it */
    Interner used;   /* the functions that the period referred to */
    bool sweeps;     /* the caches of handles are to be emptied, so that idle functions can go */
    Interner blobs;
    Interner code_events; /* from a process to the CodeEvents that still matter */
    size_t used_code;     /* how many of those load cached code that the period has run */
    size_t idle_code;     /* and how many load other cached code */
} Needed;

/*
 * It includes the stacks of `waits`. What was new or alive in the period is needed for one more,
 * since records that refer to it may be on their way. A process defines a thing once, and may use
 * it at any time, so that lasts as long as the process. Only a function or code that no cache can
 * still have goes sooner.
 */
Needed needed_find(const Capture *capture, const Waits *waits, const Ended *ended);

/* A function's `idle_sweeps` in the next period. */
uint32_t needed_idle_sweeps(const Needed *needed, const RawFunction *function);

void needed_free(Needed *needed);

static inline bool needed_has_sample(const Needed *needed, const RawSample *sample,
                                     const Ended *ended) {
    return sample->id ? sample->id > ended->last_earlier_id || ids_have(&needed->stacks, sample->id)
                      : sample->time > ended->end;
}

/* Whether the kernel still has the thread, in the same program. */
bool thread_is_running(const Capture *capture, const WireThread *thread);
