#include "formats/pstats/marshal.h"

/* A value starts with a letter for its type. This bit says that later values may refer to it. */
enum { IS_REFERENT = 0x80 };

/* Python's large integers have digits of this many bits, in two bytes each. */
enum { DIGIT_BITS = 15 };

bool marshal_has_triples(const Bytes *contents) {
    const char *bytes = contents->items;
    return contents->count > 6 && (bytes[0] & 0x7f) == '{' && bytes[2] == 3 &&
           ((bytes[1] & 0x7f) == ')' || (bytes[1] & 0x7f) == '(');
}

static bool take(Marshal *marshal, uint64_t size, Span *bytes, Error *error) {
    marshal->is_cut_short = size > span_size(marshal->rest);
    if (marshal->is_cut_short) {
        return FAIL(error, "it ends within a value");
    }
    *bytes = (Span){marshal->rest.start, marshal->rest.start + size};
    marshal->rest.start = bytes->end;
    return true;
}

/* The least significant byte comes first. */
static bool take_word(Marshal *marshal, size_t size, uint64_t *word, Error *error) {
    Span bytes;
    if (!take(marshal, size, &bytes, error)) {
        return false;
    }
    for (*word = 0; size-- > 0;) {
        *word = *word << 8 | (uint8_t)bytes.start[size];
    }
    return true;
}

static bool read_large_integer(Marshal *marshal, uint64_t digits, double *number, Error *error) {
    if (digits > 64 / DIGIT_BITS) {
        return FAIL(error, "an integer is negative, or above the limit of 2^60");
    }
    for (uint64_t place = 0, digit = 0; place < digits; place++) {
        if (!take_word(marshal, 2, &digit, error)) {
            return false;
        }
        *number += (double)(digit << place * DIGIT_BITS);
    }
    return true;
}

static bool read_text(Marshal *marshal, char type, uint64_t size, MarshalValue *value,
                      Error *error) {
    Span text;
    if (!take(marshal, size, &text, error)) {
        return false;
    }
    *value = (MarshalValue){MARSHAL_TEXT, .text = import_string(marshal->import, text)};
    if (type == 't') {
        ARRAY_PUSH(&marshal->interned, value->text);
    }
    return true;
}

/* A tuple or dictionary that was read item by item is gone. No profile refers to one. */
static bool read_reference(const Marshal *marshal, uint64_t index, MarshalValue *value,
                           Error *error) {
    *value = index < marshal->referents.count ? marshal->referents.items[index] : (MarshalValue){0};
    return value->kind == MARSHAL_NUMBER || value->kind == MARSHAL_TEXT || value->first ||
           FAIL(error, "a reference leads to no number, text or tuple of those");
}

/* The size of the word that follows a type's letter: a number, a length or an index. */
static size_t word_size(char type) {
    return strchr("{0TF", type) ? 0 : strchr(")zZ", type) ? 1 : strchr("gI", type) ? 8 : 4;
}

static bool read_body(Marshal *marshal, char type, uint64_t word, MarshalValue *value,
                      Error *error) {
    *value = (MarshalValue){.kind = MARSHAL_NUMBER};
    switch (type) {
    case '0':
    case '{':
        value->kind = type == '{' ? MARSHAL_DICTIONARY : MARSHAL_END;
        return true;
    case '(':
    case ')':
        *value = (MarshalValue){MARSHAL_TUPLE, .count = (uint32_t)word};
        return true;
    case 'T':
    case 'F':
        value->number = type == 'T';
        return true;
    case 'i':
    case 'I':
        value->number = (double)(type == 'i' ? (int32_t)word : (int64_t)word);
        return true;
    case 'g':
        memcpy(&value->number, &word, sizeof word);
        return true;
    case 'l':
        return read_large_integer(marshal, word, &value->number, error);
    case 'r':
        return read_reference(marshal, word, value, error);
    case 'R':
        value->kind = MARSHAL_TEXT;
        value->text = word < marshal->interned.count ? marshal->interned.items[word] : 0;
        return word < marshal->interned.count || FAIL(error, "a reference leads to no text");
    case 'c':
        return FAIL(error, "it holds compiled code, as from `python -m profile`: use cProfile");
    default:
        return type && strchr("stuaAzZ", type)
                   ? read_text(marshal, type, word, value, error)
                   : FAIL(error, "a value has the type 0x%02x, which no profile holds", type);
    }
}

bool marshal_read(Marshal *marshal, MarshalValue *value, Error *error) {
    uint64_t letter = 0;
    uint64_t word = 0;
    if (!take_word(marshal, 1, &letter, error)) {
        return false;
    }
    const char type = (char)(letter & ~IS_REFERENT);
    if (!take_word(marshal, word_size(type), &word, error) ||
        !read_body(marshal, type, word, value, error)) {
        return false;
    }
    if (letter & IS_REFERENT) {
        ARRAY_PUSH(&marshal->referents, *value);
    }
    return true;
}

bool marshal_read_flat(Marshal *marshal, MarshalValue *value, Error *error) {
    const size_t referent = marshal->referents.count;
    if (!marshal_read(marshal, value, error)) {
        return false;
    }
    if (value->kind != MARSHAL_TUPLE || value->first) {
        return true;
    }
    value->first = marshal->items.count + 1;
    const bool is_referent = marshal->referents.count > referent;
    for (uint32_t i = 0; i < value->count; i++) {
        MarshalValue item;
        if (!marshal_read(marshal, &item, error)) {
            return false;
        }
        if (item.kind != MARSHAL_NUMBER && item.kind != MARSHAL_TEXT) {
            return FAIL(error, "expected a number or a text");
        }
        ARRAY_PUSH(&marshal->items, item);
    }
    if (is_referent) {
        marshal->referents.items[referent] = *value;
    }
    return true;
}

void marshal_free(Marshal *marshal) {
    ARRAY_FREE(&marshal->items);
    ARRAY_FREE(&marshal->referents);
    ARRAY_FREE(&marshal->interned);
}
