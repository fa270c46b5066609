/* A module's function symbols. An address gets one only if it lies within it. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "symbolize/elf_file.h"

typedef struct Symbol {
    uint64_t start;
    uint64_t size;
    const char *name;
    const char *file; /* for a static function, the source file's name */
    bool is_global;
    bool is_weak;
    bool is_in_full_table; /* it is a function, and so would any after it have a symbol */
} Symbol;

/* They are sorted by start, and of those at one start, the best name is last. */
typedef struct Symbols {
    ARRAY(Symbol) sorted;
    Dwfl *session; /* which may own the names */
} Symbols;

/* From the file's full table, its dynamic one, or .gnu_debugdata. The file must outlast them. */
void symbols_load(Symbols *symbols, const ElfFile *elf_file);
void symbols_free(Symbols *symbols);

/*
 * A symbol without a size counts if it is at `function_start`, or that is unknown and the file is
 * not stripped. NULL if there is none.
 */
const Symbol *symbols_find(const Symbols *symbols, uint64_t address, uint64_t function_start);
