/*
 * The file that seam_save writes. The library has libc alone, so this is the recorder's own
 * records, little-endian and unsymbolized: a SavedHeader, the command's arguments with a zero byte
 * after each and padding to WIRE_ALIGNMENT, and then the records. This is version 2, which
 * added the records from WIRE_PROCESS on.
 */
#pragma once

#include <seam/runtime.h>
#include <string.h>

#include "wire/nodes.h"

#define SAVED_MAGIC "\x89SEAMRAW"

enum { SAVED_VERSION = 2 };

typedef struct SavedHeader {
    char magic[sizeof SAVED_MAGIC - 1];
    uint32_t version;
    uint32_t command_size;
    uint64_t size;      /* of the whole file */
    uint64_t checksum;  /* of the whole file, with this field zero */
    int64_t start_time; /* since 1970, of the first start or the last clear */
    int64_t start;      /* the same moment on CLOCK_MONOTONIC */
    int64_t duration;   /* for which profiling has been on since */
    double tick_length; /* of the processor's clock, in nanoseconds */
    int64_t period;     /* zero if nothing was sampled */
    int64_t rate;
    int64_t lost_samples;
    int64_t lost_time;
} SavedHeader;

/* Adds whole words to a checksum, which starts at zero. */
static inline uint64_t saved_checksum(uint64_t sum, const void *bytes, size_t size) {
    for (size_t offset = 0; offset + sizeof sum <= size; offset += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + offset, sizeof word);
        sum = seam_key_add(sum + 1, word);
    }
    return sum;
}
