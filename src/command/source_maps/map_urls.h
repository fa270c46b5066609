/* Finds a script's source map, and the files that the map names. */
#pragma once

#include "base/root.h"
#include "source_maps/source_map.h"

typedef enum MapSearch { MAP_ABSENT, MAP_FOUND, MAP_UNREADABLE } MapSearch;

/*
 * Reads the map that `text` names, inline or in a file. `*base` is the path that its sources are
 * relative to. The caller frees both. A file that is missing is no error: packages often omit it.
 * `script_time` is when the script's file had last changed as it was read, or zero.
 */
MapSearch map_urls_load(Root root, const char *script_path, int64_t script_time, const char *text,
                        SourceMap *map, char **base, Error *error);

/* The path of one of its sources. The caller frees it. */
char *map_urls_source(const SourceMap *map, const char *base, size_t index);
