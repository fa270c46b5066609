/* The pieces of HotSpot's code cache: compiled methods, which it calls nmethods, and stubs. */
#pragma once

#include "process.h"

typedef struct JvmBlob {
    uintptr_t address;
    JvmRange code;
    uintptr_t name;
    size_t frame_size; /* in bytes, with the return address; zero if it has no fixed frame */
    bool is_method;
} JvmBlob;

bool hotspot_is_generated(const Vm *vm, uintptr_t pc);

/* Returns false if no blob has an instruction at `pc`. */
bool hotspot_blob_find(const Vm *vm, uintptr_t pc, JvmBlob *blob);

bool hotspot_blob_name_starts(const Vm *vm, const JvmBlob *blob, const char *prefix);

/* Reads a field that is an address in some releases, and an offset from the blob in others. */
uintptr_t hotspot_blob_address(const Vm *vm, uintptr_t blob, JvmField field);

/*
 * Where a method's frame at `sp` truly resumes. One that is to be deoptimized is given another
 * return address, and holds its own.
 */
uintptr_t hotspot_blob_return_address(const Vm *vm, const JvmBlob *blob, uintptr_t address,
                                      uintptr_t sp);
