/* Finds what __qualname__ has before a function's name, since a code object of 3.10 lacks that. */
#pragma once

#include <seam/adapter.h>

/* As SeamLanguage.find_prefix. */
void python_find_prefix(const char *text, const SeamFunctionInfo *function, char *prefix,
                        size_t size);
