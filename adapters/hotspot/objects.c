#include "objects.h"

#include "constants.h"
#include "kit/cache.h"
#include "numbers.h"
#include "z_heap.h"

enum { FIRST_ITEM = 4 }; /* of an Array<u1> or an Array<u2> */
enum { MOST_FIELDS = 256 };

/* Counted from one. */
static uint32_t find_class_index(const Vm *vm, const char *name) {
    enum { FURTHEST = 64 };
    for (uint32_t i = 0; i < FURTHEST; i++) {
        const uintptr_t class = hotspot_word(vm, layout_of(vm)->class.thread, i);
        if (is_object_address(class) &&
            hotspot_symbol_is(vm, hotspot_get(vm, class, layout_of(vm)->class_name), name)) {
            return i + 1;
        }
    }
    return 0;
}

uintptr_t hotspot_class_find(const Vm *vm, const char *name) {
    const uintptr_t first = layout_of(vm)->class.thread;
    const uint32_t index =
        first ? CACHED(key_add_string(first, name), find_class_index(vm, name)) : 0;
    return index ? hotspot_word(vm, first, index - 1) : 0;
}

/* Since JDK 21 a field is five packed numbers, and one more for each of some flags. */
static uint32_t search_stream(const Vm *vm, uintptr_t class, uintptr_t pool, const char *name) {
    enum { FLAGS_WITH_NUMBER = 1 | 1 << 2 | 1 << 4 }; /* initialized, generic, contended */
    ByteStream stream = stream_from(
        vm->memory, hotspot_get(vm, class, layout_of(vm)->class.field_stream) + FIRST_ITEM);
    const uint32_t count = hotspot_stream_unsigned(vm, &stream);
    hotspot_stream_unsigned(vm, &stream); /* how many the VM has added */
    for (uint32_t i = 0; i < count && i < MOST_FIELDS; i++) {
        enum { NAME, SIGNATURE, OFFSET, ACCESS, FLAGS, NUMBERS };
        uint32_t field[NUMBERS];
        for (size_t n = 0; n < NUMBERS; n++) {
            field[n] = hotspot_stream_unsigned(vm, &stream);
        }
        if (hotspot_symbol_is(vm, hotspot_constant(vm, pool, field[NAME]), name)) {
            return field[OFFSET];
        }
        for (uint32_t left = field[FLAGS] & FLAGS_WITH_NUMBER; left; left &= left - 1) {
            hotspot_stream_unsigned(vm, &stream);
        }
    }
    return 0;
}

static uint32_t search_array(const Vm *vm, uintptr_t class, uintptr_t pool, const char *name) {
    enum { TAG_BITS = 2 };
    struct {
        uint16_t access, name, signature, value, offset[2];
    } field;
    const uintptr_t fields = hotspot_get(vm, class, layout_of(vm)->class.field_array) + FIRST_ITEM;
    const size_t count = hotspot_get(vm, class, layout_of(vm)->class.field_count);
    for (size_t i = 0; i < count && READ_AT(vm->memory, fields, i, &field); i++) {
        if (hotspot_symbol_is(vm, hotspot_constant(vm, pool, field.name), name)) {
            return ((uint32_t)field.offset[1] << 16 | field.offset[0]) >> TAG_BITS;
        }
    }
    return 0;
}

static uint32_t search_fields(const Vm *vm, uintptr_t class, const char *name) {
    const uintptr_t pool = hotspot_get(vm, class, layout_of(vm)->class.constants);
    return (layout_of(vm)->class.field_stream.size ? search_stream : search_array)(vm, class, pool,
                                                                                   name);
}

size_t hotspot_field_offset(const Vm *vm, uintptr_t class, const char *name) {
    return class ? CACHED(key_add_string(class, name), search_fields(vm, class, name)) : 0;
}

static uintptr_t uncolor(const Vm *vm, uintptr_t reference) {
    return layout_of(vm)->heap.z.is_used ? hotspot_z_object(vm, reference) : reference;
}

uintptr_t hotspot_field_object(const Vm *vm, uintptr_t object, uintptr_t class, const char *name) {
    const JvmLayout *layout = layout_of(vm);
    const size_t offset = is_object_address(object) ? hotspot_field_offset(vm, class, name) : 0;
    const size_t size = !offset ? 0 : layout->heap.is_compressed ? sizeof(uint32_t) : JVM_WORD;
    const uintptr_t value = hotspot_get(vm, object, (JvmField){offset, size});
    return value && layout->heap.is_compressed
               ? hotspot_get(vm, 0, layout->heap.base) +
                     (value << hotspot_get(vm, 0, layout->heap.shift) % JVM_WORD)
               : uncolor(vm, value);
}

int32_t hotspot_field_int(const Vm *vm, uintptr_t object, uintptr_t class, const char *name) {
    const size_t offset = is_object_address(object) ? hotspot_field_offset(vm, class, name) : 0;
    return (int32_t)hotspot_get(vm, object, (JvmField){offset, offset ? sizeof(int32_t) : 0});
}

uintptr_t hotspot_handle_object(const Vm *vm, uintptr_t owner, JvmField field) {
    enum { LAST_WITHOUT_HANDLES = 11 };
    const uintptr_t value = owner ? hotspot_get(vm, owner, field) : 0;
    return value && layout_of(vm)->release > LAST_WITHOUT_HANDLES
               ? uncolor(vm, hotspot_word(vm, value, 0))
               : value;
}

void hotspot_add_string(StringBuffer *text, const Vm *vm, uintptr_t string) {
    enum { FIRST_WITH_PACKED_ARRAYS = 23, HIGH_SURROGATE = 0xd800, SURROGATE_BITS = 10 };
    const JvmLayout *layout = layout_of(vm);
    const uintptr_t class = read_word(vm->memory, layout->class.string);
    const uintptr_t bytes = hotspot_field_object(vm, string, class, "value");
    const unsigned width = 1 + (hotspot_field_int(vm, string, class, "coder") & 1);
    size_t first = layout->heap.array_length + sizeof(int32_t);
    first += layout->release < FIRST_WITH_PACKED_ARRAYS ? first % JVM_WORD : 0;
    const JvmField length = {layout->heap.array_length, bytes ? sizeof(int32_t) : 0};
    ByteStream units = stream_of(vm->memory, (Text){bytes + first, hotspot_get(vm, bytes, length)});
    while (units.at < units.end && text->length + LONGEST_UTF8 < sizeof text->letters) {
        uint32_t letter = stream_little_endian(&units, width);
        if (letter >> SURROGATE_BITS == HIGH_SURROGATE >> SURROGATE_BITS) {
            letter = 0x10000 + (letter % (1U << SURROGATE_BITS) << SURROGATE_BITS) +
                     stream_little_endian(&units, width) % (1U << SURROGATE_BITS);
        }
        text->length = put_utf8(text->letters + text->length, letter) - text->letters;
    }
    text->letters[text->length] = '\0';
}
