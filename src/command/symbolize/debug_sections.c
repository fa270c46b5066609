#include "symbolize/debug_sections.h"

#include <endian.h>
#include <libdeflate.h>
#include <zstd.h>

#include "base/memory.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which <elf.h> has from glibc 2.37 on */

enum { ALIGNMENT = 8 };

/* Returns where the contents go. The caller fills all of that. */
static char *add_blank(DebugSections *sections, const char *name, uint32_t type, size_t size) {
    if (sections->headers.count == 0) {
        (void)ARRAY_AT(&sections->image, sizeof(Elf64_Ehdr) - 1);
        ARRAY_PUSH(&sections->headers, (Elf64_Shdr){0});
        bytes_append(&sections->names, "", 1);
    }
    const size_t start = sections->image.count;
    ARRAY_PUSH(&sections->headers, (Elf64_Shdr){.sh_name = sections->names.count,
                                                .sh_type = type,
                                                .sh_offset = start,
                                                .sh_size = size});
    bytes_append(&sections->names, name, strlen(name) + 1);
    sections->image.count += size;
    (void)ARRAY_AT(&sections->image, (start + size + DEBUG_SECTION_SLACK) | (ALIGNMENT - 1));
    return sections->image.items + start;
}

char *debug_sections_add(DebugSections *sections, const char *name, Span contents) {
    return memcpy(add_blank(sections, name, SHT_PROGBITS, span_size(contents)), contents.start,
                  span_size(contents));
}

ElfFile debug_sections_finish(DebugSections *sections) {
    /* Adding the table of names adds up to two empty ones to it. */
    char *names = add_blank(sections, "", SHT_STRTAB, sections->names.count + 2);
    memset(names, 0, ARRAY_LAST(&sections->headers)->sh_size);
    memcpy(names, sections->names.items, sections->names.count);
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_DYN,
        .e_version = EV_CURRENT,
        .e_shoff = sections->image.count,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = sections->headers.count,
        .e_shstrndx = sections->headers.count - 1};
    memcpy(sections->image.items, &header, sizeof header);
    bytes_append(&sections->image, sections->headers.items,
                 sections->headers.count * sizeof(Elf64_Shdr));
    const ElfFile file = elf_file_of(sections->image);
    ARRAY_FREE(&sections->names);
    ARRAY_FREE(&sections->headers);
    *sections = (DebugSections){0};
    return file;
}

/* A debug section as it is stored. */
typedef struct Stored {
    const char *subject; /* its name after "debug_" */
    Span contents;
    uint32_t compression; /* or zero */
    size_t size;          /* with that undone */
} Stored;

/* Seam reads no variables' places, macros, frames or indexes of names, often half of all. */
static bool is_wanted(const char *subject) {
    static const char *const unread[] = {"loc", "mac", "frame", "names", "pub", "gnu_pub"};
    for (size_t i = 0; i < COUNT_OF(unread); i++) {
        if (span_starts_with(span_of(subject), unread[i])) {
            return false;
        }
    }
    return true;
}

/* Returns false unless it is a debug section with contents. */
static bool read_stored(const ElfFile *file, Elf_Scn *section, Stored *stored) {
    const char *full_name = elf_section_name(file->elf, section);
    Span name = span_of(full_name ? full_name : "");
    const bool is_gnu = span_take(&name, ".zdebug_"); /* the older compression goes by the name */
    const Elf_Data *data =
        is_gnu || span_take(&name, ".debug_") ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf) {
        return false;
    }
    GElf_Chdr header;
    uint64_t size = data->d_size;
    Span contents = {data->d_buf, (char *)data->d_buf + size};
    uint32_t compression = 0;
    if (gelf_getchdr(section, &header)) {
        contents.start += gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
        compression = header.ch_type;
        size = header.ch_size;
    } else if (is_gnu && span_take(&contents, "ZLIB") && span_size(contents) >= sizeof size) {
        memcpy(&size, contents.start, sizeof size);
        contents.start += sizeof size;
        compression = ELFCOMPRESS_ZLIB;
        size = be64toh(size);
    }
    *stored = (Stored){name.start, contents, compression, compression ? size : span_size(contents)};
    return true;
}

bool debug_sections_need_unpacking(const ElfFile *file) {
    Stored stored;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (read_stored(file, section, &stored) && stored.compression &&
            is_wanted(stored.subject)) {
            return true;
        }
    }
    return false;
}

/* libdeflate is about three times as fast as zlib. */
static bool inflate_whole(Span packed, char *plain, size_t size) {
    struct libdeflate_decompressor *decompressor = memory_checked(libdeflate_alloc_decompressor());
    const bool is_whole = libdeflate_zlib_decompress(decompressor, packed.start, span_size(packed),
                                                     plain, size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return is_whole;
}

static bool add_unpacked(DebugSections *sections, const Stored *stored) {
    OWNED_STRING name = memory_format(".debug_%s", stored->subject);
    const Span packed = stored->contents;
    char *plain = add_blank(sections, name, SHT_PROGBITS, stored->size);
    switch (stored->compression) {
    case 0:
        memcpy(plain, packed.start, stored->size);
        return true;
    case ELFCOMPRESS_ZLIB:
        return inflate_whole(packed, plain, stored->size);
    case COMPRESSED_BY_ZSTD:
        return ZSTD_decompress(plain, stored->size, packed.start, span_size(packed)) ==
               stored->size;
    default:
        return false;
    }
}

ElfFile debug_sections_unpack(const ElfFile *file) {
    enum {
        BEST_RATIO = 1 << 12, /* so that a damaged size cannot take all memory */
        OVERHEAD = 256,       /* more than a section's header, name and slack */
    };
    ARRAY(Stored) wanted = {0};
    size_t total = OVERHEAD;
    bool is_whole = true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        Stored stored;
        if (read_stored(file, section, &stored) && is_wanted(stored.subject)) {
            ARRAY_PUSH(&wanted, stored);
            is_whole = is_whole && stored.size / BEST_RATIO <= span_size(stored.contents);
            total += stored.size + OVERHEAD;
        }
    }
    DebugSections sections = {0};
    ARRAY_RESERVE(&sections.image, is_whole ? total : 0);
    ARRAY_EACH(stored, &wanted)
        is_whole = is_whole && add_unpacked(&sections, stored);
    ARRAY_FREE(&wanted);
    ElfFile unpacked = debug_sections_finish(&sections);
    if (!is_whole) {
        elf_file_close(&unpacked);
    }
    return unpacked;
}
