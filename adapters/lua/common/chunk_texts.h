/* The texts of chunks that a host has loaded from memory, by the names that it gave them. */
#pragma once

#include "kit/cache.h"

enum { CHUNK_TEXT_COUNT = 4096, CHUNK_TEXT_PROBES = 16 };

/* An entry of a hash table. */
typedef struct ChunkText {
    uint64_t name;     /* its key; zero if the entry is free */
    uint64_t text;     /* likewise */
    SeamSource source; /* SEAM_NO_SOURCE once the name has had a second text */
} ChunkText;

static inline uint64_t chunk_text_key(const SeamMemory *memory, Text text) {
    return text_key(memory, text.length, text) | 1;
}

/* `table` may be zero. Gives zero if the name is not there. */
static inline SeamSource chunk_text_find(const SeamMemory *memory, uintptr_t table, Text name) {
    const uint64_t key = table ? chunk_text_key(memory, name) : 0;
    ChunkText entry;
    for (size_t i = 0;
         table && i < CHUNK_TEXT_PROBES &&
         READ_AT(memory, table, (key / 2 + i) % CHUNK_TEXT_COUNT, &entry) && entry.name;
         i++) {
        if (entry.name == key) {
            return entry.source;
        }
    }
    return 0;
}
