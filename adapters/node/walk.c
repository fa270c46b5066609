/* Gives each of V8's native frames the JavaScript functions that it runs. */
#include <ucontext.h>

#include "awaits.h"
#include "code.h"
#include "frames.h"
#include "functions.h"
#include "kit/cache.h"
#include "maglev.h"
#include "positions.h"
#include "spaces.h"
#include "walk.h"
#include "wasm.h"

typedef struct Frame {
    SeamWalk *walk;
    const Vm *vm;
    size_t index;
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp; /* zero if it has none of its own */
} Frame;

static Tagged slot_of(const Frame *frame, int slot) {
    return node_frame_slot(frame->vm, frame->fp, frame->sp, slot);
}

static bool open_function(const Frame *frame, V8Function *function) {
    const Tagged closure = node_frame_closure(frame->vm, frame->fp, frame->sp);
    return node_function_open(frame->vm, node_closure_shared(frame->vm, closure), function);
}

static Tagged bytecode_of(const Frame *frame) {
    const Tagged bytecode = slot_of(frame, V8_FRAME_BYTECODE);
    return node_type(frame->vm, bytecode) == frame->vm->process->build.bytecode_type ? bytecode : 0;
}

static uint32_t line_of(const Frame *frame, const V8Function *function, V8Position position) {
    return position.character < 0
               ? 0
               : node_script_line(frame->vm, &function->script, position.character);
}

static bool define_instruction(const Frame *frame, SeamInstruction instruction, Tagged bytecode) {
    char name[V8_BYTECODE_NAME_SIZE];
    instruction.opcode = name;
    return node_bytecode_name(frame->vm, bytecode, instruction.offset, name) &&
           seam_instruction_define(&instruction);
}

/* Defines the instruction too. Every frame asks, so one entry of the cache stands for it all. */
static uint32_t find_bytecode_line(const Frame *frame, const V8Function *function, Tagged bytecode,
                                   int32_t offset) {
    const Tagged table =
        node_field(frame->vm, bytecode, frame->vm->process->build.layout.bytecode_positions);
    const uint64_t key = KEY(function->script.key, function->handle, table, (uint32_t)offset);
    const uint32_t known = seam_recall(key);
    if (known) {
        return known;
    }
    const uint32_t line =
        line_of(frame, function, node_position_find(frame->vm, table, offset, function->handle));
    const SeamInstruction instruction = {sizeof instruction, function->handle, offset,
                                         .line = line};
    if (offset == V8_ENTRY_OFFSET ||
        CACHED(KEY(function->handle, offset), define_instruction(frame, instruction, bytecode))) {
        seam_remember(key, line);
    }
    return line;
}

static void push_bytecode(const Frame *frame, size_t host, const V8Function *function,
                          Tagged bytecode, int32_t offset) {
    seam_walk_push(frame->walk, host, function->handle,
                   find_bytecode_line(frame, function, bytecode, offset),
                   offset == V8_ENTRY_OFFSET ? SEAM_NO_OFFSET : (uint32_t)offset);
}

/*
 * For a build without symbols. Until V8 12 reordered its builtins, the handlers of bytecodes were
 * the last of them, in the order of the interpreter's dispatch table.
 */
static void find_interpreter(const Vm *vm, const SeamWalk *walk) {
    enum { LAST_MAJOR_IN_ORDER = 11, LONGEST_PREFIX_HANDLER = 256 };

    if (vm->process->has_found_interpreter ||
        vm->process->build.layout.major > LAST_MAJOR_IN_ORDER) {
        return;
    }
    const uintptr_t table = seam_walk_register(walk, 0, V8_DISPATCH_REGISTER);
    const uintptr_t first = read_word(walk->memory, table);
    const V8Place place = node_spaces_find(vm->process, first);
    if (place.kind == V8_BUILTIN &&
        read_word(walk->memory, table + V8_WORD) - first <= LONGEST_PREFIX_HANDLER) {
        vm->process->has_found_interpreter = true;
        node_spaces_mark_interpreter(vm->process, place.original);
    }
}

