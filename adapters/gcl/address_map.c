#include "address_map.h"

#include <seam/runtime.h>

#include "kit/cache.h"

enum { MASK = (1 << GCL_MAP_BITS) - 1 };

_Static_assert((int)GCL_MAP_CAPACITY < (int)MASK, "a search ends at an empty slot");

static size_t find_slot(const GclAddressMap *map, uintptr_t address) {
    size_t slot = KEY(address) & MASK;
    while (map->slots[slot] && (map->slots[slot] & ~(uint64_t)MASK) != address << GCL_MAP_BITS) {
        slot = (slot + 1) & MASK;
    }
    return slot;
}

uint32_t gcl_map_find(const GclAddressMap *map, uintptr_t address) {
    return map->slots[find_slot(map, address)] & MASK;
}

uint32_t gcl_map_add(GclAddressMap *map, uintptr_t address) {
    if (map->count == GCL_MAP_CAPACITY) {
        return 0;
    }
    map->slots[find_slot(map, address)] = address << GCL_MAP_BITS | ++map->count;
    if (map->count == GCL_MAP_CAPACITY) {
        seam_warn("This GCL has over 100,000 functions, so some of them have no name.");
    }
    return map->count;
}

void *gcl_map_create(GclAddressMap *map, size_t row_size) {
    const size_t size = (sizeof *map->slots << GCL_MAP_BITS) + (GCL_MAP_CAPACITY + 1) * row_size;
    map->slots = seam_reserve(size);
    return map->slots ? map->slots + (1 << GCL_MAP_BITS) : NULL;
}
