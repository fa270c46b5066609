/*
 * Reads Perl's frames on the native stack. A *host* is the innermost native frame of one entry from
 * C into Perl: its run loop, or the function that is still compiling for it.
 */
#pragma once

#include "process.h"

/* The first host from `from` on, or `native_count`. */
size_t perl_host_from(const Perl *perl, const SeamWalk *walk, size_t from);

/* The host of the entry outside that of `host`, or `native_count`. */
size_t perl_host_after(const Perl *perl, const SeamWalk *walk, size_t host);

/* Whether the thread is compiling or running a main program. Other threads only call subs. */
bool perl_has_main_program(const Perl *perl, const SeamWalk *walk);

/* Sets `vm->interpreter`. Returns false if the thread is in none. */
bool perl_find_interpreter(Vm *vm, const SeamWalk *walk);

/* Finds the XS sub that a native frame is calling, if it calls one. */
bool perl_find_xs(const Vm *vm, const SeamWalk *walk, size_t frame, Code *code);
