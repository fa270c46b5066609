/* A capture's command lines of the recorded programs. */
#pragma once

#include "capture/capture.h"

/* For a process that has no recorder. `words` ends with NULL. */
void arguments_send(Capture *capture, WireId process, char *const *words);

/*
 * A process's command line as one text, or NULL if it is unknown. With an `exec_time`, it is that
 * of the program that the process started then. The caller frees it.
 */
char *arguments_text(const Capture *capture, WireId process, int64_t exec_time);
