#include "arch/x86_64/emulate.h"

#include "arch/x86_64/instructions.h"

enum {
    WORD = sizeof(uintptr_t),
    MAX_STEPS = 2048, /* on all paths together */
    MAX_UNTRIED = 12,
    SEEN_BITS = 4096,
};

/* One way through the code. Slots are addresses on the stack, or zero. */
typedef struct Path {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
    uintptr_t pushed_fp;
    uintptr_t pushed_at[SEAM_KEPT_REGISTERS]; /* by this path, so the stack does not have it yet */
    uintptr_t saved_at[SEAM_KEPT_REGISTERS];
} Path;

typedef struct Search {
    const SeamMemory *memory;
    Path untried[MAX_UNTRIED]; /* a ring of the latest branches */
    size_t untried_end;
    size_t untried_count;
    uint64_t seen[SEEN_BITS / 64]; /* of jumps, by their address */
} Search;

typedef enum Flow { FLOW_GOES_ON, FLOW_ENDS, FLOW_RETURNS, FLOW_MAY_RETURN } Flow;

/* Its index among the kept registers, or -1. Instructions number all but rbp as DWARF does. */
static int find_kept(unsigned number) {
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        if (number == (kept == ARCH_KEPT_FP ? X86_RBP : arch_kept_registers[kept])) {
            return kept;
        }
    }
    return -1;
}

static void push(Path *path, unsigned number) {
    const int kept = find_kept(number);
    path->sp -= WORD;
    if (kept >= 0 && !path->pushed_at[kept]) {
        path->pushed_at[kept] = path->sp;
        path->pushed_fp = kept == ARCH_KEPT_FP ? path->fp : path->pushed_fp;
    }
}

static void pop(const SeamMemory *memory, Path *path, unsigned number) {
    const int kept = find_kept(number);
    if (kept >= 0 && path->pushed_at[kept] == path->sp) {
        path->pushed_at[kept] = 0;
        path->fp = kept == ARCH_KEPT_FP ? path->pushed_fp : path->fp;
    } else if (kept >= 0) {
        path->saved_at[kept] = path->sp;
        if (kept == ARCH_KEPT_FP && !memory->read(memory, path->sp, &path->fp, WORD)) {
            path->fp = 0;
        }
    }
    path->sp += WORD;
}

/*
 * Other changes to the stack pointer, such as alloca's, can be left out: code that makes them
 * restores it from the frame pointer.
 */
static void move(Path *path, unsigned to, unsigned from, int64_t added) {
    if ((to == X86_RSP || to == X86_RBP) && (from == X86_RSP || from == X86_RBP)) {
        *(to == X86_RSP ? &path->sp : &path->fp) = (from == X86_RSP ? path->sp : path->fp) + added;
    }
}

static void run_arithmetic(Path *path, const X86Instruction *at) {
    enum { WITH_WORD = 0x81, WITH_BYTE = 0x83, STORE = 0x89, LOAD = 0x8b, LEA = 0x8d };
    enum { ADD = 0, SUBTRACT = 5 };
    if (at->opcode == STORE) {
        move(path, at->direct, at->reg, 0);
    } else if (at->opcode == LOAD) {
        move(path, at->reg, at->direct, 0);
    } else if (at->opcode == LEA) {
        move(path, at->reg, at->base, at->displacement);
    } else if ((at->opcode == WITH_WORD || at->opcode == WITH_BYTE) && at->direct == X86_RSP &&
               (at->reg == ADD || at->reg == SUBTRACT)) {
        move(path, X86_RSP, X86_RSP, at->reg == ADD ? at->immediate : -(int64_t)at->immediate);
    }
}

/* Of a branch's two ways the later is tried first, since that one leaves loops. */
static Flow jump(Search *search, Path *path, int32_t distance, bool is_conditional) {
    const size_t index = seam_key_add(0, path->pc) % SEEN_BITS;
    const uint64_t bit = UINT64_C(1) << index % 64;
    if (search->seen[index / 64] & bit) {
        return FLOW_ENDS;
    }
    search->seen[index / 64] |= bit;
    if (is_conditional) {
        Path *other = &search->untried[search->untried_end++ % MAX_UNTRIED];
        search->untried_count += search->untried_count < MAX_UNTRIED;
        *other = *path;
        path = distance < 0 ? other : path;
    }
    path->pc += distance;
    return FLOW_GOES_ON;
}

