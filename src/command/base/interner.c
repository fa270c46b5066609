#include "base/interner.h"

#define XXH_INLINE_ALL /* most keys are a few bytes, and a call would cost as much as the hash */
#include <xxhash.h>

#include "base/memory.h"

enum { FIRST_SLOT_COUNT = 64, ALIGNMENT = 8 };

/* Blocks double, so that a large interner gets huge pages. */
enum { FIRST_BLOCK_SIZE = 32 << 10, DOUBLINGS = 9 };

/* The slot that holds the key, or the empty one where it belongs. */
static inline InternerSlot *find_slot(const Interner *interner, const void *key, size_t size,
                                      uint32_t hash) {
    for (size_t index = hash;; index++) {
        InternerSlot *slot = &interner->slots[index & (interner->slot_count - 1)];
        if (slot->id == 0 ||
            (slot->hash == hash && ((const size_t *)(void *)slot->value)[-1] == size &&
             memcmp(slot->value + interner->value_size, key, size) == 0)) {
            return slot;
        }
    }
}

static void grow_slots(Interner *interner) {
    const size_t count = interner->slot_count ? 2 * interner->slot_count : FIRST_SLOT_COUNT;
    InternerSlot *slots = memory_allocate(count, sizeof *slots);
    for (size_t i = 0; i < interner->slot_count; i++) {
        const InternerSlot slot = interner->slots[i];
        size_t index = slot.hash & (count - 1);
        while (slot.id && slots[index].id) {
            index = (index + 1) & (count - 1);
        }
        if (slot.id) {
            slots[index] = slot;
        }
    }
    free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
}

static char *take_zeroed(Interner *interner, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > interner->free_size) {
        const size_t count = interner->blocks.count;
        const size_t usual = (size_t)FIRST_BLOCK_SIZE << (count < DOUBLINGS ? count : DOUBLINGS);
        interner->free_size = MAX(size, usual);
        interner->free_space = memory_allocate(interner->free_size, 1);
        ARRAY_PUSH(&interner->blocks, interner->free_space);
    }
    interner->free_size -= size;
    interner->free_space += size;
    return interner->free_space - size;
}

uint32_t interner_append(Interner *interner, const void *key, size_t size) {
    char *record = take_zeroed(interner, sizeof size + interner->value_size + size + 1);
    char *value = (char *)memcpy(record, &size, sizeof size) + sizeof size;
    memcpy(value + interner->value_size, key, size);
    ARRAY_PUSH(&interner->entries, value);
    return interner_count(interner);
}

static inline const InternerSlot *add(Interner *interner, const void *key, size_t size) {
    if (3 * interner->used_slots >= 2 * interner->slot_count) {
        grow_slots(interner);
    }
    const uint32_t hash = (uint32_t)XXH3_64bits(key, size);
    InternerSlot *slot = find_slot(interner, key, size, hash);
    if (slot->id == 0) {
        const uint32_t id = interner_append(interner, key, size);
        *slot = (InternerSlot){interner_at(interner, id), id, hash};
        interner->used_slots++;
    }
    return slot;
}

uint32_t interner_add(Interner *interner, const void *key, size_t size) {
    return add(interner, key, size)->id;
}

void *interner_at(const Interner *interner, uint32_t id) {
    return interner->entries.items[id - 1];
}

void *interner_put(Interner *interner, const void *key, size_t size) {
    return add(interner, key, size)->value;
}

uint32_t interner_find(const Interner *interner, const void *key, size_t size) {
    return interner->slots ? find_slot(interner, key, size, (uint32_t)XXH3_64bits(key, size))->id
                           : 0;
}

void interner_prefetch(const Interner *interner, const Span *keys, size_t count) {
    for (size_t i = 0; interner->slots && i < count; i++) {
        const uint32_t hash = (uint32_t)XXH3_64bits(keys[i].start, span_size(keys[i]));
        __builtin_prefetch(interner->slots[hash & (interner->slot_count - 1)].value);
    }
}

const char *interner_format(Interner *interner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING text = memory_vformat(format, arguments);
    va_end(arguments);
    return interner_key(interner, interner_add_string(interner, text));
}

void interner_free(Interner *interner) {
    ARRAY_FREE(&interner->entries);
    strings_free(&interner->blocks);
    free(interner->slots);
    *interner = (Interner){.value_size = interner->value_size};
}

Interner interner_copy(const Interner *interner) {
    Interner copy = {.value_size = interner->value_size};
    INTERNER_EACH(id, interner) {
        const char *value = interner->entries.items[id - 1];
        const size_t size = ((const size_t *)(const void *)value)[-1];
        memcpy(interner_put(&copy, value + interner->value_size, size), value,
               interner->value_size);
    }
    return copy;
}
