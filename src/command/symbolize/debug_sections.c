#include "symbolize/debug_sections.h"

#include <zstd.h>

#include "base/memory.h"

enum { COMPRESSED_BY_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which <elf.h> has from glibc 2.37 on */

/* Returns where the contents go. */
static char *add_blank(DebugSections *sections, const char *name, uint32_t type, size_t size) {
    enum { ALIGNMENT = 8 };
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

static bool is_beyond_zlib(Elf_Scn *section, GElf_Chdr *compression) {
    return gelf_getchdr(section, compression) && compression->ch_type != ELFCOMPRESS_ZLIB;
}

bool debug_sections_need_unpacking(const ElfFile *file) {
    GElf_Chdr compression;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (is_beyond_zlib(section, &compression)) {
            return true;
        }
    }
    return false;
}

static bool add_zstd(DebugSections *sections, const char *name, Span packed, size_t size) {
    enum { BEST_RATIO = 1 << 12 }; /* so that a damaged size cannot take all memory */
    return size / BEST_RATIO <= span_size(packed) &&
           ZSTD_decompress(add_blank(sections, name, SHT_PROGBITS, size), size, packed.start,
                           span_size(packed)) == size;
}

static bool add_unpacked(DebugSections *sections, const ElfFile *file, Elf_Scn *section,
                         const char *name) {
    GElf_Chdr compression;
    if (is_beyond_zlib(section, &compression)) {
        const Elf_Data *data = elf_rawdata(section, NULL);
        const size_t header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
        const char *bytes = data ? data->d_buf : NULL;
        return bytes && compression.ch_type == COMPRESSED_BY_ZSTD &&
               add_zstd(sections, name, (Span){bytes + header_size, bytes + data->d_size},
                        compression.ch_size);
    }
    /* GNU's older compression goes by the name. Each call fails if there is nothing to undo. */
    const bool is_gnu = name[1] == 'z';
    OWNED_STRING plain_name = memory_format(".%s", name + 1 + is_gnu);
    (void)(is_gnu ? elf_compress_gnu(section, 0, 0) : elf_compress(section, 0, 0));
    const Elf_Data *data = elf_getdata(section, NULL);
    if (data && data->d_buf) {
        debug_sections_add(sections, plain_name,
                           (Span){data->d_buf, (char *)data->d_buf + data->d_size});
    }
    return true;
}

/* Seam reads no variables' places and no macros, which are often half of all. */
static bool is_wanted(Span name) {
    return (span_take(&name, ".debug_") || span_take(&name, ".zdebug_")) &&
           !span_starts_with(name, "loc") && !span_starts_with(name, "mac");
}

ElfFile debug_sections_unpack(const ElfFile *file) {
    DebugSections sections = {0};
    bool is_whole = true;
    for (Elf_Scn *section = NULL; is_whole && (section = elf_nextscn(file->elf, section));) {
        const char *name = elf_section_name(file->elf, section);
        is_whole =
            !name || !is_wanted(span_of(name)) || add_unpacked(&sections, file, section, name);
    }
    ElfFile unpacked = debug_sections_finish(&sections);
    if (!is_whole) {
        elf_file_close(&unpacked);
    }
    return unpacked;
}
