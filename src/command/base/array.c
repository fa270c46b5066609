#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

void *array_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return memory_resize(items, *capacity, item_size);
}

void array_sort(void *items, size_t count, size_t item_size, ArrayComparison *compare,
                const void *context) {
    if (count > 1) {
        qsort_r(items, count, item_size, compare, (void *)context);
    }
}

typedef struct Keyed {
    uint64_t key;
    size_t index;
} Keyed;

/* One pass of a radix sort. Returns false, and does nothing, if all keys have the same digit. */
static bool sort_by_digit(const Keyed *from, Keyed *to, size_t count, unsigned shift) {
    size_t places[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < count; i++) {
        places[(uint8_t)(from[i].key >> shift) + 1]++;
    }
    if (places[(uint8_t)(from->key >> shift) + 1] == count) {
        return false;
    }
    for (size_t digit = 1; digit <= UINT8_MAX; digit++) {
        places[digit] += places[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[places[(uint8_t)(from[i].key >> shift)]++] = from[i];
    }
    return true;
}

void array_sort_by_key(void *items, size_t count, size_t item_size, size_t key_offset) {
    if (count < 2) {
        return;
    }
    OWNED_STRING copy = memcpy(memory_allocate(count, item_size), items, count * item_size);
    Keyed *both = memory_allocate(count, 2 * sizeof *both);
    size_t current = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&both[i].key, copy + i * item_size + key_offset, sizeof both->key);
        both[i].index = i;
    }
    for (unsigned shift = 0; shift < 64; shift += 8) {
        current ^=
            sort_by_digit(both + current, both + (current ^ count), count, shift) ? count : 0;
    }
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)items + i * item_size, copy + both[current + i].index * item_size,
               item_size);
    }
    free(both);
}

size_t array_count_up_to(const void *items, size_t count, size_t item_size, const void *key,
                         ArrayComparison *compare) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * item_size, key, NULL) <= 0) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

void bytes_append(Bytes *bytes, const void *data, size_t size) {
    ARRAY_RESERVE(bytes, bytes->count + size + 1);
    if (size > 0) {
        memcpy(bytes->items + bytes->count, data, size);
    }
    bytes->count += size;
    bytes->items[bytes->count] = '\0';
}

void bytes_format(Bytes *bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING text = memory_vformat(format, arguments);
    va_end(arguments);
    bytes_append_text(bytes, text);
}

void strings_free(Strings *strings) {
    ARRAY_EACH(string, strings)
        free(*string);
    ARRAY_FREE(strings);
}
