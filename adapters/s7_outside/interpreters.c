#include "interpreters.h"

#include "kit/hosts.h"
#include "kit/memory.h"

enum { MOST_CALLERS = 64, MOST_WORDS = 256 };

uintptr_t s7_outside_only_scheme(const SeamMemory *memory, uintptr_t published) {
    return read_word(memory, published + offsetof(S7Layout, schemes_made)) == 1
               ? read_word(memory, published + offsetof(S7Layout, first_scheme))
               : 0;
}

static bool is_scheme(const S7Reader *reader, uintptr_t address) {
    const S7Layout *layout = reader->layout;
    const SeamMemory *memory = reader->memory;
    const uintptr_t stack =
        is_object_address(address) ? read_word(memory, address + layout->scheme.stack) : 0;
    return s7_outside_has_type(reader, stack, layout->type.stack) &&
           read_word(memory, stack + layout->cell.stack_elements) ==
               read_word(memory, address + layout->scheme.stack_start);
}

uintptr_t s7_outside_scheme_in_registers(const S7Reader *reader, const SeamWalk *walk,
                                         size_t host) {
    for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        const uintptr_t value = seam_walk_register(walk, host, kept);
        if (is_scheme(reader, value)) {
            return value;
        }
    }
    return 0;
}

/* A function that calls setjmp for an interpreter has both that and the buffer in its frame. */
static uintptr_t scheme_jumping_to(const S7Reader *reader, const SeamWalk *walk, size_t frame) {
    const uintptr_t start = walk->native[frame].sp;
    const size_t count = host_words(walk, frame, MOST_WORDS);
    for (size_t i = 0; i < count; i++) {
        const uintptr_t word = read_word(reader->memory, start + i * sizeof word);
        if (is_scheme(reader, word) &&
            read_word(reader->memory, word + reader->layout->scheme.jump_buffer) - start <
                count * sizeof word) {
            return word;
        }
    }
    return 0;
}

/* In a blocked thread, the only registers that are known are those that a callee has saved. */
uintptr_t s7_outside_find_scheme(const S7Reader *reader, const SeamWalk *walk, size_t host) {
    uintptr_t scheme = s7_outside_scheme_in_registers(reader, walk, host);
    for (size_t frame = host + 1;
         !scheme && frame < walk->native_count && frame <= host + MOST_CALLERS; frame++) {
        scheme = scheme_jumping_to(reader, walk, frame);
    }
    return scheme;
}
