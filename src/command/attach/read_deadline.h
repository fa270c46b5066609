/*
 * A script is read after its sample. If we have had to wait for a processor, we may have got the
 * thread's own, which it gives up at some system calls more often than elsewhere. So we ask to be
 * run at once, and say so if that has not worked.
 */
#pragma once

#include "base/clock.h"
#include "capture/capture.h"
#include "system/proc_thread.h"

/* A script that is read this long after its sample may be in another phase. */
#define READ_DEADLINE (20 * MILLISECOND)

/* It starts as zero. */
typedef struct ReadDeadline {
    bool has_asked;
    int64_t read_count; /* these two start again from time to time */
    int64_t late_count;
} ReadDeadline;

/* Call it only once the program has started, which would inherit this. */
void read_deadline_ask_to_go_first(ReadDeadline *read_deadline);

/* Whether the thread's script can still be read for its sample at `time`. */
bool read_deadline_allows(ReadDeadline *read_deadline, Capture *capture, int64_t time,
                          ProcThread *thread);
