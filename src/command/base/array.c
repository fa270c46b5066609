#include "base/array.h"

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
