#include "analysis/frames.h"

#include "base/memory.h"

Frames frames_compute(const Selection *selection, FrameDetail detail) {
    const Profile *profile = selection->profile;
    Frames frames = {.of_stack = memory_allocate(profile->stacks.count, sizeof(uint32_t))};
    bool *has_cost = memory_allocate(profile->stacks.count, sizeof *has_cost);
    for (StackId id = profile->stacks.count - 1; id > 0; id--) {
        has_cost[id] |= selection->stacks[id].value > 0;
        has_cost[profile->stacks.items[id].parent] |= has_cost[id];
    }
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const Stack *stack = &profile->stacks.items[id];
        const Frame frame = {frames.of_stack[stack->parent],
                             detail == FRAMES_BY_LOCATION ? stack->location
                                                          : profile_leaf(profile, id)->function};
        if (has_cost[id]) {
            frames.of_stack[id] = selection_shows_leaf(selection, id)
                                      ? interner_add(&frames.rows, &frame, sizeof frame)
                                      : frame.parent;
        }
    }
    free(has_cost);
    return frames;
}

void frames_free(Frames *frames) {
    interner_free(&frames->rows);
    free(frames->of_stack);
}

void frames_list(const Frames *frames, StackId stack, FrameChain *chain) {
    chain->count = 0;
    for (uint32_t frame = frames->of_stack[stack]; frame;
         frame = frames_at(frames, frame)->parent) {
        ARRAY_PUSH(chain, frame);
    }
}
