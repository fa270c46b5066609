/* What the adapter knows of a process, and how it reads one of its interpreters. */
#pragma once

#include <seam/adapter.h>

#include "kit/string_buffer.h"
#include "layout.h"

#define PERL_ADAPTER_NAME "perl"
#define PERL_RELEASES "5.26 to 5.40, and 5.44"
#define PERL_TOP_LEVEL "(top level)"

typedef struct Perl {
    Layout layout;
    bool has_threads;
    Text module; /* its program or library */
    /* Tables by the type of an op. */
    uintptr_t op_functions, op_names, op_descriptions;
    /* Perl's C functions. */
    uintptr_t loop, debugging_loop, perl_run, perl_parse, eval_sv, call_sv, lexer;
    uintptr_t pp_entersub, pp_require, pp_entereval, pp_entertry;
} Perl;

typedef struct Vm {
    const SeamMemory *memory;
    const Perl *perl;
    uintptr_t interpreter; /* zero in a Perl without threads */
} Vm;

#define VARIABLE(vm, name) \
    read_word((vm)->memory, (vm)->interpreter + (vm)->perl->layout.variables.name)

/* A null pointer is common, and a read of it would cost a fault. */
#define READ_OBJECT(vm, address, object) \
    (is_object_address(address) && READ((vm)->memory, address, object))

static inline uintptr_t word_at(const Vm *vm, uintptr_t object, size_t offset) {
    return read_member(vm->memory, object, offset);
}

static inline uintptr_t item_at(const Vm *vm, uintptr_t array, size_t index) {
    return word_at(vm, array, index * sizeof array);
}
