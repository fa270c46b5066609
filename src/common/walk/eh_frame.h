/* Finds a function's entry in .eh_frame, through the sorted table of .eh_frame_hdr. */
#pragma once

#include "walk/cursor.h"

/* An FDE, together with what its CIE says. */
typedef struct FrameEntry {
    uintptr_t start; /* the function's bounds */
    uintptr_t end;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint64_t return_register;
    unsigned pointer_encoding;
    bool has_augmentation_data;
    bool is_signal_frame;
    Cursor initial_instructions;
    Cursor instructions;
} FrameEntry;

/* The address of the last entry that starts at or before `pc`, or zero. `header` may be zero. */
uintptr_t eh_frame_search(const SeamMemory *memory, uintptr_t header, uintptr_t pc);

/* Returns false if there is no entry at `address` that can be read and covers `pc`. */
bool eh_frame_read(const SeamMemory *memory, uintptr_t address, uintptr_t pc, FrameEntry *entry);
