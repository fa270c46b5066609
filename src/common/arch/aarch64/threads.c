#include "arch/threads.h"

#include <string.h>

void arch_set_thread_pointer(uintptr_t pointer) {
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(pointer) : "memory");
}

/* The block is two words, and thread-local variables follow. The canary is a global variable. */
uintptr_t arch_copy_thread_block(ThreadBlock *block) {
    memcpy(block, __builtin_thread_pointer(), 2 * sizeof *block->words);
    return (uintptr_t)block;
}
