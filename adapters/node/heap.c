#include "heap.h"

#include "kit/string_buffer.h"

enum { MAP_INSTANCE_TYPE = 12 };

/* Bits of a string's instance type, and its fields. */
enum {
    FIRST_NONSTRING_TYPE = 0x80,
    STRING_SHAPE = 7,
    STRING_IS_ONE_BYTE = 8,
    STRING_IS_UNCACHED = 0x10, /* external, and only C++ knows where its characters are */
    STRING_LENGTH = 12,
    STRING_FIRST = 16, /* the characters, or the string that has them */
    STRING_SECOND = 24,
};

typedef enum Shape { SEQUENTIAL = 0, CONCATENATED = 1, EXTERNAL = 2, SLICED = 3, THIN = 5 } Shape;

/* The collector leaves the address of an object's new copy in place of its map. */
static Tagged follow(const Vm *vm, Tagged object) {
    const Tagged map = node_field(vm, object, 0);
    return map % V8_WORD == 0 ? map + V8_OBJECT_TAG : object;
}

int node_type(const Vm *vm, Tagged object) {
    Tagged map = node_field(vm, object, 0);
    if (!node_may_be_object(map)) {
        map = node_field(vm, follow(vm, object), 0);
    }
    return node_may_be_object(map) ? (uint16_t)node_field(vm, map, MAP_INSTANCE_TYPE) : V8_NO_TYPE;
}

uint32_t node_string_length(const Vm *vm, Tagged string) {
    const int type = node_type(vm, string);
    const bool is_string = type != V8_NO_TYPE && type < FIRST_NONSTRING_TYPE;
    return is_string ? (uint32_t)node_field(vm, string, STRING_LENGTH) : 0;
}

V8Characters node_string_characters(const Vm *vm, Tagged string, uint32_t from) {
    enum { MAX_DEPTH = 64 };
    const uint32_t length = node_string_length(vm, string);
    uint32_t count = from < length ? length - from : 0;
    for (int depth = 0; count > 0 && depth < MAX_DEPTH; depth++) {
        /* The copy of a string that only refers to another is that other, so its shape differs. */
        string = follow(vm, string);
        const Tagged map = node_field(vm, string, 0);
        const int type = (uint16_t)node_field(vm, map, MAP_INSTANCE_TYPE);
        const uint32_t width = type & STRING_IS_ONE_BYTE ? 1 : 2;
        const Shape shape = type & STRING_SHAPE;
        if (!node_may_be_object(map) || type >= FIRST_NONSTRING_TYPE ||
            (shape == EXTERNAL && (type & STRING_IS_UNCACHED))) {
            break;
        }
        if (shape == SEQUENTIAL || shape == EXTERNAL) {
            const uintptr_t first = shape == EXTERNAL ? node_field(vm, string, STRING_SECOND)
                                                      : string - V8_OBJECT_TAG + STRING_FIRST;
            return (V8Characters){first + (uintptr_t)from * width, count, width};
        }
        const Tagged second = shape == THIN ? 0 : node_field(vm, string, STRING_SECOND);
        string = node_field(vm, string, STRING_FIRST);
        from += shape == SLICED ? node_integer(second) : 0;
        const uint32_t first_length = node_string_length(vm, string);
        if (from >= first_length) {
            string = second;
            from -= first_length;
        } else if (count > first_length - from) {
            count = first_length - from;
        }
    }
    return (V8Characters){0};
}

void node_string_copy(const Vm *vm, Tagged string, char *to, size_t capacity) {
    enum { HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATE_BITS = 10 };
    const char *const last = to + capacity - LONGEST_UTF8 - 1;
    V8Characters run = {0};
    uint32_t high = 0;
    for (uint32_t index = 0; to <= last; index++, run.count--, run.address += run.width) {
        uint16_t unit = 0;
        run = run.count ? run : node_string_characters(vm, string, index);
        if (!run.count || !vm->memory->read(vm->memory, run.address, &unit, run.width)) {
            break;
        }
        const uint32_t bits = unit % (1U << SURROGATE_BITS);
        if (unit - bits == HIGH_SURROGATE) {
            high = 0x10000 + (bits << SURROGATE_BITS);
        } else {
            to = put_utf8(to, unit - bits == LOW_SURROGATE ? high + bits : unit);
        }
    }
    *to = '\0';
}
