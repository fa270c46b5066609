/* Unwinds the frames of LuaJIT's generated code, which has no unwind entries. */
#pragma once

#include <seam/runtime.h>

SeamUnwinder luajit_unwind;
