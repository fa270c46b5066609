/* What an ELF file holds at its addresses. Each result lasts as long as the file is open. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "base/array.h"

/* The bytes from `address` to the end of its segment, or NULL. */
const char *contents_at(Elf *elf, uint64_t address, size_t *size);

/* The size of the function that has an unwind entry starting at `start`, or zero. */
uint64_t contents_function_size(Elf *elf, uint64_t start);

/* A relocation that has a symbol. */
typedef struct Import {
    uint64_t slot;
    uint32_t table;
    uint32_t symbol;
} Import;

typedef ARRAY(Import) Imports;

/* The caller frees the list, whose `items` is never NULL. */
Imports contents_imports(Elf *elf);

/* The symbol whose address the dynamic linker stores at `slot`, or NULL. */
const char *contents_import(Elf *elf, const Imports *imports, uint64_t slot);

bool contents_is_plt(Elf *elf, uint64_t address);
