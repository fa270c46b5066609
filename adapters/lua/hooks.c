#include "hooks.h"

#include "calibrate.h"
#include "common/loads.h"
#include "hooked.h"
#include "intercept.h"
#include "kit/warnings.h"
#include "votes.h"

static void do_without_api(LuaBuild *build, const SeamModule *module, const char *warning) {
    lua_begin_votes(build, module);
    if (seam_wants_calls()) {
        seam_warn(warning);
    }
}

void lua_hook(const SeamModule *module, void *context) {
    LuaProcess *process = context;
    LuaBuild *build = process->newest;
    LuaApi api;
    lua_loads_watch(module);
    if (!build) {
        return;
    }
    build->chunk_texts = lua_loads_table();
    lua_hooked = process;
    process->newest = NULL;
    if (!lua_api_load(&api, module)) {
        do_without_api(build, module,
                       "Lua's calls are not counted: its API is not exported. Link with -Wl,-E.");
        return;
    }
    if (process->has_several_series) {
        do_without_api(build, module,
                       "Only the first Lua's calls are counted: this process has two versions.");
        return;
    }
    build->heap = build->heap ? build->heap : seam_reserve(BUILD_HEAP_SIZE);
    if (!build->heap || !lua_calibrate(build, module, &api)) {
        warn_of_native_stacks("Lua", build->version,
                              "this build lacks its unwind tables, or is modified.");
    } else if (seam_wants_calls() || seam_wants_allocations()) {
        lua_intercept(build, module);
    }
}
