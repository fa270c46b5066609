/*
 * Remembers the working directory in which a runtime opened each relative path. The runtime keeps
 * only the path, and may have changed directory by the time that a sample meets the file's code.
 */
#pragma once

#include <seam/runtime.h>

/* Of the buckets of walk/load_table.h, for the collector to read. */
uintptr_t loads_address(void);

/* The program has just opened a path for reading. Any thread may call it, but no walker. */
void loads_add(const char *path);
