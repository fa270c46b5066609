#include "symbolize/disassemble.h"

/* Capstone 6 has renamed ARM64 to AArch64, and keeps the old names on request. */
#define CAPSTONE_AARCH64_COMPAT_HEADER
#include <capstone.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* A register that has just been loaded. Code reaches a far function by a call through one. */
typedef struct Loaded {
    unsigned number;
    uint64_t constant; /* what it holds, or zero */
    uint64_t slot;     /* or else where it was read from */
    uint64_t end;      /* of the instruction that loaded it */
} Loaded;

struct Disassembler {
    csh handle;
    bool is_aarch64;
    cs_insn *instruction;
    Loaded loaded;
};

Disassembler *disassembler_open(int64_t machine) {
    const bool is_aarch64 = machine == EM_AARCH64;
    csh handle = 0;
    if ((machine != EM_X86_64 && !is_aarch64) ||
        cs_open(is_aarch64 ? CS_ARCH_ARM64 : CS_ARCH_X86, is_aarch64 ? CS_MODE_ARM : CS_MODE_64,
                &handle) != CS_ERR_OK) {
        return NULL;
    }
    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    Disassembler *disassembler = memory_allocate(1, sizeof *disassembler);
    *disassembler = (Disassembler){.handle = handle,
                                   .is_aarch64 = is_aarch64,
                                   .instruction = memory_checked(cs_malloc(handle))};
    return disassembler;
}

void disassembler_close(Disassembler *disassembler) {
    if (disassembler) {
        cs_free(disassembler->instruction, 1);
        cs_close(&disassembler->handle);
        free(disassembler);
    }
}

/* What a register holds, if it was loaded at most `distance` bytes before this instruction. */
static Loaded recall(const Disassembler *disassembler, unsigned number, uint64_t distance) {
    const Loaded *loaded = &disassembler->loaded;
    return loaded->number == number && disassembler->instruction->address - loaded->end <= distance
               ? *loaded
               : (Loaded){0};
}

static bool is_branch(const Disassembler *disassembler) {
    return cs_insn_group(disassembler->handle, disassembler->instruction, CS_GRP_CALL) ||
           cs_insn_group(disassembler->handle, disassembler->instruction, CS_GRP_JUMP);
}

static void follow_x86_64(Disassembler *disassembler, MachineInstruction *decoded) {
    const cs_insn *instruction = disassembler->instruction;
    const cs_x86_op *operands = instruction->detail->x86.operands;
    const uint64_t end = instruction->address + instruction->size;
    if (instruction->id == X86_INS_MOVABS && operands[0].type == X86_OP_REG &&
        operands[1].type == X86_OP_IMM) {
        disassembler->loaded =
            (Loaded){.number = operands[0].reg, .constant = (uint64_t)operands[1].imm, .end = end};
    } else if (!is_branch(disassembler)) {
        return;
    } else if (operands[0].type == X86_OP_IMM) {
        decoded->target = (uint64_t)operands[0].imm;
    } else if (operands[0].type == X86_OP_MEM && operands[0].mem.base == X86_REG_RIP) {
        decoded->slot = end + (uint64_t)operands[0].mem.disp;
    } else if (operands[0].type == X86_OP_REG) {
        decoded->target = recall(disassembler, operands[0].reg, 0).constant;
    }
}

/* A slot is reached by adrp, which gives its page, and ldr. The PLT has an add before its jump. */
static void follow_aarch64(Disassembler *disassembler, MachineInstruction *decoded) {
    enum { LONGEST_GAP = 8 };
    const cs_insn *instruction = disassembler->instruction;
    const cs_arm64 *detail = &instruction->detail->arm64;
    const cs_arm64_op *last = &detail->operands[detail->op_count > 0 ? detail->op_count - 1 : 0];
    const unsigned last_type = last->type; /* the old names are of another enum in Capstone 6 */
    Loaded loaded = {.number = detail->operands[0].reg,
                     .end = instruction->address + instruction->size};
    if (instruction->id == ARM64_INS_ADRP) {
        loaded.constant = (uint64_t)last->imm;
    } else if (instruction->id == ARM64_INS_LDR && last_type == ARM64_OP_MEM) {
        const uint64_t page = recall(disassembler, last->mem.base, 0).constant;
        loaded.slot = page ? page + (uint64_t)last->mem.disp : 0;
    } else if (is_branch(disassembler) && last_type == ARM64_OP_IMM) {
        decoded->target = (uint64_t)last->imm;
    } else if (is_branch(disassembler) && last_type == ARM64_OP_REG) {
        decoded->slot = recall(disassembler, last->reg, LONGEST_GAP).slot;
    }
    if (loaded.constant || loaded.slot) {
        disassembler->loaded = loaded;
    }
}

/* On AArch64 even an instruction that Capstone does not know has a sure size. */
static MachineInstruction decode_unknown(Disassembler *disassembler, const void *bytes,
                                         size_t size) {
    cs_insn *instruction = disassembler->instruction;
    uint32_t word = 0;
    if (!disassembler->is_aarch64 || size < sizeof word) {
        return (MachineInstruction){.size = 1};
    }
    memcpy(&word, bytes, sizeof word);
    snprintf(instruction->op_str, sizeof instruction->op_str, "0x%08x", word);
    return (MachineInstruction){
        .size = sizeof word, .mnemonic = ".inst", .operands = instruction->op_str};
}

MachineInstruction disassembler_decode(Disassembler *disassembler, const void *bytes, size_t size,
                                       uint64_t address) {
    const uint8_t *next = bytes;
    cs_insn *instruction = disassembler->instruction;
    if (!cs_disasm_iter(disassembler->handle, &next, &size, &address, instruction)) {
        return decode_unknown(disassembler, bytes, size);
    }
    MachineInstruction decoded = {.size = instruction->size,
                                  .mnemonic = instruction->mnemonic,
                                  .operands = instruction->op_str};
    (disassembler->is_aarch64 ? follow_aarch64 : follow_x86_64)(disassembler, &decoded);
    return decoded;
}
