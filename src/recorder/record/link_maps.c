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
    SMALLEST_PAGE = 4096,
    MOST_MODULES = 1 << 14, /* a freed entry can lead in a circle */
    LINK_MAP_WORDS = 128,   /* glibc's own struct is longer, and has its ProgramHeaders by then */
};

/* Three private fields of a link_map. They have always been together, but their offset varies. */
typedef struct ProgramHeaders {
    uintptr_t address;
    uintptr_t entry_point;
    ElfW(Half) count;
} ProgramHeaders;

typedef struct Candidate {
    const struct link_map *map;
    uintptr_t bias;
    uintptr_t distance; /* from the address to its dynamic section */
    bool has_gaps;      /* The kernel maps the program and the loader, and reserves no gaps. */
} Candidate;

/* Libraries do not overlap, so only the nearest on each side can have an address. */
typedef struct Search {
    uintptr_t address;
    size_t headers_offset;
    Candidate below;
    Candidate above;
} Search;

/* The loader's entry shows the offset, because we know where its headers are. Zero if it does not.
 */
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
    Candidate *nearest = is_below ? &search->below : &search->above;
    if (!nearest->map || distance < nearest->distance) {
        *nearest = (Candidate){.map = map, .bias = copy->l_addr, .distance = distance};
    }
}

/* Returns the loader's entry. dlopen only appends, so none up to that one can be unloaded. */
static const struct link_map *search_up_to_loader(Search *search) {
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (map->l_addr && map->l_addr == _r_debug.r_ldbase) {
            return map;
        }
        if (map->l_prev) {
            consider(search, map, map);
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

/* Other modules may lie in a gap, so the extent is then only that of the segments on one side. */
static void add_segment(LoadedModule *module, uintptr_t address, const Candidate *candidate,
                        const ElfW(Phdr) * segment) {
    const uintptr_t start = candidate->bias + segment->p_vaddr;
    const bool follows_gap =
        candidate->has_gaps && start / SMALLEST_PAGE > (module->end - 1) / SMALLEST_PAGE + 1;
    if (!module->end) {
        module->start = start - segment->p_offset;
    } else if (follows_gap && address < start) {
        return;
    } else if (follows_gap) {
        module->start = start;
    }
    module->end = start + segment->p_memsz;
}

/* False too if the module has just been unloaded. */
static bool has_address(const SeamMemory *memory, const Search *search, const Candidate *candidate,
                        LoadedModule *module) {
    ProgramHeaders headers;
    if (!candidate->map || !memory->read(memory, (uintptr_t)candidate->map + search->headers_offset,
                                         &headers, sizeof headers)) {
        return false;
    }
    *module = (LoadedModule){.map = candidate->map};
    for (size_t i = 0; i < headers.count; i++) {
        ElfW(Phdr) segment;
        if (!memory->read(memory, headers.address + i * sizeof segment, &segment, sizeof segment)) {
            return false;
        }
        if (segment.p_type == PT_LOAD) {
            add_segment(module, search->address, candidate, &segment);
        } else if (segment.p_type == PT_GNU_EH_FRAME) {
            module->eh_frame_hdr = candidate->bias + segment.p_vaddr;
        }
    }
    return search->address >= module->start && search->address < module->end;
}

static bool is_in_nearest(const SeamMemory *memory, const Search *search, LoadedModule *module) {
    return has_address(memory, search, &search->above, module) ||
           has_address(memory, search, &search->below, module);
}

static bool is_in_permanent(const Search *search, const struct link_map *loader,
                            LoadedModule *module) {
    /* These reads never fault, so they are safe before our handlers are installed. */
    static const SeamMemory memory = {.read = arch_guarded_read};
    const struct link_map *program = _r_debug.r_map;
    return is_in_nearest(&memory, search, module) ||
           has_address(&memory, search,
                       &(Candidate){.map = program, .bias = program->l_addr, .has_gaps = true},
                       module) ||
           has_address(&memory, search,
                       &(Candidate){.map = loader, .bias = loader->l_addr, .has_gaps = true},
                       module);
}

static bool search_list(const SeamMemory *memory, uintptr_t address, LoadedModule *module) {
    Search search = {.address = address};
    const struct link_map *loader = search_up_to_loader(&search);
    search.headers_offset = loader ? find_headers_offset(loader) : 0;
    if (!search.headers_offset) {
        return false;
    }
    if (is_in_permanent(&search, loader, module)) {
        return true;
    }
    for (int tries = 0; loader->l_next && tries < MOST_TRIES; tries++) {
        memory = memory ? memory : signals_current_memory();
        search.above = search.below = (Candidate){0};
        const bool is_whole = search_after(memory, loader, &search);
        const bool is_found = is_in_nearest(memory, &search, module);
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
