/* Recognizes LuaJIT in a module. */
#include <dlfcn.h>

#include "adapter.h"
#include "build.h"

static Build build;
static bool is_registered;
/* A library's calls to its own API may bind to an earlier Lua, and calibration would then crash. */
static void *earlier_lua;

static void warn(const char *path, const char *cause) {
    enum { SHOWN_PATH = 128 };
    char message[SHOWN_PATH + 256];
    char *end = stpcpy(message, "The LuaJIT in ");
    end = mempcpy(end, path, strnlen(path, SHOWN_PATH));
    stpcpy(stpcpy(end, " has native stacks only: "), cause);
    seam_warn(message);
}

/* It may have been unloaded since, and anything loaded in its place. */
static bool has_earlier_lua(const SeamModule *module) {
    struct dl_find_object found;
    if (!earlier_lua || _dl_find_object(earlier_lua, &found) != 0) {
        return false;
    }
    const SeamModule other = {.size = sizeof other,
                              .path = "",
                              .start = (uintptr_t)found.dlfo_map_start,
                              .end = (uintptr_t)found.dlfo_map_end};
    return other.start != module->start &&
           seam_module_symbol(&other, "lua_newstate") == earlier_lua;
}

static void register_build(void) {
    seam_unwind_override(build.interpreter);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .walk = is_registered ? NULL : luajit_walk,
                                             .unwind = is_registered ? NULL : luajit_unwind,
                                             .context = &build,
                                             .name = "LuaJIT",
                                             .version = build.version,
                                             .address = build.interpreter,
                                             .language = LUAJIT_ADAPTER_NAME,
                                             .remote = LUAJIT_ADAPTER_NAME,
                                             .remote_state = &build,
                                             .opens_scripts = true});
    is_registered = true;
}

void luajit_adapter_attach(const SeamModule *module) {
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
        is_alone ? luajit_calibrate(&build, module) : "another Lua or LuaJIT was loaded before it.";
    if (failure) {
        warn(module->path, failure);
        return;
    }
    register_build();
    if (seam_wants_allocations()) {
        luajit_report_allocations(&build, module);
    }
    if (seam_wants_calls()) {
        seam_warn("LuaJIT's calls are not counted: its compiled code runs no hooks.");
    }
}
