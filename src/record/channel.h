/* Writes records to the collector (see wire/wire.h). All but channel_open is signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "wire/wire.h"

/* Maps the collector's file. Returns false unless it is this user's own, and in use. */
bool channel_open(const char *path);

/* NULL before channel_open has succeeded. */
WireHeader *channel_header(void);

/* False, too, once the collector has gone. */
bool channel_is_open(void);

WireId channel_new_id(void);

/* A record being written. It holds a lane until it is committed, so be quick. */
typedef struct Draft {
    WireLane *lane;
    uint32_t used_after;
} Draft;

/* Returns `size` bytes to fill in, or NULL if no lane has room. */
void *channel_begin(Draft *draft, WireType type, size_t size);
void channel_commit(const Draft *draft);

/* Stands in a list of strings for the working directory. */
extern const char channel_working_directory[];

/* Writes a struct and its strings. A NULL string is empty, and a very long one is shortened. */
bool channel_send(WireType type, const void *body, size_t size, const char *const *strings,
                  size_t string_count);

/* Notes that samples worth `time` nanoseconds found no room. */
void channel_count_loss(int64_t time);
