#include "instructions.h"

#include "kit/cache.h"

enum { FEWEST_OPCODES = 192, MOST_OPCODES = 512, LONGEST_INSTRUCTION = 6 };

static bool is_label(const SeamModule *module, uintptr_t slot) {
    const uintptr_t address = read_word(module_memory(module), slot);
    const uintptr_t function = module_function_at(module, address);
    return function && function != address;
}

/*
 * The table of handlers is not exported. Other tables point to the starts of functions, except the
 * regular expressions' own, which is much shorter.
 */
uintptr_t ruby_find_interpreter(const SeamModule *module, Opcodes *opcodes) {
    const Text constants = module_pointer_constants(module);
    const uintptr_t limit = constants.start + constants.length;
    for (uintptr_t at = constants.start; at < limit; at += FEWEST_OPCODES * sizeof at) {
        uintptr_t first = at;
        uintptr_t end = at;
        while (end < limit && is_label(module, end)) {
            end += sizeof at;
        }
        while (end > at && first > constants.start && is_label(module, first - sizeof at)) {
            first -= sizeof at;
        }
        opcodes->handlers = first;
        opcodes->count = (end - first) / sizeof at;
        if (opcodes->count >= FEWEST_OPCODES && opcodes->count <= MOST_OPCODES) {
            return module_function_at(module, read_word(module_memory(module), first));
        }
    }
    return 0;
}

/* One more than the opcode, or zero. */
static uint32_t find_opcode(const Vm *vm, uintptr_t handler) {
    const Opcodes *opcodes = &vm->ruby->opcodes;
    for (uint32_t i = 0; i < opcodes->count; i++) {
        if (field_of(vm, opcodes->handlers, i * sizeof handler) == handler) {
            return i + 1;
        }
    }
    return 0;
}

Instruction ruby_instruction_at(const Vm *vm, const Code *code, uint32_t position) {
    const uintptr_t handler = position < code->body.word_count
                                  ? field_of(vm, code->body.words, position * sizeof handler)
                                  : 0;
    const uint32_t found =
        vm_has_code(vm, handler) ? CACHED(KEY(handler, 'o'), find_opcode(vm, handler)) : 0;
    uint8_t length = 0;
    if (!found || !READ_AT(vm->memory, vm->ruby->opcodes.lengths, found - 1, &length)) {
        return (Instruction){0};
    }
    return (Instruction){position, length, found - 1, handler};
}

void ruby_opcode_text(const Vm *vm, uintptr_t texts, uintptr_t offsets, uint32_t opcode,
                      char text[OPCODE_NAME_CAPACITY]) {
    uint16_t offset = 0;
    READ_AT(vm->memory, offsets, opcode, &offset);
    read_string(vm->memory, texts + offset, text, OPCODE_NAME_CAPACITY);
}

/* No operand is the address of a handler. */
static Instruction instruction_before(const Vm *vm, const Code *code, uint32_t position) {
    for (uint32_t length = 1; length <= LONGEST_INSTRUCTION && length <= position; length++) {
        const Instruction found = ruby_instruction_at(vm, code, position - length);
        if (found.length == length) {
            return found;
        }
    }
    return (Instruction){0};
}

/* The handler that starts nearest before an address. Rare paths may lie elsewhere. */
static uintptr_t handler_before(const Vm *vm, uintptr_t address) {
    const Opcodes *opcodes = &vm->ruby->opcodes;
    uintptr_t nearest = 0;
    for (size_t i = 0; i < opcodes->count; i++) {
        const uintptr_t handler = field_of(vm, opcodes->handlers, i * sizeof handler);
        nearest = handler <= address && handler > nearest ? handler : nearest;
    }
    return nearest;
}

/* Before 3.3, an instruction that cannot run Ruby code moves the pc only at its end. */
static bool is_over_once_passed(const Vm *vm, const Instruction *instruction) {
    const Opcodes *opcodes = &vm->ruby->opcodes;
    char name[OPCODE_NAME_CAPACITY];
    if (vm->ruby->layout.release >= 303) {
        return false;
    }
    ruby_opcode_text(vm, opcodes->names, opcodes->name_offsets, instruction->opcode, name);
    return strncmp(name, "put", strlen("put")) == 0 || strncmp(name, "dup", strlen("dup")) == 0 ||
           strncmp(name, "getlocal", strlen("getlocal")) == 0;
}

/*
 * An instruction moves the pc past itself early on. Until then the pc is at its start, and after a
 * jump the instruction before that is on another line.
 */
Instruction ruby_instruction_running(const Vm *vm, const Code *code, uint32_t pc,
                                     uintptr_t native_pc) {
    const Instruction before = instruction_before(vm, code, pc);
    if (pc > 0 && !native_pc) {
        return before;
    }
    const Instruction next = ruby_instruction_at(vm, code, pc);
    if (!before.length || !next.length) {
        return before.length ? before : next;
    }
    const uintptr_t start = vm->ruby->module.start;
    const uintptr_t handler =
        start + CACHED(KEY(native_pc, 'h'), handler_before(vm, native_pc) - start);
    const bool is_next =
        handler != before.handler && (handler == next.handler || is_over_once_passed(vm, &before));
    return is_next ? next : before;
}

/*
 * How many entries of the line table start at or before a position. The index has those counts for
 * the first positions, and for later ones a bit for each start, with counts of the bits before.
 */
static size_t count_entries(const Vm *vm, uintptr_t index, uint32_t position) {
    enum { DIRECT = 54, PER_WORD = 9, DIRECT_BITS = 7, PER_BLOCK = 512, PART_BITS = 9 };
    struct {
        uint32_t before;
        uint64_t before_parts;
        uint64_t starts[PER_BLOCK / 64];
    } block;
    if (position < DIRECT) {
        const uint64_t counts = field_of(vm, index, position / PER_WORD * sizeof counts);
        return counts >> position % PER_WORD * DIRECT_BITS & ((1 << DIRECT_BITS) - 1);
    }
    const uint32_t bit = (position - DIRECT) % PER_BLOCK;
    if (!READ_AT(vm->memory, index + DIRECT / PER_WORD * sizeof index,
                 (position - DIRECT) / PER_BLOCK, &block)) {
        return 0;
    }
    const uint32_t part = bit / 64;
    size_t count = block.before;
    count += part ? block.before_parts >> (part - 1) * PART_BITS & ((1 << PART_BITS) - 1) : 0;
    for (uint64_t starts = block.starts[part] << (63 - bit % 64); starts; starts &= starts - 1) {
        count++;
    }
    return count;
}

uint32_t ruby_instruction_line(const Vm *vm, const Code *code, uint32_t position) {
    const Layout *layout = &vm->ruby->layout;
    const uint32_t total = field_of(vm, code->address, layout->body_line_count);
    const uintptr_t entries = field_of(vm, code->address, layout->body_line_entries);
    const uintptr_t index = field_of(vm, code->address, layout->body_line_index);
    const size_t count = total > 1 ? count_entries(vm, index, position) : total;
    int32_t line = 0;
    const bool is_read = count > 0 && count <= total &&
                         READ(vm->memory, entries + (count - 1) * layout->line_entry_size, &line);
    return is_read && line > 0 ? line : 0;
}
