/* A recording in steps, for a caller that has more to do meanwhile. */
#pragma once

#include <sys/types.h>

#include "session/collect.h"

typedef struct Session Session;

/*
 * Starts the command or attaches to it, or gives NULL. Call it while this process has one thread.
 */
Session *session_start(const CollectOptions *options, Error *error);

/* Collects, and rests for a few milliseconds. Returns false once the recording is over. */
bool session_step(Session *session);

/* Fills a new profile with the last period, and how the command ended. It frees the session. */
void session_finish(Session *session, Profile *profile);

/* The whole run is one period, unless session_snapshot cuts it. */
typedef struct Period {
    int64_t start;      /* CLOCK_MONOTONIC */
    int64_t start_time; /* since the epoch */
    int64_t samples;    /* so far */
    int64_t cpu_time;   /* in those */
} Period;

Period session_period(Session *session);

/* Runs in a copy of this process, which then exits with success if this returns true. */
typedef bool SnapshotSink(Profile *profile, void *context);

typedef enum SnapshotKind { SNAPSHOT_PREVIEW, SNAPSHOT_END_OF_PERIOD } SnapshotKind;

/*
 * Gives `sink` the period so far, without holding up the recording. Returns the copy's pid, for the
 * caller to reap; or zero if this is a bad moment, and the caller should ask after the next step.
 */
pid_t session_snapshot(Session *session, SnapshotKind kind, SnapshotSink *sink, void *context);

/* Whether job control has stopped the command, so that the next step will stop this process. */
bool session_is_stopping(const Session *session);

/* Sends a signal to the command and its descendants. One that was attached to is only left. */
void session_signal(Session *session, int number);
