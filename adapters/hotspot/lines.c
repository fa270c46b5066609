#include "lines.h"

/* The table follows the bytecode. */
static JvmLineReader open_table(const JvmMethod *method) {
    enum { HAS_TABLE = 1 };
    const uint32_t flags =
        hotspot_get(method->vm, method->body, layout_of(method->vm)->method.flags);
    return (JvmLineReader){
        .vm = method->vm,
        .stream = stream_from(method->vm->memory, flags & HAS_TABLE ? method->bytecode.end : 0)};
}

/* An entry has the steps from the one before, most often in a single byte. */
static inline bool read_entry(JvmLineReader *reader) {
    enum { LONG_FORM = 0xff, LINE_BITS = 3 };
    const uint8_t steps = stream_byte(&reader->stream);
    if (steps == LONG_FORM) {
        reader->offset += (uint32_t)hotspot_stream_signed(reader->vm, &reader->stream);
        reader->line += (uint32_t)hotspot_stream_signed(reader->vm, &reader->stream);
    } else {
        reader->offset += steps >> LINE_BITS;
        reader->line += steps % (1U << LINE_BITS);
    }
    return steps != 0;
}

uint32_t hotspot_line_at(const JvmMethod *method, uint32_t offset) {
    uint32_t nearest = 0;
    uint32_t line = 0;
    for (JvmLineReader reader = open_table(method); read_entry(&reader);) {
        if (reader.offset == offset) {
            return reader.line;
        }
        if (reader.offset < offset && reader.offset >= nearest) {
            nearest = reader.offset;
            line = reader.line;
        }
    }
    return line;
}

void hotspot_line_range(const JvmMethod *method, uint32_t *first, uint32_t *last) {
    *first = *last = 0;
    for (JvmLineReader reader = open_table(method); read_entry(&reader);) {
        *first = *first && *first < reader.line ? *first : reader.line;
        *last = *last > reader.line ? *last : reader.line;
    }
}

JvmLines hotspot_lines_open(const JvmMethod *method) {
    JvmLines lines = {.method = method, .is_in_order = true, .next = open_table(method)};
    int64_t before = -1;
    for (JvmLineReader reader = lines.next; read_entry(&reader); before = reader.offset) {
        lines.is_in_order = lines.is_in_order && reader.offset > before;
    }
    lines.has_next = read_entry(&lines.next);
    return lines;
}

uint32_t hotspot_lines_advance(JvmLines *lines, uint32_t offset) {
    if (!lines->is_in_order) {
        return hotspot_line_at(lines->method, offset);
    }
    while (lines->has_next && lines->next.offset <= offset) {
        lines->line = lines->next.line;
        lines->has_next = read_entry(&lines->next);
    }
    return lines->line;
}
