/* Cuts a recording into periods. A sample is in the period of its time, or the next if it is late.
 */
#pragma once

#include "capture/capture.h"
#include "system/waits.h"

/* A period that has been handed on. */
typedef struct Ended {
    int64_t start;
    int64_t end;
    WireId last_earlier_id;
    bool may_sweep;     /* no call tree tells functions apart by their handles */
    bool follows_sweep; /* the caches of handles were emptied as it began */
} Ended;

/* Notes as alive each thread that the kernel still has, unless the wall clock does that. */
void period_note_living(Capture *capture, bool is_by_wall);

/*
 * Replaces a capture with that of the next period, which has only what it needs of the old one. If
 * it returns true, the caller must empty the caches of handles.
 */
bool period_begin_next(Capture *capture, const Waits *waits, const Ended *ended);
