/* From linkers' names to people's. The caller frees each result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "symbolize/symbols.h"

/* The length of a symbol without its version and the compiler's suffixes, such as ".cold". */
size_t symbol_base_length(const char *symbol);

/* This and the next two know C++ and Rust. */
bool symbol_is_mangled(const char *symbol);

/* The name without parameters, return type, suffixes or Rust's hash. */
char *symbol_name(const char *symbol);

/* The name with its parameters. NULL if that says no more than `name`, which symbol_name gave. */
char *symbol_signature(const char *symbol, const char *name);

/* What a function is called in a source that was compiled to C's names. */
typedef struct SourceName {
    char *name;      /* NULL if no such compiler has made the name */
    char *signature; /* tells it from others of that name; may be NULL */
    bool has_parts;  /* several generated C functions may have this name, and they are one */
    bool is_wrapper; /* it may only be there to call another of those */
} SourceName;

/*
 * Knows Cython, mypyc and OCaml. `name` is from symbol_name or from debug information, since
 * Cython's output may have been compiled as C++. The module's `symbols` settle what it leaves open.
 */
SourceName symbol_source_name(const char *name, const Symbols *symbols);
