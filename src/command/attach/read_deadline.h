/*
 * A script is read after its sample. If we have had to wait for a processor, we may have got the
 * thread's own, which it gives up at some system calls more often than elsewhere. So we ask to be
 * run at once. If that does not work, or scripts change as they are read, threads must be stopped.
 */
#pragma once

#include "base/clock.h"
#include "capture/capture.h"
#include "system/proc_thread.h"

/* A script that is read this long after its sample may be in another phase. */
#define READ_DEADLINE (20 * MILLISECOND)

/* It starts as zero, but for `may_stop`. */
typedef struct ReadDeadline {
    bool may_stop;
    bool wants_stops;
    bool has_asked;
    bool is_raised;
    int64_t read_count; /* these two start again from time to time */
    int64_t late_count;
    int64_t result_count;
    int64_t unreadable_count;
} ReadDeadline;

/* Call it only once the program has started, which would inherit this. */
void read_deadline_ask_to_go_first(ReadDeadline *read_deadline);

/* Gives the priority back, which saving does not need. */
void read_deadline_end(ReadDeadline *read_deadline);

/* Call it after each sample whose script was to be read late. */
void read_deadline_note_result(ReadDeadline *read_deadline, bool is_readable);

/* Whether the thread's script can still be read for its sample at `time`. */
bool read_deadline_allows(ReadDeadline *read_deadline, Capture *capture, int64_t time,
                          ProcThread *thread);
