/* Gives a frame its line and offset, and lists its function's bytecode for `seam annotate`. */
#pragma once

#include "frames.h"

/* `native_pc` is as for ruby_instruction_running. */
SeamPosition ruby_locate(const Vm *vm, const Code *code, uintptr_t pc, uintptr_t native_pc);
