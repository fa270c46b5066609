#include "recognize.h"

#include "code_range.h"
#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"
#include "votes.h"

typedef struct Version {
    char text[BUILD_VERSION_SIZE];
    const LuaLayout *layout; /* NULL if we cannot read it */
} Version;

/* lua_ident starts "$LuaVersion: Lua 5.4.4  Copyright", or "$Lua: Lua 5.1.5 Copyright". */
static Version read_version(const SeamModule *module, uintptr_t address) {
    char ident[32];
    Version version = {0};
    read_string(module_memory(module), address, ident, sizeof ident);
    const char *digits = strpbrk(ident, "0123456789");
    const size_t length = digits ? strspn(digits, "0123456789.") : 0;
    if (length > 0 && length < sizeof version.text) {
        memcpy(version.text, digits, length);
    }
    if (length == strlen("5.4.4") && digits[1] == '.' && digits[3] == '.') {
        version.layout =
            lua_layout_find((digits[0] - '0') * 100U + (digits[2] - '0'), digits[4] - '0');
    }
    return version;
}

/* Some text of a Lua that exports nothing, or zero. Few modules import all of these. */
static uintptr_t find_hidden(const SeamModule *module, uintptr_t *ident) {
    static const char *const imports[] = {"pow", "strcoll", "strpbrk", NULL};
    const uintptr_t message = module_imports_all(module, "libm.so.6", imports)
                                  ? module_find_text(module, "attempt to compare two %s values")
                                  : 0;
    if (!message || module_find_text(module, "LuaJIT 2.")) {
        return 0;
    }
    *ident = module_find_text(module, "$LuaVersion: Lua ");
    *ident = *ident ? *ident : module_find_text(module, "$Lua: Lua ");
    return message;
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

static void add_build(LuaProcess *process, const SeamModule *module, const Version *version) {
    LuaBuild *build = choose_slot(process, module);
    if (build->votes.are_taken && build->module_start == module->start &&
        !module_is_local(module)) {
        return;
    }
    build->interpreter = 0; /* first, for a walk on another thread */
    *build = (LuaBuild){.module_start = module->start,
                        .module_end = module->end,
                        .layout = *version->layout,
                        .resume = module_address(module, "lua_resume"),
                        .heap = build->heap};
    stpcpy(build->version, version->text);
    if (module_address(module, "lua_enablereadonlytable")) {
        lua_layout_add_read_only_flag(&build->layout);
    }
    lua_code_range(module, &build->code_start, &build->code_end);
    process->newest = build;
    if (!module_is_local(module)) {
        lua_begin_votes(build, module);
    }
}

static void note_series(LuaProcess *process, unsigned series) {
    process->first_series = process->first_series ? process->first_series : series;
    process->has_several_series |= series != process->first_series;
}

bool lua_recognize(const SeamModule *module, void *context) {
    LuaProcess *process = context;
    uintptr_t ident = 0;
    const uintptr_t exported = module_address(module, "lua_newstate");
    const uintptr_t address = exported ? exported : find_hidden(module, &ident);
    if (!address) {
        return false;
    }
    if (module_address(module, "luaJIT_setmode")) {
        note_series(process, OTHER_SERIES);
        return false; /* LuaJIT has an adapter of its own */
    }
    const Version version =
        read_version(module, exported ? module_address(module, "lua_ident") : ident);
    if (exported) {
        note_series(process, version.layout ? version.layout->series : OTHER_SERIES);
    }
    seam_runtime_register(
        &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                           .name = "Lua",
                           .version = version.text,
                           .address = address,
                           .language = LUA_ADAPTER_NAME,
                           .capabilities = version.layout ? SEAM_OPENS_SCRIPTS : 0});
    if (version.layout) {
        add_build(process, module, &version);
    } else if (version.text[0]) {
        warn_of_unknown_version("Lua", version.text, "Lua " LUA_RELEASES);
    } else {
        warn_of_native_stacks("Lua", "",
                              "it does not say which release it is. Link it with -Wl,-E, so that "
                              "it keeps and exports lua_ident.");
    }
    return version.layout != NULL;
}
