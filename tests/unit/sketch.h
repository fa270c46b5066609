/* Small profiles from text. */
#pragma once

#include "base/memory.h"
#include "model/builder.h"

typedef struct Sketch {
    const char *frames; /* "main|f|g"; NULL ends a list */
    int64_t value;
} Sketch;

static inline void profile_from_sketch(Profile *profile, const Sketch *stacks) {
    ProfileBuilder builder = {.profile = profile};
    profile_init(profile);
    ARRAY_PUSH(&profile->threads, (ProfileThread){.pid = 1, .tid = 1});
    Dataset dataset = {.metric = profile_add_string(profile, "cpu"),
                       .unit = profile_add_string(profile, "nanoseconds")};
    for (; stacks->frames; stacks++) {
        OWNED_STRING copy = memory_format("%s", stacks->frames);
        StackId stack = 0;
        for (char *rest = copy; rest;) {
            const Function function = {.name = profile_add_string(profile, strsep(&rest, "|"))};
            stack = builder_push(&builder, stack,
                                 &(Location){.function = builder_function(&builder, &function)});
        }
        ARRAY_PUSH(&dataset.entries,
                   (Entry){.value = stacks->value, .thread = 1, .stack = stack, .samples = 1});
    }
    ARRAY_PUSH(&profile->datasets, dataset);
    builder_free(&builder);
}
