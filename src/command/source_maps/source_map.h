/* A source map (ECMA-426), which leads from generated JavaScript back to what was written. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* All count from zero. */
typedef struct Mapping {
    uint32_t line; /* these two are in the generated text */
    uint32_t column;
    int32_t source; /* negative if this code has no original */
    uint32_t original_line;
    int32_t name; /* or negative */
} Mapping;

typedef struct SourceMap {
    Strings sources; /* an item of these three may be NULL */
    Strings contents;
    Strings names;
    ARRAY(Mapping) mappings; /* by line and column */
} SourceMap;

/* Decodes the text of "mappings", once the sources and names are in. False if it is damaged. */
bool source_map_add_mappings(SourceMap *map, const char *at);

/* Adds the map of the generated text that starts at this line and column, and frees that map. */
void source_map_add_section(SourceMap *map, SourceMap *section, uint32_t line, uint32_t column);

/* Call it after the last mapping has been added. */
void source_map_sort(SourceMap *map);

void source_map_free(SourceMap *map);

/* The last mapping on that line at or before the column, or else the first on it. NULL if none. */
const Mapping *source_map_find(const SourceMap *map, uint32_t line, uint32_t column);
