/* Notices that the hook which counts calls has been replaced. A walker may call these. */
#pragma once

#include "build.h"

/* Whether the thread has that hook. If not, it warns. */
bool lua_check_hook(const SeamMemory *memory, LuaBuild *build, uintptr_t thread);

void lua_warn_of_lost_hook(LuaBuild *build);
