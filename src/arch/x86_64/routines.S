/* What C cannot say. arch/arch.h declares and describes these. */
#include <cet.h>

#define EXPORT(name) .globl name; .hidden name; name:
#define BEGIN(name) .p2align 5; .type name, @function; EXPORT(name) .cfi_startproc; _CET_ENDBR
#define END(name) .cfi_endproc; .size name, . - name

    .text

/* rsi: from, rdx: to, rcx: size. It keeps off the stack, so recovery only has to move the pc. */
BEGIN(arch_guarded_read)
    sub $8, %rcx
    jb 2f
1:  mov (%rsi), %rax
    mov %rax, (%rdx)
    add $8, %rsi
    add $8, %rdx
    sub $8, %rcx
    jae 1b
2:  add $8, %rcx
    jz 4f
3:  movzbl -1(%rsi,%rcx), %eax
    mov %al, -1(%rdx,%rcx)
    dec %rcx
    jnz 3b
4:  mov $1, %eax
    ret
EXPORT(arch_guarded_read_failed)
    xor %eax, %eax
    ret
END(arch_guarded_read)

/* rdi: Registers, whose values are in DWARF order. */
BEGIN(arch_registers_here)
    mov %rbx, 3*8(%rdi)
    mov %rbp, 6*8(%rdi)
    lea 8(%rsp), %rax
    mov %rax, 7*8(%rdi)
    mov %r12, 12*8(%rdi)
    mov %r13, 13*8(%rdi)
    mov %r14, 14*8(%rdi)
    mov %r15, 15*8(%rdi)
    mov (%rsp), %rax
    mov %rax, 16*8(%rdi)
    movq $(1 << 3 | 1 << 6 | 1 << 7 | 0x1f << 12), 17*8(%rdi)
    ret
END(arch_registers_here)

    .section .note.GNU-stack, "", @progbits
