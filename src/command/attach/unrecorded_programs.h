/*
 * Programs that are started without the recorder, such as static ones. They and their descendants
 * are sampled from outside, or a warning says why not. The recorder announces each exec anyway, so
 * the collector finds them, and no process waits for it.
 */
#pragma once

#include "attach/outside_sampler.h"
#include "loader/loader.h"

typedef struct UnrecordedProgram {
    WireExec exec;
    char *path;
} UnrecordedProgram;

/* Zero but for the first four, it has seen nothing. */
typedef struct UnrecordedPrograms {
    OutsideSampler *outside;
    const SeamAdapter *const *adapters;
    const char *recording; /* the shared memory's file */
    int64_t start;         /* of the recording */

    size_t seen_execs; /* of the capture's */
    Interner programs; /* from a path to whether its runtime is an obstacle */
    ARRAY(UnrecordedProgram) awaited;
} UnrecordedPrograms;

/* Call it before the command starts. If it returns true, call the next one afterwards. */
bool unrecorded_await_command(UnrecordedPrograms *unrecorded, const char *path, Obstacle obstacle);
void unrecorded_adopt_command(UnrecordedPrograms *unrecorded, const char *path, Obstacle obstacle,
                              pid_t pid, int64_t time);

/* Call it after each drain. */
void unrecorded_follow(UnrecordedPrograms *unrecorded);

/* Call it when the capture has forgotten a period. */
void unrecorded_forget(UnrecordedPrograms *unrecorded);

void unrecorded_free(UnrecordedPrograms *unrecorded);
