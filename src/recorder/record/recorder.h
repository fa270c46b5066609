/* The recording of this process. */
#pragma once

#include <stdbool.h>

#include "record/thread.h"

/* Notes what definitions need to know of the process. It does so once, and the rest call it. */
void recorder_prepare(void);

/* Joins the recording in the file at `path`, and samples the calling thread. Call it once. */
bool recorder_start(const char *path);

/* In place of that: samples into the journal, on each thread that calls recorder_sample_here. */
bool recorder_start_alone(int64_t period);
void recorder_sample_here(void);

/* On a new thread: samples it until it exits, however it does. Takes `thread` over. */
void recorder_adopt_thread(Thread *thread);
