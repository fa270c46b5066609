#include "frames.h"

/* Lists change as they are read, so a longer one is taken to have a loop in it. */
enum { MAX_FRAMES = 1 << 20, MAX_STATES = 1 << 16 };

/* Frames are put one after another in chunks, of this size unless one frame is larger. */
enum { CHUNK_SIZE = 16 * 1024 };

/* Room for all that is read of a frame, in any release. */
enum { HEAD_WORDS = 14, WORD = sizeof(uintptr_t) };

/* Initial-exec, because the other TLS models may call malloc on first use. */
static _Thread_local uintptr_t last_state __attribute__((tls_model("initial-exec")));

/* The same instruction in the code's own bytecode, which is its first copy. */
static uintptr_t leave_copy(const Vm *vm, const Frame *frame, uint32_t index) {
    const Layout *layout = &vm->python->layout;
    const uintptr_t copies = word_at(vm, frame->code + layout->code_bytecodes) + WORD;
    return frame->instruction - word_at(vm, copies + (size_t)index * WORD) + frame->code +
           layout->code_units;
}

bool python_frame_read(const Vm *vm, uintptr_t address, Frame *frame) {
    const Layout *layout = &vm->python->layout;
    uintptr_t head[HEAD_WORDS];
    const size_t size = layout->frame_slots < sizeof head ? layout->frame_slots : sizeof head;
    if (!is_object_address(address) || !vm->memory->read(vm->memory, address, head, size)) {
        return false;
    }
    const int owner = layout->frame_owner ? ((const uint8_t *)head)[layout->frame_owner] : -1;
    *frame = (Frame){.address = address,
                     .code = untagged(head[layout->frame_code / WORD]),
                     .previous = head[layout->frame_previous / WORD],
                     .instruction = head[layout->frame_instruction / WORD],
                     .is_entry = owner == OWNED_BY_C,
                     .is_generator = owner == OWNED_BY_GENERATOR};
    if (layout->minor == 10) {
        frame->instruction = (uintptr_t)((intptr_t)(int32_t)frame->instruction * CODE_UNIT);
    }
    const uint32_t copy = (uint32_t)head[layout->frame_bytecode_index / WORD];
    if (layout->frame_bytecode_index && copy && !frame->is_entry) {
        frame->instruction = leave_copy(vm, frame, copy);
    }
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
    const Layout *layout = &vm->python->layout;
    return layout->minor >= 11 && layout->minor <= 13 &&
           READ(vm->memory, frame->address + layout->frame_stack_top, &top) && top >= 0;
}

bool python_frame_read_returning(const Vm *vm, uintptr_t state, uintptr_t caller, uintptr_t end,
                                 Frame *frame) {
    const Layout *layout = &vm->python->layout;
    const uintptr_t top =
        layout->thread_chunk ? word_at(vm, state + layout->thread_chunk + WORD) : 0;
    uint8_t is_of_another_activation = 0;
    return top > end && top - end <= CHUNK_SIZE && python_frame_read(vm, end, frame) &&
           frame->previous == caller &&
           frame->instruction > frame->code + layout->code_units && /* it has started */
           (layout->minor > 11 ||
            READ(vm->memory, end + FRAME_IS_CALLED_BY_C, &is_of_another_activation)) &&
           !is_of_another_activation;
}

static ptrdiff_t count_links(const Vm *vm, uintptr_t first, size_t link) {
    ptrdiff_t count = 0;
    LoopCheck loop = {0};
    for (; first && count < MAX_FRAMES && !is_looping(&loop, first); count++) {
        first = word_at(vm, first + link);
    }
    return count;
}

ActivationCursor python_first_activation(const Vm *vm, uintptr_t state) {
    const Layout *layout = &vm->python->layout;
    const uintptr_t first = word_at(vm, state + layout->thread_frame);
    if (!layout->thread_c_frame) {
        return (ActivationCursor){.next = first};
    }
    const uintptr_t record = word_at(vm, state + layout->thread_c_frame);
    return (ActivationCursor){record, first,
                              count_links(vm, first, layout->frame_previous) -
                                  (count_links(vm, record, layout->c_frame_outer) - 1)};
}

static bool is_executing(const Vm *vm, uintptr_t frame) {
    const Layout *layout = &vm->python->layout;
    int8_t state = 0;
    return READ(vm->memory, frame + layout->generator_state, &state) && state == layout->executing;
}

/* A surplus comes of a call that is starting or ending, or of a `throw`. So it is innermost. */
static bool pair_with_frame(const Vm *vm, ActivationCursor *cursor, Activation *activation) {
    const Layout *layout = &vm->python->layout;
    *activation = (Activation){.frame = cursor->frame, .record = cursor->next, .is_whole = true};
    cursor->next = word_at(vm, cursor->next + layout->c_frame_outer);
    for (cursor->surplus++; cursor->surplus > 0 && cursor->frame; cursor->surplus--) {
        const uintptr_t frame = cursor->frame;
        cursor->frame = word_at(vm, frame + layout->frame_previous);
        activation->count++;
        /* One that has returned or yielded since it was linked to has forgotten its caller. */
        activation->is_whole = cursor->frame || is_executing(vm, frame);
    }
    return cursor->next != 0;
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

bool python_next_activation(const Vm *vm, ActivationCursor *cursor, Activation *activation) {
    const Layout *layout = &vm->python->layout;
    if (!cursor->next) {
        return false;
    }
    if (layout->c_frame_outer) {
        return layout->thread_c_frame ? pair_with_frame(vm, cursor, activation)
                                      : read_c_frame(vm, &cursor->next, activation);
    }
    *activation = (Activation){.frame = cursor->next};
    const Frame last = measure(vm, activation, 0);
    activation->is_whole = last.is_entry;
    activation->record = last.is_entry ? last.address : 0;
    cursor->next = last.is_entry ? last.previous : 0;
    /* From 3.15 on, the outermost entry frame is in the thread's state, and stands for no call. */
    return layout->minor < 15 || cursor->next || activation->count > 0;
}

/* 3.10 does not keep it. But glibc does, in the struct that pthread_self points to. */
int python_state_thread(const Vm *vm, uintptr_t state) {
#if defined(__x86_64__)
    enum { PTHREAD_TID = 720 };
#else
    enum { PTHREAD_TID = 208 };
#endif
    const Layout *layout = &vm->python->layout;
    return (int)word_at(vm, layout->thread_native_id
                                ? state + layout->thread_native_id
                                : word_at(vm, state + layout->thread_id) + PTHREAD_TID);
}

/* In a process that has no recorder, only the thread's id is known. */
static bool is_ours(const Vm *vm, const SeamWalk *walk, uintptr_t state) {
    const uintptr_t thread_pointer = walk_thread_pointer(walk);
    return thread_pointer ? word_at(vm, state + vm->python->layout.thread_id) ==
                                thread_pointer + vm->python->self_offset
                          : python_state_thread(vm, state) == walk->thread;
}

/* A state that has been freed may keep its thread's id, but it has no frames. */
static bool has_frames(const Vm *vm, uintptr_t state) {
    const Layout *layout = &vm->python->layout;
    const uintptr_t first = word_at(vm, state + layout->thread_frame);
    return layout->minor == 10
               ? first
               : word_at(vm, first + (layout->c_frame_outer ? layout->c_frame_outer
                                                            : layout->frame_previous));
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
