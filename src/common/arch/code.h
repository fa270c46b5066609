/* A quick look at machine code, for those who need less than a disassembler tells. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * The length of the instruction at `offset` in a function. It is zero if the instruction is
 * unknown, or may have a part in a call or a jump out of the function.
 */
size_t arch_local_instruction(const uint8_t *function, size_t size, size_t offset);
