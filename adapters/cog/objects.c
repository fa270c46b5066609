#include "objects.h"

#include "code.h"
#include "kit/byte_stream.h"

enum {
    INDEX_MASK = (1 << 22) - 1,
    FORWARDED_CLASS = 8,
    LONGEST_FORWARDING = 4,
    SIZE_IS_BEFORE = 255, /* in a word of its own */
    /* Formats. The low bits of the last three count the unused units in the last slot. */
    FORMAT_MASK = 31,
    FORMAT_WORDS = 10,
    FORMAT_BYTES = 16,
    FORMAT_METHOD = 24,
    /* In a method's header. */
    LITERAL_COUNT_MASK = (1 << 15) - 1,
    HAS_PRIMITIVE = 1 << 16,
};

CogObject cog_object(const CogVm *vm, uintptr_t address) {
    for (int step = 0; step < LONGEST_FORWARDING && is_object_address(address); step++) {
        const uint64_t header = cog_word(vm, address);
        if ((header & INDEX_MASK) == FORWARDED_CLASS) {
            address = cog_word(vm, address + WORD);
            continue;
        }
        const size_t slots = header >> 56;
        return (CogObject){.address = header & INDEX_MASK ? address : 0,
                           .slots = slots == SIZE_IS_BEFORE ? (uint32_t)cog_word(vm, address - WORD)
                                                            : slots,
                           .class_index = header & INDEX_MASK,
                           .hash = header >> 32 & INDEX_MASK,
                           .format = header >> 24 & FORMAT_MASK};
    }
    return (CogObject){0};
}

uintptr_t cog_slot(const CogVm *vm, CogObject object, size_t index) {
    return index < object.slots ? cog_word(vm, object.address + WORD * (index + 1)) : 0;
}

CogObject cog_field(const CogVm *vm, CogObject object, size_t index) {
    const bool has_pointers = object.format < FORMAT_WORDS - 1 || object.format >= FORMAT_METHOD;
    return cog_object(vm, has_pointers ? cog_slot(vm, object, index) : 0);
}

bool cog_read_bytecodes(const CogVm *vm, uintptr_t address, CogBytecodes *method) {
    const CogObject object = cog_object(vm, address);
    uintptr_t header = object.format >= FORMAT_METHOD ? cog_slot(vm, object, 0) : 0;
    if (!cog_is_integer(header) && cog_is_in_code(vm, header)) {
        header = cog_word(vm, header + offsetof(CogCodeHeader, method_header));
    }
    const uint32_t literal_count = cog_integer(header) & LITERAL_COUNT_MASK;
    *method = (CogBytecodes){.object = object,
                             .header = header,
                             .literal_count = literal_count,
                             .first = (literal_count + 1) * WORD,
                             .end = object.slots * WORD - object.format % WORD,
                             .is_sista = cog_integer(header) < 0,
                             .has_primitive = cog_integer(header) & HAS_PRIMITIVE};
    return cog_is_integer(header) && literal_count > 0 && method->first <= method->end;
}

bool cog_add_text(StringBuffer *buffer, const CogVm *vm, CogObject text) {
    enum { LAST_LETTER = 0x10ffff };
    const bool is_wide = text.format / 2 == FORMAT_WORDS / 2;
    if (!is_wide && text.format / WORD != FORMAT_BYTES / WORD) {
        return false;
    }
    const unsigned width = is_wide ? sizeof(uint32_t) : 1;
    const size_t count = text.slots * WORD / width - text.format % (WORD / width);
    ByteStream bytes = stream_from(vm->memory, text.address + WORD);
    for (size_t i = 0; i < count && i < sizeof buffer->letters; i++) {
        const uint32_t letter = stream_little_endian(&bytes, width);
        char encoded[LONGEST_UTF8 + 1] = "";
        if (letter < ' ' || letter > LAST_LETTER) {
            return false;
        }
        put_utf8(encoded, letter);
        buffer_add(buffer, encoded);
    }
    return count > 0;
}
