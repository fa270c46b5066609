/* From linkers' names to people's: C++ and Rust. The caller frees each result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The length of a symbol without its version and the compiler's suffixes, such as ".cold". */
size_t symbol_base_length(const char *symbol);

bool symbol_is_mangled(const char *symbol);

/* The name without parameters, return type, suffixes or Rust's hash. */
char *symbol_name(const char *symbol);

/* The name with its parameters. NULL if that says no more. */
char *symbol_signature(const char *symbol);
