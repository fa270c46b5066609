/* Defines functions, with the names that Perl's `caller` and its manual have for them. */
#pragma once

#include "contexts.h"

/* A sub in Perl or in XS, or a format. */
SeamFunction perl_sub_function(const Vm *vm, const Code *code);

/* A file's top level, or an eval's. `frame` is not a sub's. */
SeamFunction perl_top_level_function(const Vm *vm, const Frame *frame);

SeamFunction perl_sort_block_function(const Vm *vm, const Site *sort);

/* Whether ops of this type get a frame, as a builtin function does in other languages. */
bool perl_is_builtin(const Vm *vm, unsigned type);
SeamFunction perl_builtin_function(const Vm *vm, const Op *op);
