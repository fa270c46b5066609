#include "opcodes.h"

/* Each release's opcodes, in the order of its lopcodes.h. Releases share runs of them. */
// clang-format off
#define OP(name, operands, notes) {#name, operands, notes, DOES_OTHER}
#define DOES(effect, name, operands, notes) {#name, operands, notes, DOES_##effect}

#define MOVE DOES(MOVE, MOVE, "AB", "")
#define UPVALUE(verb) DOES(verb##_UPVALUE, verb##UPVAL, "AB", "b")
#define UNARY(name) OP(name, "AB", "")
#define CLOSURE DOES(CLOSURE, CLOSURE, "AX", "")
#define EXTRAARG DOES(NOTHING, EXTRAARG, "Y", "")

#define BINARY(name) OP(name, "AQR", "QR")
#define OLD_LOADS OP(LOADBOOL, "ABC", ""), OP(LOADNIL, "AB", ""), UPVALUE(GET)
#define OLD_GETTABLE DOES(GET_FIELD, GETTABLE, "ABR", "R")
#define OLD_TABLES                                                                              \
    UPVALUE(SET), DOES(SET_FIELD, SETTABLE, "AQR", "QR"), OP(NEWTABLE, "ABC", ""),              \
    DOES(GET_METHOD, SELF, "ABR", "R"), BINARY(ADD), BINARY(SUB), BINARY(MUL)
#define OLD_CONTROL                                                                             \
    UNARY(NOT), UNARY(LEN), OP(CONCAT, "ABC", ""), DOES(JUMP, JMP, "Ax", "x"), BINARY(EQ),      \
    BINARY(LT), BINARY(LE), OP(TEST, "AC", ""), OP(TESTSET, "ABC", ""),                         \
    DOES(CALL, CALL, "ABC", ""), DOES(TAIL_CALL, TAILCALL, "ABC", ""), OP(RETURN, "AB", ""),    \
    OP(FORLOOP, "Ax", "x"), OP(FORPREP, "Ax", "x")
#define START_5_2                                                                               \
    MOVE, OP(LOADK, "AX", "X"), OP(LOADKX, "A", ""), OLD_LOADS,                                 \
    DOES(GET_UPVALUE_FIELD, GETTABUP, "ABR", "bR"), OLD_GETTABLE,                               \
    DOES(SET_UPVALUE_FIELD, SETTABUP, "AQR", "aQR"), OLD_TABLES
#define END_5_2                                                                                 \
    OLD_CONTROL, OP(TFORCALL, "AC", ""), OP(TFORLOOP, "Ax", "x"), OP(SETLIST, "ABC", ""),       \
    CLOSURE, OP(VARARG, "AB", ""), EXTRAARG

static const Opcode opcodes_5_1[] = {
    MOVE, OP(LOADK, "AX", "X"), OLD_LOADS, DOES(GET_GLOBAL, GETGLOBAL, "AX", "X"), OLD_GETTABLE,
    DOES(SET_GLOBAL, SETGLOBAL, "AX", "X"), OLD_TABLES, BINARY(DIV), BINARY(MOD), BINARY(POW),
    UNARY(UNM), OLD_CONTROL, OP(TFORLOOP, "AC", ""), OP(SETLIST, "ABC", ""), OP(CLOSE, "A", ""),
    CLOSURE, OP(VARARG, "AB", "")};
static const Opcode opcodes_5_2[] = {
    START_5_2, BINARY(DIV), BINARY(MOD), BINARY(POW), UNARY(UNM), END_5_2};
static const Opcode opcodes_5_3[] = {
    START_5_2, BINARY(MOD), BINARY(POW), BINARY(DIV), BINARY(IDIV), BINARY(BAND), BINARY(BOR),
    BINARY(BXOR), BINARY(SHL), BINARY(SHR), UNARY(UNM), UNARY(BNOT), END_5_2};

