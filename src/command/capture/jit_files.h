/*
 * Finds the perf maps and jitdumps of the processes that have run unknown code. A file is opened as
 * soon as it is found, since its writer may delete it, and is read at the end.
 */
#pragma once

#include "capture/capture.h"
#include "capture/jitdump.h"

typedef struct JitFiles {
    Interner watches; /* by the WireId of a process */
    ARRAY(struct JitWatch *) living;
} JitFiles;

void jit_files_init(JitFiles *files);

/* Call it after each drain. */
void jit_files_poll(JitFiles *files, Capture *capture);

/* Call it when the capture has moved its processes, and forgotten some. */
void jit_files_forget(JitFiles *files, const Capture *capture);

/* Adds what the files hold to the capture, and frees the rest. */
void jit_files_finish(JitFiles *files, Capture *capture, const TickClock *clock);
