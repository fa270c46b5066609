/* Section 7.3.5 of DWARF 5 has the format. GNU's version 2, for DWARF 4, differs in its columns. */
#include "symbolize/debug_package.h"

#include <dwarf.h>

#include "symbolize/debug_sections.h"

/* Then come each slot's unit id, each slot's row, each column's section, the offsets and sizes. */
typedef struct IndexHeader {
    uint32_t version;
    uint32_t columns;
    uint32_t rows;
    uint32_t slots;
} IndexHeader;

enum { CELL = sizeof(uint32_t), ID = sizeof(uint64_t) };

static uint32_t cell_at(const char *cells, size_t index) {
    uint32_t cell = 0;
    memcpy(&cell, cells + index * CELL, CELL);
    return cell;
}

static bool read_header(Span index, IndexHeader *header) {
    enum { MAX_COLUMNS = 64 };
    if (span_size(index) < sizeof *header) {
        return false;
    }
    memcpy(header, index.start, sizeof *header);
    return header->columns <= MAX_COLUMNS &&
           sizeof *header + (uint64_t)header->slots * (ID + CELL) +
                   (2 * (uint64_t)header->rows + 1) * header->columns * CELL <=
               span_size(index);
}

/* Rows count from one. Zero if there is none. */
static uint32_t find_row(const IndexHeader *header, const char *ids, uint64_t id) {
    const uint32_t mask = header->slots - 1;
    const uint32_t step = (id >> 32 & mask) | 1;
    for (uint32_t tried = 0, slot = id & mask; tried < header->slots;
         tried++, slot = (slot + step) & mask) {
        const uint32_t row = cell_at(ids + (size_t)header->slots * ID, slot);
        if (row == 0 || memcmp(ids + (size_t)slot * ID, &id, ID) == 0) {
            return row <= header->rows ? row : 0;
        }
    }
    return 0;
}

/* NULL for a section that Seam does not read. */
static const char *section_name(const IndexHeader *header, uint32_t column) {
    switch (column) {
    case DW_SECT_INFO:
        return ".debug_info.dwo";
    case DW_SECT_ABBREV:
        return ".debug_abbrev.dwo";
    case DW_SECT_LINE:
        return ".debug_line.dwo";
    case DW_SECT_STR_OFFSETS:
        return ".debug_str_offsets.dwo";
    case DW_SECT_RNGLISTS:
        return header->version >= 5 ? ".debug_rnglists.dwo" : NULL;
    default:
        return NULL;
    }
}

/* All units share the package's strings, which may be huge. A unit gets only its own. */
static void add_strings(DebugSections *sections, const ElfFile *package, char *offsets,
                        size_t count) {
    const Span all = elf_file_section(package, ".debug_str.dwo");
    Bytes own = {0};
    bytes_append(&own, "", 1);
    for (size_t i = 0; i < count; i++) {
        const size_t old = cell_at(offsets, i);
        const uint32_t moved = (uint32_t)own.count;
        if (old < span_size(all)) {
            bytes_append(&own, all.start + old, strnlen(all.start + old, span_size(all) - old));
        }
        bytes_append(&own, "", 1);
        memcpy(offsets + i * CELL, &moved, CELL);
    }
    debug_sections_add(sections, ".debug_str.dwo", span_of_bytes(&own));
    ARRAY_FREE(&own);
}

bool debug_package_extract(const ElfFile *package, uint64_t unit_id, ElfFile *unit) {
    const Span index = elf_file_section(package, ".debug_cu_index");
    IndexHeader header;
    const uint32_t row =
        read_header(index, &header) ? find_row(&header, index.start + sizeof header, unit_id) : 0;
    if (row == 0) {
        return false;
    }
    const char *cells = index.start + sizeof header + (size_t)header.slots * (ID + CELL);
    const size_t heading = header.version >= 5 ? 2 * CELL : 0; /* of a unit's string offsets */
    DebugSections sections = {0};
    for (size_t i = 0; i < header.columns; i++) {
        const char *name = section_name(&header, cell_at(cells, i));
        const Span all = name ? elf_file_section(package, name) : span_of("");
        const size_t offset = cell_at(cells, (size_t)row * header.columns + i);
        const size_t size = cell_at(cells, ((size_t)row + header.rows) * header.columns + i);
        if (size == 0 || offset + size > span_size(all)) {
            continue;
        }
        char *copy = debug_sections_add(&sections, name,
                                        (Span){all.start + offset, all.start + offset + size});
        if (cell_at(cells, i) == DW_SECT_STR_OFFSETS && size >= heading) {
            add_strings(&sections, package, copy + heading, (size - heading) / CELL);
        }
    }
    *unit = debug_sections_finish(&sections);
    return true;
}
