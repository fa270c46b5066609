/* Recognizes Lua in a module, and keeps the builds that this process has loaded. */
#include <string.h>

#include "adapter.h"
#include "build.h"

enum { MAX_BUILDS = 4 }; /* one more replaces the oldest */

static LuaBuild builds[MAX_BUILDS];
static _Alignas(16) char heaps[MAX_BUILDS][BUILD_HEAP_SIZE];
static size_t attach_count;
/* A library's calls to its own API may bind to such a Lua, and calibration would then crash. */
static bool has_seen_unknown_lua;

static void walk_builds(SeamWalk *walk, void *context) {
    (void)context;
    for (size_t i = 0; i < MAX_BUILDS && i < attach_count; i++) {
        build_walk(&builds[i], walk);
    }
}

static void walk_copies(SeamWalk *walk, void *state) {
    LuaBuild *copies = state;
    for (size_t i = 0; i < MAX_BUILDS; i++) {
        copies[i].check_hook = NULL; /* it is the program's code */
        build_walk(&copies[i], walk);
    }
}

const SeamRemoteWalker builds_remote_walker = {
    .name = LUA_ADAPTER_NAME, .state_size = sizeof builds, .walk = walk_copies};

const LuaBuild *builds_find(uintptr_t address) {
    for (size_t i = 0; i < MAX_BUILDS; i++) {
        if (build_has_code(&builds[i], address)) {
            return &builds[i];
        }
    }
    return NULL;
}

bool builds_own(uintptr_t address) {
    return address - (uintptr_t)heaps < sizeof heaps;
}

/* Copies "5.4.4" out of lua_ident, which starts "$LuaVersion: Lua 5.4.4  Copyright". */
static void copy_version(const SeamModule *module, char *version, size_t capacity) {
    char ident[32];
    read_string(module_memory(module), (uintptr_t)seam_module_symbol(module, "lua_ident"), ident,
                sizeof ident);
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
    const bool is_known =
        strlen(version) == sizeof series && strncmp(version, series, sizeof series - 1) == 0 &&
        release >= LUA_ADAPTER_FIRST_RELEASE && release <= LUA_ADAPTER_LAST_RELEASE;
    return is_known ? release : 0;
}

void build_warn(const char *version, const char *cause) {
    char message[256];
    char *end = stpcpy(message, version[0] ? "Lua " : "This Lua");
    stpcpy(stpcpy(stpcpy(end, version), " has native stacks only: "), cause);
    seam_warn(message);
}

/* A build that lay where this module lies has been unloaded. */
static LuaBuild *choose_slot(const SeamModule *module) {
    for (size_t i = 0; i < MAX_BUILDS && i < attach_count; i++) {
        if (builds[i].code_start < module->end && module->start < builds[i].code_end) {
            return &builds[i];
        }
    }
    if (attach_count == 0) {
        seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                                 .walk = walk_builds,
                                                 .remote = LUA_ADAPTER_NAME,
                                                 .remote_state = builds});
    }
    return &builds[attach_count++ % MAX_BUILDS];
}

static bool add_build(const SeamModule *module, int release) {
    LuaBuild *build = choose_slot(module);
    build->heap = heaps[build - builds];
    build->check_hook = NULL;
    build->control_offset = thread_control_offset(release);
    if (!build_calibrate(build, module)) {
        return false;
    }
    if (seam_wants_calls() || seam_wants_allocations()) {
        build_intercept(build, module);
    }
    return true;
}

int build_register(const SeamModule *module, SeamWalker *walk, void *context,
                   char version[BUILD_VERSION_SIZE]) {
    memset(version, 0, BUILD_VERSION_SIZE);
    copy_version(module, version, BUILD_VERSION_SIZE);
    const int release = known_release(version);
    seam_runtime_register(
        &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                           .walk = release ? walk : NULL,
                           .context = context,
                           .name = "Lua",
                           .version = version,
                           .address = (uintptr_t)seam_module_symbol(module, "lua_newstate"),
                           .opens_scripts = release != 0});
    if (!release) {
        build_warn(version, "Seam reads Lua " LUA_ADAPTER_RELEASES ".");
    }
    return release;
}

void lua_adapter_attach(const SeamModule *module) {
    char version[BUILD_VERSION_SIZE];
    if (!seam_module_symbol(module, "lua_newstate")) {
        return;
    }
    /* LuaJIT has an adapter of its own. */
    const int release = seam_module_symbol(module, "luaJIT_setmode")
                            ? 0
                            : build_register(module, NULL, NULL, version);
    if (!release) {
        has_seen_unknown_lua = true;
    } else if (has_seen_unknown_lua) {
        build_warn(version, "it shares its process with another version of Lua.");
    } else if (!add_build(module, release)) {
        build_warn(version,
                   "this build lacks part of Lua's C API or its unwind tables, or is modified.");
    }
}
