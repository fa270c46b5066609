#include "modules.h"

#include <elf.h>

#include "byte_stream.h"
#include "memory.h"

enum { FIRST_PAGE = 4096 };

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
    enum { NOTE_ALIGNMENT = 4 };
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

/* A module's segments, by their addresses in its process. */
typedef struct Segments {
    const SeamMemory *memory;
    uintptr_t headers;
    size_t count;
    uintptr_t bias;
} Segments;

static bool read_segment(const Segments *segments, size_t index, Elf64_Phdr *segment) {
    return index < segments->count && READ_AT(segments->memory, segments->headers, index, segment);
}

static Segments segments_of(const SeamModule *module) {
    const SeamMemory *memory = module_memory(module);
    Elf64_Ehdr file;
    if (!READ(memory, module->start, &file) || memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 ||
        file.e_phoff + file.e_phnum * sizeof(Elf64_Phdr) > FIRST_PAGE) {
        return (Segments){0};
    }
    Segments segments = {memory, module->start + file.e_phoff, file.e_phnum, 0};
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(&segments, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_offset == 0) {
            segments.bias = module->start - segment.p_vaddr;
            return segments;
        }
    }
    return (Segments){0};
}

static uintptr_t find_in(const SeamMemory *memory, Text part, const char *text) {
    ByteStream bytes = stream_of(memory, part);
    size_t matched = 0;
    for (uint8_t letter = 0; text[matched] && stream_next(&bytes, &letter);) {
        matched = letter == (uint8_t)text[matched] ? matched + 1 : letter == (uint8_t)text[0];
    }
    return text[matched] ? 0 : bytes.at - matched;
}

/* Constants have a segment of their own, or from an older linker share one with the code. */
uintptr_t module_find_text(const SeamModule *module, const char *text) {
    const Segments segments = segments_of(module);
    Elf64_Phdr segment;
    uintptr_t found = 0;
    for (size_t i = 0; !found && read_segment(&segments, i, &segment); i++) {
        const bool is_only_code = segment.p_flags & PF_X && segment.p_offset > 0;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_R && !(segment.p_flags & PF_W) &&
            !is_only_code) {
            found = find_in(segments.memory,
                            (Text){segments.bias + segment.p_vaddr, segment.p_filesz}, text);
        }
    }
    return found;
}

/* The next entry of a kind in the dynamic section, from `*at` on; or zero. */
static uintptr_t next_dynamic(const SeamMemory *memory, uintptr_t *at, int64_t tag) {
    for (Elf64_Dyn entry; READ(memory, *at, &entry) && entry.d_tag != DT_NULL;) {
        *at += sizeof entry;
        if (entry.d_tag == tag) {
            return entry.d_un.d_val;
        }
    }
    return 0;
}

/* The loader adds the bias to these where it can write to them. */
static uintptr_t dynamic_address(const Segments *segments, uintptr_t dynamic, int64_t tag) {
    const uintptr_t address = next_dynamic(segments->memory, &dynamic, tag);
    return address && address < segments->bias ? segments->bias + address : address;
}

static bool is_string(const SeamMemory *memory, uintptr_t address, const char *string) {
    char letter = 0;
    while (READ(memory, address++, &letter) && letter == *string) {
        if (!*string++) {
            return true;
        }
    }
    return false;
}

bool module_imports_all(const SeamModule *module, const char *library, const char *const *names) {
    const Segments segments = segments_of(module);
    const SeamMemory *memory = segments.memory;
    Elf64_Phdr segment = {0};
    for (size_t i = 0; segment.p_type != PT_DYNAMIC; i++) {
        if (!read_segment(&segments, i, &segment)) {
            return false;
        }
    }
    const uintptr_t dynamic = segments.bias + segment.p_vaddr;
    const uintptr_t strings = dynamic_address(&segments, dynamic, DT_STRTAB);
    uintptr_t needed = 0;
    for (uintptr_t at = dynamic; (needed = next_dynamic(memory, &at, DT_NEEDED)) &&
                                 !is_string(memory, strings + needed, library);) {
    }
    /* Imports are not in the hash table, and so come before the first symbol that is. */
    const uintptr_t hash_table = needed ? dynamic_address(&segments, dynamic, DT_GNU_HASH) : 0;
    const uintptr_t symbols = needed ? dynamic_address(&segments, dynamic, DT_SYMTAB) : 0;
    uint32_t count = 0;
    bool has_all = hash_table && READ(memory, hash_table + sizeof count, &count);
    for (; has_all && *names; names++) {
        Elf64_Sym symbol;
        has_all = false;
        for (uint32_t i = 1; !has_all && i < count && READ_AT(memory, symbols, i, &symbol); i++) {
            has_all = is_string(memory, strings + symbol.st_name, *names);
        }
    }
    return has_all;
}
