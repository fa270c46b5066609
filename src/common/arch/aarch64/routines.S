/* What C cannot say. The headers in arch/ declare and describe these. */

#define BTI_C hint 34
#define EXPORT(name) .globl name; .hidden name; name:
#define BEGIN(name) .p2align 4; .type name, %function; EXPORT(name) .cfi_startproc; BTI_C
#define END(name) .cfi_endproc; .size name, . - name

    .text

/* x1: from, x2: to, x3: size. It keeps off the stack, so recovery only has to move the pc. */
BEGIN(arch_guarded_read)
    b 2f
1:  ldr q0, [x1], 16
    str q0, [x2], 16
2:  subs x3, x3, 16
    b.hs 1b
    tbz x3, 3, 3f /* the low four bits are still those of the size */
    ldr x4, [x1], 8
    str x4, [x2], 8
3:  tbz x3, 2, 4f
    ldr w4, [x1], 4
    str w4, [x2], 4
4:  tbz x3, 1, 5f
    ldrh w4, [x1], 2
    strh w4, [x2], 2
5:  tbz x3, 0, 6f
    ldrb w4, [x1]
    strb w4, [x2]
6:  mov w0, 1
    ret
EXPORT(arch_guarded_read_failed)
    mov w0, 0
    ret
END(arch_guarded_read)

/* x0: Registers, whose values are in DWARF order. */
BEGIN(arch_registers_here)
    stp x19, x20, [x0, 19*8]
    stp x21, x22, [x0, 21*8]
    stp x23, x24, [x0, 23*8]
    stp x25, x26, [x0, 25*8]
    stp x27, x28, [x0, 27*8]
    str x29, [x0, 29*8]
    mov x1, sp
    stp x1, x30, [x0, 31*8]
    mov x1, 0x7ff << 19
    orr x1, x1, 3 << 31
    str x1, [x0, 33*8]
    ret
END(arch_registers_here)

/* x0: work, x1: argument, x2: top. */
BEGIN(arch_call_on_stack)
    stp x29, x30, [sp, -16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
    .cfi_def_cfa_register x29
    mov sp, x2
    mov x3, x0
    mov x0, x1
    blr x3
    mov sp, x29
    ldp x29, x30, [sp], 16
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    ret
END(arch_call_on_stack)

/* w0: number, x1: info, x2: context. The dispatcher returns the handler in x0, the shift in x1. */
BEGIN(arch_signal_entry)
    mov x3, sp
    stp x0, x1, [sp, -32]!
    .cfi_def_cfa_offset 32
    stp x2, x30, [sp, 16]
    .cfi_offset x30, -8
    adrp x16, arch_signal_dispatcher
    ldr x16, [x16, :lo12:arch_signal_dispatcher]
    blr x16
    mov x16, x0
    mov x3, x1
    ldp x2, x30, [sp, 16]
    .cfi_restore x30
    ldp x0, x1, [sp], 32
    .cfi_def_cfa_offset 0
    cbz x16, 1f
    add x1, x1, x3
    add x2, x2, x3
    cbz x3, 2f
    add x29, x29, x3 /* the kernel's frame record is in the frame too */
    add sp, sp, x3
2:  br x16
1:  ret
END(arch_signal_entry)

    .section .note.GNU-stack, "", %progbits

/* A library keeps its branch protection only if each of its objects says that it allows it. */
#if defined(__ARM_FEATURE_BTI_DEFAULT)
    .section .note.gnu.property, "a"
    .p2align 3
    .word 4, 16, 5 /* the sizes of the owner and the property, and NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .word 0xc0000000, 4, 5, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI and GCS */
#endif
