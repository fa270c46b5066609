#include "arch/aarch64/emulate.h"

#include "arch/aarch64/instructions.h"

enum {
    LONGEST_PATH = 512, /* in instructions */
    FIRST_FOLLOWED = 19,
    FOLLOWED = SEAM_KEPT_REGISTERS + 1, /* the kept registers, and then the link register */
    LINK = FOLLOWED - 1,
};

/* Where a value is before the emulation: one of these, or else an address in the stack. */
enum { IN_REGISTER = 0, LOST = 1 };

typedef struct Followed {
    uintptr_t origin;    /* of the value that the register has come to hold */
    uintptr_t stored_at; /* its latest store, which has not really been made */
    uintptr_t stored_origin;
} Followed;

typedef struct Path {
    uintptr_t pc;
    uintptr_t sp; /* far from the stack once it has moved by an unknown amount */
    uintptr_t fp;
    Followed registers[FOLLOWED];
} Path;

static void transfer(Path *path, uint32_t instruction, unsigned number, uintptr_t address) {
    if (number < FIRST_FOLLOWED || number > ARCH_LINK) {
        return;
    }
    Followed *followed = &path->registers[number - FIRST_FOLLOWED];
    const bool is_load = a64_field(instruction, 22, 1);
    if (is_load) {
        followed->origin = address == followed->stored_at ? followed->stored_origin : address;
    } else {
        followed->stored_at = address;
        followed->stored_origin = followed->origin;
    }
}

/* `mode` is as instructions encode it. Returns the address that is accessed. */
static uintptr_t index_sp(Path *path, unsigned mode, intptr_t offset) {
    enum { POST_INDEXED = 1, WRITES_BACK = 1 };
    const uintptr_t address = path->sp + (mode == POST_INDEXED ? 0 : offset);
    path->sp += mode & WRITES_BACK ? offset : 0;
    return address;
}

/* The instruction's base is sp, if it is a load or a store at all. */
static void access_stack(Path *path, uint32_t instruction) {
    const unsigned first = a64_target(instruction);
    if (a64_is(instruction, A64_PAIR)) {
        const unsigned width = a64_field(instruction, 30, 2);
        const intptr_t size = 4 << (a64_field(instruction, 26, 1) ? width : width / 2);
        const uintptr_t address = index_sp(path, a64_field(instruction, 23, 2),
                                           a64_signed_field(instruction, 15, 7) * size);
        if (a64_is(instruction, A64_PAIR_OF_WORDS)) {
            transfer(path, instruction, first, address);
            transfer(path, instruction, a64_field(instruction, 10, 5), address + size);
        }
    } else if (a64_is(instruction, A64_INDEXED)) {
        const uintptr_t address =
            index_sp(path, a64_field(instruction, 10, 2), a64_signed_field(instruction, 12, 9));
        if (a64_is(instruction, A64_INDEXED_WORD)) {
            transfer(path, instruction, first, address);
        }
    } else if (a64_is(instruction, A64_OFFSET_WORD)) {
        transfer(path, instruction, first,
                 path->sp + a64_field(instruction, 10, 12) * sizeof path->sp);
    }
}

static uintptr_t *find_pointer(Path *path, unsigned number) {
    return number == A64_SP ? &path->sp : number == A64_FP ? &path->fp : NULL;
}

static void change_stack(Path *path, uint32_t instruction) {
    const uintptr_t unknown = UINTPTR_MAX / 2;
    uintptr_t *target = find_pointer(path, a64_target(instruction));
    const uintptr_t *base = find_pointer(path, a64_base(instruction));
    if (a64_is(instruction, A64_ADD_IMMEDIATE) && target) {
        *target = base ? *base + a64_addend(instruction) : unknown;
    } else if (a64_is(instruction, A64_ADD_REGISTER_TO_SP) ||
               a64_is(instruction, A64_ADD_VECTORS_TO_SP) || a64_is(instruction, A64_AND_TO_SP)) {
        path->sp = unknown;
    } else if (a64_is_call(instruction)) {
        path->registers[LINK].origin = LOST;
    } else if (base == &path->sp) {
        access_stack(path, instruction);
    }
}

/* How many instructions a conditional branch goes forward, or zero for any other instruction. */
static intptr_t conditional_distance(uint32_t instruction) {
    if (a64_is(instruction, A64_B_COND) || a64_is(instruction, A64_CBZ)) {
        return a64_signed_field(instruction, 5, 19);
    }
    return a64_is(instruction, A64_TBZ) ? a64_signed_field(instruction, 5, 14) : 0;
}

/* No conditional branch is taken, unless the path comes to a jump back: then the furthest is. */
static void advance(Path *path, Path *furthest, uint32_t instruction) {
    const uintptr_t branch = path->pc + conditional_distance(instruction) * ARCH_CODE_ALIGNMENT;
    const intptr_t distance = a64_is(instruction, A64_B) ? a64_signed_field(instruction, 0, 26) : 1;
    if (branch > path->pc && branch > furthest->pc) {
        *furthest = *path;
        furthest->pc = branch;
    }
    if (distance <= 0 && furthest->pc > path->pc) {
        *path = *furthest;
    } else {
        change_stack(path, instruction);
        path->pc += distance * ARCH_CODE_ALIGNMENT;
    }
}

/* Compilers and linkers make tail calls through x16 and x17. Any other jump stays in its frame. */
static bool leave_by_jump(const SeamMemory *memory, Path *path, uint32_t instruction) {
    const uint32_t plt_push = 0xa9bf7bf0; /* stp x16, x30, [sp, -16]!, for the dynamic linker */
    if (a64_fetch(memory, path->pc - 4 * ARCH_CODE_ALIGNMENT) == plt_push) {
        path->sp += 2 * sizeof path->sp;
    }
    return a64_base(instruction) == 16 || a64_base(instruction) == 17;
}

static bool reach_return(const SeamMemory *memory, const BareFrame *frame, Path *path) {
    Path furthest = {0};
    for (int i = 0; i < LONGEST_PATH; i++) {
        const uint32_t instruction = a64_fetch(memory, path->pc);
        if (a64_is(instruction, A64_BR)) {
            return frame->is_in_module && leave_by_jump(memory, path, instruction);
        }
        if (a64_is(instruction, A64_RET) || a64_is(instruction, A64_UDF)) {
            return a64_is(instruction, A64_RET);
        }
        advance(path, &furthest, instruction);
    }
    return false;
}

static uintptr_t read_link(const SeamMemory *memory, const BareFrame *frame, uintptr_t origin) {
    uintptr_t link = 0;
    const bool is_read =
        origin == IN_REGISTER
            ? frame->interrupted && registers_get(frame->interrupted, ARCH_LINK, &link)
            : origin != LOST && memory->read(memory, origin, &link, sizeof link);
    return is_read ? arch_strip(link) : 0;
}

bool emulate_to_return(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller) {
    Path path = {.pc = frame->pc + !frame->interrupted, .sp = frame->sp, .fp = frame->fp};
    if (!reach_return(memory, frame, &path) || path.sp - frame->sp > FRAMES_LARGEST) {
        return false;
    }
    const uintptr_t link = read_link(memory, frame, path.registers[LINK].origin);
    if (!link || !arch_follows_call(memory, link)) {
        return false;
    }
    *caller = (SeamCaller){.sp = path.sp, .return_address = link};
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        caller->saved_at[kept] = path.registers[kept].origin;
    }
    return true;
}
