/* Only libseam.a has this. The dynamic linker does the same for libseam.so. */
#pragma once

#include <seam/runtime.h>

typedef void *SymbolFinder(const SeamModule *module, const char *name);

/* Sends every public function to the one of the same name in `module`. */
__attribute__((weak, visibility("default"))) void
library_forward(const SeamModule *module, SymbolFinder *find) __asm__("seam_forward_");
