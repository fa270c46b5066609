/* Reads names from a module's bytes, which are in WebAssembly's binary format. */
#pragma once

#include "kit/string_buffer.h"

/* By the name section, or else by an export, or else as V8 does: "wasm-function[12]". */
void node_wasm_name_function(const SeamMemory *memory, Text module, uint32_t index,
                             StringBuffer *name);

/* "wasm://", and then the module's own name or else its size. */
void node_wasm_name_module(const SeamMemory *memory, Text module, StringBuffer *name);
