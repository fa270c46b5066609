/*
 * glibc 2.35 and later answer the question themselves. For earlier ones, this walks the list that
 * debuggers use. Other threads change that list meanwhile, so each step is checked.
 */
#include "record/link_maps.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#include "record/signals.h"

#pragma weak _dl_find_object

enum {
    MOST_TRIES = 4,
    MOST_MODULES = 1 << 14, /* a freed entry can lead in a circle */
    LINK_MAP_WORDS = 128,   /* glibc's own struct is longer, and has its ProgramHeaders by then */
};

/* Three private fields of a link_map. They have always been together, but their offset varies. */
typedef struct ProgramHeaders {
    uintptr_t address;
    uintptr_t entry_point;
    ElfW(Half) count;
} ProgramHeaders;

/* Modules do not overlap, so only the two whose dynamic sections are nearest can have an address. */
typedef struct Neighbour {
    const struct link_map *map;
    uintptr_t bias;
    uintptr_t distance;
} Neighbour;

typedef struct Search {
    uintptr_t address;
    Neighbour below;
    Neighbour above;
} Search;

/* The loader's entry shows the offset, because we know where its headers are. Zero if it does not. */
static size_t find_headers_offset(const struct link_map *loader) {
    static atomic_size_t known;
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)loader->l_addr;
    for (size_t word = 0; !known && word < LINK_MAP_WORDS; word++) {
        ProgramHeaders headers;
        memcpy(&headers, (const uintptr_t *)loader + word, sizeof headers);
        if (headers.address == loader->l_addr + header->e_phoff &&
            headers.count == header->e_phnum) {
            known = word * sizeof(uintptr_t);
        }
    }
    return known;
}

static void consider(Search *search, const struct link_map *map, const struct link_map *copy) {
    const uintptr_t dynamic = (uintptr_t)copy->l_ld;
    const bool is_below = dynamic <= search->address;
    const uintptr_t distance = is_below ? search->address - dynamic : dynamic - search->address;
    Neighbour *nearest = is_below ? &search->below : &search->above;
    if (!nearest->map || distance < nearest->distance) {
        *nearest = (Neighbour){map, copy->l_addr, distance};
    }
}

/* Returns the loader's entry. dlopen only appends, so none up to that one can be unloaded. */
static const struct link_map *search_up_to_loader(Search *search) {
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        consider(search, map, map);
        if (map->l_addr && map->l_addr == _r_debug.r_ldbase) {
            return map;
        }
    }
    return NULL;
}

/* Returns false if an entry left the list while it was read. dlclose unlinks before it frees. */
static bool search_after(const SeamMemory *memory, const struct link_map *previous,
                         Search *search) {
    const struct link_map *map = previous->l_next;
    for (size_t count = 0; map; count++) {
        struct link_map copy;
        uintptr_t link = 0;
        if (count == MOST_MODULES || !memory->read(memory, (uintptr_t)map, &copy, sizeof copy)) {
            return false;
        }
        atomic_thread_fence(memory_order_acquire);
        if (!memory->read(memory, (uintptr_t)previous + offsetof(struct link_map, l_next), &link,
                          sizeof link) ||
            link != (uintptr_t)map) {
            return false;
        }
        consider(search, map, &copy);
        previous = map;
        map = copy.l_next;
    }
    return true;
}

/* Returns false for a module that has just been unloaded. */
static bool read_extent(const SeamMemory *memory, size_t headers_offset, Neighbour neighbour,
                        LoadedModule *module) {
    ProgramHeaders headers;
    if (!neighbour.map || !memory->read(memory, (uintptr_t)neighbour.map + headers_offset, &headers,
                                        sizeof headers)) {
        return false;
    }
    *module = (LoadedModule){.map = neighbour.map};
    for (size_t i = 0; i < headers.count; i++) {
        ElfW(Phdr) segment;
        if (!memory->read(memory, headers.address + i * sizeof segment, &segment, sizeof segment)) {
            return false;
        }
        const uintptr_t start = neighbour.bias + segment.p_vaddr;
        if (segment.p_type == PT_LOAD) {
            module->start = module->end ? module->start : start - segment.p_offset;
            module->end = start + segment.p_memsz;
        } else if (segment.p_type == PT_GNU_EH_FRAME) {
            module->eh_frame_hdr = start;
        }
    }
    return true;
}

static bool choose(const SeamMemory *memory, size_t headers_offset, const Search *search,
                   LoadedModule *module) {
    const Neighbour neighbours[] = {search->above, search->below}; /* code comes before data */
    for (size_t i = 0; i < sizeof neighbours / sizeof *neighbours; i++) {
        if (read_extent(memory, headers_offset, neighbours[i], module) &&
            search->address >= module->start && search->address < module->end) {
            return true;
        }
    }
    return false;
}

static bool search_list(const SeamMemory *memory, uintptr_t address, LoadedModule *module) {
    /* These reads never fault, so they are safe before our handlers are installed. */
    static const SeamMemory permanent = {.read = arch_guarded_read};
    Search search = {.address = address};
    const struct link_map *loader = search_up_to_loader(&search);
    const size_t headers_offset = loader ? find_headers_offset(loader) : 0;
    if (!headers_offset) {
        return false;
    }
    if (choose(&permanent, headers_offset, &search, module)) {
        return true;
    }
    for (int tries = 0; loader->l_next && tries < MOST_TRIES; tries++) {
        memory = memory ? memory : signals_current_memory();
        search = (Search){.address = address};
        const bool is_whole = search_after(memory, loader, &search);
        const bool is_found = choose(memory, headers_offset, &search, module);
        if (is_found || is_whole) {
            return is_found;
        }
    }
    return false;
}

bool link_maps_find(const SeamMemory *memory, uintptr_t address, LoadedModule *module) {
    if (!_dl_find_object) {
        return search_list(memory, address, module);
    }
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0) {
        return false;
    }
    *module = (LoadedModule){.map = found.dlfo_link_map,
                             .start = (uintptr_t)found.dlfo_map_start,
                             .end = (uintptr_t)found.dlfo_map_end,
                             .eh_frame_hdr = (uintptr_t)found.dlfo_eh_frame};
    return true;
}
