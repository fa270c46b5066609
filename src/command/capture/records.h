/* Records as bytes: checking one, and finding its parts. */
#pragma once

#include "base/array.h"
#include "wire/encode.h"

/* A record whose struct and strings are known to lie within it. */
typedef struct Record {
    const WireRecord *head;
    const void *body;
    const unsigned char *rest; /* what follows the struct */
    size_t rest_size;
    const char *strings[WIRE_MAX_STRINGS];
} Record;

/* The record that `bytes` start with, or NULL if its size is impossible. Its kind may be unknown.
 */
const WireRecord *record_at(const unsigned char *bytes, size_t size);

/* For a record of a known kind. Returns false if it is too short for that. */
bool record_parse(const WireRecord *head, Record *record);

/* Appends a new record. A NULL string is empty. */
void record_append(Bytes *to, WireType type, const void *body, size_t size,
                   const char *const *strings, size_t string_count);
