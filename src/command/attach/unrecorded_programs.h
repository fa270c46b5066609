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

/* Zero but for the first five, it has seen nothing. */
typedef struct UnrecordedPrograms {
    OutsideSampler *outside;
    const SeamAdapter *const *adapters;
    const char *recording; /* the shared memory's file */
    int64_t start;         /* of the recording */
    const char *refusal;   /* why the options rule perf out, or NULL */

    size_t seen_execs; /* of the capture's */
    Interner programs; /* from a path to whether its runtime is an obstacle */
    ARRAY(UnrecordedProgram) awaited;
} UnrecordedPrograms;

/* Call it before the command starts. If it returns true, call outside_adopt afterwards. */
bool unrecorded_await_command(UnrecordedPrograms *unrecorded, const char *path, Obstacle obstacle);

/* Call it after each drain. */
void unrecorded_follow(UnrecordedPrograms *unrecorded);

/* Call it when the capture has forgotten a period. */
void unrecorded_forget(UnrecordedPrograms *unrecorded);

void unrecorded_free(UnrecordedPrograms *unrecorded);
