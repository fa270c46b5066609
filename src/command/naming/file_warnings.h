/* Warnings that may hold for many files. Each is said once, with a count. */
#pragma once

#include "base/interner.h"

/* A zeroed one is empty. */
typedef struct FileWarnings {
    Interner texts;
    ARRAY(Interner) paths; /* for each text */
} FileWarnings;

/* The text is what would follow "FILE has". */
__attribute__((format(printf, 3, 4))) void
file_warnings_add(FileWarnings *warnings, const char *path, const char *format, ...);

/* Adds a sentence for each text to `sentences`. */
void file_warnings_write(const FileWarnings *warnings, Interner *sentences);

void file_warnings_free(FileWarnings *warnings);
