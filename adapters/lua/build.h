/* What calibration learns of one compiled copy of Lua, which may have no symbols but its API. */
#pragma once

#include "api.h"

enum { BUILD_MAX_CALL_SITES = 16, BUILD_HEAP_SIZE = 256 << 10, BUILD_VERSION_SIZE = 16 };

/* Where the interpreter keeps a variable: a kept register, or after those a word of its frame. */
typedef int Place;
enum { PLACE_UNKNOWN = -1, PLACE_COUNT = SEAM_KEPT_REGISTERS + 2048 }; /* enough for -O0 */

typedef struct LuaBuild {
    _Atomic uintptr_t interpreter; /* luaV_execute; zero until the rest is filled in */
    uintptr_t resume;              /* lua_resume */
    uintptr_t code_start;
    uintptr_t code_end;
    Place thread_place;
    Place call_place;
    Place pc_place;
    bool sees_protected_calls;
    /* The instructions that call C functions. One that ends in a tail call leaves only these. */
    uintptr_t call_sites[BUILD_MAX_CALL_SITES];
    size_t call_site_count;
    /* The global state of a private Lua, in which the standard functions keep their true names. */
    uintptr_t pristine;
    /* For counting calls. The first is set only then. */
    bool (*check_hook)(const SeamMemory *memory, const struct LuaBuild *build, uintptr_t thread);
    size_t control_offset; /* of a thread's LuaThreadControl */
    LuaSetHook *lua_sethook;
    uintptr_t pcall;
    uintptr_t xpcall;
    uintptr_t debug_sethook;
    uintptr_t debug_gethook;
    char *heap; /* of the private state: BUILD_HEAP_SIZE bytes */
} LuaBuild;

/*
 * Registers a module's Lua. Returns the last number of its version if Seam reads that. If not, it
 * warns, leaves the walker out, and returns zero.
 */
int build_register(const SeamModule *module, SeamWalker *walk, void *context,
                   char version[BUILD_VERSION_SIZE]);

/* Says why it has native stacks only. */
void build_warn(const char *version, const char *cause);

/*
 * Runs a private Lua state to fill `build` in and mark the VM's code. Returns false if it cannot.
 */
bool build_calibrate(LuaBuild *build, const SeamModule *module);

/* Adds the Lua frames of this build to a sample. */
void build_walk(const LuaBuild *build, SeamWalk *walk);

/* Has each state that the module makes from now on count calls and report blocks, as is wanted. */
void build_intercept(LuaBuild *build, const SeamModule *module);

/* For a state that is being made. */
void build_report_allocations(const LuaBuild *build, lua_State *state);

/* Does build_walk for each build of another process. */
extern const SeamRemoteWalker builds_remote_walker;

/* The build that has code at an address, or NULL. */
const LuaBuild *builds_find(uintptr_t address);

/* Whether an object belongs to one of calibration's private states. */
bool builds_own(uintptr_t address);

static inline bool build_has_code(const LuaBuild *build, uintptr_t address) {
    return address >= build->code_start && address < build->code_end;
}

static inline uintptr_t place_read(const SeamWalk *walk, size_t frame, Place place) {
    uintptr_t value = 0;
    if (place < SEAM_KEPT_REGISTERS) {
        return place == PLACE_UNKNOWN ? 0 : seam_walk_register(walk, frame, (unsigned)place);
    }
    const uintptr_t address =
        walk->native[frame].sp + (size_t)(place - SEAM_KEPT_REGISTERS) * sizeof value;
    return walk->memory->read(walk->memory, address, &value, sizeof value) ? value : 0;
}

static inline bool build_is_call_site(const LuaBuild *build, uintptr_t pc) {
    for (size_t i = 0; i < build->call_site_count; i++) {
        if (build->call_sites[i] == pc) {
            return true;
        }
    }
    return false;
}
