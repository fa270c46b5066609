/* Reads a source map (ECMA-426), which leads from generated JavaScript back to what was written. */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/span.h"

/* All count from zero. */
typedef struct Mapping {
    uint32_t line; /* these two are in the generated text */
    uint32_t column;
    int32_t source; /* negative if this code has no original */
    uint32_t original_line;
    int32_t name; /* or negative */
} Mapping;

typedef struct SourceMap {
    char *root;
    Strings sources; /* an item of these three may be NULL */
    Strings contents;
    Strings names;
    ARRAY(Mapping) mappings; /* by line and column */
} SourceMap;

/* Call source_map_free whether or not it works. */
bool source_map_parse(SourceMap *map, Span json, Error *error);
void source_map_free(SourceMap *map);

/* The last mapping on that line at or before the column, or else the first on it. NULL if none. */
const Mapping *source_map_find(const SourceMap *map, uint32_t line, uint32_t column);
