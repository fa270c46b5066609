/* Gives Seam a function's bytecode as `luac -l` shows it, but with offsets that count from 0. */
#pragma once

#include "objects.h"

/* Lists the function or, if it is very long, the part around `offset`. It does so once. */
void lua_list(const LuaVm *vm, const LuaProto *proto, SeamFunction function, uint32_t offset);
