/*
 * Reads the few x86-64 instructions that tell where a stripped VM keeps its functions and
 * variables. It matches bytes and decodes nothing else, so check what it finds in some other way
 * too.
 */
#pragma once

#include "byte_stream.h"

enum { X86_CALL = 0xe8, X86_JUMP = 0xe9 }; /* a distance of four bytes follows each */

/* If the bytes of a string literal are at `*at`, moves that past them and returns true. */
#define X86_SKIP(memory, at, bytes) x86_skip(memory, at, bytes, sizeof(bytes) - 1)
bool x86_skip(const SeamMemory *memory, uintptr_t *at, const char *bytes, size_t length);

/* Where the distance at an address leads, if it is an instruction's last part; or zero. */
uintptr_t x86_target_at(const SeamMemory *memory, uintptr_t address);

/* Whether the instruction before a return address can be a call of that kind. */
bool x86_follows_direct_call(const SeamMemory *memory, uintptr_t address);
bool x86_follows_indirect_call(const SeamMemory *memory, uintptr_t address);

/*
 * The slot through which the instruction at an address calls an import, or zero. `code` is the
 * module's, which has its PLT. Compare the result with module_import_slot.
 */
uintptr_t x86_slot_called_at(const SeamMemory *memory, Text code, uintptr_t at);

typedef enum X86Getter { X86_RETURNS_ADDRESS, X86_RETURNS_VALUE } X86Getter;

/* The static variable of a function that only returns it. Zero if that does anything else. */
uintptr_t x86_getters_variable(const SeamMemory *memory, uintptr_t function, X86Getter kind);

/* The frame that a function makes. */
typedef struct X86Frame {
    uint32_t size;                      /* with the return address; zero if it is unknown */
    uint8_t slots[SEAM_KEPT_REGISTERS]; /* where each is saved, in words below the caller's frame */
} X86Frame;

/* For a function that starts by pushing registers, and then reserves room on the stack. */
X86Frame x86_read_prologue(const SeamMemory *memory, uintptr_t function);

/* An unwinder's answer for such a frame, if its caller's starts at `sp`. */
SeamCaller x86_caller_of(const SeamMemory *memory, const X86Frame *frame, uintptr_t sp);
