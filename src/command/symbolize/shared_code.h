/*
 * Linkers and compilers merge functions whose code is identical. The time of such code may be that
 * of any of them, so its name says so.
 */
#pragma once

#include "symbolize/symbols.h"

/*
 * Such as "shared with parse, scan", for the code of `symbol`, which is shown as `name`. NULL if
 * its other symbols are mere aliases. The caller frees it.
 */
char *shared_code_note(const ElfFile *file, const Symbols *symbols, const Symbol *symbol,
                       const char *name);
