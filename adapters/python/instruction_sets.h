/* The opcodes of each CPython version. */
#pragma once

#include <stdint.h>

/*
 * A version's opcodes. Each is NAME:OC and then the numbers of all its forms, the plain one first.
 * C is how many units of cache follow it, if any. O says what its argument is: x nothing, i a
 * number, v a variable, f or b a jump forward or back, a a jump to that unit, and n, o or p a name,
 * above no, one or two bits of flags.
 */
const char *python_instruction_set(uint32_t minor);
