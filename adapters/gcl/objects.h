/* Reads Lisp objects, which may be anything: the collector can be halfway through them. */
#pragma once

#include "image.h"

/* Of GCL's `enum type`. */
typedef enum GclType {
    GCL_NO_TYPE = 0,
    GCL_STRING = 9,
    GCL_SYMBOL = 16,
    GCL_PACKAGE = 17,
    GCL_STACK_FUNCTION = 20, /* the first kind of compiled function; it is called on Lisp's stack */
    GCL_CLOSURE = 21,
    GCL_VECTOR_CLOSURE = 26, /* the last kind */
    GCL_CONTIGUOUS = 29,
    GCL_RELOCATABLE = 30,
} GclType;

typedef struct GclSymbol {
    uintptr_t header;
    uintptr_t value;
    uintptr_t special_form;
    uintptr_t text; /* a string has this and `length` in the same places */
    int16_t kind;
    int16_t is_macro;
    int32_t length;
    uintptr_t function;
    uintptr_t properties;
    uintptr_t package;
} GclSymbol;

/* What every kind of compiled function starts with. */
typedef struct GclCompiled {
    uintptr_t header;
    uintptr_t name;
    uintptr_t code;
    uintptr_t environment; /* of a GCL_CLOSURE alone; NIL if it closes over nothing */
} GclCompiled;

typedef struct GclCons {
    uintptr_t cdr;
    uintptr_t car;
} GclCons;

/* Longer names are cut. */
typedef struct GclName {
    char package[48];
    char text[208];
} GclName;

/* Each returns false for an object of another type, or one that has been freed. NIL is none. */
bool gcl_read_symbol(const Vm *vm, uintptr_t object, GclSymbol *symbol);
bool gcl_read_cons(const Vm *vm, uintptr_t object, GclCons *cons);
bool gcl_read_name(const Vm *vm, uintptr_t object, GclName *name);

/* Returns its type if it is a compiled function. */
GclType gcl_read_compiled(const Vm *vm, uintptr_t object, GclCompiled *function);

/* Where the characters of a string are, or zero. */
uintptr_t gcl_string_text(const Vm *vm, uintptr_t object, size_t *length);

/* The value of a small integer that is not negative, or else -1. */
int gcl_small_integer(uintptr_t object);

typedef void GclSymbolVisitor(const Vm *vm, uintptr_t object, const GclSymbol *symbol,
                              void *context);

/* Visits the symbols of one package, or with zero those of all. Returns how many it has read. */
size_t gcl_visit_symbols(const Vm *vm, uintptr_t package, GclSymbolVisitor *visit, void *context);
