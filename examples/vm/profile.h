/* Tells Seam about the machine's functions and calls. */
#pragma once

#include "vm.h"

static inline void profile_define(Function *function, const char *path) {
    const SeamFunctionInfo info = {
        .size = sizeof info, .name = function->name, .file = path, .line = function->line};
    function->handle = seam_function_define(&info);
}

static inline SeamPosition profile_locate(const void *activation) {
    const Frame *frame = activation;
    const Instruction *running = frame->running;
    return (SeamPosition){.line = running->line, .offset = running - frame->function->code};
}

static inline void profile_mark_code(void) {
    /* The linker puts these two around the program's own code. */
    extern const char first[] __asm__("__executable_start"), last[] __asm__("etext");
    seam_code_mark((uintptr_t)first, (uintptr_t)last, SEAM_LAYER_RUNTIME);
    seam_code_mark((uintptr_t)interpret, (uintptr_t)interpret + 1, SEAM_LAYER_SCRIPT);
}
