#pragma once

#include "walk/unwind.h"
#include "wire/wire.h"

/* A walked frame as records have it. */
static inline WireNativeFrame unwind_encode(const SeamNativeFrame *frame) {
    WireNativeFrame encoded = {.pc = frame->pc,
                               .module = unwind_note(frame)->module,
                               .function_offset = frame->pc - frame->function};
    if (unwind_note(frame)->kind == RULE_SIGNAL) {
        encoded.function_offset = WIRE_SIGNAL_FRAME;
    } else if (!frame->function) {
        encoded.function_offset = WIRE_NO_FUNCTION;
    }
    return encoded;
}
