/*
 * The spool is a copy on disk of what the collector has gathered, for the case that it is killed.
 * It only grows, by a page of what is new, and takes about as much room as the collector's memory.
 * Failing to keep it is never an error. Each function does nothing if `spool` is NULL.
 */
#pragma once

#include "capture/capture.h"
#include "session/collect.h"
#include "system/waits.h"

/* What a spool follows. All of it must last until the last spool_write. */
typedef struct Spooled {
    const CollectOptions *options;
    Capture *capture;
    const Waits *waits; /* NULL without the wall clock */
    const WireHeader *header;
    bool is_command_a_script;
} Spooled;

typedef struct Spool Spool;

/* `output` is where the profile is meant to go. No file is made yet. */
Spool *spool_create(const char *output, bool is_in_periods);

/*
 * Call it as the recording begins, and again as each further period does. `start` is on
 * CLOCK_MONOTONIC, and `start_time` since the epoch.
 */
void spool_begin(Spool *spool, const Spooled *spooled, int64_t start, int64_t start_time);

void spool_write(Spool *spool);

/* Removes the file, once the profile is safe. */
void spool_destroy(Spool *spool);

/* ---- After a kill. A token is as in system/temp_files.h ---- */

/*
 * Removes the shared memory that killed recordings have left, and moves what was in it to their
 * spools. Their programs are sampled no more. Returns whether any of them has a spool.
 */
bool spool_sweep(const char *token, bool waits_for_maker);

/* The spools of killed and of living recordings alike, oldest first. */
Strings spool_list(const char *token);

typedef struct Recovered {
    Profile profile;
    char *output; /* as it was given to spool_create, but absolute; NULL if the spool is empty */
    bool is_in_periods;
} Recovered;

/* Reads a spool that the caller has claimed. Whatever the result, the caller frees both parts. */
bool spool_read(const char *path, int fd, const SeamAdapter *const *adapters, Recovered *recovered,
                Error *error);

/* Removes a spool that the caller has claimed. */
void spool_remove(const char *path);
