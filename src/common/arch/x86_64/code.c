#include "arch/code.h"

#include "arch/x86_64/instructions.h"

static bool is_relative_branch(unsigned opcode) {
    enum { SHORT_IF = 0x70, LONG_IF = X86_ESCAPED + 0x80, FIRST_LOOP = 0xe0, SHORT_JUMP = 0xeb };
    return opcode >> 4 == SHORT_IF >> 4 || opcode >> 4 == LONG_IF >> 4 ||
           (opcode >= FIRST_LOOP && opcode <= SHORT_JUMP);
}

size_t arch_local_instruction(const uint8_t *function, size_t size, size_t offset) {
    enum { INDIRECT_BRANCH = 0xff, LOAD_CONSTANT = 0xb8 };
    X86Instruction at;
    if (size - offset < X86_BUFFER_SIZE || !x86_decode(function + offset, &at) ||
        at.opcode == INDIRECT_BRANCH || (at.opcode >> 3 == LOAD_CONSTANT >> 3 && at.is_wide)) {
        return 0;
    }
    return is_relative_branch(at.opcode) && offset + at.length + at.immediate >= size ? 0
                                                                                      : at.length;
}
