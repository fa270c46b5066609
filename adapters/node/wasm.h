/* WebAssembly's machine code, which lies outside V8's heap. */
#pragma once

#include "heap.h"

typedef struct WasmCode {
    uintptr_t module; /* V8's NativeModule */
    uintptr_t start;
    uint32_t size;
    int32_t index; /* of its function; negative for a stub */
} WasmCode;

/*
 * Finds the code of a native frame, if it is WebAssembly's. It also tells Seam of the code, the
 * first time.
 */
bool node_wasm_find(const Vm *vm, const SeamWalk *walk, size_t frame, WasmCode *code);

/* Zero for a stub. */
SeamFunction node_wasm_function(const Vm *vm, const WasmCode *code);
