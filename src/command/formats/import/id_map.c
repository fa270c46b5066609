#include "formats/import/id_map.h"

enum { SMALL_IDS = 1 << 21 };

void id_map_set(IdMap *map, uint64_t id, uint32_t value) {
    if (id < SMALL_IDS) {
        *ARRAY_AT(&map->small, id) = value + 1;
        return;
    }
    map->large.value_size = sizeof value;
    *(uint32_t *)interner_put(&map->large, &id, sizeof id) = value + 1;
}

bool id_map_get(const IdMap *map, uint64_t id, uint32_t *value) {
    const uint32_t *found =
        id < map->small.count ? &map->small.items[id] : interner_get(&map->large, &id, sizeof id);
    *value = found && *found ? *found - 1 : 0;
    return found && *found;
}

void id_map_free(IdMap *map) {
    ARRAY_FREE(&map->small);
    interner_free(&map->large);
}
