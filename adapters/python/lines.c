#include "lines.h"

/* The kinds of entry. Those below the first are on the same line, and have one byte of columns. */
enum { SAME_LINE = 10, NO_COLUMNS = 13, LONG_FORM = 14, NO_LOCATION = 15 };

static uint32_t read_number(ByteStream *stream) {
    enum { DIGIT_BITS = 6 };
    uint64_t number = 0;
    stream_varint(stream, DIGIT_BITS, &number);
    return (uint32_t)number;
}

static uint32_t read_signed(ByteStream *stream) {
    const uint32_t number = read_number(stream);
    return number & 1 ? -(number >> 1) : number >> 1;
}

static bool read_entry(Lines *lines) {
    ByteStream *stream = &lines->stream;
    uint8_t head = 0;
    uint8_t column = 0;
    uint32_t extent = 0;
    if (!stream_next(stream, &head)) {
        return false;
    }
    const unsigned kind = head >> 3 & 15;
    lines->end += (head & 7) + 1;
    lines->has_line = kind != NO_LOCATION;
    if (kind < SAME_LINE) {
        stream_next(stream, &column);
    } else if (kind < NO_COLUMNS) {
        lines->line += kind - SAME_LINE;
        stream_next(stream, &column);
        stream_next(stream, &column);
    } else if (kind != NO_LOCATION) {
        lines->line += read_signed(stream);
    }
    if (kind == LONG_FORM) {
        extent = read_number(stream);
        read_number(stream);
        read_number(stream);
    }
    if (lines->line + extent > lines->last_line) {
        lines->last_line = lines->line + extent;
    }
    return true;
}

/* In 3.10 an entry is a length in bytes, and a change of line: see Objects/lnotab_notes.txt. */
static bool read_pair(Lines *lines) {
    uint8_t length = 0;
    uint8_t change = 0;
    if (!stream_next(&lines->stream, &length) || !stream_next(&lines->stream, &change)) {
        return false;
    }
    lines->end += length / CODE_UNIT;
    lines->has_line = (int8_t)change != INT8_MIN;
    lines->line += lines->has_line ? (int8_t)change : 0;
    lines->last_line = lines->line > lines->last_line ? lines->line : lines->last_line;
    return true;
}

void python_lines_open(Lines *lines, const Code *code) {
    *lines = (Lines){
        .stream = stream_of(code->vm->memory, python_bytes_text(code->vm, code->texts.locations)),
        .line = code->sizes.first_line,
        .last_line = code->sizes.first_line,
        .has_pairs = code->vm->python->layout.minor == 10};
}

uint32_t python_lines_find(Lines *lines, size_t unit) {
    while (lines->end <= unit) {
        if (!(lines->has_pairs ? read_pair(lines) : read_entry(lines))) {
            return 0;
        }
    }
    return lines->has_line ? lines->line : 0;
}

uint32_t python_lines_last(const Code *code) {
    Lines lines;
    python_lines_open(&lines, code);
    python_lines_find(&lines, code->unit_count - 1);
    return lines.last_line;
}
