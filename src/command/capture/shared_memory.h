/* The collector's end of wire/wire.h. */
#pragma once

#include <stddef.h>

#include "base/array.h"
#include "base/error.h"
#include "wire/wire.h"

/* A link to the recorder may lie beside the file, with this after its name. */
#define SHARED_MEMORY_LINK_ENDING ".so"

typedef struct SharedMemory {
    char *path;
    int fd;
    WireHeader *header;
    uint32_t lane_count; /* our own copy: a program can scribble on the header */
    uint32_t lane_limit;
} SharedMemory;

/* Gets a private copy of one lane's records. */
typedef void LaneSink(void *context, const unsigned char *records, size_t size);

/* Makes a file that only this user can open, which will grow to at most `size_limit` bytes. */
bool shared_memory_create(SharedMemory *shared, WireTimer timer, int64_t period, size_t size_limit,
                          Error *error);

/* For a program that will write much from its start, before the first drain can make room. */
void shared_memory_reserve_ahead(SharedMemory *shared);

/* These two find and take what a killed collector has left, as in system/temp_files.h. */
Strings shared_memory_list(const char *token);

/* The header is NULL if it never came to have one. */
bool shared_memory_claim(SharedMemory *shared, const char *path, bool waits_for_maker);

/* Empties the lanes that no writer holds, and reserves more if they were filling up. */
void shared_memory_drain(SharedMemory *shared, LaneSink *sink, void *context);

/* Copies the call trees that running threads hold, as records. It disturbs nothing. */
Bytes shared_memory_copy_trees(const SharedMemory *shared);

/* Tells the writers to stop, and reads what is left, even in lanes that the dead still hold. */
void shared_memory_finish(SharedMemory *shared, LaneSink *sink, void *context);

void shared_memory_destroy(SharedMemory *shared);
