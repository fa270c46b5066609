/* Reads DWARF's encodings from the program's memory. After one failure every read gives zero. */
#pragma once

#include <seam/runtime.h>

typedef struct Cursor {
    const SeamMemory *memory;
    uintptr_t at;
    uintptr_t end;
    bool failed;
} Cursor;

static inline bool cursor_has_more(const Cursor *cursor) {
    return !cursor->failed && cursor->at < cursor->end;
}

/* Little-endian integers of 1 to 8 bytes. */
uint64_t cursor_unsigned(Cursor *cursor, size_t size);
int64_t cursor_signed(Cursor *cursor, size_t size);

uint64_t cursor_uleb(Cursor *cursor);
int64_t cursor_sleb(Cursor *cursor);

/* A pointer in one of the DW_EH_PE encodings: absolute, or relative to its own address. */
uintptr_t cursor_pointer(Cursor *cursor, unsigned encoding);

/* Steps over a block that starts with its length, and returns the address of that length. */
uintptr_t cursor_skip_block(Cursor *cursor);
