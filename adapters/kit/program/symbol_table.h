/* Finds a module's static variables and functions, by the symbol table in its file. For hooks. */
#pragma once

#include <elf.h>
#include <seam/adapter.h>

typedef struct SymbolTable {
    const char *file; /* all of it, mapped */
    size_t file_size;
    const Elf64_Sym *symbols;
    size_t count;
    const char *names;
    size_t names_size;
    uintptr_t bias;
} SymbolTable;

/*
 * `one` and `other` name two of the module's exports. The table is empty if the file is stripped,
 * cannot be read, or has those elsewhere because it has been replaced. Close it in any case.
 */
SymbolTable symbol_table_open(const SeamModule *module, const char *one, const char *other);
void symbol_table_close(const SymbolTable *table);

/* The address of `size` bytes or more. Zero unless just one symbol has the name. */
uintptr_t symbol_table_find(const SymbolTable *table, const char *name, size_t size);
