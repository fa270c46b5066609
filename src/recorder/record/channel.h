/*
 * Writes records: to the collector (wire/wire.h) after channel_open, and until then to the journal.
 * All but channel_open is signal-safe.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "api/host.h"

/* Maps the collector's file. Returns false unless it is this user's own, and in use. */
bool channel_open(const char *path);

/* The collector's, or else this process's own. */
WireHeader *channel_header(void);

bool channel_is_shared(void);

/* Whether there is a collector, and it has not gone. */
bool channel_is_open(void);

WireId channel_new_id(void);

/* A record being written. It holds a lane until it is committed, so be quick. */
typedef struct Draft {
    WireLane *lane; /* NULL in the journal */
    uint32_t used_after;
    WireType type;
    void *body;
} Draft;

/* Returns `size` bytes to fill in, or NULL if no lane has room. */
void *channel_begin(Draft *draft, WireType type, size_t size);
void channel_commit(const Draft *draft);

/*
 * A record that fills a lane of its own, where the collector finds it if we die. NULL if none is
 * free.
 */
void *channel_hold(WireType type, WireLane **lane);

/* Hands it over, with its final size. */
void channel_release(WireLane *lane, void *body, size_t size);

/* Notes what host_first_directory means: a script's path may be relative to it after a chdir. */
void channel_note_first_directory(void);

/* Writes a struct and its strings, which are as for host_send. */
bool channel_send(WireType type, const void *body, size_t size, const char *const *strings,
                  size_t string_count);

/* The same, for the journal alone. */
bool channel_keep(WireType type, const void *body, size_t size, const char *const *strings,
                  size_t string_count);

/* Notes that samples worth `time` nanoseconds found no room. */
void channel_count_loss(int64_t time);
