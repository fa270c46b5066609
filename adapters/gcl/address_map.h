/* Numbers the addresses of GCL's objects in the order that they come, in a table of fixed size. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    GCL_MAP_BITS = 17, /* what a word has left beside an address */
    GCL_MAP_CAPACITY = 100000,
};

typedef struct GclAddressMap {
    uint32_t count;
    uint64_t *slots;
} GclAddressMap;

/* Makes the map, and returns zeroed room for a row for each number and for zero; or NULL. */
void *gcl_map_create(GclAddressMap *map, size_t row_size);

/* A number from 1 to GCL_MAP_CAPACITY, or zero if the address has none. */
uint32_t gcl_map_find(const GclAddressMap *map, uintptr_t address);

/* Gives the address a new number, in place of any that it had. Zero if all are used. */
uint32_t gcl_map_add(GclAddressMap *map, uintptr_t address);
