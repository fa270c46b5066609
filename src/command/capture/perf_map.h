/* Reads /tmp/perf-PID.map, whose lines are "START LENGTH NAME", with the numbers in hexadecimal. */
#pragma once

#include "base/error.h"
#include "capture/code_log.h"

/* A map has no times, so they come from watching it grow: it had `size` bytes from `time` on. */
typedef struct MapGrowth {
    size_t size;
    int64_t time;
} MapGrowth;

typedef ARRAY(MapGrowth) MapGrowths;

/*
 * Adds every whole line, and then says what is wrong with the first other. `contents` is changed,
 * and must outlast the log. The message continues a sentence that starts with the file's name.
 */
bool perf_map_read(Bytes *contents, const MapGrowths *growths, CodeLog *log, CodeEvents *events,
                   Error *error);
