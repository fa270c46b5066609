/* The recording of this process. */
#pragma once

#include <stdbool.h>

#include "record/thread.h"

/* Joins the recording in the file at `path`, and samples the calling thread. Call it once. */
bool recorder_start(const char *path);

/* On a new thread: samples it until it exits, however it does. Takes `thread` over. */
void recorder_adopt_thread(Thread *thread);
