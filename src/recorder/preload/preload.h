/* What `seam record` injects. Its wrappers take the place of libc's functions of the same names. */
#pragma once

#include <stdbool.h>

#define WRAPPER __attribute__((visibility("default")))

/*
 * Starts the recorder unless that has been tried, and returns whether it runs. Wrappers call this:
 * another library's constructor may reach them before ours has run.
 */
bool preload_start(void);

/* The value of WIRE_VARIABLE, and this library's entry in LD_PRELOAD. */
const char *preload_recording(void);
const char *preload_library(void);
