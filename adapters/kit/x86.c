#include "x86.h"

enum { WORD = sizeof(uintptr_t) };

#define ENDBR64 "\xf3\x0f\x1e\xfa"
#define MOV_RBP_RSP "\x48\x89\xe5"

bool x86_skip(const SeamMemory *memory, uintptr_t *at, const char *bytes, size_t length) {
    char found[8];
    const bool is_there = length <= sizeof found && memory->read(memory, *at, found, length) &&
                          memcmp(found, bytes, length) == 0;
    *at += is_there ? length : 0;
    return is_there;
}

uintptr_t x86_target_at(const SeamMemory *memory, uintptr_t address) {
    int32_t distance = 0;
    return READ(memory, address, &distance) ? address + sizeof distance + distance : 0;
}

bool x86_follows_direct_call(const SeamMemory *memory, uintptr_t address) {
    uint8_t opcode = 0;
    return READ(memory, address - sizeof(int32_t) - 1, &opcode) && opcode == X86_CALL;
}

bool x86_follows_indirect_call(const SeamMemory *memory, uintptr_t address) {
    enum { INDIRECT = 0xff, MODRM_REG = 0x38, REG_IS_CALL = 2 << 3, LONGEST = 7 };
    uint8_t code[LONGEST];
    const bool is_read = READ(memory, address - sizeof code, &code);
    for (size_t at = 0; is_read && at + 1 < sizeof code; at++) {
        if (code[at] == INDIRECT && (code[at + 1] & MODRM_REG) == REG_IS_CALL) {
            return true;
        }
    }
    return false;
}

uintptr_t x86_slot_called_at(const SeamMemory *memory, Text code, uintptr_t at) {
    if (X86_SKIP(memory, &at, "\xff\x15")) { /* call [rip + DISTANCE] */
        return x86_target_at(memory, at);
    }
    uintptr_t stub = X86_SKIP(memory, &at, "\xe8") ? x86_target_at(memory, at) : 0;
    if (!text_has(code, stub)) {
        return 0;
    }
    X86_SKIP(memory, &stub, ENDBR64);
    X86_SKIP(memory, &stub, "\xf2");                          /* bnd */
    const bool is_jump = X86_SKIP(memory, &stub, "\xff\x25"); /* jmp [rip + DISTANCE] */
    return is_jump ? x86_target_at(memory, stub) : 0;
}

/* Moves past an instruction that puts a variable, or its address, in rax. Else it returns zero. */
static uintptr_t skip_load(const SeamMemory *memory, uintptr_t *at, X86Getter kind) {
    const bool is_address = kind == X86_RETURNS_ADDRESS;
    uint32_t absolute = 0;
    uintptr_t variable = 0;
    if (is_address && X86_SKIP(memory, at, "\xb8")) { /* mov eax, ADDRESS */
        variable = READ(memory, *at, &absolute) ? absolute : 0;
    } else if (is_address ? X86_SKIP(memory, at, "\x48\x8d\x05")    /* lea rax, [rip + DISTANCE] */
                          : X86_SKIP(memory, at, "\x48\x8b\x05")) { /* mov rax, the same */
        variable = x86_target_at(memory, *at);
    }
    *at += sizeof absolute;
    return variable;
}

uintptr_t x86_getters_variable(const SeamMemory *memory, uintptr_t function, X86Getter kind) {
    uintptr_t at = function;
    if (!function) {
        return 0;
    }
    X86_SKIP(memory, &at, ENDBR64);
    const bool has_frame = X86_SKIP(memory, &at, "\x55"); /* push rbp */
    X86_SKIP(memory, &at, MOV_RBP_RSP);
    const uintptr_t variable = skip_load(memory, &at, kind);
    X86_SKIP(memory, &at, MOV_RBP_RSP);
    const bool has_no_frame = !has_frame || X86_SKIP(memory, &at, "\x5d"); /* pop rbp */
    return has_no_frame && X86_SKIP(memory, &at, "\xc3") ? variable : 0;   /* ret */
}

/* Moves past the push of a kept register, or an instruction that leaves the stack as it is. */
static bool skip_in_prologue(const SeamMemory *memory, uintptr_t *at, X86Frame *frame) {
    static const char pushes[][3] = {"\x53",     "\x55",     "\x41\x54",
                                     "\x41\x55", "\x41\x56", "\x41\x57"};
    for (size_t kept = 0; kept < COUNT(pushes); kept++) {
        if (!frame->slots[kept] && x86_skip(memory, at, pushes[kept], strlen(pushes[kept]))) {
            frame->size += WORD;
            frame->slots[kept] = frame->size / WORD;
            return true;
        }
    }
    return X86_SKIP(memory, at, ENDBR64) || X86_SKIP(memory, at, MOV_RBP_RSP);
}

X86Frame x86_read_prologue(const SeamMemory *memory, uintptr_t function) {
    enum { MOST_INSTRUCTIONS = 8 };
    X86Frame frame = {.size = WORD};
    uintptr_t at = function;
    for (int i = 0; function && i < MOST_INSTRUCTIONS && skip_in_prologue(memory, &at, &frame);) {
        i++;
    }
    int8_t small = 0;
    int32_t reserved = 0; /* by sub rsp, with one byte or four */
    if (function && X86_SKIP(memory, &at, "\x48\x83\xec") && READ(memory, at, &small)) {
        reserved = (int32_t)small;
    } else if (function && X86_SKIP(memory, &at, "\x48\x81\xec")) {
        READ(memory, at, &reserved);
    }
    frame.size = reserved > 0 ? frame.size + reserved : 0;
    return frame;
}

SeamCaller x86_caller_of(const SeamMemory *memory, const X86Frame *frame, uintptr_t sp) {
    SeamCaller caller = {.sp = sp, .return_address = read_word(memory, sp - WORD)};
    for (size_t kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        caller.saved_at[kept] = frame->slots[kept] ? sp - (size_t)frame->slots[kept] * WORD : 0;
    }
    return caller;
}
