/* What an ELF file holds at its addresses. Each result lasts as long as the file is open. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

#include "base/interner.h"

/* The bytes from `address` to the end of its segment, or NULL. */
const char *contents_at(Elf *elf, uint64_t address, size_t *size);

/* The size of the function that has an unwind entry starting at `start`, or zero. */
uint64_t contents_function_size(Elf *elf, uint64_t start);

/* From each slot that the dynamic linker fills to its symbol's name or NULL. The caller frees it.
 */
Interner contents_imports(Elf *elf);

bool contents_is_plt(Elf *elf, uint64_t address);
