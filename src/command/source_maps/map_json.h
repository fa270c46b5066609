/* Reads a source map's JSON. An index map, which has a map for each section, becomes one map. */
#pragma once

#include "base/error.h"
#include "base/span.h"
#include "source_maps/source_map.h"

/* Call source_map_free whether or not it works. */
bool map_json_parse(SourceMap *map, Span json, Error *error);
