/* Interners whose keys are WireIds, as sets and as tables. */
#pragma once

#include "base/interner.h"
#include "wire/wire.h"

typedef ARRAY(WireId) WireIds;

static inline void ids_add(Interner *ids, WireId id) {
    interner_add(ids, &id, sizeof id);
}

static inline bool ids_have(const Interner *ids, WireId id) {
    return interner_find(ids, &id, sizeof id) != 0;
}

static inline WireId ids_at(const Interner *ids, uint32_t index) {
    return *(const WireId *)interner_key(ids, index);
}

/* The value under an id, or NULL. */
static inline void *ids_get(const Interner *table, WireId id) {
    return interner_get(table, &id, sizeof id);
}

/* The same, but a new id gets a zeroed value. */
static inline void *ids_put(Interner *table, WireId id) {
    return interner_put(table, &id, sizeof id);
}
