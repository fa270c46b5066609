#include "generated.h"

#include "kit/cache.h"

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

static bool is_generated(const Vm *vm, const SeamNativeFrame *frame) {
    return !frame->function && !vm_has_code(vm, frame->pc);
}

static bool is_trampoline(const Vm *vm, uintptr_t pc) {
    char bytes[2 * LONGEST_TRAMPOLINE];
    if (!READ(vm->memory, pc - LONGEST_TRAMPOLINE, &bytes) &&
        !READ(vm->memory, pc - pc % TRACE_ALIGNMENT, &bytes)) {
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

void python_fold_trampolines(const Vm *vm, SeamWalk *walk) {
    const SeamNativeFrame *frames = walk->native;
    for (size_t i = 0; i + 1 < walk->native_count; i++) {
        if (is_generated(vm, &frames[i]) && vm_has_code(vm, frames[i + 1].pc) &&
            is_trampoline(vm, frames[i].pc)) {
            seam_walk_relocate(walk, i, frames[i + 1].pc);
        }
    }
}

/* Python tells nobody where its traces are, so each page is loaded when a sample first meets it. */
static void load_page(const Vm *vm, uintptr_t pc) {
    const Text page = {pc - pc % TRACE_ALIGNMENT, TRACE_ALIGNMENT};
    const uint64_t key = text_key(vm->memory, KEY(page.start), page);
    CACHED(key, seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                               .start = page.start,
                                               .length = page.length,
                                               .name = "JIT trace",
                                               .tier = "trace",
                                               .flags = SEAM_CODE_LATE | SEAM_CODE_CACHED}));
}

size_t python_pass_traces(const Vm *vm, const SeamWalk *walk, size_t inner, size_t host) {
    const bool may_have_any =
        vm->python->layout.minor >= FIRST_WITH_JIT && host < walk->native_count;
    /* From 3.15 on, one function of CPython's own enters every trace. */
    if (may_have_any && vm->python->layout.minor >= 15 && host > inner + 1 &&
        vm_has_code(vm, walk->native[host - 1].pc) && is_generated(vm, &walk->native[host - 2])) {
        host--;
    }
    for (; may_have_any && host > inner && is_generated(vm, &walk->native[host - 1]); host--) {
        load_page(vm, walk->native[host - 1].pc);
    }
    return host;
}
