/* A program's command line. The recorder and the command both make this record. */
#pragma once

#include <string.h>

#include "wire/wire.h"

/*
 * A longer line loses its middle. The end gets more room, because a compiler's file comes after its
 * many folders of headers, and before some options.
 */
enum { WIRE_ARGUMENTS_HEAD = 2 << 10, WIRE_ARGUMENTS_TAIL = 6 << 10 };

/* The words follow, each ended by a zero byte. */
typedef struct WireArguments {
    WireId process;
    uint32_t size;     /* of what follows */
    uint64_t cut;      /* how many bytes are missing after the first WIRE_ARGUMENTS_HEAD */
    int64_t exec_time; /* if not zero, they are those that `process` gave to this WireExec */
} WireArguments;

static inline WireArguments wire_arguments_measure(WireId process, char *const *words) {
    enum { LONGEST = WIRE_ARGUMENTS_HEAD + WIRE_ARGUMENTS_TAIL };
    size_t size = 0;
    for (; *words; words++) {
        size += strlen(*words) + 1;
    }
    const size_t cut = size > LONGEST ? size - LONGEST : 0;
    return (WireArguments){.process = process, .size = (uint32_t)(size - cut), .cut = cut};
}

/* Copies `size` bytes of the words, from the byte at `start` on. */
static inline char *wire_arguments_copy(char *to, char *const *words, size_t start, size_t size) {
    for (; *words && size > 0; words++) {
        const size_t length = strlen(*words) + 1;
        const size_t skipped = start < length ? start : length;
        const size_t count = length - skipped < size ? length - skipped : size;
        to = mempcpy(to, *words + skipped, count);
        start -= skipped;
        size -= count;
    }
    return to;
}

/* `to` has room for `arguments` and its `size`. */
static inline void wire_arguments_write(char *to, const WireArguments *arguments,
                                        char *const *words) {
    const size_t head = arguments->cut ? WIRE_ARGUMENTS_HEAD : arguments->size;
    to = wire_arguments_copy(mempcpy(to, arguments, sizeof *arguments), words, 0, head);
    wire_arguments_copy(to, words, head + arguments->cut, arguments->size - head);
}
