/*
 * Checked readers of Lua's objects, which give each in one form for all releases. The VM may be
 * halfway through changing any, so each fails if the memory does not hold what it should. Those
 * that run for every frame of every sample are inline.
 */
#pragma once

#include <limits.h>

#include "layout.h"

/* A Lua's memory, and how to read it. */
typedef struct LuaVm {
    const SeamMemory *memory;
    const LuaLayout *layout;
} LuaVm;

static inline uintptr_t word_at(const void *object, size_t offset) {
    uintptr_t word;
    memcpy(&word, (const char *)object + offset, sizeof word);
    return word;
}

static inline uint32_t int_at(const void *object, size_t offset) {
    uint32_t number;
    memcpy(&number, (const char *)object + offset, sizeof number);
    return number;
}

/* ---- Values ---- */

static inline int value_type(LuaValue value) {
    return value.tag & ~TAG_COLLECTABLE;
}

/* What a function runs. One of the two is zero, and both if the value is no function. */
typedef struct LuaCode {
    uintptr_t proto;
    uintptr_t c_function;
} LuaCode;

static inline LuaCode value_code(const LuaVm *vm, LuaValue value) {
    enum { LARGEST_CLOSURE = 40 };
    const LuaLayout *layout = vm->layout;
    const int type = value_type(value);
    uint8_t closure[LARGEST_CLOSURE];
    if (type == TYPE_LIGHT_C_FUNCTION) {
        return (LuaCode){.c_function = value.value};
    }
    if ((type != TYPE_FUNCTION && type != TYPE_C_CLOSURE) ||
        !vm->memory->read(vm->memory, value.value, closure,
                          layout->closure_code + sizeof(uintptr_t)) ||
        closure[OBJECT_TYPE] != type) {
        return (LuaCode){0};
    }
    const uintptr_t code = word_at(closure, layout->closure_code);
    const bool is_c = layout->closure_is_c ? closure[layout->closure_is_c] : type == TYPE_C_CLOSURE;
    return is_c ? (LuaCode){.c_function = code} : (LuaCode){.proto = code};
}

/* Copies as much of a string as fits, with a zero byte after it. Returns its whole length. */
size_t lua_string_copy(const LuaVm *vm, uintptr_t address, char *to, size_t capacity);

/* Empty if it is no string. */
Text lua_string_text(const LuaVm *vm, uintptr_t address);

/* A key for seam_remember, from a string's text. */
uint64_t lua_string_key(const LuaVm *vm, uintptr_t address);

/* ---- Threads and their calls ---- */

typedef struct LuaThread {
    uintptr_t global;
    uintptr_t call; /* the innermost */
    uintptr_t stack;
    uintptr_t stack_end;
    uintptr_t calls; /* these two only in 5.1 */
    uintptr_t saved_pc;
    bool is_runnable;
    bool is_main;
} LuaThread;

/* For a thread that is known to be whole. It leaves `is_runnable` and `is_main` unset. */
static inline LuaThread thread_decode(const LuaLayout *layout, const void *bytes) {
    return (LuaThread){.global = word_at(bytes, layout->thread_global),
                       .call = word_at(bytes, layout->thread_call),
                       .stack = word_at(bytes, layout->thread_stack),
                       .stack_end = word_at(bytes, layout->thread_stack_end),
                       .calls = layout->thread_calls ? word_at(bytes, layout->thread_calls) : 0,
                       .saved_pc = word_at(bytes, layout->thread_saved_pc)};
}

bool lua_thread_read(const LuaVm *vm, uintptr_t address, LuaThread *thread);

typedef struct LuaCall {
    uintptr_t slot;     /* of its function, on the thread's stack */
    uintptr_t previous; /* zero in the thread's base record, which is no call */
    uintptr_t next;
    uintptr_t saved_pc;
    bool is_c;
    bool is_fresh; /* it has its own native frame of the interpreter. 5.1 does not say */
    bool is_tail;
} LuaCall;

/* The value that a call is running. */
static inline LuaValue call_function(const LuaVm *vm, const LuaThread *thread,
                                     const LuaCall *call) {
    uintptr_t slot = call->slot;
    LuaValue function;
    /* From 5.4.5 on, a thread that is moving its stack turns pointers into offsets meanwhile. */
    if (__builtin_expect(slot < thread->stack, 0) && slot < thread->stack_end - thread->stack) {
        slot += thread->stack;
    }
    return READ(vm->memory, slot, &function) ? function : (LuaValue){0};
}

