/* What the adapter knows of a process, and how it reads one of its interpreters. */
#pragma once

#include <seam/adapter.h>

#include "kit/memory.h"
#include "layout.h"

#define PERL_ADAPTER_NAME "perl"
#define PERL_RELEASES "5.26 to 5.40, and 5.44"
#define PERL_TOP_LEVEL "(top level)"

typedef struct Perl {
    Layout layout;
    bool has_threads;
    uintptr_t start; /* of its program or library */
    uintptr_t end;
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

/* Whether a word is in a list that has spaces between its words. */
static inline bool has_word(const char *list, const char *word) {
    const size_t length = strlen(word);
    for (size_t size; *list; list += size + strspn(list + size, " ")) {
        size = strcspn(list, " ");
        if (size == length && memcmp(list, word, length) == 0) {
            return true;
        }
    }
    return false;
}

static inline uintptr_t word_at(const Vm *vm, uintptr_t object, size_t offset) {
    return is_object_address(object) ? read_word(vm->memory, object + offset) : 0;
}

static inline uintptr_t item_at(const Vm *vm, uintptr_t array, size_t index) {
    return word_at(vm, array, index * sizeof array);
}
