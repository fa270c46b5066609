/* A Go module's program headers, which no stripping removes. */
#pragma once

#include <elf.h>

#include "kit/memory.h"

/*
 * Call it with each `index` from zero on, until it returns false. From the first PT_LOAD on,
 * `*bias` is what the process adds to the file's addresses.
 */
static inline bool go_module_segment(const SeamModule *module, size_t index, Elf64_Phdr *segment,
                                     uintptr_t *bias) {
    const SeamMemory *memory = module_memory(module);
    Elf64_Ehdr header;
    if (!READ(memory, module->start, &header) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        index >= header.e_phnum ||
        !READ_AT(memory, module->start + header.e_phoff, index, segment)) {
        return false;
    }
    if (segment->p_type == PT_LOAD && segment->p_offset == 0) {
        *bias = module->start - segment->p_vaddr;
    }
    return true;
}
