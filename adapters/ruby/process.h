/* What the adapter knows of one process. Walkers on several threads fill in the atomic fields. */
#pragma once

#include <stdatomic.h>

#include "kit/modules.h"
#include "layout.h"

#define RUBY_ADAPTER_NAME "ruby"

/* The tables that Ruby exports, each with a row for every opcode. */
typedef struct Opcodes {
    uintptr_t handlers; /* the labels in the interpreter, which bytecode has in place of numbers */
    size_t count;
    uintptr_t lengths;
    uintptr_t names;
    uintptr_t name_offsets;
    uintptr_t operands;
    uintptr_t operand_offsets;
} Opcodes;

typedef struct Ruby {
    Text module;
    Layout layout;
    Opcodes opcodes;
    ThreadLocals thread_locals;
    Text variables;
    uintptr_t interpreter;           /* vm_exec_core */
    uintptr_t zjit_entry;            /* a variable that is set if ZJIT is on */
    _Atomic uintptr_t executor;      /* vm_exec, through which C runs any Ruby code */
    _Atomic uintptr_t vm;            /* its rb_vm_t */
    _Atomic uintptr_t symbol_table;  /* the variable that has it */
    _Atomic size_t context_slot;     /* among the thread-local words, counted from one */
    _Atomic size_t resumer_distance; /* from a fiber's execution context to its `prev` */
} Ruby;

/* A process, and a way to read it. */
typedef struct Vm {
    const SeamMemory *memory;
    Ruby *ruby;
} Vm;

static inline bool vm_has_code(const Vm *vm, uintptr_t address) {
    return text_has(vm->ruby->module, address);
}

/* A word of an object or a struct. Zero if `object` is no pointer, as nil and Integers are not. */
static inline uintptr_t field_of(const Vm *vm, uintptr_t object, size_t offset) {
    return read_member(vm->memory, object, offset);
}
