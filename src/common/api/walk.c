#include "api/walk.h"

#include <seam/adapter.h>

#include "api/host.h"
#include "walk/deep.h"

uintptr_t seam_walk_register(const SeamWalk *shown, size_t frame, unsigned kept) {
    const Walk *walk = (const Walk *)shown;
    return frame < shown->native_count && kept < SEAM_KEPT_REGISTERS
               ? unwind_register(walk->stack_memory, &walk->native, walk->returned + frame, kept)
               : 0;
}

void seam_walk_relocate(SeamWalk *shown, size_t frame, uintptr_t pc) {
    Walk *walk = (Walk *)shown;
    if (frame < shown->native_count) {
        SeamNativeFrame *copy = &walk->native.frames[walk->returned + frame];
        copy->pc = pc;
        ((FrameNote *)copy->reserved)->module = host_module(pc);
    }
}

void seam_walk_end(SeamWalk *shown, size_t frame) {
    Walk *walk = (Walk *)shown;
    if (frame < shown->native_count) {
        shown->native_count = frame + 1;
        walk->native.count = walk->returned + shown->native_count;
        walk->native.is_cut &= walk->native.count > deep_cut_index(WIRE_MAX_FRAMES);
        walk->native.is_whole = true;
    }
}

static void cut_script(Walk *walk) {
    walk->script_count =
        deep_cut(walk->script, sizeof *walk->script, walk->script_count, WIRE_MAX_FRAMES);
    walk->script_is_cut = true;
}

void seam_walk_push(SeamWalk *shown, size_t host, SeamFunction function, uint32_t line,
                    uint32_t offset) {
    Walk *walk = (Walk *)shown;
    if (!walk->script) {
        return;
    }
    if (walk->script_count == WIRE_MAX_FRAMES) {
        cut_script(walk);
    }
    /* A late walk looks at the hosts afterwards, so it needs ones that exist. */
    const size_t last = shown->native_count - shown->is_late;
    walk->script[walk->script_count++] =
        (WireScriptFrame){.function = function,
                          .line = line,
                          .offset = offset,
                          .host = walk->returned + (host < last ? host : last)};
}

void walk_begin_script(Walk *walk) {
    walk->shown.native = walk->native.frames + walk->returned;
    walk->shown.native_count = walk->native.count - walk->returned;
    walk->script_count = 0;
    walk->script_is_cut = false;
}

void walk_end_script(Walk *walk) {
    if (walk->script_is_cut) {
        cut_script(walk);
    }
}

void walk_describe(const Walk *walk, WireSample *sample) {
    const uint16_t cut = deep_cut_index(WIRE_MAX_FRAMES);
    sample->native_count = walk->native.count;
    sample->script_count = walk->script_count;
    sample->native_cut = walk->native.is_cut ? cut : 0;
    sample->script_cut = walk->script_is_cut ? cut : 0;
    sample->whole = walk->native.is_whole;
}

static WireNativeFrame encode_frame(const SeamNativeFrame *frame) {
    const FrameNote *note = unwind_note(frame);
    return (WireNativeFrame){.pc = frame->pc,
                             .module = note->module,
                             .function_offset = note->kind == RULE_SIGNAL ? WIRE_SIGNAL_FRAME
                                                : frame->function ? frame->pc - frame->function
                                                                  : WIRE_NO_FUNCTION};
}

void walk_encode(const Walk *walk, WireNativeFrame *to) {
    for (size_t i = 0; i < walk->native.count; i++) {
        to[i] = encode_frame(&walk->native.frames[i]);
    }
    memcpy(to + walk->native.count, walk->script, walk->script_count * sizeof *walk->script);
}
