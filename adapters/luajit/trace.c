#include "trace.h"

#include "kit/cache.h"
#include "kit/string_buffer.h"
#include "snapshots.h"

static bool holds(const Vm *vm, const TraceTable *table, uint32_t number, uintptr_t pc,
                  Trace *trace) {
    return luajit_read_trace(vm, table, number, trace) && pc - trace->code < trace->code_size;
}

/* The VM's state has the number, except as a trace starts and while it runs the collector. */
static bool find_trace(const Vm *vm, uintptr_t pc, Trace *trace) {
    const TraceTable table = luajit_trace_table(vm);
    const uint64_t key = seam_key_add(vm->global, pc);
    if (holds(vm, &table, global_state(vm), pc, trace) ||
        holds(vm, &table, seam_recall(key), pc, trace)) {
        return true;
    }
    for (uint32_t number = 1; number < table.size; number++) {
        if (holds(vm, &table, number, pc, trace)) {
            seam_remember(key, number);
            return true;
        }
    }
    return false;
}

/* ---- The registry ---- */

static bool load_code(uintptr_t start, size_t length, const char *name) {
    return seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                          .start = start,
                                          .length = length,
                                          .name = name,
                                          .tier = "trace",
                                          .flags = SEAM_CODE_LATE});
}

/* Such as "trace 12 at parser.lua:40", with the number that `luajit -jv` gives it. */
__attribute__((noinline)) static bool load_trace(const Vm *vm, const Trace *trace) {
    char chunk[PATH_SIZE];
    StringBuffer name = {0};
    buffer_add(&name, "trace ");
    buffer_add_integer(&name, trace->number);
    Code code;
    if (code_read(vm->memory, trace->start_proto + sizeof(Proto), &code) && code.proto.lines &&
        code_holds(&code, trace->start_pc) &&
        text_copy(vm->memory, luajit_string(vm->memory, code.proto.chunk_name), chunk,
                  sizeof chunk) &&
        chunk[0] == '@') {
        const char *slash = strrchr(chunk, '/');
        buffer_add(&name, " at ");
        buffer_add(&name, (slash ? slash : chunk) + 1);
        buffer_add(&name, ":");
        buffer_add_integer(
            &name, luajit_line(vm->memory, &code.proto, code_offset(&code, trace->start_pc)));
    }
    return load_code(trace->code, trace->code_size, name.letters);
}

/* The stubs that all traces exit by have only short pushes and jumps, and one long jump. */
static void load_exit_stub(const Vm *vm, uintptr_t pc) {
    enum { PUSH = 0x6a, SHORT_JUMP = 0xeb, LONG_JUMP = 0xe9, SHORT_SIZE = 2, LONG_SIZE = 5 };
    uint8_t op = 0;
    READ(vm->memory, pc, &op);
    if (op == PUSH || op == SHORT_JUMP || op == LONG_JUMP) {
        CACHED(KEY(pc, op), load_code(pc, op == LONG_JUMP ? LONG_SIZE : SHORT_SIZE, "trace exit"));
    }
}

/* ---- Snapshots ---- */

/* The last snapshot at or before an offset in the machine code. */
static uint32_t find_snapshot(const Vm *vm, const Trace *trace, uintptr_t offset) {
    uint32_t low = 0;
    Snapshot snapshot;
    for (uint32_t high = trace->snapshot_count; high - low > 1;) {
        const uint32_t middle = low + (high - low) / 2;
        const bool is_before = READ_AT(vm->memory, trace->snapshots, middle, &snapshot) &&
                               snapshot.code_offset <= offset;
        *(is_before ? &low : &high) = middle;
    }
    return low;
}

/* Whether the trace has replaced its first frame's function. It then lists that frame's link. */
static bool has_tail_called(const Stack *stack) {
    enum { LINK_SLOT = 1 };
    SnapshotSlot entry;
    return stack->overlay.slot_count > LINK_SLOT &&
           READ_AT(stack->vm.memory, stack->overlay.slots, LINK_SLOT, &entry) &&
           entry.slot == LINK_SLOT;
}

/* Fails if the trace has moved its base since the snapshot, as it does to return and as it ends. */
static bool enter_snapshot(Stack *stack, const Trace *trace, uint32_t index, uintptr_t base,
                           Frame *frame) {
    Resumption resumption;
    if (!luajit_read_resumption(&stack->vm, trace, index, &resumption)) {
        return false;
    }
    stack->overlay = (Overlay){.base = base,
                               .slots = trace->snapshot_map +
                                        resumption.snapshot.map_index * sizeof(SnapshotSlot),
                               .slot_count = resumption.snapshot.slot_count,
                               .ir = trace->ir};
    *frame =
        (Frame){base + resumption.distance, luajit_snapshot_instruction(&stack->vm, trace, index)};
    Frame first = *frame;
    while (first.base > base) {
        luajit_leave_frame(stack, &first);
    }
    Stack written = *stack;
    written.overlay = (Overlay){0};
    return first.base == base &&
           (!first.instruction || luajit_frame_agrees(&written, first) || has_tail_called(stack));
}

Frame luajit_compiled_frame(Stack *stack, uintptr_t pc) {
    const Vm *vm = &stack->vm;
    const uintptr_t base = global_word(vm, vm->build->trace_base);
    Trace trace;
    if (!find_trace(vm, pc, &trace)) {
        load_exit_stub(vm, pc);
        return (Frame){.base = base};
    }
    CACHED(trace_key(&trace), load_trace(vm, &trace));
    const uint32_t index = find_snapshot(vm, &trace, pc - trace.code);
    Frame frame;
    if (enter_snapshot(stack, &trace, index, base, &frame) ||
        enter_snapshot(stack, &trace, index + 1, base, &frame)) {
        return frame;
    }
    stack->overlay = (Overlay){0};
    return (Frame){.base = base};
}
