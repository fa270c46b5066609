/* What C cannot say. arch/arch.h and arch/signals.h declare and describe these. */
#include <cet.h>

#define EXPORT(name) .globl name; .hidden name; name:
#define BEGIN(name) .p2align 5; .type name, @function; EXPORT(name) .cfi_startproc; _CET_ENDBR
#define END(name) .cfi_endproc; .size name, . - name

    .text

/* rsi: from, rdx: to, rcx: size. It keeps off the stack, so recovery only has to move the pc. */
BEGIN(arch_guarded_read)
    cmp $32, %rcx
    ja 2f
    cmp $16, %ecx
    jb 3f
1:  movups (%rsi), %xmm0 /* 16 to 32 bytes, as two pieces that may overlap */
    movups -16(%rsi,%rcx), %xmm1
    movups %xmm0, (%rdx)
    movups %xmm1, -16(%rdx,%rcx)
    mov $1, %eax
    ret
2:  movups -16(%rsi,%rcx), %xmm0 /* more: 32 at a time from the end, and then the first 32 */
    movups -32(%rsi,%rcx), %xmm1
    movups %xmm0, -16(%rdx,%rcx)
    movups %xmm1, -32(%rdx,%rcx)
    sub $32, %rcx
    cmp $32, %rcx
    ja 2b
    mov $32, %ecx
    jmp 1b
3:  cmp $8, %ecx
    jne 5f
    mov (%rsi), %rax
    mov %rax, (%rdx)
    mov $1, %eax
    ret
4:  movzbl (%rsi,%rcx), %eax
    mov %al, (%rdx,%rcx)
5:  dec %ecx
    jns 4b
    mov $1, %eax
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

/* edi: number, rsi: info, rdx: context. The dispatcher returns the handler in rax, the shift in rdx. */
BEGIN(arch_signal_entry)
    mov %rsp, %rcx
    sub $24, %rsp
    .cfi_adjust_cfa_offset 24
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    call *arch_signal_dispatcher(%rip)
    mov %rax, %r11
    mov %rdx, %rcx
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdx
    add %rcx, %rsi
    add %rcx, %rdx
    lea 24(%rsp,%rcx), %rsp
    .cfi_adjust_cfa_offset -24
    xor %eax, %eax /* for a handler that has no prototype */
    test %r11, %r11
    jz 1f
    jmp *%r11
1:  ret
END(arch_signal_entry)

    .section .note.GNU-stack, "", @progbits
