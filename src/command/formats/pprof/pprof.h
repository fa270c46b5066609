/* Reading pprof: pprof_tables.c reads what samples refer to, and pprof.c the samples. */
#pragma once

#include "formats/import/id_map.h"
#include "formats/import/import.h"
#include "formats/pprof/fields.h"
#include "pprof.pb-c.h"

typedef struct PprofSampleType {
    Span name;
    Unit unit;
    size_t dataset;
} PprofSampleType;

typedef struct Pprof {
    Import *import;
    ARRAY(Span) strings;
    ARRAY(PprofSampleType) types;
    uint64_t default_type; /* a string */
    /* These go from the file's ids. */
    Interner mappings;
    Interner functions;
    IdMap locations;          /* to an index of `frames` */
    ARRAY(LocationId) frames; /* each location's, from the outermost, and then a zero */
    size_t counting_type;     /* the one whose values are numbers of samples, plus one */
    size_t frames_read;
    bool has_negative_values;
    Bytes labels;
    ARRAY(LocationId) path; /* the current sample's frames */
} Pprof;

bool pprof_string(const Pprof *reader, int64_t index, Span *text, Error *error);

/* Each takes a decoded message of its kind. They must come in this order. */
typedef bool PprofMessageReader(Pprof *reader, const void *message, Error *error);
PprofMessageReader pprof_read_sample_type;
PprofMessageReader pprof_read_mapping;
PprofMessageReader pprof_read_function;
PprofMessageReader pprof_read_location;

void pprof_init(Pprof *reader, Import *import);
void pprof_free(Pprof *reader);
