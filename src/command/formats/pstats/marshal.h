/*
 * As much of Python's marshal format as a profile uses. The caller knows what comes next, and reads
 * the items of each tuple or dictionary after its start. A function that fails gives the bare
 * cause.
 */
#pragma once

#include "formats/import/import.h"

typedef enum MarshalKind {
    MARSHAL_END, /* of a dictionary, which is a key and a value by turns */
    MARSHAL_NUMBER,
    MARSHAL_TEXT,
    MARSHAL_TUPLE,
    MARSHAL_DICTIONARY
} MarshalKind;

typedef struct MarshalValue {
    MarshalKind kind;
    StringId text;
    double number;
    uint32_t count; /* of a tuple's items */
    uint32_t first; /* its first in Marshal.items, plus one; zero if they have yet to be read */
} MarshalValue;

/* Set the first two fields, and zero the rest. */
typedef struct Marshal {
    Import *import;
    Span rest;
    bool is_cut_short;
    ARRAY(MarshalValue) items;
    ARRAY(MarshalValue) referents; /* the values that later ones may refer to */
    ARRAY(StringId) interned;      /* the same, for Python 2's strings */
} Marshal;

/* Whether it starts as a dictionary whose first key is a tuple of three items. */
bool marshal_has_triples(const Bytes *contents);

/* A number or a text, or else the start of a tuple or dictionary. */
bool marshal_read(Marshal *marshal, MarshalValue *value, Error *error);

/* The same, but it also reads a tuple's items, which must be numbers or texts. */
bool marshal_read_flat(Marshal *marshal, MarshalValue *value, Error *error);

/* The items of a tuple from marshal_read_flat. They move at the next read. */
static inline const MarshalValue *marshal_items(const Marshal *marshal, const MarshalValue *tuple) {
    return &marshal->items.items[tuple->first - 1];
}

void marshal_free(Marshal *marshal);
