#include "hooks.h"

#include "calibrate.h"
#include "hooked.h"
#include "intercept.h"
#include "kit/warnings.h"

void lua_hook(const SeamModule *module, void *context) {
    LuaProcess *process = context;
    LuaBuild *build = seam_module_symbol(module, "lua_newstate") ? process->uncalibrated : NULL;
    if (!build) {
        return;
    }
    lua_hooked = process;
    process->uncalibrated = NULL;
    build->heap = build->heap ? build->heap : seam_reserve(BUILD_HEAP_SIZE);
    if (!build->heap || !lua_calibrate(build, module)) {
        warn_of_native_stacks(
            "Lua", build->version,
            "this build lacks part of Lua's C API or its unwind tables, or is modified.");
    } else if (seam_wants_calls() || seam_wants_allocations()) {
        lua_intercept(build, module);
    }
}