/* The interpreter counts from the array's tagged address, and saves the count only for a call. */
static int32_t interpreter_offset(const Frame *frame, Tagged bytecode) {
    const uintptr_t first = frame->vm->process->build.bytecode_header - V8_OBJECT_TAG;
    const uint32_t length = node_length(frame->vm, bytecode);
    const ucontext_t *interrupted = frame->walk->interrupted;
    if (interrupted && frame->index <= 1 &&
        seam_walk_register(frame->walk, 0, V8_BYTECODE_REGISTER) == bytecode) {
        const uintptr_t offset = interrupted->uc_mcontext.gregs[REG_R9] - first;
        if (offset < length) {
            find_interpreter(frame->vm, frame->walk);
            return (int32_t)offset;
        }
    }
    const Tagged saved = slot_of(frame, V8_FRAME_BYTECODE_OFFSET);
    const uintptr_t offset = node_integer(saved) - first;
    return node_is_integer(saved) && offset < length ? (int32_t)offset : V8_ENTRY_OFFSET;
}

/* If the frame is the builtin that resumes an `async` function, its callers go around that. */
static void push_awaiting(const Frame *frame) {
    enum { MOST_CALLERS = 64 };
    Tagged call =
        node_await_resumed(frame->vm, node_frame_closure(frame->vm, frame->fp, frame->sp));
    for (int i = 0; call && i < MOST_CALLERS && (call = node_await_caller(frame->vm, call)); i++) {
        const V8Activation place = node_await_place(frame->vm, call);
        V8Function function;
        if (node_function_open(frame->vm, place.shared, &function)) {
            push_bytecode(frame, frame->index + 1, &function, place.bytecode, place.offset);
        }
    }
}

/* Also for any frame whose code is not known. The native frame goes under the function. */
static void walk_interpreted(const Frame *frame) {
    V8Function function;
    if (open_function(frame, &function)) {
        const Tagged bytecode = bytecode_of(frame);
        push_bytecode(frame, frame->index + 1, &function, bytecode,
                      interpreter_offset(frame, bytecode));
    } else {
        push_awaiting(frame);
    }
}

static void walk_baseline(const Frame *frame, const V8Code *code) {
    V8Function function;
    if (open_function(frame, &function)) {
        const Tagged bytecode = bytecode_of(frame);
        const Tagged table =
            node_field(frame->vm, code->object, frame->vm->process->build.layout.code_positions);
        push_bytecode(frame, frame->index, &function, bytecode,
                      node_baseline_offset(frame->vm, table, bytecode, frame->pc - code->start,
                                           function.handle));
    }
}

/* Pushes the inlined functions at a position, and returns the position of the outermost call. */
static V8Position push_inlined(const Frame *frame, Tagged data, const V8Function *own,
                               V8Position position) {
    enum { MAX_INLINED = 64 };
    const Vm *vm = frame->vm;
    for (int depth = 0; position.inlining >= 0 && depth < MAX_INLINED; depth++) {
        struct {
            uint64_t position;
            int32_t literal; /* negative for the code's own function */
        } call;
        const Tagged calls = node_item(vm, data, vm->process->build.layout.inlinings_index);
        const Tagged literals = node_item(vm, data, vm->process->build.layout.literals_index);
        const size_t at = position.inlining * sizeof call;
        if (at >= node_length(vm, calls) ||
            !READ(vm->memory, calls - V8_OBJECT_TAG + V8_ARRAY_ITEMS + at, &call)) {
            break;
        }
        V8Function function = *own;
        if (call.literal < 0 ||
            node_function_open(vm, node_item(vm, literals, call.literal), &function)) {
            seam_walk_push(frame->walk, frame->index, function.handle,
                           line_of(frame, &function, position), SEAM_NO_OFFSET);
        }
        position = node_position_unpack(call.position);
    }
    return position.inlining < 0 ? position : (V8Position){-1, -1};
}

