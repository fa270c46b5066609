/* Reads Perl's values: subs, strings and names. */
#pragma once

#include "process.h"

/* Returns false if there is no sub or format at that address. */
bool perl_code_read(const Vm *vm, uintptr_t address, Code *code);

/* The sub in a glob, or that a reference leads to. Any other value is returned as it is. */
uintptr_t perl_sub_in(const Vm *vm, uintptr_t address);

/* A name is a key in the table of shared strings, so equal names have equal addresses. */
typedef struct Name {
    uintptr_t key;
    uintptr_t stash; /* of its package, or zero */
} Name;

Name perl_code_name(const Vm *vm, const Code *code);
uintptr_t perl_stash_key(const Vm *vm, uintptr_t stash);

/* The key of the name in a glob, a reference to a sub, or the string that names a method. */
uintptr_t perl_callee_key(const Vm *vm, uintptr_t address);

/* Copies a key as UTF-8. `capacity` is at least 2. */
void perl_key_copy(const Vm *vm, uintptr_t key, char *to, size_t capacity);

Text perl_string_text(const Vm *vm, uintptr_t address);

/* The address of the name of a statement's file, which ends in a zero byte. */
uintptr_t perl_statement_file(const Vm *vm, uintptr_t statement);

static inline unsigned op_type(const Op *op) {
    return op->bits & OP_TYPE;
}

/* The optimizer turns some statements into null ops, which keep their lines. */
static inline bool op_is_statement(const Vm *vm, const Op *op) {
    const uintptr_t type = op_type(op) ? op_type(op) : op->target;
    return type == vm->perl->layout.op_nextstate || type == vm->perl->layout.op_dbstate;
}

/* False for the compiler's stand-in, which has the file and line that are being compiled. */
static inline bool is_statement_at(const Vm *vm, uintptr_t address) {
    Op op;
    return READ_OBJECT(vm, address, &op) && op_is_statement(vm, &op);
}
