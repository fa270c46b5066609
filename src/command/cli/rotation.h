/*
 * The files of a recording: one a period, each handed to the user's command, the old ones deleted.
 */
#pragma once

#include "session/session.h"

/* The first five are the caller's to set. All else starts as zero. */
typedef struct Rotation {
    const char *output;
    int64_t period; /* zero for one profile in all */
    int64_t keep;   /* zero for all */
    const char *command;
    const char *store; /* an address to upload each to, before the command gets it */

    int64_t due;
    pid_t writer;
    char *writing;
    Strings files;    /* those that are still of concern, the oldest first */
    size_t handed_on; /* how many of them the command has been started with */
    pid_t handler;    /* the command, while it runs with the last of those */
} Rotation;

/* Where the session's current period goes. The caller frees it. */
char *rotation_path(const Rotation *rotation, Session *session);

/* Call it after each step of the session. It never waits. */
void rotation_step(Rotation *rotation, Session *session);

/* Adds the last file, unless that is NULL, and waits until all have been dealt with. */
void rotation_finish(Rotation *rotation, const char *last);
