/*
 * Reads an s7 host from outside, by the layout that adapters/s7 has compiled into it. In a recorded
 * program this does nothing, because there the host's own probes give the frames.
 */
#include "recognize.h"
#include "walk.h"

const SeamAdapter s7_outside_adapter = {
    .size = sizeof(SeamAdapter),
    .name = "s7",
    .context_size = sizeof(S7Host),
    .recognize = s7_outside_recognize,
    .walk = s7_outside_walk,
};
