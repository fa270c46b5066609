/* The code that another process has mapped, as modules for the unwinder. */
#pragma once

#include "capture/capture.h"
#include "system/mapped_file.h"
#include "walk/unwind.h"

typedef struct SpaceModule {
    Mapping mapping;
    bool is_opened;
    MappedFile *file; /* NULL if it cannot be had: the process's memory then has to do */
    uintptr_t bias;
    UnwindModule unwind; /* its id is zero until the capture has heard of it */
    bool is_observed;    /* adapters have seen it */
} SpaceModule;

/* What all spaces share. */
typedef struct Atlas {
    Capture *capture;
    WireHeader *header;   /* for ids */
    const char *recorder; /* the path of the preloaded library */
    MappedFiles files;
} Atlas;

typedef struct Space {
    Atlas *atlas;
    WireId process;
    pid_t pid;
    bool is_followed; /* it is told of each new mapping, and so need not look for any */
    ARRAY(SpaceModule) modules;
} Space;

static inline WireId atlas_new_id(const Atlas *atlas) {
    return atomic_fetch_add(&atlas->header->last_id, 1) + 1;
}

void space_free(Space *space);

/* It takes the place of any other file that was there. */
void space_add_mapping(Space *space, const Mapping *mapping);

/* Adds all that the process has mapped now. */
void space_read_maps(Space *space, pid_t tid);

/* Opens its file, if that has not been tried yet. */
void space_open_module(Space *space, SpaceModule *module);

/* The opened module that has `address` in any of its segments, or NULL. */
SpaceModule *space_module_at(const Space *space, uintptr_t address);

/* Likewise, or one whose code has it. The capture hears of it. `memory` is the space's. */
SpaceModule *space_find_module(Space *space, const SeamMemory *memory, uintptr_t address);
