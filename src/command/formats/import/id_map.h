/* From the numbers that a file gives its names or rows to 32-bit values. */
#pragma once

#include <stdbool.h>

#include "base/interner.h"

/* Zeroed, it is empty. Files mostly count from one, and then an array is several times as quick. */
typedef struct IdMap {
    ARRAY(uint32_t) small; /* each value plus one */
    Interner large;
} IdMap;

void id_map_set(IdMap *map, uint64_t id, uint32_t value);
bool id_map_get(const IdMap *map, uint64_t id, uint32_t *value);
void id_map_free(IdMap *map);
