/* Redirects one module's calls to a function of another, by rewriting its global offset table. */
#include <link.h>
#include <seam/runtime.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "record/link_maps.h"
#include "record/modules.h"
#include "record/signals.h"
#include "syscall/syscall.h"

/* The value of a dynamic tag, or zero. */
static uintptr_t find_tag(const struct link_map *map, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* The dynamic linker has added the bias already, unless the section is read-only. */
static const void *find_table(const struct link_map *map, ElfW(Sxword) tag) {
    const uintptr_t value = find_tag(map, tag);
    return (const void *)(value && value < map->l_addr ? value + map->l_addr : value);
}

static void **find_slot(const struct link_map *map, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag,
                        const char *name) {
    const ElfW(Sym) *symbols = find_table(map, DT_SYMTAB);
    const char *names = find_table(map, DT_STRTAB);
    const ElfW(Rela) *relocations = find_table(map, table_tag);
    const size_t count = find_tag(map, size_tag) / sizeof *relocations;
    for (size_t i = 0; symbols && names && relocations && i < count; i++) {
        if (ELF64_R_TYPE(relocations[i].r_info) != ARCH_DATA_RELOCATION &&
            strcmp(names + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name, name) == 0) {
            return (void **)(map->l_addr + relocations[i].r_offset);
        }
    }
    return NULL;
}

static uintptr_t page_of(uintptr_t address) {
    return address & -getauxval(AT_PAGESZ);
}

/* How the dynamic linker has left a page of the module's data. PROT_NONE if that is unknown. */
static int find_protection(const LoadedModule *module, uintptr_t page) {
    const struct link_map *map = module->map;
    const SeamMemory *memory = signals_current_memory();
    /* Where a program's segments lie far apart, the module is only one of them. */
    const uintptr_t start = map->l_name[0] ? module->start : modules_program_start();
    ElfW(Ehdr) header;
    if (!memory->read(memory, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
        return PROT_NONE;
    }
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!memory->read(memory, start + header.e_phoff + i * sizeof segment, &segment,
                          sizeof segment)) {
            return PROT_NONE;
        }
        const uintptr_t first = map->l_addr + segment.p_vaddr;
        if (segment.p_type == PT_GNU_RELRO && page >= page_of(first) &&
            page < page_of(first + segment.p_memsz)) {
            return PROT_READ;
        }
    }
    return PROT_READ | PROT_WRITE;
}

bool seam_module_redirect(const SeamModule *module, const char *name, void *replacement,
                          void **original) {
    LoadedModule found;
    if (!link_maps_find(NULL, module->start, &found)) {
        return false;
    }
    const struct link_map *map = found.map;
    void **slot = find_slot(map, DT_JMPREL, DT_PLTRELSZ, name);
    slot = slot ? slot : find_slot(map, DT_RELA, DT_RELASZ, name); /* built with -fno-plt */
    const uintptr_t page = page_of((uintptr_t)slot);
    const int protection = slot ? find_protection(&found, page) : PROT_NONE;
    if (protection == PROT_NONE ||
        SYSCALL(mprotect, (long)page, sizeof *slot, PROT_READ | PROT_WRITE) != 0) {
        return false;
    }
    if (*slot != replacement) {
        *original = *slot;
        __atomic_store_n(slot, replacement, __ATOMIC_RELEASE);
    }
    SYSCALL(mprotect, (long)page, sizeof *slot, protection);
    return true;
}
