/* What the adapter knows of one process. */
#pragma once

#include <stdatomic.h>

#include "kit/x86.h"
#include "layout.h"

#define PHP_ADAPTER_NAME "php"

typedef struct Php {
    Text module; /* the program or library that has the engine */
    uintptr_t globals;
    uintptr_t extensions;
    uintptr_t execute;
    uintptr_t execute_cold; /* the part that the compiler has split off, once a sample shows it */
    uintptr_t fiber_routines[2];
    uintptr_t frameless_functions; /* these two are zero before 8.4 */
    uintptr_t frameless_handlers;
    X86Frame interpreter; /* opcache's generated code runs in that frame too */
    atomic_bool is_identified;
    atomic_bool is_readable; /* it is set after `layout` */
    Layout layout;
} Php;

typedef struct Vm {
    const SeamMemory *memory;
    Php *php;
} Vm;

static inline bool engine_has_code(const Php *php, uintptr_t address) {
    return text_has(php->module, address);
}

/* A field of executor_globals. */
static inline uintptr_t read_global(const Vm *vm, size_t offset) {
    return read_word(vm->memory, vm->php->globals + offset);
}
