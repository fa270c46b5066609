#include "symbolize/contents.h"

#include <dwarf.h>
#include <string.h>

#include "symbolize/elf_file.h"

const char *contents_at(Elf *elf, uint64_t address, size_t *size) {
    size_t file_size = 0;
    const char *file = elf_rawfile(elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        const uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_filesz &&
            segment.p_offset <= file_size && segment.p_filesz <= file_size - segment.p_offset) {
            *size = segment.p_filesz - offset;
            return file + segment.p_offset + offset;
        }
    }
    *size = 0;
    return NULL;
}

static bool copy_from(Elf *elf, uint64_t address, void *to, size_t size) {
    size_t available = 0;
    const char *from = contents_at(elf, address, &available);
    return from && size <= available && memcpy(to, from, size);
}

/* .eh_frame_hdr, in the one encoding that linkers write. Its rows count from its own address. */
typedef struct FrameHeader {
    uint8_t version;
    uint8_t frames_encoding;
    uint8_t count_encoding;
    uint8_t row_encoding;
    int32_t frames;
    uint32_t count;
} FrameHeader;

typedef struct FrameRow {
    int32_t start;
    int32_t entry;
} FrameRow;

/* An entry of .eh_frame. That `start` agrees with the row's shows that it is encoded so. */
typedef struct FrameEntry {
    uint32_t length;
    uint32_t common;
    int32_t start; /* from its own address */
    uint32_t size;
} FrameEntry;

static uint64_t find_frame_header(Elf *elf, FrameHeader *header) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_GNU_EH_FRAME &&
            copy_from(elf, segment.p_vaddr, header, sizeof *header) &&
            header->frames_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) &&
            header->count_encoding == DW_EH_PE_udata4 &&
            header->row_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
            return segment.p_vaddr;
        }
    }
    return 0;
}

uint64_t contents_function_size(Elf *elf, uint64_t start) {
    FrameHeader header = {0};
    FrameRow row;
    FrameEntry entry;
    const uint64_t base = find_frame_header(elf, &header);
    for (uint64_t low = 0, high = base ? header.count : 0; low < high;) {
        const uint64_t middle = (low + high) / 2;
        if (!copy_from(elf, base + sizeof header + middle * sizeof row, &row, sizeof row)) {
            break;
        }
        if (base + row.start < start) {
            low = middle + 1;
        } else if (base + row.start > start) {
            high = middle;
        } else {
            const uint64_t at = base + row.entry;
            return copy_from(elf, at, &entry, sizeof entry) &&
                           at + offsetof(FrameEntry, start) + entry.start == start
                       ? entry.size
                       : 0;
        }
    }
    return 0;
}

static const char *symbol_in(Elf *elf, size_t table, size_t index) {
    Elf_Scn *section = elf_getscn(elf, table);
    GElf_Shdr header;
    GElf_Sym symbol;
    return index > 0 && gelf_getshdr(section, &header) &&
                   gelf_getsym(elf_getdata(section, NULL), (int)index, &symbol)
               ? elf_strptr(elf, header.sh_link, symbol.st_name)
               : NULL;
}

/* Neither processor has a use for the other's number. */
static bool is_relative(const GElf_Rela *relocation) {
    const uint64_t type = GELF_R_TYPE(relocation->r_info);
    return type == R_X86_64_RELATIVE || type == R_AARCH64_RELATIVE;
}

static int compare_imports(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Import *)left)->slot, ((const Import *)right)->slot);
}

Imports contents_imports(Elf *elf) {
    Imports imports = {0};
    ARRAY_RESERVE(&imports, 1);
    GElf_Shdr header;
    GElf_Rela relocation;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *data = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA
                             ? elf_getdata(section, NULL)
                             : NULL;
        /* Linkers put the many relocations that have no symbol first. */
        for (int i = data ? (int)(data->d_size / sizeof relocation) : 0;
             i-- > 0 && gelf_getrela(data, i, &relocation) && !is_relative(&relocation);) {
            ARRAY_PUSH(&imports, (Import){relocation.r_offset, header.sh_link,
                                          GELF_R_SYM(relocation.r_info)});
        }
    }
    ARRAY_SORT_BY(&imports, Import, slot);
    return imports;
}

const char *contents_import(Elf *elf, const Imports *imports, uint64_t slot) {
    const Import *last = ARRAY_LAST_UP_TO(imports, &(Import){.slot = slot}, compare_imports);
    return last && last->slot == slot ? symbol_in(elf, last->table, last->symbol) : NULL;
}

bool contents_is_plt(Elf *elf, uint64_t address) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
            address - header.sh_addr < header.sh_size) {
            const char *name = elf_section_name(elf, section);
            return name && strncmp(name, ".plt", strlen(".plt")) == 0;
        }
    }
    return false;
}
