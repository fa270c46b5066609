/* A function's bytecode, with the offsets and names that `luajit -bl` gives it. */
#include "define.h"
#include "kit/string_buffer.h"

/*
 * Operands are the fields a, b, c and d; d as a signed number (n) or a jump (j); and the string
 * (s), number (k) or upvalue (u) that the field before refers to.
 */
static const struct {
    char name[7];
    char operands[5];
} opcodes[] = {
    {"ISLT", "ad"},    {"ISGE", "ad"},    {"ISLE", "ad"},    {"ISGT", "ad"},    {"ISEQV", "ad"},
    {"ISNEV", "ad"},   {"ISEQS", "ads"},  {"ISNES", "ads"},  {"ISEQN", "adk"},  {"ISNEN", "adk"},
    {"ISEQP", "ad"},   {"ISNEP", "ad"},   {"ISTC", "ad"},    {"ISFC", "ad"},    {"IST", "d"},
    {"ISF", "d"},      {"ISTYPE", "ad"},  {"ISNUM", "ad"},   {"MOV", "ad"},     {"NOT", "ad"},
    {"UNM", "ad"},     {"LEN", "ad"},     {"ADDVN", "abck"}, {"SUBVN", "abck"}, {"MULVN", "abck"},
    {"DIVVN", "abck"}, {"MODVN", "abck"}, {"ADDNV", "abck"}, {"SUBNV", "abck"}, {"MULNV", "abck"},
    {"DIVNV", "abck"}, {"MODNV", "abck"}, {"ADDVV", "abc"},  {"SUBVV", "abc"},  {"MULVV", "abc"},
    {"DIVVV", "abc"},  {"MODVV", "abc"},  {"POW", "abc"},    {"CAT", "abc"},    {"KSTR", "ads"},
    {"KCDATA", "ad"},  {"KSHORT", "an"},  {"KNUM", "adk"},   {"KPRI", "ad"},    {"KNIL", "ad"},
    {"UGET", "adu"},   {"USETV", "ad"},   {"USETS", "ads"},  {"USETN", "adk"},  {"USETP", "ad"},
    {"UCLO", "aj"},    {"FNEW", "ad"},    {"TNEW", "ad"},    {"TDUP", "ad"},    {"GGET", "ads"},
    {"GSET", "ads"},   {"TGETV", "abc"},  {"TGETS", "abcs"}, {"TGETB", "abc"},  {"TGETR", "abc"},
    {"TSETV", "abc"},  {"TSETS", "abcs"}, {"TSETB", "abc"},  {"TSETM", "ad"},   {"TSETR", "abc"},
    {"CALLM", "abc"},  {"CALL", "abc"},   {"CALLMT", "ad"},  {"CALLT", "ad"},   {"ITERC", "abc"},
    {"ITERN", "abc"},  {"VARG", "abc"},   {"ISNEXT", "aj"},  {"RETM", "ad"},    {"RET", "ad"},
    {"RET0", "ad"},    {"RET1", "ad"},    {"FORI", "aj"},    {"JFORI", "aj"},   {"FORL", "aj"},
    {"IFORL", "aj"},   {"JFORL", "ad"},   {"ITERL", "aj"},   {"IITERL", "aj"},  {"JITERL", "ad"},
    {"LOOP", "aj"},    {"ILOOP", "aj"},   {"JLOOP", "ad"},   {"JMP", "aj"},     {"BNOT", "ad"},
    {"BAND", "abc"},   {"BOR", "abc"},    {"BXOR", "abc"},   {"BSHL", "abc"},   {"BSHR", "abc"},
    {"BSAR", "abc"}};

_Static_assert(COUNT(opcodes) == OP_JMP + 1 + BIT_OPERATOR_COUNT, "every opcode but the headers");

typedef struct Lister {
    const Vm *vm;
    const Code *code;
} Lister;

static void add_note(const Lister *lister, char kind, uint32_t index, StringBuffer *buffer) {
    const SeamMemory *memory = lister->vm->memory;
    const Proto *proto = &lister->code->proto;
    char name[NAME_SIZE];
    double number = 0;
    if (kind == 's') {
        buffer_add(buffer, " ; ");
        buffer_add_excerpt(buffer, memory,
                           luajit_string(memory, luajit_constant(memory, proto, index)), "\"");
    } else if (kind == 'u' && luajit_upvalue_name(memory, proto, index, name)) {
        buffer_add(buffer, " ; ");
        buffer_add(buffer, name);
    } else if (kind == 'k' && index < proto->number_count &&
               READ_AT(memory, proto->constants, index, &number) &&
               !__builtin_isnan(number)) { /* a build with integers boxes them so */
        buffer_add(buffer, " ; ");
        buffer_add_float(buffer, number);
    }
}

static void add_operands(const Lister *lister, uint32_t offset, Instruction instruction,
                         StringBuffer *buffer) {
    const int fields[] = {instruction.a, instruction.b, instruction.c, instruction.d};
    int64_t value = 0;
    for (const char *letter = opcodes[instruction.op].operands; *letter; letter++) {
        if (strpbrk(letter, "sku") == letter) {
            add_note(lister, *letter, value, buffer);
            continue;
        }
        value = *letter == 'n'   ? (int16_t)instruction.d
                : *letter == 'j' ? (int64_t)jump_target(instruction, offset)
                                 : fields[*letter - 'a'];
        buffer_add(buffer, *letter == 'j' ? " => " : buffer->length > 0 ? " " : "");
        buffer_add_integer(buffer, value);
    }
}

static bool define_instruction(void *context, SeamFunction function, uint32_t offset) {
    const Lister *lister = context;
    const unsigned first_header = lister->vm->build->first_header;
    Instruction instruction;
    if (!luajit_read_instruction(lister->vm, lister->code, offset, &instruction)) {
        return false;
    }
    StringBuffer operands = {0};
    SeamInstruction row = {.size = sizeof row,
                           .function = function,
                           .offset = offset,
                           .line = luajit_line(lister->vm->memory, &lister->code->proto, offset),
                           .operands = operands.letters};
    if (instruction.op < first_header) {
        row.opcode = opcodes[instruction.op].name;
        add_operands(lister, offset, instruction, &operands);
    } else {
        row.opcode = instruction.op < first_header + HEADER_OF_VARARGS ? "FUNCF" : "FUNCV";
        buffer_add_integer(&operands, instruction.a);
    }
    return seam_instruction_define(&row);
}

void luajit_list(const Vm *vm, const Code *code, SeamFunction function, uint32_t offset) {
    lua_description_list(function, code->proto.code_size, offset, define_instruction,
                         &(Lister){vm, code});
}
