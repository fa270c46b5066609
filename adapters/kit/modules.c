#include "modules.h"

#include <elf.h>

#include "memory.h"

static bool are_digits_of(const char *digits, const uint8_t *bytes, size_t length) {
    static const char hexadecimal[] = "0123456789abcdef";
    bool are_equal = strlen(digits) == 2 * length;
    for (size_t i = 0; are_equal && i < length; i++) {
        are_equal = digits[2 * i] == hexadecimal[bytes[i] >> 4] &&
                    digits[2 * i + 1] == hexadecimal[bytes[i] & 0xf];
    }
    return are_equal;
}

/* Linkers put the note right after the program headers, in the first page, which is readable. */
bool module_has_build_id(const SeamModule *module, const char *digits) {
    enum { FIRST_PAGE = 4096, NOTE_ALIGNMENT = 4 };
    const size_t length = strlen(digits) / 2;
    const struct {
        Elf64_Nhdr header;
        char owner[sizeof ELF_NOTE_GNU];
    } note = {{sizeof ELF_NOTE_GNU, length, NT_GNU_BUILD_ID}, ELF_NOTE_GNU};
    uint8_t page[FIRST_PAGE];
    if (!READ(module_memory(module), module->start, &page)) {
        return false;
    }
    for (size_t at = 0; at + sizeof note + length <= FIRST_PAGE; at += NOTE_ALIGNMENT) {
        if (memcmp(page + at, &note, sizeof note) == 0) {
            return are_digits_of(digits, page + at + sizeof note, length);
        }
    }
    return false;
}
