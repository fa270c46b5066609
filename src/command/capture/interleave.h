/* Merges a sample's native and script frames into one stack. A pure function. */
#pragma once

#include "base/array.h"
#include "wire/wire.h"

typedef enum RawKind {
    RAW_NATIVE,
    RAW_SCRIPT,
    RAW_GENERATED, /* a native frame, once its code has been found */

    RAW_COMMAND,    /* a program starts here; its id is its name in ProcessTree.names, or zero */
    RAW_CUT,        /* script frames are left out here */
    RAW_NATIVE_CUT, /* and native frames here */
    RAW_UNKNOWN_CALLER, /* the root of a stack that could not be unwound further */
    RAW_PARENT          /* the root of a stack that has a logical parent; its id is that stack's */
} RawKind;

/* A frame before it has a name. It has no padding. */
typedef struct RawFrame {
    uint32_t kind;
    WireId id;       /* of its module, its script function or its generated code */
    uint64_t pc;     /* in generated code, from the code's start */
    uint32_t offset; /* WireNativeFrame.function_offset, the bytecode offset, or capabilities */
    uint32_t line;
} RawFrame;

typedef ARRAY(RawFrame) RawFrames;

static inline RawFrame raw_native_frame(const WireNativeFrame *frame) {
    return (RawFrame){
        .kind = RAW_NATIVE, .id = frame->module, .pc = frame->pc, .offset = frame->function_offset};
}

static inline bool raw_frame_may_be_generated(const RawFrame *frame) {
    return frame->kind == RAW_NATIVE && frame->offset == WIRE_NO_FUNCTION;
}

/* Appends to `frames`, outermost first. The counts in `sample` are at most WIRE_MAX_FRAMES. */
void interleave(const WireSample *sample, const WireNativeFrame *native,
                const WireScriptFrame *script, RawFrames *frames);
