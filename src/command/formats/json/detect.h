/* Which kind of profile a JSON file is, from as little of it as will do. */
#pragma once

#include "model/profile.h"

/* A tree of frames takes an object and an array for each, and a few more may surround it. */
enum { JSON_MAX_NESTING = 2 * PROFILE_MAX_DEPTH + 16 };

/* Whether it starts as an object does, or an array of them. */
bool json_is_likely(const Bytes *contents);

typedef enum JsonFormat {
    JSON_UNKNOWN,
    JSON_CPUPROFILE,
    JSON_HEAPPROFILE,
    JSON_HEAP_SNAPSHOT,
    JSON_SPEEDSCOPE,
    JSON_STACKPROF,
    JSON_TRACE,
    JSON_FIREFOX
} JsonFormat;

/* It reads no further than the first member that tells. */
JsonFormat json_format(const Bytes *contents);
