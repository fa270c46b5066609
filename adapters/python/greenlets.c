/*
 * Releases of the extension order a greenlet's fields differently, so each is known by what it
 * holds. While it is suspended it has its innermost frame's object, and a copy of its C stack.
 */
#include "greenlets.h"

#include "code.h"
#include "frames.h"
#include "kit/cache.h"
#include "listing.h"

enum { WORD = sizeof(uintptr_t), GREENLET_WORDS = 24, MAX_DEPTH = 1024, MAX_SLOT_COUNT = 1 << 22 };

/* The start of its StackState. */
typedef struct SavedStack {
    uintptr_t start;
    uintptr_t stop;
    uintptr_t copy;
    uintptr_t saved; /* how many bytes from `start` on are in the copy */
} SavedStack;

typedef struct Greenlet {
    uintptr_t words[GREENLET_WORDS];
} Greenlet;

/* From 3.12 on, some frames lie on the C stack, where another greenlet's may be by now. */
static uintptr_t locate(const Greenlet *greenlet, uintptr_t address) {
    enum { LARGEST_STACK = 1 << 28 };
    for (size_t i = 0; i * WORD + sizeof(SavedStack) <= sizeof *greenlet; i++) {
        SavedStack stack;
        memcpy(&stack, &greenlet->words[i], sizeof stack);
        if (stack.stop - stack.start < LARGEST_STACK && stack.saved <= stack.stop - stack.start &&
            address - stack.start < stack.saved && is_object_address(stack.copy)) {
            return stack.copy + (address - stack.start);
        }
    }
    return address;
}

static uintptr_t find_innermost_frame(const Vm *vm, const Greenlet *greenlet) {
    for (size_t i = 1; i < GREENLET_WORDS; i++) {
        const uintptr_t object = greenlet->words[i];
        if (is_object_address(object) &&
            field_of(vm, object, OBJECT_TYPE) == vm->python->frame_type) {
            return vm->python->layout.minor == 10 ? object
                                                  : field_of(vm, object, FRAME_OBJECT_FRAME);
        }
    }
    return 0;
}

/* The schedulers of gevent and Eventlet are greenlets too, and no more tasks than an event loop. */
static bool is_scheduler(const Code *outermost) {
    return python_str_equals(outermost->vm, outermost->texts.qualified_name, "Hub.run") ||
           python_str_equals(outermost->vm, outermost->texts.qualified_name, "BaseHub.run");
}

static void push(SeamWalk *walk, const Code *code, const Frame *frame) {
    const SeamFunction function = python_code_function(code);
    const SeamPosition position = python_locate(code, function, frame->instruction);
    seam_walk_push(walk, 0, function, position.line, position.offset);
}

/* Fills `frames`, the innermost first, and gives their count. It is zero for a scheduler. */
static size_t read_frames(const Vm *vm, const Greenlet *greenlet, uintptr_t next, Frame *frames) {
    size_t count = 0;
    Code code;
    for (size_t i = 0;
         i < MAX_DEPTH && python_frame_read(vm, locate(greenlet, next), &frames[count]); i++) {
        next = frames[count].previous;
        count += !frames[count].is_entry;
    }
    return count > 0 && python_code_read(vm, frames[count - 1].code, &code) && !is_scheduler(&code)
               ? count
               : 0;
}

/* Returns whether it is suspended. It counts as having woken if a variable of its has changed. */
static bool add_suspended(SeamTaskList *list, const Vm *vm, uintptr_t object, int thread) {
    Greenlet greenlet;
    Frame frames[MAX_DEPTH];
    const uintptr_t innermost =
        READ(vm->memory, object, &greenlet) ? find_innermost_frame(vm, &greenlet) : 0;
    const size_t count = read_frames(vm, &greenlet, innermost, frames);
    uint64_t state = 0;
    for (const Frame *frame = frames; frame < frames + count; frame++) {
        Code code;
        if (!python_code_read(vm, frame->code, &code)) {
            seam_walk_push(list->walk, 0, 0, 0, SEAM_NO_OFFSET);
        } else if (!python_code_is_trampoline(&code)) {
            push(list->walk, &code, frame);
            state = text_key(vm->memory, state,
                             (Text){frame->address + vm->python->layout.frame_slots,
                                    (size_t)code.sizes.variables * WORD});
        }
    }
    if (count > 0) {
        list->add(list, &(SeamTask){sizeof(SeamTask), object, state, thread, false});
    }
    return innermost != 0;
}

static void add_running(SeamTaskList *list, const Vm *vm, uintptr_t state, int thread) {
    Frame frames[MAX_DEPTH];
    Activation activation;
    ActivationCursor cursor = python_first_activation(vm, state);
    const size_t count = python_next_activation(vm, &cursor, &activation)
                             ? read_frames(vm, &(Greenlet){0}, activation.frame, frames)
                             : 0;
    if (count > 0) {
        list->add(list, &(SeamTask){sizeof(SeamTask), state, 0, thread, true});
    }
}

void python_list_greenlets(SeamTaskList *list, const Vm *vm, uintptr_t state) {
    const uintptr_t identity = word_at(vm, state + vm->python->layout.thread_id);
    const int thread = python_state_thread(vm, state);
    bool has_any = false;
    GreenletSlot slot;
    for (size_t i = 0; i < vm->python->greenlet_slot_count && i < MAX_SLOT_COUNT &&
                       READ_AT(vm->memory, vm->python->greenlet_slots, i, &slot);
         i++) {
        has_any |=
            slot.object && slot.thread == identity && add_suspended(list, vm, slot.object, thread);
    }
    if (has_any) {
        add_running(list, vm, state, thread);
    }
}
