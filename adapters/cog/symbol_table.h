/* Reads the symbol table of a module's file, which is not loaded, and has its static variables. */
#pragma once

#include <elf.h>
#include <stddef.h>
#include <stdint.h>

typedef struct CogSymbolTable {
    const char *file; /* all of it, mapped */
    size_t file_size;
    const Elf64_Sym *symbols;
    size_t count;
    const char *names;
    size_t names_size;
} CogSymbolTable;

/* The table is empty if the file is stripped, or cannot be read. Close it in any case. */
CogSymbolTable cog_symbols_open(const char *path);
void cog_symbols_close(const CogSymbolTable *table);

/* The address in the file of `size` bytes or more. Zero unless just one symbol has the name. */
uintptr_t cog_symbols_find(const CogSymbolTable *table, const char *name, size_t size);
