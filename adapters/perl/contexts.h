/* Reads an interpreter's stacks of contexts as a list of frames, innermost first. */
#pragma once

#include "process.h"

/* Where a frame is. Perl keeps the running op of the innermost alone. */
typedef struct Site {
    uintptr_t statement; /* the last that began, which may be the compiler's stand-in for one */
    uintptr_t block;     /* the statement that entered the frame's innermost block, or zero */
    uintptr_t op;        /* zero in a call from Perl to Perl, which has the rest instead */
    unsigned call_type;
    uintptr_t return_op;
    uintptr_t callee;
    uintptr_t callee_name; /* as in Code */
    uintptr_t pad;
} Site;

typedef enum FrameKind {
    FRAME_SUB,
    FRAME_SORT_BLOCK,
    FRAME_FILE,
    FRAME_EVAL,
    FRAME_HIDDEN, /* a block that C runs, but that is shown as a part of its sub */
    FRAME_UNREADABLE,
} FrameKind;

typedef struct Frame {
    FrameKind kind;
    Site site;
    uintptr_t value; /* the sub, the name that `require` was given, or the text of an eval */
    Code code;       /* of the sub */
    bool is_entry;   /* C has called it, so it is the outermost frame of a run loop */
} Frame;

typedef struct FrameCursor {
    const Vm *vm;
    StackInfo stack; /* its `top` is the next context */
    LoopCheck loop;
    size_t contexts_read;
    size_t count; /* of frames */
    Site site;    /* of the next frame, and at the end that of the main program */
} FrameCursor;

FrameCursor perl_frames_open(const Vm *vm);
bool perl_frames_next(FrameCursor *cursor, Frame *frame);
