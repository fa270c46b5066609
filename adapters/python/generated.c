#include "generated.h"

enum {
    FIRST_WITH_JIT = 13,
    LONGEST_TRAMPOLINE = 20,
    TRACE_ALIGNMENT = 4096, /* each trace has pages of its own */
};

/* From the call of the interpreter on, as Python/asm_trampoline.S has it. */
static const char *const trampoline_ends[] = {
    "\xff\xd1\x48\x83\xc4\x08\xc3",             /* call rcx; add rsp, 8; ret */
    "\xff\xd1\x5d\xc3",                         /* call rcx; pop rbp; ret */
    "\x3f\xd6\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6", /* the end of blr x3; ldp x29, x30; ret */
};

static bool is_generated(const SeamNativeFrame *frame) {
    return !frame->function && !python_has(frame->pc);
}

static bool is_trampoline(const SeamMemory *memory, uintptr_t pc) {
    char bytes[2 * LONGEST_TRAMPOLINE];
    if (!READ(memory, pc - LONGEST_TRAMPOLINE, &bytes) &&
        !READ(memory, pc - pc % TRACE_ALIGNMENT, &bytes)) {
        return false;
    }
    for (size_t i = 0; i < COUNT(trampoline_ends); i++) {
        const size_t length = strlen(trampoline_ends[i]);
        for (const char *at = bytes; at + length <= bytes + sizeof bytes; at++) {
            if (*at == trampoline_ends[i][0] && memcmp(at, trampoline_ends[i], length) == 0) {
                return true;
            }
        }
    }
    return false;
}

void generated_fold_trampolines(SeamWalk *walk) {
    const SeamNativeFrame *frames = walk->native;
    for (size_t i = 0; i + 1 < walk->native_count; i++) {
        if (is_generated(&frames[i]) && python_has(frames[i + 1].pc) &&
            is_trampoline(walk->memory, frames[i].pc)) {
            seam_walk_relocate(walk, i, frames[i + 1].pc);
        }
    }
}

/* Python tells nobody where its traces are, so each page is loaded when a sample first meets it. */
static void load_page(const SeamMemory *memory, uintptr_t pc) {
    const Text page = {pc - pc % TRACE_ALIGNMENT, TRACE_ALIGNMENT};
    const uint64_t key = text_key(memory, seam_key_add(0, page.start), page);
    if (!seam_recall(key)) {
        seam_remember(key, seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                                          .start = page.start,
                                                          .length = page.length,
                                                          .name = "JIT trace",
                                                          .tier = "trace",
                                                          .flags = SEAM_CODE_LATE}));
    }
}

size_t generated_pass_traces(const SeamWalk *walk, size_t inner, size_t host) {
    const bool may_have_any = python.layout.minor >= FIRST_WITH_JIT && host < walk->native_count;
    for (; may_have_any && host > inner && is_generated(&walk->native[host - 1]); host--) {
        load_page(walk->memory, walk->native[host - 1].pc);
    }
    return host;
}
