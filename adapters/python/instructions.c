#include "instructions.h"

#include "instruction_sets.h"

/* An argument's low four bits may be flags. The rest of it counts values, byte by byte. */
enum { LOW_ARGUMENTS = 16, BYTE_ARGUMENTS = 256 };

typedef struct Effects {
    int16_t low[LOW_ARGUMENTS];
    int16_t per_sixteen;
    int16_t per_high_byte;
    int16_t of_jump;
} Effects;

static unsigned read_decimal(const char *digits) {
    unsigned number = 0;
    for (; *digits >= '0' && *digits <= '9'; digits++) {
        number = 10 * number + (unsigned)(*digits - '0');
    }
    return number;
}

static OpcodeRole find_role(const char *word) {
    static const struct {
        char start[20];
        OpcodeRole role;
    } roles[] = {
        {"EXTENDED_ARG", ROLE_EXTENDS},   {"RETURN_GENERATOR:", ROLE_GENERATES},
        {"RETURN_", ROLE_LEAVES},         {"RAISE_VARARGS:", ROLE_LEAVES},
        {"RERAISE:", ROLE_LEAVES},        {"JUMP_FORWARD:", ROLE_LEAVES},
        {"JUMP_BACKWARD", ROLE_LEAVES},   {"CALL:", ROLE_CALLS},
        {"CALL_KW:", ROLE_CALLS},         {"CALL_FUNCTION", ROLE_CALLS},
        {"PRECALL:", ROLE_PREPARES_CALL}, {"CALL_METHOD:", ROLE_CALLS},
        {"JUMP_ABSOLUTE:", ROLE_LEAVES},  {"GEN_START:", ROLE_STARTS},
    };
    for (size_t i = 0; i < COUNT(roles); i++) {
        if (strncmp(word, roles[i].start, strlen(roles[i].start)) == 0) {
            return roles[i].role;
        }
    }
    return ROLE_PLAIN;
}

void python_prepare_opcodes(Python *python) {
    const char *set = python_instruction_set(python->layout.minor);
    Opcode opcode = {0};
    memset(python->opcodes, 0, sizeof python->opcodes);
    for (const char *word = set; *word; word += strcspn(word, " ") + 1) {
        if (*word > '9') {
            const char *colon = word + strcspn(word, ":");
            opcode = (Opcode){.name = (uint16_t)(word - set),
                              .operand = colon[1],
                              .caches = (uint8_t)read_decimal(colon + 2),
                              .plain = (uint8_t)read_decimal(word + strcspn(word, " ") + 1),
                              .role = find_role(word)};
        } else {
            python->opcodes[(uint8_t)read_decimal(word)] = opcode;
        }
    }
}

void python_decoder_open(Decoder *decoder, const Code *code) {
    *decoder = (Decoder){
        .stream = stream_of(code->vm->memory, (Text){code->units, code->unit_count * CODE_UNIT}),
        .opcodes = code->vm->python->opcodes};
}

bool python_decoder_next(Decoder *decoder) {
    const Opcode *opcodes = decoder->opcodes;
    const uint32_t high = decoder->at.role == ROLE_EXTENDS ? decoder->at.argument << 8 : 0;
    uint8_t opcode = 0;
    uint8_t argument = 0;
    if (!stream_next(&decoder->stream, &opcode) || !stream_next(&decoder->stream, &argument) ||
        !opcodes[opcode].operand) {
        return false;
    }
    decoder->at = (Instruction){.unit = decoder->at.end,
                                .end = decoder->at.end + 1 + opcodes[opcode].caches,
                                .argument = high | argument,
                                .role = opcodes[opcode].role,
                                .opcode = opcode,
                                .operand = opcodes[opcode].operand};
    decoder->stream.at += (size_t)opcodes[opcode].caches * CODE_UNIT;
    return true;
}

/* For an opcode that it does not know, Python gives INT_MAX. */
static int16_t ask(StackEffect *effect, int opcode, int argument, bool jumps) {
    const int answer = effect(opcode, argument, jumps);
    return (int16_t)(answer < INT16_MAX ? answer : INT16_MAX);
}

uintptr_t python_tabulate_effects(const Python *python, StackEffect *effect) {
    const Opcode *opcodes = python->opcodes;
    Effects *table = seam_reserve(COUNT(python->opcodes) * sizeof *table);
    for (int opcode = 0; table && opcode < (int)COUNT(python->opcodes); opcode++) {
        Effects *row = &table[opcode];
        if (!opcodes[opcode].operand || opcodes[opcode].plain != opcode) {
            continue;
        }
        for (int argument = 0; argument < LOW_ARGUMENTS; argument++) {
            row->low[argument] = ask(effect, opcode, argument, false);
        }
        row->per_sixteen = (int16_t)(ask(effect, opcode, LOW_ARGUMENTS, false) - row->low[0]);
        row->per_high_byte = (int16_t)(ask(effect, opcode, BYTE_ARGUMENTS, false) - row->low[0]);
        row->of_jump = ask(effect, opcode, 0, true);
    }
    return (uintptr_t)table;
}

int64_t python_instruction_effect(const Vm *vm, const Instruction *instruction, bool jumps) {
    const int64_t argument = instruction->argument;
    Effects row;
    if (!READ_AT(vm->memory, vm->python->stack_effects,
                 vm->python->opcodes[instruction->opcode].plain, &row) ||
        row.low[0] == INT16_MAX) {
        return INT32_MAX;
    }
    return jumps ? row.of_jump
                 : row.low[argument % LOW_ARGUMENTS] +
                       argument % BYTE_ARGUMENTS / LOW_ARGUMENTS * row.per_sixteen +
                       argument / BYTE_ARGUMENTS * row.per_high_byte;
}

void python_instruction_name(const Vm *vm, const Instruction *instruction,
                             char name[OPCODE_NAME_CAPACITY]) {
    const char *start = &python_instruction_set(
        vm->python->layout.minor)[vm->python->opcodes[instruction->opcode].name];
    const size_t length = strcspn(start, ":");
    memcpy(name, start, length);
    name[length] = '\0';
}
