/* What calibration learns of one compiled copy of Lua, which may have no symbols but its API. */
#pragma once

#include <stdatomic.h>

#include "api.h"
#include "kit/hosts.h"
#include "objects.h"

enum {
    MAX_BUILDS = 4, /* in one process; one more replaces the oldest */
    BUILD_MAX_CALL_SITES = 16,
    BUILD_HEAP_SIZE = 256 << 10,
    BUILD_VERSION_SIZE = 16
};

/* Where the interpreter keeps a variable: a kept register, or after those a word of its frame. */
typedef int Place;
enum { PLACE_UNKNOWN = -1, PLACE_COUNT = SEAM_KEPT_REGISTERS + 2048 }; /* enough for -O0 */

/* Where Lua cannot be called, samples take the place of calibration (votes.h). */
enum { VOTED_PLACES = SEAM_KEPT_REGISTERS + 32 }; /* an optimized interpreter's frame is smaller */

typedef struct Votes {
    bool are_taken;
    uint32_t sample_count;
    uint32_t lead;
    uint32_t for_thread[VOTED_PLACES];
} Votes;

typedef struct LuaBuild {
    uintptr_t module_start;
    uintptr_t module_end;
    char version[BUILD_VERSION_SIZE];
    LuaLayout layout;
    Votes votes;
    _Atomic int64_t until_measure; /* threads may lose each other's time, which does no harm */

    _Atomic uintptr_t interpreter; /* luaV_execute; zero until the rest is filled in */
    uintptr_t resume;              /* lua_resume */
    uintptr_t code_start;
    uintptr_t code_end;
    Place thread_place;
    Place call_place;
    Place pc_place;
    bool sees_protected_calls;
    /* Where a new state's first protected call returns to, and how far from its jmp_buf that is. */
    _Atomic uintptr_t new_state_return;
    ptrdiff_t return_distance;
    /* The instructions that call C functions. One that ends in a tail call leaves only these. */
    uintptr_t call_sites[BUILD_MAX_CALL_SITES];
    size_t call_site_count;
    /* The global state of a private Lua, in which the standard functions keep their true names. */
    uintptr_t pristine;
    /* For counting calls. The first is set only then. */
    uintptr_t hook;
    atomic_bool has_warned_of_hook;
    void (*lua_pushstring)(lua_State *state, const char *text);
    uintptr_t pcall;
    uintptr_t xpcall;
    uintptr_t debug_sethook;
    uintptr_t debug_gethook;
    uintptr_t chunk_texts; /* see common/chunk_texts.h */
    char *heap;            /* of the private state: BUILD_HEAP_SIZE bytes */
} LuaBuild;

enum { OTHER_SERIES = 1 }; /* LuaJIT, or a Lua that we cannot read */

/* The adapter's context. */
typedef struct LuaProcess {
    LuaBuild builds[MAX_BUILDS];
    size_t count;     /* of those that it has ever loaded */
    LuaBuild *newest; /* one that has just been recognized, for the hook */
    /* A library's calls to its own API may bind to another Lua, and calibration would then crash.
     */
    unsigned first_series; /* or OTHER_SERIES */
    bool has_several_series;
} LuaProcess;

/* For a hook, which Lua has called, and so finds its objects whole. */
static inline LuaVm build_own_vm(const LuaBuild *build) {
    return (LuaVm){&own_memory, &build->layout};
}

static inline bool build_has_code(const LuaBuild *build, uintptr_t address) {
    return address >= build->code_start && address < build->code_end;
}

/* Marks Lua's code. The interpreter's object file may come after the last that exports anything. */
static inline void build_mark_code(LuaBuild *build, uintptr_t interpreter) {
    if (build->code_start < build->code_end) {
        build->code_end = interpreter < build->code_end ? build->code_end : interpreter + 1;
        seam_code_mark(build->code_start, build->code_end, SEAM_LAYER_RUNTIME);
    }
}

/* How many places a native frame has, up to `most`. */
static inline Place count_places(const SeamWalk *walk, size_t frame, Place most) {
    return (Place)host_variable_count(walk, frame, (size_t)most - SEAM_KEPT_REGISTERS);
}

static inline uintptr_t place_read(const SeamWalk *walk, size_t frame, Place place) {
    return place == PLACE_UNKNOWN ? 0 : host_variable(walk, frame, (size_t)place);
}

static inline bool build_is_call_site(const LuaBuild *build, uintptr_t pc) {
    for (size_t i = 0; i < build->call_site_count; i++) {
        if (build->call_sites[i] == pc) {
            return true;
        }
    }
    return false;
}

/* Whether an object belongs to calibration's private state. */
static inline bool build_owns(const LuaBuild *build, uintptr_t address) {
    return address - (uintptr_t)build->heap < BUILD_HEAP_SIZE;
}
