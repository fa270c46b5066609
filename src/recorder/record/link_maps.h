/* Finds a module in the dynamic linker's own records. It takes no lock, and is signal-safe. */
#pragma once

#include <link.h>
#include <seam/runtime.h>

typedef struct LoadedModule {
    const struct link_map *map; /* which another thread's dlclose may free at any time */
    uintptr_t start;
    uintptr_t end;
    uintptr_t eh_frame_hdr;
} LoadedModule;

/*
 * Finds the module that has `address`. `memory` is a reader that cannot crash, or NULL to choose
 * one if the need arises. Before glibc 2.35, it misses the modules that dlmopen has loaded.
 */
bool link_maps_find(const SeamMemory *memory, uintptr_t address, LoadedModule *module);
