#include "listing.h"

#include "instructions.h"
#include "kit/cache.h"
#include "kit/string_buffer.h"
#include "lines.h"

enum {
    LONGEST_WHOLE = 4096, /* in units, for list_once */
    /*
     * A remembered place has its line, how far it is into its instruction, and a bit that is set.
     */
    DISTANCE_BITS = 4,
    LINE_SHIFT = DISTANCE_BITS + 1,
};

static void add_name(StringBuffer *buffer, const Code *code, size_t field, size_t index) {
    char name[NAME_CAPACITY / 4];
    const uintptr_t names = word_at(code->vm, code->address + field);
    python_str_copy(code->vm, python_tuple_item(code->vm, names, index), name, sizeof name);
    buffer_add(buffer, " ; ");
    buffer_add(buffer, name);
}

static void add_operand(StringBuffer *buffer, const Code *code, const Instruction *at) {
    buffer_add_integer(buffer, at->argument);
    if (at->operand == 'v') {
        add_name(buffer, code, code->vm->python->layout.code_variables, at->argument);
    } else if (at->operand >= 'n' && at->operand <= 'p') {
        add_name(buffer, code, code->vm->python->layout.code_names,
                 at->argument >> (at->operand - 'n'));
    } else if (python_instruction_is_jump(at)) {
        buffer_add(buffer, " ; to ");
        buffer_add_integer(buffer, python_instruction_target(at) * CODE_UNIT);
    }
}

static bool define(const Code *code, SeamFunction function, const Instruction *at, uint32_t line) {
    char name[OPCODE_NAME_CAPACITY];
    StringBuffer operand = {0};
    python_instruction_name(code->vm, at, name);
    if (at->operand != 'x') {
        add_operand(&operand, code, at);
    }
    return seam_instruction_define(&(SeamInstruction){.size = sizeof(SeamInstruction),
                                                      .function = function,
                                                      .offset = at->unit * CODE_UNIT,
                                                      .line = line,
                                                      .opcode = name,
                                                      .operands = operand.letters});
}

static bool list_part(void *context, SeamFunction function, CodePart part) {
    const Code *code = context;
    Decoder decoder;
    Lines lines;
    python_decoder_open(&decoder, code);
    python_lines_open(&lines, code);
    while (python_decoder_next(&decoder) && decoder.at.unit < part.end) {
        if (decoder.at.unit >= part.first &&
            !define(code, function, &decoder.at, python_lines_find(&lines, decoder.at.unit))) {
            return false;
        }
    }
    return true;
}

static size_t find_start(const Code *code, size_t unit) {
    Decoder decoder;
    python_decoder_open(&decoder, code);
    while (python_decoder_next(&decoder)) {
        if (unit < decoder.at.end) {
            return decoder.at.unit;
        }
    }
    return unit;
}

__attribute__((noinline)) static uint32_t find_place(const Code *code, SeamFunction function,
                                                     size_t unit) {
    const size_t start = find_start(code, unit);
    Lines lines;
    python_lines_open(&lines, code);
    list_once(function, code->unit_count, LONGEST_WHOLE, start, list_part, (void *)code);
    return python_lines_find(&lines, start) << LINE_SHIFT | (uint32_t)(unit - start) << 1 | 1;
}

SeamPosition python_locate(const Code *code, SeamFunction function, uintptr_t instruction) {
    const size_t unit = python_code_unit(code, instruction);
    if (unit >= code->unit_count) {
        return (SeamPosition){.offset = SEAM_NO_OFFSET};
    }
    const uint64_t key = KEY(code->key, function, unit + 1);
    const uint32_t place = CACHED(key, find_place(code, function, unit));
    const size_t start = unit - (place >> 1) % (1 << DISTANCE_BITS);
    return (SeamPosition){.line = place >> LINE_SHIFT, .offset = start * CODE_UNIT};
}
