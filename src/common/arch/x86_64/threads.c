#include "arch/threads.h"

#include <asm/prctl.h>
#include <string.h>
#include <sys/syscall.h>

void arch_call_on_stack(void (*work)(void *argument), void *argument, void *top) {
    __asm__ volatile("mov %%rsp, %%rbx\n"
                     "mov %[top], %%rsp\n"
                     "call *%[work]\n"
                     "mov %%rbx, %%rsp"
                     : "+D"(argument), [work] "+S"(work), [top] "+d"(top)
                     :
                     : "rax", "rbx", "rcx", "r8", "r9", "r10", "r11", "memory", "cc");
}

void arch_set_thread_pointer(uintptr_t pointer) {
    arch_syscall(SYS_arch_prctl, (const long[6]){ARCH_SET_FS, (long)pointer});
}

uintptr_t arch_copy_thread_block(ThreadBlock *block) {
    memcpy(block, __builtin_thread_pointer(), sizeof *block);
    return block->words[0] = (uintptr_t)block;
}
