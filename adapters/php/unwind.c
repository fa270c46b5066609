/*
 * The interpreter jumps into opcache's code, and that jumps back, so both run in one native frame.
 * Nothing that PHP exports says where the code is. It is told from other generated code, such as
 * that of regular expressions, by that frame and by the register that holds the running call.
 */
#include "unwind.h"

#include "functions.h"
#include "kit/cache.h"

enum {
    WORD = sizeof(uintptr_t),
    LARGEST_STUB_FRAME = 48 * WORD, /* a trace's exit saves every register */
    FIBER_ROUTINE_SIZE = 192,
};

#define TIER "opcache"

/*
 * opcache's stubs have up to `slack` bytes of their own on the stack. The engine always calls its
 * interpreter through a pointer.
 */
static bool find_caller(const Vm *vm, uintptr_t sp, size_t slack, SeamCaller *caller) {
    const X86Frame *frame = &vm->php->interpreter;
    for (uintptr_t top = sp + frame->size; top <= sp + frame->size + slack; top += WORD) {
        const uintptr_t address = read_word(vm->memory, top - WORD);
        if (engine_has_code(vm->php, address) && x86_follows_indirect_call(vm->memory, address)) {
            *caller = x86_caller_of(vm->memory, frame, top);
            return true;
        }
    }
    return false;
}

static bool holds_script_frame(const Vm *vm, uintptr_t address) {
    Frame frame;
    Function function;
    return is_object_address(address) && READ(vm->memory, address, &frame) &&
           php_function_read(vm, frame.function, &function) && !function_is_builtin(&function) &&
           php_string_text(vm, function.file).length > 0;
}

bool php_is_generated(const SeamNativeFrame *frame) {
    return !frame->function && is_code_page(frame->pc, TIER);
}

/* opcache never frees its buffer, so a page stays its own. */
static bool claim_page(const Vm *vm, const SeamWalk *walk, size_t index) {
    const SeamNativeFrame *frame = &walk->native[index];
    const uintptr_t call = seam_walk_register(walk, index, REGISTER_FRAME);
    const bool is_running = call == read_global(vm, vm->php->layout.globals_frame);
    SeamCaller caller;
    return holds_script_frame(vm, call) &&
           find_caller(vm, frame->sp, is_running ? LARGEST_STUB_FRAME : 0, &caller) &&
           define_code_page(frame->pc, "(opcache's code)", TIER);
}

/* A fiber's stack starts in the first routine, and the second is between two stacks. */
static bool is_in_fiber_routine(const Php *php, uintptr_t pc) {
    return pc - php->fiber_routines[0] < FIBER_ROUTINE_SIZE ||
           pc - php->fiber_routines[1] < FIBER_ROUTINE_SIZE;
}

bool php_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    const size_t index = walk->native_count - 1;
    const SeamNativeFrame *frame = &walk->native[index];
    if (engine_has_code(vm->php, frame->pc)) {
        caller->is_outermost = is_in_fiber_routine(vm->php, frame->pc);
        return caller->is_outermost;
    }
    return vm->php->is_readable && vm->php->interpreter.size &&
           (is_code_page(frame->pc, TIER) || claim_page(vm, walk, index)) &&
           find_caller(vm, frame->sp, LARGEST_STUB_FRAME, caller);
}
