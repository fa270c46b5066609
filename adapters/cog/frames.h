/*
 * Goes from a Smalltalk call to its callers. The recent ones are frames on small stack pages. Each
 * page names the context that called its first frame, and that is either a frame on another page,
 * or one of a list of contexts on the heap.
 */
#pragma once

#include "objects.h"

/* The words around a frame pointer, which points to `caller`. */
typedef struct CogFrame {
    uintptr_t saved_ip; /* only an interpreted frame has this, and the next four */
    uint8_t jump_count;
    uint8_t argument_count;
    uint8_t has_context;
    uint8_t is_block;
    uintptr_t context;
    uintptr_t method; /* an object, or compiled code with flags in the low bits */
    uintptr_t caller; /* zero in a page's first frame */
    uintptr_t return_address;
} CogFrame;

/* The next call is a frame or a context. With neither, the stack has ended or is lost. */
typedef struct CogCursor {
    uintptr_t frame;
    uintptr_t ip; /* just past the frame's place in machine code, or in its bytecodes; or zero */
    uintptr_t context;
    bool is_whole;
} CogCursor;

/* Returns false if the address cannot be on a stack page. */
bool cog_frame_read(const CogVm *vm, uintptr_t address, CogFrame *frame);

/* Where the frame's compiled method or block starts, or zero if it is interpreted. */
static inline uintptr_t cog_frame_code(const CogVm *vm, const CogFrame *frame) {
    return cog_is_in_code(vm, frame->method) ? frame->method - frame->method % WORD : 0;
}

/* The caller of a page's first frame. `above` is anywhere among that frame's arguments. */
CogCursor cog_caller_of_page(const CogVm *vm, uintptr_t above);

/* `position` is that of any byte of the running instruction, or zero. */
CogCall cog_interpreted_call(const CogVm *vm, const CogBytecodes *method, uint32_t block,
                             uintptr_t position);

/* Returns false at the end, and where the stack cannot be read. */
bool cog_next_call(const CogVm *vm, CogCursor *cursor, CogCall *call);
