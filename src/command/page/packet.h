/* A page's data: JSON, whose columns of numbers are kept apart in a form that deflates well. */
#pragma once

#include "base/array.h"
#include "base/json_writer.h"

typedef struct Packet {
    yajl_gen json;
    FILE *stream;
    Bytes text;
    Bytes planes;
    ARRAY(int64_t) column; /* the one being put */
} Packet;

/* Opens the outermost object. The packet must not move afterward. */
void packet_begin(Packet *packet);

/* Writes it deflated and in base64, where nothing can be taken for markup, and frees it. */
void packet_end(Packet *packet, FILE *stream);

/* An item that shows its control characters, as in a terminal. */
void put_name(Packet *packet, const char *name);
void put_named(Packet *packet, const char *key, const char *name);

/* It frees the name. */
void put_new_name(Packet *packet, char *name);

/* Frees the sentences. */
void put_warnings(Packet *packet, Strings warnings);

/* Puts `column`, and empties it. One that mostly rises is smaller as steps from row to row. */
void put_column(Packet *packet, const char *key, bool as_steps);

/* These make a column of `item`, which may use `row`, for each row of an array. */

#define PUT_PACKED(packet, key, array, item, as_steps) \
    do {                                               \
        ARRAY_EACH(row, array)                         \
            ARRAY_PUSH(&(packet)->column, item);       \
        put_column(packet, key, as_steps);             \
    } while (0)

#define PUT_NUMBERS(packet, key, array, item) PUT_PACKED(packet, key, array, item, false)
#define PUT_STEPS(packet, key, array, item) PUT_PACKED(packet, key, array, item, true)

#define PUT_TEXTS(packet, key, array, item, put) \
    do {                                         \
        json_open_array((packet)->json, key);    \
        ARRAY_EACH(row, array)                   \
            put(packet, item);                   \
        yajl_gen_array_close((packet)->json);    \
    } while (0)

#define PUT_NAMES(packet, key, array, item) PUT_TEXTS(packet, key, array, item, put_name)
#define PUT_NEW_NAMES(packet, key, array, item) PUT_TEXTS(packet, key, array, item, put_new_name)
