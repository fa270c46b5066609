/* What session.c, begin.c and finish.c share. */
#pragma once

#include "attach/unrecorded_programs.h"
#include "capture/jit_files.h"
#include "capture/resource_usage.h"
#include "capture/shared_memory.h"
#include "remote/wall_sampler.h"
#include "session/launch.h"
#include "session/session.h"
#include "system/running_process.h"

/* The counts in the header, at some moment. */
typedef struct Losses {
    int64_t samples;
    int64_t time;
    int64_t recorder_time;
    uint32_t code;
} Losses;

struct Session {
    const CollectOptions *options;
    char *path;
    char *library;
    bool is_by_wall;
    bool is_command_a_script;
    int idle_event;
    SharedMemory shared;
    Child child;
    Capture capture;
    JitFiles jit_files;
    WallSampler wall_sampler;
    Remote *remote;
    OutsideSampler outside;
    Usage usage;
    UnrecordedPrograms unrecorded;
    RunningProcess target; /* in place of the child, if the options have a pid */

    int64_t start; /* CLOCK_MONOTONIC */
    int64_t first_tick;
    int64_t next_poll;
    int64_t next_queue_poll;
    int64_t queue_ratio; /* as in Recording */
    int64_t next_tick;   /* of the wall clock */
    unsigned halvings;   /* of the rate */

    Period period;
    size_t counted_samples; /* how many of the capture's are in `period` */
    WireId last_earlier_id; /* the last that was given out before the period */
    bool follows_sweep;     /* the caches of handles were emptied as the period began */
    Losses reported;        /* by earlier periods */
};

/* Starts the command, or attaches to the process. A failure leaves only session_destroy to do. */
bool session_begin(Session *session, Error *error);
void session_destroy(Session *session);

Losses session_losses(const Session *session);

/* Fills a new profile with the period up to `end`. Call it once: it reads the files of generated
 * code. */
void session_assemble(Session *session, int64_t end, const Losses *losses, Profile *profile);

/* Adds what the command's end tells. */
void session_describe_ending(Session *session, int64_t end, Profile *profile);
