/*
 * The interner numbers distinct keys from 1, and doubles as the hash map: each key can carry a
 * value. Keys are compared as bytes, so a struct used as one must have no padding.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/span.h"

/* A search loads the slot and then the key that it wants, and seldom anything else. */
typedef struct InternerSlot {
    char *value; /* the key's size comes before it, and the key after */
    uint32_t id;
    uint32_t hash;
} InternerSlot;

/* Zeroed but for `value_size`, it is empty. Keys and values never move. */
typedef struct Interner {
    size_t value_size;
    ARRAY(char *) entries;
    InternerSlot *slots;
    size_t slot_count;
    size_t used_slots;
    Strings blocks;
    char *free_space;
    size_t free_size;
} Interner;

#define INTERNER_OF(Value) ((Interner){.value_size = sizeof(Value)})

/* The key's id. A new key gets the next one, and a zeroed value. */
uint32_t interner_add(Interner *interner, const void *key, size_t size);

/* Gives a key the next id without looking for it, and without making it one that can be found. */
uint32_t interner_append(Interner *interner, const void *key, size_t size);

/* The key's id, or zero. */
uint32_t interner_find(const Interner *interner, const void *key, size_t size);

/* The copy has the same ids. Its values are copied byte by byte. */
Interner interner_copy(const Interner *interner);

void interner_free(Interner *interner);

static inline uint32_t interner_count(const Interner *interner) {
    return (uint32_t)interner->entries.count;
}

/* The value of an id that is not zero. */
__attribute__((returns_nonnull)) void *interner_at(const Interner *interner, uint32_t id);

/* NULL for id zero. */
static inline void *interner_value(const Interner *interner, uint32_t id) {
    return id ? interner_at(interner, id) : NULL;
}

/* A zero byte follows each key. */
static inline const void *interner_key(const Interner *interner, uint32_t id) {
    return interner->entries.items[id - 1] + interner->value_size;
}

/* The key's value, which is added if it is new. */
__attribute__((returns_nonnull)) void *interner_put(Interner *interner, const void *key,
                                                    size_t size);

/* Starts to load what a search for each key will need, so that their cache misses overlap. */
void interner_prefetch(const Interner *interner, const Span *keys, size_t count);

/* The key's value, or NULL. */
static inline void *interner_get(const Interner *interner, const void *key, size_t size) {
    return interner_value(interner, interner_find(interner, key, size));
}

static inline uint32_t interner_add_string(Interner *interner, const char *string) {
    return interner_add(interner, string, strlen(string));
}

/* A string that lasts as long as the interner. */
__attribute__((format(printf, 2, 3))) const char *interner_format(Interner *interner,
                                                                  const char *format, ...);

#define INTERNER_EACH(id, interner) for (uint32_t id = 1; (id) <= interner_count(interner); (id)++)
