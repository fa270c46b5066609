#include "collect/remote_scopes.h"

#include "scopes/placement.h"

#define READ(address, object) memory->read(memory, (uintptr_t)(address), object, sizeof *(object))

void remote_scopes_add(SeamWalk *walk, const WireScopes *variables, bool is_cut) {
    const SeamMemory *memory = walk->memory;
    Calls stack;
    SeamToken depth = 0;
    uint8_t is_on = 0;
    if (!READ(walk->thread_pointer + variables->calls, &stack) || !stack.foot ||
        !READ(walk->thread_pointer + variables->depth, &depth) || depth > stack.room ||
        !READ(variables->is_on, &is_on) || !is_on) {
        return;
    }
    Placement placement = {.walk = walk, .sees_all_callers = !is_cut && stack.foot == stack.frames};
    Frame frame;
    for (uintptr_t address = (uintptr_t)stack.foot + depth * sizeof frame;
         address > (uintptr_t)stack.frames && READ(address, &frame); address -= sizeof frame) {
        WireId function = 0;
        if (placement_advance(&placement, &frame) &&
            READ((uintptr_t)frame.node + offsetof(WireNode, function), &function) && function) {
            seam_walk_push(walk, placement.host, function, 0, SEAM_NO_OFFSET);
        }
    }
}
