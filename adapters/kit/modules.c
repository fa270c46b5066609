#include "modules.h"

#include <elf.h>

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

/* The last segment of a type, at its address in the process. It is all zeros if there is none. */
static Elf64_Phdr find_segment(const Segments *segments, uint32_t type) {
    Elf64_Phdr found = {0};
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(segments, i, &segment); i++) {
        if (segment.p_type == type) {
            found = segment;
            found.p_vaddr += segments->bias;
        }
    }
    return found;
}

Text module_pointer_constants(const SeamModule *module) {
    const Segments segments = segments_of(module);
    const Elf64_Phdr constants = find_segment(&segments, PT_GNU_RELRO);
    return (Text){constants.p_vaddr, constants.p_filesz};
}

Text module_code(const SeamModule *module) {
    const Segments segments = segments_of(module);
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(&segments, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && segment.p_flags & PF_R) {
            return (Text){segments.bias + segment.p_vaddr, segment.p_filesz};
        }
    }
    return (Text){0};
}

Text module_variables(const SeamModule *module) {
    const Segments segments = segments_of(module);
    const Elf64_Phdr writable = find_segment(&segments, PT_LOAD);
    const Text constants = module_pointer_constants(module);
    const uintptr_t after = constants.start + constants.length;
    const uintptr_t start = after > writable.p_vaddr ? after : writable.p_vaddr;
    const uintptr_t end = writable.p_vaddr + writable.p_filesz;
    return (Text){start, end > start ? end - start : 0};
}

