/*
 * The watchdog is an idle process outside our process group. If we end without stopping it, it
 * saves what is in the spool and removes our files.
 */
#pragma once

#include <stdbool.h>

/*
 * Call it while this process has one thread, and before the recording makes any file. It first
 * sweeps up after recordings whose watchdogs were killed too. The result is for CollectOptions.
 */
struct Spool *watchdog_start(const char *output, bool is_in_periods, bool is_quiet);

/* Call it once the profile is saved, or never will be. An exit with an error calls it too. */
void watchdog_stop(void);
