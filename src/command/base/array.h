/*
 * The growable array. A zeroed one is empty. The macros take its address, and may use that twice.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

#define ARRAY(Type)      \
    struct {             \
        Type *items;     \
        size_t count;    \
        size_t capacity; \
    }

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t needed,
                                                  size_t item_size);

/* Returns `items` with room for `needed`. */
static inline void *array_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
    return items && needed <= *capacity ? items : array_grow(items, capacity, needed, item_size);
}

#define ARRAY_RESERVE(array, needed) \
    ((array)->items =                \
         array_reserve((array)->items, &(array)->capacity, needed, sizeof *(array)->items))

/* The item is computed before the array moves, so it may come from the array. */
#define ARRAY_PUSH(array, ...)                                   \
    do {                                                         \
        __typeof__(*(array)->items) pushed_item = (__VA_ARGS__); \
        ARRAY_RESERVE(array, (array)->count + 1);                \
        (array)->items[(array)->count++] = pushed_item;          \
    } while (0)

static inline void *array_extend(void *items, size_t *count, size_t *capacity, size_t needed,
                                 size_t item_size) {
    items = array_reserve(items, capacity, needed, item_size);
    if (needed > *count) {
        memset((char *)items + *count * item_size, 0, (needed - *count) * item_size);
        *count = needed;
    }
    return items;
}

/* Points to an item. If the array is too short for that, it first grows by zeroed ones. */
#define ARRAY_AT(array, index)                                                          \
    ((array)->items = array_extend((array)->items, &(array)->count, &(array)->capacity, \
                                   (size_t)(index) + 1, sizeof *(array)->items),        \
     &(array)->items[index])

#define ARRAY_LAST(array) (&(array)->items[(array)->count - 1])

/* Loops with `item` pointing to each in turn. The array must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define ARRAY_EACH(item, array)                              \
    for (__typeof__(*(array)->items) *item = (array)->items; \
         (item) && (item) < (array)->items + (array)->count; (item)++)

/* Keeps the items for which `condition` holds, in their order. */
#define ARRAY_KEEP_IF(item, array, condition)           \
    do {                                                \
        size_t kept_count = 0;                          \
        ARRAY_EACH(item, array) {                       \
            if (condition) {                            \
                (array)->items[kept_count++] = *(item); \
            }                                           \
        }                                               \
        (array)->count = kept_count;                    \
    } while (0)

/* NOLINTEND(bugprone-macro-parentheses) */

/* `compare` gets two items and `context`. */
#define ARRAY_SORT(array, compare, context) \
    array_sort((array)->items, (array)->count, sizeof *(array)->items, compare, context)

typedef int ArrayComparison(const void *left, const void *right, void *context);
void array_sort(void *items, size_t count, size_t item_size, ArrayComparison *compare,
                const void *context);

/* Sorts by a field of type uint64_t, stably. It is for arrays of many thousands of items. */
#define ARRAY_SORT_BY(array, Item, field) \
    array_sort_by_key((array)->items, (array)->count, sizeof(Item), offsetof(Item, field))

void array_sort_by_key(void *items, size_t count, size_t item_size, size_t key_offset);

/*
 * How many items of a sorted array come before `key` or equal it. `compare` gets an item, then
 * `key`.
 */
#define ARRAY_COUNT_UP_TO(array, key, compare) \
    array_count_up_to((array)->items, (array)->count, sizeof *(array)->items, key, compare)

size_t array_count_up_to(const void *items, size_t count, size_t item_size, const void *key,
                         ArrayComparison *compare);

/* The last of those items, or NULL. */
#define ARRAY_LAST_UP_TO(array, key, compare)                                     \
    ((__typeof__((array)->items))array_last_up_to((array)->items, (array)->count, \
                                                  sizeof *(array)->items, key, compare))
static inline void *array_last_up_to(void *items, size_t count, size_t item_size, const void *key,
                                     ArrayComparison *compare) {
    const size_t before = array_count_up_to(items, count, item_size, key, compare);
    return before > 0 ? (char *)items + (before - 1) * item_size : NULL;
}

#define ARRAY_FREE(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

typedef ARRAY(char) Bytes;
typedef ARRAY(char *) Strings; /* owns them */

/* Keeps a zero byte after the last, so that `items` is also a string. */
void bytes_append(Bytes *bytes, const void *data, size_t size);

static inline void bytes_append_text(Bytes *bytes, const char *text) {
    bytes_append(bytes, text, strlen(text));
}

__attribute__((format(printf, 2, 3))) void bytes_format(Bytes *bytes, const char *format, ...);

void strings_free(Strings *strings);
