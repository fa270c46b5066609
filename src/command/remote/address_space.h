/* The code that another process has mapped, as modules for the unwinder. */
#pragma once

#include "capture/capture.h"
#include "system/mapped_file.h"
#include "walk/unwind.h"

typedef struct MappedModule {
    Mapping mapping;
    bool is_opened;
    MappedFile *file; /* NULL if it cannot be had: the process's memory then has to do */
    uintptr_t bias;
    UnwindModule unwind; /* its id is zero until the capture has heard of it */
    bool is_shown;       /* adapters have seen it */
} MappedModule;

/* What all spaces share. */
typedef struct AddressSpaces {
    Capture *capture;
    WireHeader *header;   /* for ids */
    const char *recorder; /* the path of the preloaded library */
    MappedFiles files;
} AddressSpaces;

typedef struct AddressSpace {
    AddressSpaces *all;
    WireId process;
    pid_t pid;
    Root root;
    bool is_followed; /* it has no recorder, and is told of each new mapping */
    bool has_grown;   /* but for some, which it has to look for */
    ARRAY(MappedModule) modules;
} AddressSpace;

static inline WireId address_spaces_new_id(const AddressSpaces *all) {
    return atomic_fetch_add(&all->header->last_id, 1) + 1;
}

void address_space_free(AddressSpace *space);

/* It takes the place of any other file that was there. */
void address_space_add_mapping(AddressSpace *space, const Mapping *mapping);

/* Adds all that the process has mapped now. */
void address_space_read_maps(AddressSpace *space, pid_t tid);

/* Opens its file, if that has not been tried yet. */
void address_space_open_module(AddressSpace *space, MappedModule *module);

/* The opened module that has `address` in any of its segments, or NULL. */
MappedModule *address_space_module_at(const AddressSpace *space, uintptr_t address);

/* Likewise, or one whose code has it. The capture hears of it. `memory` is the space's. */
MappedModule *address_space_find_module(AddressSpace *space, const SeamMemory *memory,
                                        uintptr_t address);
