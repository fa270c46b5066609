#include "objects.h"

/* The main thread comes just before global_State, in one block. */
bool luajit_read_thread(const SeamMemory *memory, uintptr_t address, Thread *thread) {
    enum { LARGEST_THREAD = 256 };
    uintptr_t main_thread = 0;
    return READ_OBJECT(memory, address, thread, TYPE_THREAD) && is_object_address(thread->global) &&
           READ(memory, thread->global + GLOBAL_MAIN_THREAD, &main_thread) &&
           thread->global - main_thread < LARGEST_THREAD;
}

/* A search meets many words that are no Entry, and following their `thread` may cost a fault. */
static bool may_be_entry(const Entry *entry) {
    enum { LARGEST_STACK = 1 << 20 }; /* a negative count is an offset into the stack */
    return entry->result_count > -LARGEST_STACK && entry->result_count < LARGEST_STACK &&
           is_object_address(entry->return_address & -sizeof(uintptr_t));
}

bool luajit_read_entry(const SeamMemory *memory, uintptr_t address, Entry *entry, Thread *thread) {
    if (!READ(memory, address, entry) || !may_be_entry(entry) ||
        !luajit_read_thread(memory, entry->thread, thread)) {
        return false;
    }
    thread->entry &= ~(uintptr_t)ENTRY_FLAGS;
    entry->previous &= ~(uintptr_t)ENTRY_FLAGS;
    return thread->entry && thread->entry <= address;
}

bool luajit_read_closure(const SeamMemory *memory, uintptr_t address, Closure *closure) {
    closure->native = 0;
    return is_object_address(address) &&
           memory->read(memory, address, closure, offsetof(Closure, native)) &&
           closure->header.type == TYPE_FUNCTION &&
           (closure->kind == KIND_LUA ||
            READ(memory, address + offsetof(Closure, native), &closure->native));
}

Text luajit_string(const SeamMemory *memory, uintptr_t address) {
    String string;
    return READ_OBJECT(memory, address, &string, TYPE_STRING)
               ? (Text){address + sizeof string, string.length}
               : (Text){0};
}

/* ---- Tables ---- */

static Fields open_table(const void *context, uintptr_t address) {
    const SeamMemory *memory = context;
    Table table;
    return READ_OBJECT(memory, address, &table, TYPE_TABLE)
               ? (Fields){table.nodes, (size_t)table.node_mask + 1}
               : (Fields){0};
}

static bool read_field(const void *context, uintptr_t address, Field *field) {
    const SeamMemory *memory = context;
    Node node;
    Closure closure;
    if (!READ(memory, address, &node)) {
        return false;
    }
    *field = (Field){.key = value_as(node.key, TYPE_STRING),
                     .table = value_as(node.value, TYPE_TABLE),
                     .closure = value_as(node.value, TYPE_FUNCTION)};
    if (luajit_read_closure(memory, field->closure, &closure)) {
        field->code = closure_code(&closure);
    }
    return field->key != 0;
}

static size_t copy_string(const void *memory, uintptr_t string, char *to, size_t capacity) {
    return text_copy(memory, luajit_string(memory, string), to, capacity);
}

StateTables luajit_tables(const Vm *vm) {
    const uintptr_t registry = value_pointer(global_word(vm, vm->build->registry));
    return (StateTables){vm->memory, registry, sizeof(Node), open_table, read_field, copy_string};
}

/* ---- Lua functions ---- */

/* Only a function's first instruction is a header. An aligned block never spans two pages. */
bool luajit_find_code(const Vm *vm, uintptr_t instruction, Code *code) {
    enum { BLOCK = 32, MAX_BLOCKS = 1 << 12 };
    Instruction block[BLOCK];
    uintptr_t start = instruction / sizeof block * sizeof block;
    size_t count = instruction % sizeof block / sizeof *block + 1;
    for (int i = 0; i < MAX_BLOCKS && is_object_address(start) && READ(vm->memory, start, &block);
         i++) {
        while (count-- > 0) {
            if ((uint8_t)(block[count].op - vm->build->first_header) < HEADER_COUNT) {
                return code_read(vm->memory, start + count * sizeof *block, code) &&
                       code_holds(code, instruction);
            }
        }
        start -= sizeof block;
        count = BLOCK;
    }
    return false;
}

bool luajit_read_instruction(const Vm *vm, const Code *code, uint32_t offset,
                             Instruction *instruction) {
    if (offset >= code->proto.code_size || !READ_AT(vm->memory, code->start, offset, instruction)) {
        return false;
    }
    const unsigned op = instruction->op;
    if (op == OP_JFORI || op == OP_IFORL || op == OP_IITERL || op == OP_ILOOP) {
        instruction->op--;
    } else if (op == OP_JFORL || op == OP_JITERL || op == OP_JLOOP) {
        const TraceTable table = luajit_trace_table(vm);
        Trace trace;
        if (luajit_read_trace(vm, &table, instruction->d, &trace)) {
            *instruction = trace.replaced;
        }
    }
    return true;
}

/* Lines count from the function's first, in entries that are as narrow as they can be. */
uint32_t luajit_line(const SeamMemory *memory, const Proto *proto, uint32_t offset) {
    const size_t width = proto->line_count <= UINT8_MAX    ? 1
                         : proto->line_count <= UINT16_MAX ? 2
                                                           : 4;
    uint32_t distance = 0;
    const bool is_known =
        proto->lines && (offset == 0 || memory->read(memory, proto->lines + (offset - 1) * width,
                                                     &distance, width));
    return is_known ? proto->line + distance : 0;
}

uintptr_t luajit_constant(const SeamMemory *memory, const Proto *proto, uint32_t index) {
    uintptr_t object = 0;
    return index < proto->object_count &&
                   READ(memory, proto->constants - (index + 1) * sizeof object, &object)
               ? object
               : 0;
}

/* ---- Traces ---- */

TraceTable luajit_trace_table(const Vm *vm) {
    TraceTable table;
    const size_t offset = vm->build->trace_table;
    return offset && READ(vm->memory, vm->global + offset, &table) && table.size <= UINT16_MAX
               ? table
               : (TraceTable){0};
}

bool luajit_read_trace(const Vm *vm, const TraceTable *table, uint32_t number, Trace *trace) {
    uintptr_t address = 0;
    return number < table->size && READ_AT(vm->memory, table->traces, number, &address) &&
           READ_OBJECT(vm->memory, address, trace, TYPE_TRACE) && trace->number == number;
}