/* The table is sorted, and has two offsets from its header for each function: to it and its FDE. */
uintptr_t module_function_at(const SeamModule *module, uintptr_t address) {
    static const uint8_t usual_encodings[] = {0x01, 0x1b, 0x03, 0x3b};
    const Segments segments = segments_of(module);
    const uintptr_t table = find_segment(&segments, PT_GNU_EH_FRAME).p_vaddr;
    struct {
        uint8_t encodings[sizeof usual_encodings];
        int32_t entries;
        uint32_t count;
    } header;
    if (!table || address < module->start || address >= module->end ||
        !READ(segments.memory, table, &header) ||
        memcmp(header.encodings, usual_encodings, sizeof usual_encodings) != 0) {
        return 0;
    }
    uintptr_t found = 0;
    uintptr_t entry = 0;
    for (size_t low = 0, high = header.count; low < high;) {
        const size_t middle = (low + high) / 2;
        int32_t row[2] = {0};
        READ_AT(segments.memory, table + sizeof header, middle, &row);
        if (table + row[0] <= address) {
            found = table + row[0];
            entry = table + row[1];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    struct {
        uint32_t length, common_entry, start, size;
    } fields;
    return entry && READ(segments.memory, entry, &fields) && address - found < fields.size ? found
                                                                                           : 0;
}

/* By Horspool's method, since a program can have many megabytes of constants. */
static uintptr_t find_in(const SeamMemory *memory, Text part, const char *text) {
    const size_t length = strnlen(text, UINT8_MAX);
    uint8_t steps[UINT8_MAX + 1]; /* by the byte that lies under the text's last */
    memset(steps, (int)length, sizeof steps);
    for (size_t i = 0; i + 1 < length; i++) {
        steps[(uint8_t)text[i]] = length - 1 - i;
    }
    uint8_t bytes[2048];
    for (size_t done = 0, at = 0; length > 0 && done + length <= part.length; done += at) {
        const size_t size = part.length - done < sizeof bytes ? part.length - done : sizeof bytes;
        if (!memory->read(memory, part.start + done, bytes, size)) {
            break;
        }
        for (at = 0; at + length <= size; at += steps[bytes[at + length - 1]]) {
            if (bytes[at] == (uint8_t)text[0] && memcmp(bytes + at, text, length) == 0) {
                return part.start + done + at;
            }
        }
    }
    return 0;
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
    const uintptr_t dynamic = find_segment(&segments, PT_DYNAMIC).p_vaddr;
    if (!dynamic) {
        return false;
    }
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

static uintptr_t dynamic_value(const Segments *segments, uintptr_t dynamic, int64_t tag) {
    return next_dynamic(segments->memory, &dynamic, tag);
}

typedef struct Relocations {
    const SeamMemory *memory;
    uintptr_t at;
    uintptr_t end;
} Relocations;

/* Those of data, without the many that only add the bias; or those of the PLT. */
static Relocations relocations_of(const Segments *segments, bool is_for_plt) {
    const uintptr_t dynamic = find_segment(segments, PT_DYNAMIC).p_vaddr;
    const uintptr_t table =
        dynamic ? dynamic_address(segments, dynamic, is_for_plt ? DT_JMPREL : DT_RELA) : 0;
    if (!table) {
        return (Relocations){0};
    }
    const size_t skipped = is_for_plt ? 0 : dynamic_value(segments, dynamic, DT_RELACOUNT);
    const size_t size = dynamic_value(segments, dynamic, is_for_plt ? DT_PLTRELSZ : DT_RELASZ);
    return (Relocations){segments->memory, table + skipped * sizeof(Elf64_Rela), table + size};
}

static bool next_relocation(Relocations *all, Elf64_Rela *row) {
    all->at += sizeof *row;
    return all->at <= all->end && READ(all->memory, all->at - sizeof *row, row);
}

static uintptr_t find_slot(const Segments *segments, Relocations all, const char *name) {
    const uintptr_t dynamic = find_segment(segments, PT_DYNAMIC).p_vaddr;
    const uintptr_t symbols = dynamic ? dynamic_address(segments, dynamic, DT_SYMTAB) : 0;
    const uintptr_t strings = dynamic ? dynamic_address(segments, dynamic, DT_STRTAB) : 0;
    Elf64_Sym symbol;
    for (Elf64_Rela row; symbols && strings && next_relocation(&all, &row);) {
        if (READ_AT(all.memory, symbols, ELF64_R_SYM(row.r_info), &symbol) &&
            symbol.st_shndx == SHN_UNDEF && is_string(all.memory, strings + symbol.st_name, name)) {
            return segments->bias + row.r_offset;
        }
    }
    return 0;
}

uintptr_t module_import_slot(const SeamModule *module, const char *name) {
    const Segments segments = segments_of(module);
    const uintptr_t slot = find_slot(&segments, relocations_of(&segments, true), name);
    return slot ? slot : find_slot(&segments, relocations_of(&segments, false), name);
}

/* The dynamic linker writes a library's id where a relocation that has no symbol asks for it. */
static size_t read_module_id(const Segments *segments) {
    Relocations all = relocations_of(segments, false);
    for (Elf64_Rela row; next_relocation(&all, &row);) {
        if (row.r_info == R_X86_64_DTPMOD64 || row.r_info == R_AARCH64_TLS_DTPMOD) {
            return read_word(segments->memory, segments->bias + row.r_offset);
        }
    }
    return 0;
}

ThreadLocals module_thread_locals(const SeamModule *module) {
    enum { PROGRAMS_ID = 1 };
    const Segments segments = segments_of(module);
    const bool is_program = find_segment(&segments, PT_INTERP).p_type == PT_INTERP;
    const size_t id = is_program ? PROGRAMS_ID : read_module_id(&segments);
    return (ThreadLocals){id, id ? find_segment(&segments, PT_TLS).p_memsz : 0};
}

/* glibc gives each thread a vector of two words for each module, with its length before it. */
uintptr_t walk_thread_locals(const SeamWalk *walk, const ThreadLocals *locals) {
#if defined(__x86_64__)
    enum { VECTOR_POINTER = 8, ENTRY_SIZE = 16 };
#else
    enum { VECTOR_POINTER = 0, ENTRY_SIZE = 16 };
#endif
    const uintptr_t thread = walk_thread_pointer(walk);
    const uintptr_t vector = thread ? read_word(walk->memory, thread + VECTOR_POINTER) : 0;
    if (!vector || locals->module_id > read_word(walk->memory, vector - ENTRY_SIZE)) {
        return 0;
    }
    const uintptr_t block = read_word(walk->memory, vector + locals->module_id * ENTRY_SIZE);
    return block == UINTPTR_MAX ? 0 : block; /* that stands for one that is not made yet */
}

void mark_exports(const SeamModule *module, SeamLayer layer, const char *const *names) {
    for (; *names; names++) {
        mark_function(module_address(module, *names), layer);
    }
}
