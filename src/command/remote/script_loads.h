/* Finds the file of a function that the collector defines for another process. */
#pragma once

#include "capture/capture.h"
#include "walk/load_table.h"

/* Does for the collector what loads_send does in the program. */
void remote_loads_send(Capture *capture, LoadTable table, const SeamFunctionInfo *info,
                       SeamFunction function);

/* Where a running process started, by the PWD that it was given, or NULL. The caller frees it. */
char *remote_first_directory(pid_t pid, Root root);
