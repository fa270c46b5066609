/* Reads DWARF's little-endian numbers and its strings. After a read past the end, all are zero. */
#pragma once

#include "base/span.h"

typedef struct DwarfReader {
    Span rest;
    uint8_t offset_size; /* set by dwarf_reader_unit */
    bool has_failed;
} DwarfReader;

static inline Span dwarf_reader_take(DwarfReader *reader, uint64_t size) {
    const char *start = reader->rest.start;
    if (size > span_size(reader->rest)) {
        reader->has_failed = true;
        reader->rest.start = reader->rest.end;
        return (Span){start, start};
    }
    reader->rest.start += size;
    return (Span){start, start + size};
}

static inline uint64_t dwarf_reader_fixed(DwarfReader *reader, uint64_t size) {
    const Span bytes = dwarf_reader_take(reader, size);
    uint64_t number = 0;
    for (size_t i = span_size(bytes); i-- > 0;) {
        number = number << 8 | (uint8_t)bytes.start[i];
    }
    return number;
}

static inline uint64_t dwarf_reader_leb128(DwarfReader *reader, bool is_signed) {
    uint64_t number = 0;
    uint64_t shift = 0;
    uint64_t byte = 0;
    do {
        byte = dwarf_reader_fixed(reader, 1);
        number |= shift < 64 ? (byte & 0x7f) << shift : 0;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && (byte & 0x40) && shift < 64 ? number | UINT64_MAX << shift : number;
}

static inline uint64_t dwarf_reader_unsigned(DwarfReader *reader) {
    return dwarf_reader_leb128(reader, false);
}

static inline const char *dwarf_reader_string(DwarfReader *reader) {
    const size_t length = strnlen(reader->rest.start, span_size(reader->rest));
    const Span text = dwarf_reader_take(reader, length + 1);
    return span_is_empty(text) ? "" : text.start;
}

/* A reader of a section from `offset` on. */
static inline DwarfReader dwarf_reader_at(Span section, uint64_t offset) {
    DwarfReader reader = {.rest = section};
    dwarf_reader_take(&reader, offset);
    return reader;
}

/* Steps over a unit that starts with its length, and returns a reader of what follows that. */
static inline DwarfReader dwarf_reader_unit(DwarfReader *section) {
    const uint64_t first = dwarf_reader_fixed(section, 4);
    const bool is_wide = first == UINT32_MAX;
    const Span unit = dwarf_reader_take(section, is_wide ? dwarf_reader_fixed(section, 8) : first);
    return (DwarfReader){unit, is_wide ? 8 : 4, section->has_failed};
}
