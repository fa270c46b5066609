/* Finds the caller of V8's code. Only the innermost frame can be half built, or missing. */
#include <string.h>

#include "frames.h"
#include "functions.h"
#include "kit/x86.h"
#include "spaces.h"
#include "unwind.h"
#include "wasm.h"

/* push rbp; mov rbp, rsp. And mov rsp, rbp; pop rbp. */
static const uint8_t prologue[] = {0x55, 0x48, 0x89, 0xe5};
static const uint8_t epilogue[] = {0x48, 0x8b, 0xe5, 0x5d};

/* Whether the four bytes of `pattern` lie within `length` bytes of code. */
static bool code_has(const Vm *vm, uintptr_t start, size_t length, const uint8_t *pattern) {
    uint8_t code[64];
    if (!vm->memory->read(vm->memory, start, code, length)) {
        return false;
    }
    for (size_t at = 0; at + sizeof prologue <= length; at++) {
        if (memcmp(code + at, pattern, sizeof prologue) == 0) {
            return true;
        }
    }
    return false;
}

/* V8 calls by a relative address, by a register, or through memory at an offset from one. */
static bool follows_call(const Vm *vm, uintptr_t address) {
    return x86_follows_direct_call(vm->memory, address) ||
           x86_follows_indirect_call(vm->memory, address);
}

static bool is_return_address(const Vm *vm, uintptr_t address) {
    return node_spaces_find(vm->process, address).kind != V8_ELSEWHERE && follows_call(vm, address);
}

/* Whether the call before a return address leads to just before `pc`. */
static bool calls_near(const Vm *vm, uintptr_t address, uintptr_t pc) {
    enum { SMALL_BUILTIN = 4096 };
    if (node_spaces_find(vm->process, address).kind != V8_BUILTIN) {
        return false;
    }
    return x86_follows_direct_call(vm->memory, address) &&
           pc - x86_target_at(vm->memory, address - sizeof(int32_t)) < SMALL_BUILTIN;
}

/*
 * Where a builtin that has no frame keeps its return address, or zero. Frames hold stale return
 * addresses too, so it takes more than one of those to show that there is no frame.
 */
static uintptr_t find_builtin_return(const Vm *vm, const SeamNativeFrame *frame, uintptr_t fp) {
    enum { MOST_PUSHED = 24 * V8_WORD };
    V8Script script;
    const Tagged closure = node_frame_closure(vm, fp, frame->sp);
    if (!node_function_script(vm, node_closure_shared(vm, closure), &script)) {
        return calls_near(vm, read_word(vm->memory, frame->sp), frame->pc) ? frame->sp : 0;
    }
    /* The frame is a script's. If it is the interpreter's entry that runs, it has nothing stale. */
    for (uintptr_t slot = frame->sp; slot < fp && slot - frame->sp < MOST_PUSHED; slot += V8_WORD) {
        if (is_return_address(vm, read_word(vm->memory, slot))) {
            return slot;
        }
    }
    return 0;
}

/* Generated code has no frame before it has made one, and after it has left it. */
static bool may_lack_frame(const Vm *vm, uintptr_t pc) {
    enum { BEFORE_PROLOGUE = 48, AFTER_EPILOGUE = 24 };
    return code_has(vm, pc, BEFORE_PROLOGUE, prologue) ||
           code_has(vm, pc - AFTER_EPILOGUE, AFTER_EPILOGUE, epilogue);
}

static uintptr_t find_generated_return(const Vm *vm, const SeamNativeFrame *frame) {
    return may_lack_frame(vm, frame->pc) && is_return_address(vm, read_word(vm->memory, frame->sp))
               ? frame->sp
               : 0;
}

/* TurboFan gives WebAssembly's functions a frame only on the paths that make calls. */
static uintptr_t find_wasm_return(const Vm *vm, const SeamNativeFrame *frame,
                                  const WasmCode *code) {
    enum { LIFTOFF_SETUP = 0xbc41 }; /* mov r12d, INDEX, before a call that makes the frame */
    const bool starts_with_frame = code_has(vm, code->start, sizeof prologue, prologue) ||
                                   (uint16_t)read_word(vm->memory, code->start) == LIFTOFF_SETUP;
    return (!starts_with_frame || frame->pc == code->start || may_lack_frame(vm, frame->pc)) &&
                   follows_call(vm, read_word(vm->memory, frame->sp))
               ? frame->sp
               : 0;
}

/* The builtins that move a call between tiers push the accumulator before they make their frame. */
static uintptr_t skip_accumulator(const Vm *vm, uintptr_t slot) {
    uintptr_t words[2];
    return READ(vm->memory, slot, &words) &&
                   node_spaces_find(vm->process, words[1]).kind == V8_BUILTIN &&
                   node_spaces_find(vm->process, words[0]).kind == V8_ELSEWHERE &&
                   follows_call(vm, words[1]) && !follows_call(vm, words[0])
               ? slot + V8_WORD
               : slot;
}

bool node_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    const size_t index = walk->native_count - 1;
    const SeamNativeFrame *frame = &walk->native[index];
    V8Place place = node_spaces_find(vm->process, frame->pc);
    WasmCode wasm;
    const bool is_wasm = place.kind == V8_ELSEWHERE && node_wasm_find(vm, walk, index, &wasm);
    if (place.kind == V8_ELSEWHERE && !is_wasm &&
        (place = node_spaces_discover(vm, frame->pc)).kind == V8_ELSEWHERE) {
        return false;
    }
    uintptr_t fp = seam_walk_register(walk, index, V8_FRAME_POINTER);
    uintptr_t slot = 0;
    if (index == 0 && code_has(vm, frame->pc - 1, sizeof prologue, prologue)) {
        fp = frame->sp;
    } else if (index == 0) {
        slot = is_wasm                    ? find_wasm_return(vm, frame, &wasm)
               : place.kind == V8_BUILTIN ? find_builtin_return(vm, frame, fp)
                                          : find_generated_return(vm, frame);
    }
    if (!slot) {
        caller->saved_at[V8_FRAME_POINTER] = fp;
        slot = fp + V8_FRAME_RETURN_ADDRESS;
        slot = place.kind == V8_BUILTIN ? skip_accumulator(vm, slot) : slot;
    }
    caller->sp = slot + V8_WORD;
    return slot >= frame->sp && READ(vm->memory, slot, &caller->return_address);
}
