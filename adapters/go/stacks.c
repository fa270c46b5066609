/* Go always keeps frame pointers, and they lead from one stack to another. */
#include "stacks.h"

#include "unwind.h"

typedef struct FrameRecord {
    uintptr_t frame_pointer;
    uintptr_t return_address;
} FrameRecord;

#if defined(__x86_64__)
enum { FRAME_POINTER = 1 }; /* among the kept registers */

/* A record is at the top of its frame. */
static uintptr_t record_address(const SeamNativeFrame *frame, const SeamCaller *caller) {
    (void)frame;
    return caller->sp - sizeof(FrameRecord);
}

static uintptr_t caller_sp(uintptr_t record, const FrameRecord *contents) {
    return record + sizeof *contents;
}
#else
enum { FRAME_POINTER = 10 };

/* A record starts one word below its frame. */
static uintptr_t record_address(const SeamNativeFrame *frame, const SeamCaller *caller) {
    (void)caller;
    return frame->sp - sizeof(uintptr_t);
}

static uintptr_t caller_sp(uintptr_t record, const FrameRecord *contents) {
    (void)record;
    return contents->frame_pointer + sizeof(uintptr_t);
}
#endif

bool go_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    if (!go_find_caller(context, walk, caller)) {
        return false;
    }
    if (walk->is_late) {
        return true; /* only one stack was copied, and the others have changed since */
    }
    const SeamNativeFrame *frame = &walk->native[walk->native_count - 1];
    const uintptr_t record = seam_walk_register(walk, walk->native_count - 1, FRAME_POINTER);
    FrameRecord contents;
    if (caller->is_elsewhere && is_object_address(record) &&
        READ(walk->memory, record, &contents)) {
        caller->sp = caller_sp(record, &contents);
        caller->return_address = contents.return_address;
    } else if (caller->is_elsewhere || caller->is_outermost) {
        caller->is_outermost = true;
        return true;
    }
    /* Until a function has set its own frame pointer, the register still has its caller's. */
    if (caller->is_elsewhere || record == record_address(frame, caller)) {
        caller->saved_at[FRAME_POINTER] = record;
    }
    return true;
}
