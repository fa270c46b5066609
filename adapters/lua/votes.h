/*
 * A Lua that can run no private state for calibration: it is in another process, or exports no API.
 * The samples show the same: the interpreter is the outermost function that has a register pointing
 * into the bytecode of a call that it also holds. The functions that it calls only inherit that.
 */
#pragma once

#include "build.h"

void lua_begin_votes(LuaBuild *build, const SeamModule *module);

/* Learns what it can from a sample, before that is walked. */
void lua_vote(LuaBuild *build, const SeamWalk *walk);
