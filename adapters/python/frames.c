#include "frames.h"

/* Lists change as they are read, so a longer one is taken to have a loop in it. */
enum { MAX_FRAMES = 1 << 20, MAX_STATES = 1 << 16 };

/* Frames are put one after another in chunks, of this size unless one frame is larger. */
enum { CHUNK_SIZE = 16 * 1024 };

/* Room for what comes before a frame's slots, in any release. */
enum { HEAD_WORDS = 10, WORD = sizeof(uintptr_t) };

/* Initial-exec, because the other TLS models may call malloc on first use. */
static _Thread_local uintptr_t last_state __attribute__((tls_model("initial-exec")));

bool python_frame_read(const Vm *vm, uintptr_t address, Frame *frame) {
    const Layout *layout = &vm->python->layout;
    uintptr_t head[HEAD_WORDS];
    if (!is_object_address(address) ||
        !vm->memory->read(vm->memory, address, head, layout->frame_slots)) {
        return false;
    }
    const uint8_t owner = ((const uint8_t *)head)[layout->frame_owner];
    *frame = (Frame){.address = address,
                     .code = untagged(head[layout->frame_code / WORD]),
                     .previous = head[layout->frame_previous / WORD],
                     .instruction = head[FRAME_INSTRUCTION / WORD],
                     .is_entry = owner == OWNED_BY_C,
                     .is_generator = owner == OWNED_BY_GENERATOR};
    return true;
}

/* A generator that is running has linked its state of exceptions to its resumer's. */
bool python_frame_is_delegating(const Vm *vm, const Frame *frame) {
    uintptr_t link = 0;
    return frame->is_generator &&
           READ(vm->memory, frame->address - GENERATOR_LINK_TO_FRAME, &link) && !link;
}

/* The interpreter keeps the top of the running frame's stack to itself, and stores -1. */
bool python_frame_is_suspended(const Vm *vm, const Frame *frame) {
    int32_t top = -1;
    return vm->python->layout.minor <= 13 &&
           READ(vm->memory, frame->address + FRAME_STACK_TOP, &top) && top >= 0;
}

bool python_frame_read_returning(const Vm *vm, uintptr_t state, uintptr_t caller, uintptr_t end,
                                 Frame *frame) {
    const Layout *layout = &vm->python->layout;
    const uintptr_t top = word_at(vm, state + layout->thread_top);
    uint8_t is_of_another_activation = 0;
    return top > end && top - end <= CHUNK_SIZE && python_frame_read(vm, end, frame) &&
           frame->previous == caller &&
           frame->instruction > frame->code + layout->code_units && /* it has started */
           (layout->minor > 11 ||
            READ(vm->memory, end + FRAME_IS_CALLED_BY_C, &is_of_another_activation)) &&
           !is_of_another_activation;
}

uintptr_t python_first_activation(const Vm *vm, uintptr_t state) {
    return word_at(vm, state + vm->python->layout.thread_frame);
}

/* Counts frames up to an entry frame or to `end`. Returns the one that it stopped at. */
static Frame measure(const Vm *vm, Activation *activation, uintptr_t end) {
    Frame frame = {.previous = activation->frame};
    LoopCheck loop = {0};
    while (frame.previous != end && !is_looping(&loop, frame.previous) &&
           activation->count < MAX_FRAMES && python_frame_read(vm, frame.previous, &frame) &&
           !frame.is_entry) {
        activation->count++;
    }
    return frame;
}

/* Up to 3.12 the records are _PyCFrames, of which the outermost is in the thread's state. */
static bool read_c_frame(const Vm *vm, uintptr_t *cursor, Activation *activation) {
    const Layout *layout = &vm->python->layout;
    *activation =
        (Activation){.frame = word_at(vm, *cursor + layout->c_frame_frame), .record = *cursor};
    *cursor = word_at(vm, *cursor + layout->c_frame_outer);
    if (!*cursor) {
        return false;
    }
    const uintptr_t end = word_at(vm, *cursor + layout->c_frame_frame);
    const Frame last = measure(vm, activation, end);
    activation->is_whole = last.previous == end;
    return true;
}

bool python_next_activation(const Vm *vm, uintptr_t *cursor, Activation *activation) {
    if (!*cursor) {
        return false;
    }
    if (vm->python->layout.c_frame_outer) {
        return read_c_frame(vm, cursor, activation);
    }
    *activation = (Activation){.frame = *cursor};
    const Frame last = measure(vm, activation, 0);
    activation->is_whole = last.is_entry;
    activation->record = last.is_entry ? last.address : 0;
    *cursor = last.is_entry ? last.previous : 0;
    return true;
}

/* In a process that has no recorder, only the thread's id is known. */
static bool is_ours(const Vm *vm, const SeamWalk *walk, uintptr_t state) {
    const uintptr_t ids = state + vm->python->layout.thread_id;
    const uintptr_t thread_pointer = walk_thread_pointer(walk);
    return thread_pointer ? word_at(vm, ids) == thread_pointer + vm->python->self_offset
                          : word_at(vm, ids + sizeof ids) == (uintptr_t)walk->thread;
}

/* A state that has been freed may keep its thread's id, but it has no frames. */
static bool has_frames(const Vm *vm, uintptr_t state) {
    const uintptr_t first = python_first_activation(vm, state);
    const size_t outer = vm->python->layout.c_frame_outer;
    return outer ? word_at(vm, first + outer) : first;
}

size_t python_find_states(const Vm *vm, const SeamWalk *walk, uintptr_t *states, size_t capacity) {
    const Layout *layout = &vm->python->layout;
    uintptr_t interpreter = word_at(vm, vm->python->runtime + layout->runtime_interpreters);
    if (!word_at(vm, interpreter + layout->interpreter_next) && is_ours(vm, walk, last_state) &&
        has_frames(vm, last_state)) {
        states[0] = last_state;
        return 1;
    }
    size_t count = 0;
    for (size_t seen = 0; interpreter && seen < MAX_STATES; seen++) {
        uintptr_t state = word_at(vm, interpreter + layout->interpreter_threads);
        for (; state && count < capacity && seen < MAX_STATES; seen++) {
            if (is_ours(vm, walk, state)) {
                last_state = states[count++] = state;
            }
            state = word_at(vm, state + THREAD_NEXT);
        }
        interpreter = word_at(vm, interpreter + layout->interpreter_next);
    }
    return count;
}
