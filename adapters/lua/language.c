#include "language.h"

#include "kit/patterns.h"
#include "scan.h"

/* For a Lua that has symbols, but that calibration has not seen. */
static void classify(const char *function, SeamRole *role) {
    static const char *const collector[] = {"luaC_step", "luaC_fullgc", NULL};
    static const char *const compiler[] = {"luaY_parser", "luaU_undump", NULL};
    static const char *const own[] = {"lua[A-Z]_*", "lua_call*", "lua_pcall*",
                                      "lua_resume", "f_call",    NULL};
    if (matches_any(collector, function)) {
        role->layer = SEAM_LAYER_GC;
    } else if (matches_any(compiler, function)) {
        role->layer = SEAM_LAYER_COMPILER;
    } else if (role->layer == SEAM_LAYER_NATIVE && matches_any(own, function)) {
        role->layer = SEAM_LAYER_RUNTIME;
    }
}

const SeamLanguage lua_language = {
    .size = sizeof(SeamLanguage),
    .name = LUA_ADAPTER_NAME,
    .title = "Lua 5.1 to 5.5",
    .scan = lua_scan,
    .interpreter = "luaV_execute",
    .classify = classify,
    .commands = (const char *const[]){"lua5.4", "lua54", "lua", "lua5.5", "lua5.3", "lua5.2",
                                      "lua5.1", NULL},
    .trial =
        (const char *const[]){"-e", "repeat for i = 1, 1e5 do end until os.clock() > 0.1", NULL},
    .advice = "Install Lua (on Debian and Ubuntu: apt install lua5.4).",
};
