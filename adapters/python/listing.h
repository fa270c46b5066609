/* Says where in its function a Python frame is, and gives Seam that function's bytecode. */
#pragma once

#include "code.h"

/* `unit` may be in the cache that follows an instruction. Offsets are in bytes, as in `dis`. */
SeamPosition python_locate(const Code *code, SeamFunction function, uintptr_t instruction);