enum { WRAPPER_SHARED = 8 }; /* in a SharedFunctionInfoWrapper */

/* The code names its own function, even before it has a frame. */
static void walk_optimized(const Frame *frame, const V8Code *code) {
    const Vm *vm = frame->vm;
    const Tagged data = node_field(vm, code->object, vm->process->build.layout.code_deoptimization);
    const Tagged shared =
        node_length(vm, data) ? node_item(vm, data, vm->process->build.layout.shared_index) : 0;
    V8Function function;
    if (node_function_open(vm, shared, &function) || open_function(frame, &function) ||
        node_function_open(vm, node_field(vm, shared, WRAPPER_SHARED), &function)) {
        const Tagged table = node_field(vm, code->object, vm->process->build.layout.code_positions);
        const V8Position position =
            node_position_find(vm, table, (int32_t)(frame->pc - code->start), function.handle);
        const uint32_t line =
            line_of(frame, &function, push_inlined(frame, data, &function, position));
        seam_walk_push(frame->walk, frame->index, function.handle, line, SEAM_NO_OFFSET);
    }
}

/* Returns false, having pushed nothing, unless the frame is at a call that V8 has described. */
static bool walk_maglev_call(const Frame *frame, const V8Code *code) {
    V8Activation calls[V8_MAGLEV_MAX_DEPTH];
    const size_t count =
        frame->index > 0 ? node_maglev_calls(frame->vm, code, frame->pc, calls) : 0;
    bool has_pushed = false;
    for (size_t i = count; i > 0; i--) {
        const V8Activation *call = &calls[i - 1];
        V8Function function;
        if (node_function_open(frame->vm, call->shared, &function)) {
            push_bytecode(frame, frame->index, &function, call->bytecode, call->offset);
            has_pushed = true;
        }
    }
    return has_pushed;
}

static void walk_frame(const Frame *frame, V8Place place) {
    V8Code code;
    if (place.kind == V8_BUILTIN ||
        !node_code_find(frame->vm, frame->pc, place.range_start, &code) ||
        code.tier == V8_IGNITION) {
        walk_interpreted(frame);
    } else if (code.tier == V8_SPARKPLUG) {
        walk_baseline(frame, &code);
    } else if (code.tier == V8_IRREGEXP) {
        seam_walk_push(frame->walk, frame->index, define_title("(regular expression)", NULL), 0,
                       SEAM_NO_OFFSET);
    } else if (code.tier != V8_MAGLEV || !walk_maglev_call(frame, &code)) {
        walk_optimized(frame, &code);
    }
}

static void walk_wasm(const Vm *vm, SeamWalk *walk, size_t index) {
    WasmCode code;
    if (!walk->native[index].function && node_wasm_find(vm, walk, index, &code) &&
        code.index >= 0) {
        seam_walk_push(walk, index, node_wasm_function(vm, &code), 0, SEAM_NO_OFFSET);
    }
}

void node_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    for (size_t i = 0; i + 1 < walk->native_count; i++) {
        const SeamNativeFrame *native = &walk->native[i];
        const V8Place place =
            native->function ? (V8Place){0} : node_spaces_find(vm->process, native->pc);
        if (place.kind == V8_ELSEWHERE) {
            walk_wasm(vm, walk, i);
            continue;
        }
        const uintptr_t fp = seam_walk_register(walk, i, V8_FRAME_POINTER);
        const bool has_frame = native[1].sp == fp + V8_FRAME_CALLER_SP;
        walk_frame(&(Frame){walk, vm, i, native->pc, native->sp, has_frame ? fp : 0}, place);
        if (place.kind == V8_BUILTIN && place.original != native->pc) {
            seam_walk_relocate(walk, i, place.original);
        }
    }
}