static inline LuaCode call_code(const LuaVm *vm, const LuaThread *thread, const LuaCall *call) {
    return value_code(vm, call_function(vm, thread, call));
}

/* It loads one byte. Before a hook Lua stores part of the status, and a wider load waits for that.
 */
static inline bool call_has_flag(const LuaLayout *layout, const uint8_t *bytes, uint32_t flag) {
    const unsigned index = flag ? __builtin_ctz(flag) / CHAR_BIT : 0;
    const uint32_t status = (uint32_t)bytes[layout->call_status + index] << index * CHAR_BIT;
    return (status ^ layout->call_inverted) & flag;
}

__attribute__((always_inline)) static inline LuaCall
call_decode(const LuaVm *vm, const LuaThread *thread, uintptr_t address, const void *bytes) {
    const LuaLayout *layout = vm->layout;
    const uint32_t status = int_at(bytes, layout->call_status) ^ layout->call_inverted;
    LuaCall call = {.slot = word_at(bytes, layout->call_function),
                    .previous = word_at(bytes, layout->call_previous),
                    .next = word_at(bytes, layout->call_previous + sizeof address),
                    .saved_pc = word_at(bytes, layout->call_saved_pc),
                    .is_c = call_has_flag(layout, bytes, layout->call_is_c),
                    .is_fresh = status & layout->call_is_fresh,
                    .is_tail = status & layout->call_is_tail};
    if (layout->thread_calls) {
        call.previous = address > thread->calls ? address - layout->call_size : 0;
        call.next = address + layout->call_size;
        call.saved_pc = address == thread->call ? thread->saved_pc : call.saved_pc;
        call.is_c = !call_code(vm, thread, &call).proto;
    }
    return call;
}

static inline bool call_read(const LuaVm *vm, const LuaThread *thread, uintptr_t address,
                             LuaCall *call) {
    uint8_t bytes[LARGEST_CALL];
    if (!vm->memory->read(vm->memory, address, bytes, vm->layout->call_size)) {
        return false;
    }
    *call = call_decode(vm, thread, address, bytes);
    return true;
}

/* ---- Functions ---- */

typedef struct LuaProto {
    uintptr_t address;
    uintptr_t code;
    uintptr_t source; /* the chunk's name */
    uint32_t code_size;
    uint32_t line; /* zero for a main chunk */
    uint32_t last_line;
} LuaProto;

static inline LuaProto proto_decode(const LuaLayout *layout, uintptr_t address, const void *bytes) {
    return (LuaProto){.address = address,
                      .code = word_at(bytes, layout->code.items),
                      .source = word_at(bytes, layout->proto_source),
                      .code_size = int_at(bytes, layout->code.count),
                      .line = int_at(bytes, layout->proto_line),
                      .last_line = int_at(bytes, layout->proto_line + sizeof(uint32_t))};
}

static inline bool proto_read(const LuaVm *vm, uintptr_t address, LuaProto *proto) {
    uint8_t bytes[PROTO_HEAD];
    if (!is_object_address(address) || !READ(vm->memory, address, &bytes) ||
        bytes[OBJECT_TYPE] != vm->layout->proto_type) {
        return false;
    }
    *proto = proto_decode(vm->layout, address, bytes);
    return true;
}

typedef struct LuaArray {
    uintptr_t items;
    uint32_t count;
} LuaArray;

/* One of a function's arrays, such as `layout->constants`. It is empty if it cannot be read. */
LuaArray lua_proto_array(const LuaVm *vm, const LuaProto *proto, LuaArrayField field);

#define READ_ITEM(vm, array, index, item) \
    ((index) < (array).count && READ_AT((vm)->memory, (array).items, index, item))

/* Nil if there is none. */
LuaValue lua_proto_constant(const LuaVm *vm, const LuaProto *proto, uint32_t index);

/* The string that names an upvalue, or zero. */
uintptr_t lua_proto_upvalue(const LuaVm *vm, const LuaProto *proto, uint32_t index);

/* The line of the instruction at `offset`. Zero in a stripped chunk. */
uint32_t lua_proto_line(const LuaVm *vm, const LuaProto *proto, uint32_t offset);
