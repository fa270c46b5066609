#include "frames.h"

/* Lists change as they are read, so a longer one is taken to have a loop in it. */
enum { MAX_FRAMES = 1 << 20, MAX_STATES = 1 << 16 };

/* Frames are put one after another in chunks, of this size unless one frame is larger. */
enum { CHUNK_SIZE = 16 * 1024 };

/* Initial-exec, because the other TLS models may call malloc on first use. */
static _Thread_local uintptr_t last_state __attribute__((tls_model("initial-exec")));

bool frame_read(const SeamMemory *memory, uintptr_t address, Frame *frame) {
    enum { HEAD_WORDS = 10, WORD = sizeof(uintptr_t) };
    const Layout *layout = &python.layout;
    uintptr_t head[HEAD_WORDS];
    if (!is_object_address(address) || !memory->read(memory, address, head, layout->frame_slots)) {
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
bool frame_is_delegating(const SeamMemory *memory, const Frame *frame) {
    uintptr_t link = 0;
    return frame->is_generator && READ(memory, frame->address - GENERATOR_LINK_TO_FRAME, &link) &&
           !link;
}

bool frame_read_returning(const SeamMemory *memory, uintptr_t state, uintptr_t caller,
                          uintptr_t end, Frame *frame) {
    const Layout *layout = &python.layout;
    const uintptr_t top = word_at(memory, state + layout->thread_top);
    uint8_t is_of_another_run = 0;
    return top > end && top - end <= CHUNK_SIZE && frame_read(memory, end, frame) &&
           frame->previous == caller &&
           frame->instruction > frame->code + layout->code_units && /* it has started */
           (layout->minor > 11 || READ(memory, end + FRAME_IS_CALLED_BY_C, &is_of_another_run)) &&
           !is_of_another_run;
}

uintptr_t runs_first(const SeamMemory *memory, uintptr_t state) {
    return word_at(memory, state + python.layout.thread_frame);
}

/* Counts frames up to an entry frame or to `end`. Returns the one that it stopped at. */
static Frame measure(const SeamMemory *memory, Run *run, uintptr_t end) {
    Frame frame = {.previous = run->frame};
    uintptr_t landmark = 0; /* finds a loop early, by Brent's method */
    while (frame.previous != end && frame.previous != landmark && run->count < MAX_FRAMES &&
           frame_read(memory, frame.previous, &frame) && !frame.is_entry) {
        run->count++;
        landmark = run->count & (run->count - 1) ? landmark : frame.address;
    }
    return frame;
}

/* Up to 3.12 the records are _PyCFrames, of which the outermost is in the thread's state. */
static bool read_c_frame(const SeamMemory *memory, uintptr_t *cursor, Run *run) {
    const Layout *layout = &python.layout;
    *run = (Run){.frame = word_at(memory, *cursor + layout->c_frame_frame), .record = *cursor};
    *cursor = word_at(memory, *cursor + layout->c_frame_outer);
    if (!*cursor) {
        return false;
    }
    const uintptr_t end = word_at(memory, *cursor + layout->c_frame_frame);
    const Frame last = measure(memory, run, end);
    run->is_whole = last.previous == end;
    return true;
}

bool runs_next(const SeamMemory *memory, uintptr_t *cursor, Run *run) {
    if (!*cursor) {
        return false;
    }
    if (python.layout.c_frame_outer) {
        return read_c_frame(memory, cursor, run);
    }
    *run = (Run){.frame = *cursor};
    const Frame last = measure(memory, run, 0);
    run->is_whole = last.is_entry;
    run->record = last.is_entry ? last.address : 0;
    *cursor = last.is_entry ? last.previous : 0;
    return true;
}

static bool is_ours(const SeamWalk *walk, uintptr_t state) {
    const uintptr_t ids = state + python.layout.thread_id;
    const uintptr_t thread_pointer =
        walk->thread_pointer ? walk->thread_pointer : (uintptr_t)__builtin_thread_pointer();
    return walk->thread ? word_at(walk->memory, ids + sizeof ids) == (uintptr_t)walk->thread
                        : word_at(walk->memory, ids) == thread_pointer + python.self_offset;
}

/* A state that has been freed may keep its thread's id, but it has no frames. */
static bool has_frames(const SeamMemory *memory, uintptr_t state) {
    const uintptr_t first = runs_first(memory, state);
    const size_t outer = python.layout.c_frame_outer;
    return outer ? word_at(memory, first + outer) : first;
}

size_t runs_find_states(const SeamWalk *walk, uintptr_t *states, size_t capacity) {
    const SeamMemory *memory = walk->memory;
    const Layout *layout = &python.layout;
    uintptr_t interpreter = word_at(memory, python.runtime + layout->runtime_interpreters);
    if (!word_at(memory, interpreter + layout->interpreter_next) && is_ours(walk, last_state) &&
        has_frames(memory, last_state)) {
        states[0] = last_state;
        return 1;
    }
    size_t count = 0;
    for (size_t seen = 0; interpreter && seen < MAX_STATES; seen++) {
        uintptr_t state = word_at(memory, interpreter + layout->interpreter_threads);
        for (; state && count < capacity && seen < MAX_STATES; seen++) {
            if (is_ours(walk, state)) {
                last_state = states[count++] = state;
            }
            state = word_at(memory, state + THREAD_NEXT);
        }
        interpreter = word_at(memory, interpreter + layout->interpreter_next);
    }
    return count;
}
