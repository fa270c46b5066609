/* Describes LuaJIT's functions to Seam, once each. */
#pragma once

#include "stack.h"

/* `frame` is one that runs it, whose callers may know its name. */
SeamFunction luajit_define_code(const Stack *stack, Frame frame, const Code *code);

SeamFunction luajit_define_native(const Vm *vm, const Closure *closure);

/* What the function was assigned to, if one that encloses its definition is among its callers. */
void luajit_name_by_definition(const Stack *stack, Frame frame, const Code *code, Name *name);

/*
 * The name of the local variable in a slot at a bytecode offset, or of an upvalue. Empty if none.
 */
bool luajit_local_name(const SeamMemory *memory, const Proto *proto, uint32_t slot, uint32_t offset,
                       char name[NAME_SIZE]);
bool luajit_upvalue_name(const SeamMemory *memory, const Proto *proto, uint32_t index,
                         char name[NAME_SIZE]);

/* Gives Seam the function's instructions, or in a very long one those around `offset`. */
void luajit_list(const Vm *vm, const Code *code, SeamFunction function, uint32_t offset);
