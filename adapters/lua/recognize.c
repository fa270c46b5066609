#include "recognize.h"

#include "code_range.h"
#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"
#include "votes.h"

/* Copies "5.4.4" out of lua_ident, which starts "$LuaVersion: Lua 5.4.4  Copyright". */
static void copy_version(const SeamModule *module, char *version, size_t capacity) {
    char ident[32];
    read_string(module_memory(module), module_address(module, "lua_ident"), ident, sizeof ident);
    const char *digits = strpbrk(ident, "0123456789");
    const size_t length = digits ? strspn(digits, "0123456789.") : 0;
    if (length > 0 && length < capacity) {
        memcpy(version, digits, length);
    }
}

/* The last number of a version that we can read, or zero. */
static int known_release(const char *version) {
    static const char series[] = "5.4.";
    const int release = version[sizeof series - 1] - '0';
    const bool is_known = strlen(version) == sizeof series &&
                          strncmp(version, series, sizeof series - 1) == 0 &&
                          release >= LUA_FIRST_RELEASE && release <= LUA_LAST_RELEASE;
    return is_known ? release : 0;
}

/* A build that lay where this module lies has been unloaded, or after a fork is the same. */
static LuaBuild *choose_slot(LuaProcess *process, const SeamModule *module) {
    for (LuaBuild *build = process->builds; build < process->builds + MAX_BUILDS; build++) {
        if (build->module_start < module->end && module->start < build->module_end) {
            return build;
        }
    }
    return &process->builds[process->count++ % MAX_BUILDS];
}

static void add_build(LuaProcess *process, const SeamModule *module, const char *version) {
    LuaBuild *build = choose_slot(process, module);
    if (build->votes.are_taken && build->module_start == module->start) {
        return;
    }
    build->interpreter = 0; /* first, for a walk on another thread */
    *build = (LuaBuild){.module_start = module->start,
                        .module_end = module->end,
                        .resume = module_address(module, "lua_resume"),
                        .control_offset = thread_control_offset(known_release(version)),
                        .heap = build->heap};
    stpcpy(build->version, version);
    lua_code_range(module, &build->code_start, &build->code_end);
    if (module_is_local(module)) {
        process->uncalibrated = build;
    } else {
        lua_begin_votes(build, module);
    }
}

bool lua_recognize(const SeamModule *module, void *context) {
    LuaProcess *process = context;
    const uintptr_t address = module_address(module, "lua_newstate");
    if (!address) {
        return false;
    }
    if (module_address(module, "luaJIT_setmode")) {
        process->has_seen_unknown_lua = true;
        return false; /* LuaJIT has an adapter of its own */
    }
    char version[BUILD_VERSION_SIZE] = "";
    copy_version(module, version, sizeof version);
    const bool is_known = known_release(version) != 0;
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "Lua",
                                             .version = version,
                                             .address = address,
                                             .capabilities = is_known ? SEAM_OPENS_SCRIPTS : 0});
    if (!is_known) {
        process->has_seen_unknown_lua = true;
        warn_of_unknown_version("Lua", version, "Lua " LUA_RELEASES);
        return false;
    }
    if (process->has_seen_unknown_lua && module_is_local(module)) {
        warn_of_native_stacks("Lua", version, "it shares its process with another version of Lua.");
        return false;
    }
    add_build(process, module, version);
    return true;
}
