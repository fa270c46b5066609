#include "listing.h"

#include "instructions.h"
#include "kit/cache.h"
#include "objects.h"

enum {
    LONGEST_WHOLE = 4096, /* in words, for list_once */
    DISTANCE_BITS = 3, /* a cached place has a line, and how far its pc is into its instruction */
};

typedef struct Listing {
    const Vm *vm;
    const Code *code;
} Listing;

/* Its call info is packed into a word if it fits. */
static uintptr_t called_id(const Vm *vm, uintptr_t call) {
    const uintptr_t info = field_of(vm, call, 0);
    return info & 1 ? info >> CALL_INFO_PACKED_ID_SHIFT : field_of(vm, info, CALL_INFO_ID);
}

/* `kind` is Ruby's letter for it. Caches and most objects are left out. */
static void add_operand(const Vm *vm, StringBuffer *text, char kind, uintptr_t operand,
                        const Instruction *at) {
    const size_t length = text->length;
    buffer_add(text, length ? " " : "");
    if (kind == 'C' || kind == 'I') {
        const uintptr_t id = kind == 'C' ? called_id(vm, operand) : operand;
        buffer_add_excerpt(text, vm->memory, ruby_id_text(vm, id), "");
    } else if (kind == 'O') {
        buffer_add(text, "to ");
        buffer_add_integer(text, (int64_t)(at->position + at->length + operand));
    } else if (kind == 'N' || kind == 'L') {
        buffer_add_integer(text, (int64_t)operand);
    } else if (kind == 'V' && operand & 1) {
        buffer_add_integer(text, (int64_t)operand >> 1);
    } else if (kind == 'V' && type_of(vm, operand) == TYPE_STRING) {
        buffer_add_excerpt(text, vm->memory, ruby_string_text(vm, operand), "\"");
    } else {
        text->letters[text->length = length] = '\0';
    }
}

static bool define_instruction(const Listing *listing, const Instruction *at) {
    const Vm *vm = listing->vm;
    const Opcodes *opcodes = &vm->ruby->opcodes;
    char name[OPCODE_NAME_CAPACITY];
    char kinds[OPCODE_NAME_CAPACITY];
    StringBuffer operands = {0};
    ruby_opcode_text(vm, opcodes->names, opcodes->name_offsets, at->opcode, name);
    ruby_opcode_text(vm, opcodes->operands, opcodes->operand_offsets, at->opcode, kinds);
    for (size_t i = 0; kinds[i]; i++) {
        const size_t offset = (at->position + 1 + i) * sizeof(uintptr_t);
        add_operand(vm, &operands, kinds[i], field_of(vm, listing->code->body.words, offset), at);
    }
    /* Ruby swaps in a variant of an instruction to trace it, or to profile it for ZJIT. */
    const bool is_variant = strncmp(name, "trace_", strlen("trace_")) == 0 ||
                            strncmp(name, "zjit_", strlen("zjit_")) == 0;
    const SeamPosition position = {ruby_instruction_line(vm, listing->code, at->position),
                                   at->position};
    return define_instruction_at(listing->code->function, position,
                                 is_variant ? strchr(name, '_') + 1 : name, operands.letters);
}

static bool list_part(void *context, SeamFunction function, CodePart part) {
    const Listing *listing = context;
    (void)function;
    for (uint32_t position = part.first; position < part.end;) {
        const Instruction at = ruby_instruction_at(listing->vm, listing->code, position);
        if (at.length && !define_instruction(listing, &at)) {
            return false;
        }
        position += at.length ? at.length : 1; /* a part may start among operands */
    }
    return true;
}

/* Zero if the pc is not between two instructions. */
__attribute__((noinline)) static uint32_t find_place(const Vm *vm, const Code *code, uint32_t pc,
                                                     uintptr_t native_pc) {
    const Instruction at = ruby_instruction_running(vm, code, pc, native_pc);
    if (!at.length) {
        return 0;
    }
    list_once(code->function, code->body.word_count, LONGEST_WHOLE, at.position, list_part,
              &(Listing){vm, code});
    return ruby_instruction_line(vm, code, at.position) << DISTANCE_BITS | (pc - at.position + 1);
}

SeamPosition ruby_locate(const Vm *vm, const Code *code, uintptr_t pc, uintptr_t native_pc) {
    const size_t position = (pc - code->body.words) / sizeof pc;
    uint32_t place = 0;
    if (position <= code->body.word_count) {
        place = native_pc ? find_place(vm, code, position, native_pc)
                          : CACHED(KEY(code->key, code->function, position),
                                   find_place(vm, code, position, 0));
    }
    const uint32_t distance = place % (1 << DISTANCE_BITS) - 1;
    return (SeamPosition){place >> DISTANCE_BITS, place ? position - distance : SEAM_NO_OFFSET};
}
