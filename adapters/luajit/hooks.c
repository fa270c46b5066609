#include "hooks.h"

#include "../lua/common/loads.h"
#include "allocator.h"
#include "calibrate.h"
#include "kit/hooks.h"
#include "recognize.h"

/* A library's calls to its own API may bind to an earlier Lua, and calibration would then crash. */
static void *earlier_lua;

/* It may have been unloaded since, and anything loaded in its place. */
static bool has_earlier_lua(const SeamModule *module) {
    SeamModule other = {.size = sizeof other};
    return earlier_lua && seam_module_find(earlier_lua, &other) && other.start != module->start &&
           seam_module_symbol(&other, "lua_newstate") == earlier_lua;
}

void luajit_hook(const SeamModule *module, void *context) {
    Build *build = context;
    void *lua = seam_module_symbol(module, "lua_newstate");
    if (!lua) {
        return;
    }
    const bool is_alone = !has_earlier_lua(module);
    earlier_lua = is_alone ? lua : earlier_lua;
    if (!seam_module_symbol(module, "luaJIT_setmode")) {
        return;
    }
    const char *failure =
        is_alone ? luajit_calibrate(build, module) : "another Lua or LuaJIT was loaded before it.";
    luajit_register(build, module, failure);
    if (failure) {
        return;
    }
    seam_unwind_override(build->interpreter);
    build->chunk_texts = lua_loads_table();
    if (seam_wants_allocations()) {
        luajit_report_allocations(build, module);
    }
    if (seam_wants_calls()) {
        seam_warn("LuaJIT's calls are not counted: its compiled code runs no hooks.");
    }
}
