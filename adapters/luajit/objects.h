/* Checked readers of LuaJIT's objects. Each fails if the memory does not hold what it should. */
#pragma once

#include "../lua/common/table_search.h"
#include "build.h"
#include "kit/cache.h"

#define READ_OBJECT(memory, address, object, wanted)                \
    (is_object_address(address) && READ(memory, address, object) && \
     (object)->header.type == (wanted))

bool luajit_read_thread(const SeamMemory *memory, uintptr_t address, Thread *thread);

/* Also reads its thread, and fails unless that has taken the entry into its chain. */
bool luajit_read_entry(const SeamMemory *memory, uintptr_t address, Entry *entry, Thread *thread);

/* A Lua closure is shorter than the others, and its `native` is left zero. */
bool luajit_read_closure(const SeamMemory *memory, uintptr_t address, Closure *closure);

/* Empty if it is no string. */
Text luajit_string(const SeamMemory *memory, uintptr_t address);

/* What tells it from other functions. Builtins can share their C function, but not their kind. */
static inline uintptr_t closure_code(const Closure *closure) {
    return closure->kind == KIND_LUA ? closure->bytecode
           : closure->kind == KIND_C ? closure->native
                                     : closure->kind;
}

/* They find a function by that. */
StateTables luajit_tables(const Vm *vm);

/* A word of global_State, or zero. */
static inline uintptr_t global_word(const Vm *vm, size_t offset) {
    uintptr_t word = 0;
    return READ(vm->memory, vm->global + offset, &word) ? word : 0;
}

static inline int32_t global_state(const Vm *vm) {
    return (int32_t)global_word(vm, GLOBAL_VM_STATE);
}

/* ---- Lua functions ---- */

typedef struct Code {
    uintptr_t start; /* of its bytecode, where the first instruction is a header */
    Proto proto;
} Code;

static inline bool code_read(const SeamMemory *memory, uintptr_t start, Code *code) {
    code->start = start;
    return READ_OBJECT(memory, start - sizeof(Proto), &code->proto, TYPE_PROTO);
}

static inline bool code_holds(const Code *code, uintptr_t instruction) {
    return instruction - code->start < code->proto.code_size * sizeof(Instruction);
}

static inline uint32_t code_offset(const Code *code, uintptr_t instruction) {
    return (instruction - code->start) / sizeof(Instruction);
}

/* The function that has the instruction at an address. It costs a search. */
bool luajit_find_code(const Vm *vm, uintptr_t instruction, Code *code);

/* As it was compiled, before the JIT rewrote it. */
bool luajit_read_instruction(const Vm *vm, const Code *code, uint32_t offset,
                             Instruction *instruction);

/* Zero in a stripped chunk. */
uint32_t luajit_line(const SeamMemory *memory, const Proto *proto, uint32_t offset);

/* The address of a string, table or function among its constants, or zero. */
uintptr_t luajit_constant(const SeamMemory *memory, const Proto *proto, uint32_t index);

/* ---- Traces ---- */

TraceTable luajit_trace_table(const Vm *vm);
bool luajit_read_trace(const Vm *vm, const TraceTable *table, uint32_t number, Trace *trace);

/* Tells a trace from those that had its number before a flush. */
static inline uint64_t trace_key(const Trace *trace) {
    const uint64_t key = KEY(trace->code, trace->start_pc, trace->snapshots);
    return seam_key_add(key, (uint64_t)trace->number << 32 | trace->code_size);
}
