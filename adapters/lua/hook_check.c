#include "hook_check.h"

#include "kit/warnings.h"

void lua_warn_of_lost_hook(LuaBuild *build) {
    warn_once(&build->has_warned_of_hook,
              "Lua's call counts are too low: the program set a debug hook of its "
              "own, or made a state that Seam did not see being made.");
}

bool lua_check_hook(const SeamMemory *memory, LuaBuild *build, uintptr_t thread) {
    uintptr_t hook = 0;
    if (!READ(memory, thread + build->layout.thread_hook, &hook)) {
        return false;
    }
    if (hook != build->hook && !build_owns(build, thread)) {
        lua_warn_of_lost_hook(build);
    }
    return hook == build->hook;
}
