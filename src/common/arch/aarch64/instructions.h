/* The A64 encodings that tell of frames, from the Arm Architecture Reference Manual, C4.1. */
#pragma once

#include "arch/arch.h"

typedef struct Encoding {
    uint32_t mask;
    uint32_t bits;
} Encoding;

#define ENCODING(name, mask, bits) static const Encoding name = {mask, bits}

ENCODING(A64_B, 0xfc000000, 0x14000000);
ENCODING(A64_B_COND, 0xff000000, 0x54000000);
ENCODING(A64_CBZ, 0x7e000000, 0x34000000); /* and cbnz */
ENCODING(A64_TBZ, 0x7e000000, 0x36000000); /* and tbnz */
ENCODING(A64_BL, 0xfc000000, 0x94000000);
/* These three include the forms that authenticate. */
ENCODING(A64_BR, 0xfefff000, 0xd61f0000);
ENCODING(A64_BLR, 0xfefff000, 0xd63f0000);
ENCODING(A64_RET, 0xfffff000, 0xd65f0000);
ENCODING(A64_UDF, 0xffff0000, 0x00000000);

/* The first two are also subtractions, and the first is mov to or from sp. */
ENCODING(A64_ADD_IMMEDIATE, 0xbf800000, 0x91000000);
ENCODING(A64_ADD_REGISTER_TO_SP, 0xbfe0001f, 0x8b20001f);
ENCODING(A64_ADD_VECTORS_TO_SP, 0xffa0f81f, 0x0420501f);
ENCODING(A64_AND_TO_SP, 0xff80001f, 0x9200001f);

/* Loads and stores: of any registers, and then the same of whole general ones. */
ENCODING(A64_PAIR, 0x3a000000, 0x28000000);
ENCODING(A64_INDEXED, 0x3b200400, 0x38000400);
ENCODING(A64_PAIR_OF_WORDS, 0xfe000000, 0xa8000000);
ENCODING(A64_INDEXED_WORD, 0xffa00400, 0xf8000400);
ENCODING(A64_OFFSET_WORD, 0xff800000, 0xf9000000);

#undef ENCODING

enum { A64_FP = 29, A64_SP = 31 };

static inline bool a64_is(uint32_t instruction, Encoding encoding) {
    return (instruction & encoding.mask) == encoding.bits;
}

static inline bool a64_is_call(uint32_t instruction) {
    return a64_is(instruction, A64_BL) || a64_is(instruction, A64_BLR);
}

static inline unsigned a64_field(uint32_t instruction, unsigned low, unsigned width) {
    return instruction >> low & ((1U << width) - 1);
}

static inline intptr_t a64_signed_field(uint32_t instruction, unsigned low, unsigned width) {
    const intptr_t sign = (intptr_t)1 << (width - 1);
    return ((intptr_t)a64_field(instruction, low, width) ^ sign) - sign;
}

/* The register that an instruction writes, loads or stores. */
static inline unsigned a64_target(uint32_t instruction) {
    return a64_field(instruction, 0, 5);
}

/* The register that it adds to, takes an address from, or jumps through. */
static inline unsigned a64_base(uint32_t instruction) {
    return a64_field(instruction, 5, 5);
}

/* What an A64_ADD_IMMEDIATE adds. */
static inline intptr_t a64_addend(uint32_t instruction) {
    const intptr_t size = (intptr_t)a64_field(instruction, 10, 12)
                          << 12 * a64_field(instruction, 22, 1);
    return a64_field(instruction, 30, 1) ? -size : size;
}

/* Zero, which is udf, if there is none to read. */
static inline uint32_t a64_fetch(const SeamMemory *memory, uintptr_t address) {
    uint32_t instruction = 0;
    return address % sizeof instruction == 0 &&
                   memory->read(memory, address, &instruction, sizeof instruction)
               ? instruction
               : 0;
}
