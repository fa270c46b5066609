/* What it takes to walk a stack from somewhere else than a signal handler on its own thread. */
#pragma once

#include "arch/arch.h"

/* Calls `work` on another stack, whose top is aligned to 16 bytes. */
void arch_call_on_stack(void (*work)(void *argument), void *argument, void *top);

/* Gives the calling thread the thread-local variables that `pointer` leads to. */
void arch_set_thread_pointer(uintptr_t pointer);

/* What compiled code may read behind the thread pointer, such as the stack protector's canary. */
typedef struct ThreadBlock {
    _Alignas(64) uintptr_t words[8];
} ThreadBlock;

/* Makes a block that is like the calling thread's, and returns its thread pointer. */
uintptr_t arch_copy_thread_block(ThreadBlock *block);
