#include "formats/pprof/fields.h"

#include "formats/pprof/readers.h"

enum { WIRE_INTEGER = 0, WIRE_FIXED_64 = 1, WIRE_BYTES = 2, WIRE_FIXED_32 = 5, WIRE_TYPE_BITS = 3 };

static bool take_varint(Span *rest, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && !span_is_empty(*rest); shift += 7) {
        const unsigned char byte = (unsigned char)*rest->start++;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static bool has_its_type(uint64_t number, unsigned type) {
    if (number > PPROF_DOCUMENTATION || number == PPROF_COMMENT) {
        return type <= WIRE_BYTES || type == WIRE_FIXED_32;
    }
    return number > 0 &&
           type ==
               (number <= PPROF_STRING || number == PPROF_PERIOD_TYPE ? WIRE_BYTES : WIRE_INTEGER);
}

bool pprof_next_field(const Bytes *contents, PprofField *field, Error *error) {
    Span rest = {contents->items + field->end, contents->items + contents->count};
    uint64_t tag = 0;
    *field = (PprofField){.offset = field->end};
    bool is_whole = take_varint(&rest, &tag);
    const unsigned type = tag & ((1 << WIRE_TYPE_BITS) - 1);
    field->number = tag >> WIRE_TYPE_BITS;
    if (is_whole && !has_its_type(field->number, type)) {
        return FAIL(error, "is malformed at offset %zu: no field of a profile starts there",
                    field->offset);
    }
    uint64_t size = type == WIRE_FIXED_64 ? 8 : type == WIRE_FIXED_32 ? 4 : 0;
    is_whole = is_whole &&
               (size > 0 || take_varint(&rest, type == WIRE_BYTES ? &size : &field->value)) &&
               size <= span_size(rest);
    if (!is_whole) {
        return FAIL(error, "is cut short at offset %zu: a field runs past its end", field->offset);
    }
    field->bytes = (Span){rest.start, rest.start + size};
    field->end = (size_t)(field->bytes.end - contents->items);
    return true;
}

/* Text can start as fields do, but has no control characters, as the tags in a message are. */
static bool holds_a_tag(const PprofField *field) {
    const bool is_message = field->number < PPROF_STRING || field->number == PPROF_PERIOD_TYPE;
    return is_message && (span_starts_with(field->bytes, "\x08") ||
                          (field->number == PPROF_SAMPLE && span_starts_with(field->bytes, "\n")));
}

/* The format has no magic number. Its first message may follow any number of strings. */
bool pprof_recognize(const Bytes *contents) {
    Error ignored;
    PprofField field = {0};
    while (field.end < contents->count && pprof_next_field(contents, &field, &ignored) &&
           field.number <= PPROF_DOCUMENTATION) {
        if (holds_a_tag(&field)) {
            return true;
        }
    }
    return false;
}
