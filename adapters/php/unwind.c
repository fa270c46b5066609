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
    PAGE = 4096,
    LARGEST_STUB_FRAME = 48 * WORD, /* a trace's exit saves every register */
    FIBER_ROUTINE_SIZE = 192,
};

#if defined(__x86_64__)

/* Returns the length of the instruction, or zero if it is not one that a prologue starts with. */
static size_t follow_instruction(const uint8_t *code, InterpreterFrame *frame) {
    static const char pushes[SEAM_KEPT_REGISTERS][3] = {"\x53",     "\x55",     "\x41\x54",
                                                        "\x41\x55", "\x41\x56", "\x41\x57"};
    static const char others[][5] = {"\xf3\x0f\x1e\xfa" /* endbr64 */,
                                     "\x48\x89\xe5" /* mov rbp, rsp */};
    for (size_t kept = 0; kept < COUNT(pushes); kept++) {
        if (memcmp(code, pushes[kept], strlen(pushes[kept])) == 0) {
            frame->size += WORD;
            frame->slots[kept] = frame->size / WORD;
            return strlen(pushes[kept]);
        }
    }
    for (size_t i = 0; i < COUNT(others); i++) {
        if (memcmp(code, others[i], strlen(others[i])) == 0) {
            return strlen(others[i]);
        }
    }
    return 0;
}

InterpreterFrame php_measure_interpreter(const Vm *vm) {
    enum { LONGEST_INSTRUCTION = 7 };
    InterpreterFrame frame = {.size = WORD};
    uint8_t code[32] = {0};
    READ(vm->memory, vm->php->execute, &code);
    const uint8_t *at = code;
    for (size_t length = 1; length > 0 && at + 2 * LONGEST_INSTRUCTION < code + sizeof code;
         at += length) {
        length = follow_instruction(at, &frame);
    }
    uint32_t reserved = 0; /* by sub rsp, with one byte or four */
    if (memcmp(at, "\x48\x83\xec", 3) == 0 && at[3] <= INT8_MAX) {
        reserved = at[3];
    } else if (memcmp(at, "\x48\x81\xec", 3) == 0) {
        memcpy(&reserved, at + 3, sizeof reserved);
    }
    frame.size = reserved ? frame.size + reserved : 0;
    return frame;
}

#else

InterpreterFrame php_measure_interpreter(const Vm *vm) {
    (void)vm;
    return (InterpreterFrame){0};
}

#endif

/* The engine always calls its interpreter through a pointer. In x86-64 that is ff /2. */
static bool is_interpreters_return(const Vm *vm, uintptr_t address) {
    enum { CALL_INDIRECT = 0xff, MODRM_REG = 0x38, REG_IS_CALL = 2 << 3 };
    uint8_t code[6];
    if (!engine_has_code(vm->php, address) || !READ(vm->memory, address - sizeof code, &code)) {
        return false;
    }
    for (size_t at = 0; at + 1 < sizeof code; at++) {
        if (code[at] == CALL_INDIRECT && (code[at + 1] & MODRM_REG) == REG_IS_CALL) {
            return true;
        }
    }
    return false;
}

/* opcache's stubs have up to `slack` bytes of their own on the stack. */
static bool find_caller(const Vm *vm, uintptr_t sp, size_t slack, SeamCaller *caller) {
    const InterpreterFrame *frame = &vm->php->interpreter;
    for (uintptr_t top = sp + frame->size; top <= sp + frame->size + slack; top += WORD) {
        const uintptr_t return_address = read_word(vm->memory, top - WORD);
        if (is_interpreters_return(vm, return_address)) {
            *caller = (SeamCaller){.sp = top, .return_address = return_address};
            for (size_t kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
                caller->saved_at[kept] = frame->slots[kept] ? top - frame->slots[kept] * WORD : 0;
            }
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

static uint64_t key_of_page(uintptr_t pc) {
    return KEY(key_add_string(0, "opcache"), pc / PAGE);
}

bool php_is_generated(const SeamNativeFrame *frame) {
    return !frame->function && seam_recall(key_of_page(frame->pc));
}

/* opcache never frees its buffer, so a page stays its own. */
static bool claim_page(const Vm *vm, const SeamWalk *walk, size_t index) {
    const SeamNativeFrame *frame = &walk->native[index];
    const uintptr_t call = seam_walk_register(walk, index, REGISTER_FRAME);
    const bool is_running = call == read_global(vm, vm->php->layout.globals_frame);
    SeamCaller caller;
    return holds_script_frame(vm, call) &&
           find_caller(vm, frame->sp, is_running ? LARGEST_STUB_FRAME : 0, &caller) &&
           seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                          .start = frame->pc - frame->pc % PAGE,
                                          .length = PAGE,
                                          .name = "(opcache's code)",
                                          .tier = "opcache",
                                          .flags = SEAM_CODE_LATE});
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
           CACHED(key_of_page(frame->pc), claim_page(vm, walk, index)) &&
           find_caller(vm, frame->sp, LARGEST_STUB_FRAME, caller);
}
