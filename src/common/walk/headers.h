/* What a loaded module's ELF headers say. */
#pragma once

#include "walk/unwind.h"
#include "wire/wire.h"

/*
 * Fills in the bias and the build id of `module`, and the addresses of `extent`. `start` is where
 * the file's first byte is mapped. Returns false if no ELF header is there.
 */
bool headers_read(const SeamMemory *memory, uintptr_t start, WireModule *module,
                  UnwindModule *extent);