#define ARITHMETIC(suffix, notes)                                                               \
    OP(ADD##suffix, "ABC", notes), OP(SUB##suffix, "ABC", notes), OP(MUL##suffix, "ABC", notes),\
    OP(MOD##suffix, "ABC", notes), OP(POW##suffix, "ABC", notes), OP(DIV##suffix, "ABC", notes),\
    OP(IDIV##suffix, "ABC", notes), OP(BAND##suffix, "ABC", notes),                             \
    OP(BOR##suffix, "ABC", notes), OP(BXOR##suffix, "ABC", notes)
#define START_5_4                                                                               \
    MOVE, OP(LOADI, "Ax", ""), OP(LOADF, "Ax", ""), OP(LOADK, "AX", "X"), OP(LOADKX, "A", ""),  \
    OP(LOADFALSE, "A", ""), OP(LFALSESKIP, "A", ""), OP(LOADTRUE, "A", ""),                     \
    OP(LOADNIL, "AB", ""), UPVALUE(GET), UPVALUE(SET),                                          \
    DOES(GET_UPVALUE_FIELD, GETTABUP, "ABC", "bC"), OP(GETTABLE, "ABC", ""),                    \
    OP(GETI, "ABC", ""), DOES(GET_FIELD, GETFIELD, "ABC", "C"),                                 \
    DOES(SET_UPVALUE_FIELD, SETTABUP, "ABR", "aBR"), OP(SETTABLE, "ABR", "R"),                  \
    OP(SETI, "ABR", "R"), DOES(SET_FIELD, SETFIELD, "ABR", "BR")
#define MIDDLE_5_4                                                                              \
    ARITHMETIC(, ""), OP(SHL, "ABC", ""), OP(SHR, "ABC", ""), DOES(METAMETHOD, MMBIN, "ABC", ""),\
    DOES(METAMETHOD, MMBINI, "AbCK", ""), DOES(METAMETHOD, MMBINK, "ABCK", "B"), UNARY(UNM),    \
    UNARY(BNOT), UNARY(NOT), UNARY(LEN), OP(CONCAT, "AB", ""), OP(CLOSE, "A", ""),              \
    OP(TBC, "A", ""), DOES(JUMP, JMP, "y", "y"), OP(EQ, "ABK", ""), OP(LT, "ABK", ""),          \
    OP(LE, "ABK", ""), OP(EQK, "ABK", "B"), OP(EQI, "AbK", ""), OP(LTI, "AbK", ""),             \
    OP(LEI, "AbK", ""), OP(GTI, "AbK", ""), OP(GEI, "AbK", ""), OP(TEST, "AK", ""),             \
    OP(TESTSET, "ABK", ""), DOES(CALL, CALL, "ABC", ""), DOES(TAIL_CALL, TAILCALL, "ABR", ""),  \
    OP(RETURN, "ABR", ""), OP(RETURN0, "", ""), OP(RETURN1, "A", ""), OP(FORLOOP, "AX", "-"),   \
    OP(FORPREP, "AX", ">"), OP(TFORPREP, "AX", "+"), OP(TFORCALL, "AC", ""),                    \
    OP(TFORLOOP, "AX", "-")

static const Opcode opcodes_5_4[] = {
    START_5_4, OP(NEWTABLE, "ABC", ""), DOES(GET_METHOD, SELF, "ABR", "R"), OP(ADDI, "ABc", ""),
    ARITHMETIC(K, "C"), OP(SHRI, "ABc", ""), OP(SHLI, "ABc", ""), MIDDLE_5_4,
    OP(SETLIST, "ABC", ""), CLOSURE, OP(VARARG, "AC", ""), OP(VARARGPREP, "A", ""), EXTRAARG};
static const Opcode opcodes_5_5[] = {
    START_5_4, OP(NEWTABLE, "AVW", ""), DOES(GET_METHOD, SELF, "ABC", "C"), OP(ADDI, "ABc", ""),
    ARITHMETIC(K, "C"), OP(SHLI, "ABc", ""), OP(SHRI, "ABc", ""), MIDDLE_5_4,
    OP(SETLIST, "AVW", ""), CLOSURE, OP(VARARG, "ABR", ""), OP(GETVARG, "ABC", ""),
    OP(ERRNNIL, "AX", ""), OP(VARARGPREP, "A", ""), EXTRAARG};
// clang-format on

enum { FIRST_SERIES = 501, FIRST_OF_NEW_FORMAT = 504 };

typedef struct Order {
    const Opcode *opcodes;
    uint32_t count;
} Order;

static Order order_of(unsigned series) {
#define ORDER(opcodes) \
    { opcodes, COUNT(opcodes) }
    static const Order orders[] = {ORDER(opcodes_5_1), ORDER(opcodes_5_2), ORDER(opcodes_5_3),
                                   ORDER(opcodes_5_4), ORDER(opcodes_5_5)};
    return orders[series - FIRST_SERIES];
}

static const Opcode *find_opcode(unsigned series, LuaInstruction word) {
    const Order order = order_of(series);
    const uint32_t code = word & (series < FIRST_OF_NEW_FORMAT ? 0x3f : 0x7f);
    return code < order.count ? &order.opcodes[code] : NULL;
}

static Operation decode(unsigned series, LuaInstruction word) {
    if (series < FIRST_OF_NEW_FORMAT) {
        return (Operation){.opcode = find_opcode(series, word),
                           .a = word >> 6 & 0xff,
                           .b = word >> 23,
                           .c = word >> 14 & 0x1ff,
                           .bx = word >> 14,
                           .signed_bx = (int32_t)(word >> 14) - ((1 << 17) - 1),
                           .ax = word >> 6};
    }
    return (Operation){.opcode = find_opcode(series, word),
                       .a = word >> 7 & 0xff,
                       .k = word >> 15 & 1,
                       .b = word >> 16 & 0xff,
                       .c = word >> 24,
                       .bx = word >> 15,
                       .signed_bx = (int32_t)(word >> 15) - ((1 << 16) - 1),
                       .ax = word >> 7};
}

/* In the old format, the ninth bit of such an operand says that it is a constant's number. */
static bool take_constant_bit(uint32_t *operand) {
    enum { IS_CONSTANT = 1 << 8 };
    const bool is_constant = *operand & IS_CONSTANT;
    *operand &= ~(uint32_t)IS_CONSTANT;
    return is_constant;
}

bool lua_operation_read(const LuaVm *vm, const LuaProto *proto, uint32_t offset,
                        Operation *operation) {
    LuaInstruction word = 0;
    if (offset >= proto->code_size || !READ_AT(vm->memory, proto->code, offset, &word)) {
        return false;
    }
    *operation = decode(vm->layout->series, word);
    if (!operation->opcode) {
        return false;
    }
    const char *notes = operation->opcode->notes;
    operation->is_b_constant =
        strpbrk(notes, "B") || (strpbrk(notes, "Q") && take_constant_bit(&operation->b));
    operation->is_c_constant =
        strpbrk(notes, "C") ||
        (strpbrk(notes, "R") && (take_constant_bit(&operation->c) || operation->k));
    return true;
}

Effect lua_effect_before(const LuaVm *vm, uintptr_t pc) {
    LuaInstruction word = 0;
    const Opcode *opcode =
        READ(vm->memory, pc - sizeof word, &word) ? find_opcode(vm->layout->series, word) : NULL;
    return opcode ? opcode->effect : DOES_OTHER;
}
