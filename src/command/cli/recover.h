/* The part of `seam recover` that runs by itself when a recording is killed. */
#pragma once

#include <stdbool.h>

/* Waits until the process that this one was forked from is gone, and saves what it has left. */
void recover_parents(bool is_quiet);
