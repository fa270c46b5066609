/*
 * A snapshot's pc is where the interpreter goes on if the trace exits. At a branch that is the way
 * which the trace does not take, and may be a line that never ran. This finds the way that it does.
 */
#include "snapshots.h"

bool luajit_read_resumption(const Vm *vm, const Trace *trace, uint32_t index,
                            Resumption *resumption) {
    enum { DISTANCE_BITS = 8 };
    Snapshot *snapshot = &resumption->snapshot;
    uint64_t word = 0;
    if (index >= trace->snapshot_count || !READ_AT(vm->memory, trace->snapshots, index, snapshot) ||
        !READ(vm->memory,
              trace->snapshot_map +
                  ((size_t)snapshot->map_index + snapshot->slot_count) * sizeof(SnapshotSlot),
              &word)) {
        return false;
    }
    resumption->instruction = word >> DISTANCE_BITS;
    resumption->distance = word % (1 << DISTANCE_BITS) * sizeof(Value);
    return true;
}

enum {
    SNAPSHOTS_FOLLOWED = 8,
    LONGEST_SEARCH = 1024,
    LONGEST_TEST = 2, /* a call or a conversion may come before the comparison */
};

/* One conditional jump. */
typedef struct Branch {
    uint32_t offset;
    uint32_t taken;
} Branch;

static bool starts_with_test(const Vm *vm, const Trace *trace, const Snapshot *snapshot) {
    IrInstruction instruction;
    for (uint32_t i = 0; i < LONGEST_TEST && READ_AT(vm->memory, trace->ir,
                                                     snapshot->first_reference + i, &instruction);
         i++) {
        if (instruction.op <= IR_LAST_COMPARISON) {
            return true;
        }
    }
    return false;
}

/* The first branch from `offset` on that has `exit` as one of its ways. */
static bool find_branch(const Vm *vm, const Code *code, uint32_t offset, uint32_t exit,
                        Branch *branch) {
    Instruction instruction;
    for (const uint32_t end = offset + LONGEST_SEARCH;
         offset < end && luajit_read_instruction(vm, code, offset, &instruction); offset++) {
        uint32_t jump = offset;
        if (instruction.op <= OP_ISNEP) {
            luajit_read_instruction(vm, code, ++jump, &instruction);
        } else if (instruction.op != OP_FORI && instruction.op != OP_FORL) {
            continue;
        }
        const uint32_t target = jump_target(instruction, jump);
        if (exit == target || exit == jump + 1) {
            *branch = (Branch){.offset = offset, .taken = exit == target ? jump + 1 : target};
            return true;
        }
    }
    return false;
}

/*
 * Moves `reached` on to the code after a snapshot. Returns the instruction that it is charged to.
 */
static uintptr_t follow(const Vm *vm, const Trace *trace, uint32_t index, uintptr_t *reached) {
    const uintptr_t before = *reached;
    Resumption at;
    Resumption next;
    Code code;
    Branch branch;
    if (!luajit_read_resumption(vm, trace, index, &at) ||
        !luajit_find_code(vm, at.instruction, &code)) {
        return *reached = 0;
    }
    *reached = at.instruction;
    if (index == 0 || before == at.instruction || !starts_with_test(vm, trace, &at.snapshot) ||
        !find_branch(vm, &code, code_holds(&code, before) ? code_offset(&code, before) : 0,
                     code_offset(&code, at.instruction), &branch)) {
        return at.instruction;
    }
    *reached = code.start + branch.taken * sizeof(Instruction);
    const bool has_only_test =
        !luajit_read_resumption(vm, trace, index + 1, &next) ||
        next.snapshot.first_reference - at.snapshot.first_reference <= LONGEST_TEST;
    return has_only_test ? code.start + branch.offset * sizeof(Instruction) : *reached;
}

/*
 * What is remembered is the distance from the snapshot's own pc, made odd so that it is not zero.
 */
uintptr_t luajit_snapshot_instruction(const Vm *vm, const Trace *trace, uint32_t index) {
    const uint64_t key = seam_key_add(trace_key(trace), index + 1);
    const int32_t known = (int32_t)seam_recall(key);
    Resumption resumption;
    if (!luajit_read_resumption(vm, trace, index, &resumption)) {
        return 0;
    }
    if (known) {
        return resumption.instruction + (known - 1);
    }
    uintptr_t reached = 0;
    uintptr_t charged = 0;
    for (uint32_t i = index < SNAPSHOTS_FOLLOWED ? 0 : index - SNAPSHOTS_FOLLOWED; i <= index;
         i++) {
        charged = follow(vm, trace, i, &reached);
    }
    if (charged) {
        seam_remember(key, (uint32_t)(charged - resumption.instruction) + 1);
    }
    return charged;
}
