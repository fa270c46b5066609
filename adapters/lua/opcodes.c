#include "opcodes.h"

/* In the order of lopcodes.h. */
static const Opcode opcodes[] = {
    {"MOVE", "AB", ""},         {"LOADI", "Ax", ""},      {"LOADF", "Ax", ""},
    {"LOADK", "AX", "X"},       {"LOADKX", "A", ""},      {"LOADFALSE", "A", ""},
    {"LFALSESKIP", "A", ""},    {"LOADTRUE", "A", ""},    {"LOADNIL", "AB", ""},
    {"GETUPVAL", "AB", "b"},    {"SETUPVAL", "AB", "b"},  {"GETTABUP", "ABC", "bC"},
    {"GETTABLE", "ABC", ""},    {"GETI", "ABC", ""},      {"GETFIELD", "ABC", "C"},
    {"SETTABUP", "ABR", "aBR"}, {"SETTABLE", "ABR", "R"}, {"SETI", "ABR", "R"},
    {"SETFIELD", "ABR", "BR"},  {"NEWTABLE", "ABC", ""},  {"SELF", "ABR", "R"},
    {"ADDI", "ABc", ""},        {"ADDK", "ABC", "C"},     {"SUBK", "ABC", "C"},
    {"MULK", "ABC", "C"},       {"MODK", "ABC", "C"},     {"POWK", "ABC", "C"},
    {"DIVK", "ABC", "C"},       {"IDIVK", "ABC", "C"},    {"BANDK", "ABC", "C"},
    {"BORK", "ABC", "C"},       {"BXORK", "ABC", "C"},    {"SHRI", "ABc", ""},
    {"SHLI", "ABc", ""},        {"ADD", "ABC", ""},       {"SUB", "ABC", ""},
    {"MUL", "ABC", ""},         {"MOD", "ABC", ""},       {"POW", "ABC", ""},
    {"DIV", "ABC", ""},         {"IDIV", "ABC", ""},      {"BAND", "ABC", ""},
    {"BOR", "ABC", ""},         {"BXOR", "ABC", ""},      {"SHL", "ABC", ""},
    {"SHR", "ABC", ""},         {"MMBIN", "ABC", ""},     {"MMBINI", "AbCK", ""},
    {"MMBINK", "ABCK", "B"},    {"UNM", "AB", ""},        {"BNOT", "AB", ""},
    {"NOT", "AB", ""},          {"LEN", "AB", ""},        {"CONCAT", "AB", ""},
    {"CLOSE", "A", ""},         {"TBC", "A", ""},         {"JMP", "y", "y"},
    {"EQ", "ABK", ""},          {"LT", "ABK", ""},        {"LE", "ABK", ""},
    {"EQK", "ABK", "B"},        {"EQI", "AbK", ""},       {"LTI", "AbK", ""},
    {"LEI", "AbK", ""},         {"GTI", "AbK", ""},       {"GEI", "AbK", ""},
    {"TEST", "AK", ""},         {"TESTSET", "ABK", ""},   {"CALL", "ABC", ""},
    {"TAILCALL", "ABR", ""},    {"RETURN", "ABR", ""},    {"RETURN0", "", ""},
    {"RETURN1", "A", ""},       {"FORLOOP", "AX", "-"},   {"FORPREP", "AX", ">"},
    {"TFORPREP", "AX", "+"},    {"TFORCALL", "AC", ""},   {"TFORLOOP", "AX", "-"},
    {"SETLIST", "ABC", ""},     {"CLOSURE", "AX", ""},    {"VARARG", "AC", ""},
    {"VARARGPREP", "A", ""},    {"EXTRAARG", "Y", ""},
};

const Opcode *lua_opcode_find(uint32_t code) {
    return code < sizeof opcodes / sizeof *opcodes ? &opcodes[code] : NULL;
}
