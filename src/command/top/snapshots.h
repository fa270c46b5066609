/* Profiles of the running program, as often as can be had for a tenth of a processor. */
#pragma once

#include "base/clock.h"
#include "session/session.h"

/* An entry's time says only whether it is from the last few seconds: it is this, or else zero. */
#define SNAPSHOT_RECENT SECOND

/* It starts as zero. */
typedef struct Snapshots {
    int64_t since; /* what is before this time of the recording is left out */
    int64_t due;
    pid_t maker;
    int pipe[2];
    bool is_outdated;
} Snapshots;

/* Returns true if it has filled a new profile. It starts on the next one only if that is wanted. */
bool snapshots_step(Snapshots *snapshots, Session *session, bool is_wanted, Profile *profile);

/* Later profiles start now. */
void snapshots_reset(Snapshots *snapshots, Session *session);

void snapshots_close(Snapshots *snapshots);
