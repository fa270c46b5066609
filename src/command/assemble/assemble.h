/* Builds the profile from a finished capture. */
#pragma once

#include "capture/capture.h"
#include "capture/resource_usage.h"
#include "model/profile.h"
#include "system/waits.h"

typedef struct AssembleOptions {
    const SeamAdapter *const *adapters;
    int64_t start;      /* CLOCK_MONOTONIC when the recording began */
    int64_t end;        /* if not zero, what is later belongs to the next period */
    int64_t period;     /* zero if nothing was sampled */
    double tick_length; /* of the processor's clock, in nanoseconds */
    bool with_source;
    bool is_command_a_script;
    const Waits *waits;   /* NULL without the wall clock */
    bool is_wall_assumed; /* because the command is a shell, which may only launch a program */
    const Usage *usage;   /* NULL if the kernel was not asked */
    bool is_from_outside; /* some of the samples are */
    bool is_by_stops;     /* those are taken by ptrace, of the threads that polling finds */
} AssembleOptions;

/* Fills a new profile with all that the capture knows: threads, stacks, samples and warnings. */
void assemble_profile(const Capture *capture, const AssembleOptions *options, Profile *profile);
