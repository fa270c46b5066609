/* Writes what `seam dump` has found. */
#pragma once

#include <stdio.h>

#include "analysis/selection.h"
#include "model/dump.h"

/* `selection` is of the dump's profile, and says which frames are shown. */
typedef void DumpWriter(const Dump *dump, const Selection *selection, FILE *stream);
DumpWriter dump_write_text;
DumpWriter dump_write_json;

typedef struct DumpFrame {
    FunctionId function;
    StringId file;
    uint32_t line;
} DumpFrame;

typedef ARRAY(DumpFrame) DumpFrames;

/* Those that are shown, innermost first. The caller frees them. */
static inline DumpFrames dump_frames(const Selection *selection, StackId stack) {
    const Profile *profile = selection->profile;
    DumpFrames frames = {0};
    for (; stack; stack = profile->stacks.items[stack].parent) {
        const Location *location = profile_leaf(profile, stack);
        if (selection_shows_leaf(selection, stack)) {
            ARRAY_PUSH(&frames, (DumpFrame){location->function, location->file, location->line});
        }
    }
    return frames;
}
