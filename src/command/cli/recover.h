#pragma once

#include <stdbool.h>

/* Waits until the process that this one was forked from is gone, and saves what it has left. */
void recover_parents(bool is_quiet);
