#include "objects.h"

#include "kit/string_buffer.h"

/* Bits of a str's state, from its width on. */
enum { WIDTH_MASK = 7, IS_COMPACT = 1 << 3, IS_ASCII = 1 << 4 };

/* Py_TPFLAGS_UNICODE_SUBCLASS. */
enum { IS_STR = 1 << 28 };

Text python_bytes_text(const Vm *vm, uintptr_t bytes) {
    return (Text){bytes + vm->python->layout.header_growth + BYTES_DATA,
                  field_of(vm, bytes, OBJECT_LENGTH)};
}

uintptr_t python_tuple_item(const Vm *vm, uintptr_t tuple, size_t index) {
    return index < field_of(vm, tuple, OBJECT_LENGTH)
               ? word_at(vm, tuple + vm->python->layout.tuple_items + index * sizeof tuple)
               : 0;
}

Text python_str_text(const Vm *vm, uintptr_t string, size_t *width) {
    const uintptr_t state =
        field_of(vm, string, STRING_STATE) >> vm->python->layout.string_width_bit;
    *width = state & WIDTH_MASK;
    if (*width != 1 && *width != 2 && *width != 4) {
        return (Text){0};
    }
    const uintptr_t after = string + vm->python->layout.string_data;
    const uintptr_t compact = state & IS_ASCII ? string + vm->python->layout.ascii_data : after;
    return (Text){state & IS_COMPACT ? compact : word_at(vm, after),
                  field_of(vm, string, OBJECT_LENGTH) * *width};
}

bool python_is_str(const Vm *vm, uintptr_t object) {
    return field_of(vm, field_of(vm, object, OBJECT_TYPE), TYPE_FLAGS) & IS_STR;
}

bool python_str_equals(const Vm *vm, uintptr_t object, const char *text) {
    const size_t length = strlen(text);
    char letters[NAME_CAPACITY];
    size_t width = 0;
    return field_of(vm, object, OBJECT_LENGTH) == length && python_is_str(vm, object) &&
           text_copy(vm->memory, python_str_text(vm, object, &width), letters, sizeof letters) ==
               length &&
           memcmp(letters, text, length) == 0;
}

/* Python keeps each byte of a path that is no UTF-8 as a lone surrogate. */
static char *put_letter(char *to, uint32_t letter) {
    enum { FIRST_ESCAPED = 0xdc80, LAST_ESCAPED = 0xdcff };
    if (letter < FIRST_ESCAPED || letter > LAST_ESCAPED) {
        return put_utf8(to, letter);
    }
    *to = (char)letter;
    return to + 1;
}

void python_str_copy(const Vm *vm, uintptr_t string, char *to, size_t capacity) {

    size_t width = 0;
    const Text text = python_str_text(vm, string, &width);
    const char *limit = to + capacity - LONGEST_UTF8;
    for (size_t at = 0; at < text.length && to < limit; at += width) {
        uint32_t letter = 0;
        if (!vm->memory->read(vm->memory, text.start + at, &letter, width)) {
            break;
        }
        to = put_letter(to, letter);
    }
    *to = '\0';
}
