/*
 * The outermost fields of a pprof file. Decoding them one at a time keeps memory small, and gives
 * an error its offset.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/span.h"

/* As pprof.proto numbers the fields of Profile. */
typedef enum PprofFieldNumber {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_TIME = 9,
    PPROF_DURATION,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_COMMENT,
    PPROF_DEFAULT_SAMPLE_TYPE,
    PPROF_DOCUMENTATION,
} PprofFieldNumber;

typedef struct PprofField {
    size_t offset;
    size_t end; /* the next one's offset */
    uint64_t number;
    uint64_t value; /* of an integer */
    Span bytes;     /* of a string or a message */
} PprofField;

/* Steps a zeroed field to the next one. Its offset is set even if that fails. */
bool pprof_next_field(const Bytes *contents, PprofField *field, Error *error);