static Flow run(Search *search, Path *path, const X86Instruction *at) {
    enum { INDIRECT_JUMP = 4, INDIRECT_PUSH = 6 };
    switch (at->opcode) {
    case 0x50 ... 0x57: /* push */
        push(path, at->reg);
        return FLOW_GOES_ON;
    case 0x68: /* push of a number, or of the flags */
    case 0x6a:
    case 0x9c:
        push(path, X86_NO_REGISTER);
        return FLOW_GOES_ON;
    case 0x58 ... 0x5f: /* pop */
        pop(search->memory, path, at->reg);
        return FLOW_GOES_ON;
    case 0x8f: /* pop to memory, or to the flags */
    case 0x9d:
        pop(search->memory, path, X86_NO_REGISTER);
        return FLOW_GOES_ON;
    case 0xc9: /* leave */
        path->sp = path->fp;
        pop(search->memory, path, X86_RBP);
        return FLOW_GOES_ON;
    case 0xc2: /* ret */
    case 0xc3:
        return FLOW_RETURNS;
    case 0x70 ... 0x7f: /* jcc and loop */
    case 0xe0 ... 0xe3:
    case X86_ESCAPED + 0x80 ... X86_ESCAPED + 0x8f:
        return jump(search, path, at->immediate, true);
    case 0xe9: /* jmp */
    case 0xeb:
        return jump(search, path, at->immediate, false);
    case 0xff:
        path->sp -= at->reg % 8 == INDIRECT_PUSH ? WORD : 0;
        return at->reg % 8 == INDIRECT_JUMP ? FLOW_MAY_RETURN : FLOW_GOES_ON;
    default:
        if (at->is_wide) {
            run_arithmetic(path, at);
        }
        return FLOW_GOES_ON;
    }
}

static Flow step(Search *search, Path *path) {
    enum { PAGE = 4096 };
    const SeamMemory *memory = search->memory;
    const size_t left = PAGE - path->pc % PAGE;
    uint8_t bytes[X86_BUFFER_SIZE] = {0};
    X86Instruction instruction;
    const bool is_read = memory->read(memory, path->pc, bytes, X86_LONGEST) ||
                         (left < X86_LONGEST && memory->read(memory, path->pc, bytes, left));
    if (!is_read || !x86_decode(bytes, &instruction)) {
        return FLOW_ENDS;
    }
    path->pc += instruction.length;
    return run(search, path, &instruction);
}

/* A path that has run on past a call that never returns finds no return address here. */
static bool take_return(const SeamMemory *memory, const BareFrame *frame, const Path *path,
                        SeamCaller *caller) {
    SeamCaller found = {0};
    if (path->sp - frame->sp > FRAMES_LARGEST || !frames_return_from(memory, path->sp, &found)) {
        return false;
    }
    for (int kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        found.saved_at[kept] = path->saved_at[kept];
    }
    *caller = found;
    return true;
}

bool emulate_to_return(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller) {
    Search search = {.memory = memory};
    Path path = {.pc = frame->pc + !frame->interrupted, .sp = frame->sp, .fp = frame->fp};
    bool is_found = false;
    for (int steps = 0; steps < MAX_STEPS; steps++) {
        const Flow flow = step(&search, &path);
        if (flow == FLOW_GOES_ON) {
            continue;
        }
        if (flow == FLOW_RETURNS && take_return(memory, frame, &path, caller)) {
            return true;
        }
        /* An indirect jump is a tail call or a switch, so it counts only if nothing else does. */
        is_found =
            is_found || (flow == FLOW_MAY_RETURN && take_return(memory, frame, &path, caller));
        if (search.untried_count == 0) {
            break;
        }
        search.untried_count--;
        path = search.untried[--search.untried_end % MAX_UNTRIED];
    }
    return is_found;
}
