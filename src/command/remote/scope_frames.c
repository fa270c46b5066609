#include "remote/scope_frames.h"

#include "api/walk.h"
#include "walk/scope_placement.h"
#include "wire/walkers.h"

#define READ(address, object) memory->read(memory, (uintptr_t)(address), object, sizeof *(object))

static void walk_scopes(SeamWalk *walk, void *context) {
    const WireScopes *variables = context;
    const bool is_cut = ((const Walk *)walk)->native.is_cut;
    const SeamMemory *memory = walk->memory;
    uintptr_t frames = 0;
    uintptr_t foot = 0;
    uint32_t room = 0;
    SeamToken depth = 0;
    uint8_t is_on = 0;
    if (!READ(walk->thread_pointer + variables->foot, &foot) || !foot ||
        !READ(walk->thread_pointer + variables->frames, &frames) ||
        !READ(walk->thread_pointer + variables->room, &room) ||
        !READ(walk->thread_pointer + variables->depth, &depth) || depth > room ||
        !READ(variables->is_on, &is_on) || !is_on) {
        return;
    }
    Placement placement = {.walk = walk, .sees_all_callers = !is_cut && foot == frames};
    Frame frame;
    for (uintptr_t address = foot + depth * sizeof frame; address > frames && READ(address, &frame);
         address -= sizeof frame) {
        WireId function = 0;
        if (placement_advance(&placement, &frame) &&
            READ((uintptr_t)frame.node + offsetof(WireNode, function), &function) && function) {
            seam_walk_push(walk, placement.host, function, 0, SEAM_NO_OFFSET);
        }
    }
}

const SeamAdapter scopes_adapter = {.size = sizeof(SeamAdapter),
                                    .name = WIRE_SCOPES_WALKER,
                                    .context_size = sizeof(WireScopes),
                                    .walk = walk_scopes};
