/* The loaded ELF modules. The collector hears of each when it is first needed. */
#pragma once

#include "walk/unwind.h"
#include "wire/wire.h"

/*
 * Notes the modules that came with the program, which can never be unloaded. Call it once; the rest
 * is signal-safe.
 */
void modules_start(void);

/* Says that the module that we are in is Seam's alone, so that its frames can be left out. */
void modules_claim_own(void);

const char *modules_program_path(void);

/* The address of its ELF header. */
uintptr_t modules_program_start(void);

/* Whether `address` is in a module that came with the program. */
bool modules_is_permanent(const void *address);

/* The Unwinder's find_module. */
bool modules_find(const SeamMemory *memory, uintptr_t address, UnwindModule *module);

/* Describes the function that starts at `address`. */
WireNativeFrame modules_locate_function(uintptr_t address);

/* Sends the module that has this address, which `dlopen` has just loaded. */
void modules_note_load(const void *address);
