/*
 * Lua in another process, where no private state can be run to calibrate. The samples show the
 * same: the interpreter is the outermost function that has a register pointing into the bytecode of
 * a call that it also holds. The functions that it calls only inherit that register.
 */
#include <string.h>

#include "build.h"
#include "objects.h"

enum {
    PLACES = SEAM_KEPT_REGISTERS + 32, /* an optimized interpreter's frame is smaller */
    SAMPLES_A_VOTE = 16,               /* once there have been that many votes */
    PATIENCE = 200,                    /* samples in Lua's code that show no interpreter */
    SURE_LEAD = 6,                     /* of the interpreter over all other functions, in votes */
};

typedef struct Observed {
    LuaBuild build;
    uintptr_t start; /* of the module */
    uintptr_t end;
    char version[BUILD_VERSION_SIZE];
    uint32_t sample_count;
    uint32_t lead;
    uint32_t thread_votes[PLACES];
} Observed;

static Place count_places(const SeamWalk *walk, size_t frame) {
    const size_t words = (walk->native[frame + 1].sp - walk->native[frame].sp) / sizeof(uintptr_t);
    return words < PLACES - SEAM_KEPT_REGISTERS ? SEAM_KEPT_REGISTERS + (Place)words : PLACES;
}

static bool has_pc_in(const SeamWalk *walk, size_t frame, const LuaProto *proto) {
    for (Place place = 0; place < SEAM_KEPT_REGISTERS; place++) {
        if (place_read(walk, frame, place) - proto->code <=
            proto->code_size * sizeof(LuaInstruction)) {
            return true;
        }
    }
    return false;
}

/* The slot of the Lua function that a native frame is running, or zero. */
static uintptr_t find_running(const SeamWalk *walk, size_t frame) {
    const SeamMemory *memory = walk->memory;
    for (Place place = 0; place < count_places(walk, frame); place++) {
        const uintptr_t address = place_read(walk, frame, place);
        LuaCall call;
        LuaValue function;
        LuaProto proto;
        if (is_object_address(address) && READ(memory, address, &call) &&
            !(call.status & CALL_IS_C) && READ(memory, call.function, &function) &&
            proto_read(memory, value_proto(memory, function), &proto) &&
            has_pc_in(walk, frame, &proto)) {
            return call.function;
        }
    }
    return 0;
}

/* A place may hold the main thread by chance, which only a frame in a coroutine shows. */
static void vote_on_thread(Observed *observed, const SeamWalk *walk, size_t frame) {
    const uintptr_t slot = find_running(walk, frame);
    Place *winner = &observed->build.thread_place;
    for (Place place = 0; slot && place < count_places(walk, frame); place++) {
        LuaThread thread;
        bool is_main = false;
        if (thread_read(walk->memory, place_read(walk, frame, place), &thread, &is_main) &&
            slot >= thread.stack && slot < thread.stack_end) {
            observed->thread_votes[place]++;
        }
    }
    for (Place place = 0; place < PLACES; place++) {
        const uint32_t most = *winner == PLACE_UNKNOWN ? 0 : observed->thread_votes[*winner];
        *winner = observed->thread_votes[place] > most ? place : *winner;
    }
}

static uintptr_t find_interpreter(const Observed *observed, const SeamWalk *walk) {
    for (size_t frame = walk->native_count - 1; frame-- > 0;) {
        const uintptr_t function = walk->native[frame].function;
        if (function >= observed->start && function < observed->end && find_running(walk, frame)) {
            return function;
        }
    }
    return 0;
}

static void adopt_interpreter(Observed *observed, uintptr_t function) {
    LuaBuild *build = &observed->build;
    build->interpreter = function;
    build->thread_place = PLACE_UNKNOWN;
    /* Its object file may come after the last that exports anything. */
    build->code_end = function < build->code_end ? build->code_end : function + 1;
    seam_code_mark(build->code_start, build->code_end, SEAM_LAYER_RUNTIME);
    observed->sample_count = 0;
    memset(observed->thread_votes, 0, sizeof observed->thread_votes);
}

/*
 * The heap is read after the registers, so one sample can miss the interpreter and show a function
 * that it calls. The leader serves until the vote is over, as a blocked thread gives no second one.
 */
static void vote_on_interpreter(Observed *observed, const SeamWalk *walk) {
    const LuaBuild *build = &observed->build;
    const uintptr_t function = find_interpreter(observed, walk);
    if (function && function != build->interpreter && observed->lead > 1) {
        observed->lead--;
    } else if (function && function != build->interpreter) {
        adopt_interpreter(observed, function);
        observed->lead = 1;
    } else if (function && ++observed->lead == SURE_LEAD) {
        seam_code_mark(function, function + 1, SEAM_LAYER_SCRIPT);
    }
    if (!build->interpreter && build_has_code(build, walk->native[0].pc) &&
        ++observed->sample_count == PATIENCE) {
        build_warn(observed->version,
                   "its interpreter was not found from outside. Either no script "
                   "ran, or it was built without optimization.");
    }
}

static void walk_observed(SeamWalk *walk, void *context) {
    Observed *observed = context;
    const LuaBuild *build = &observed->build;
    if (observed->lead < SURE_LEAD) {
        vote_on_interpreter(observed, walk);
    }
    const uint32_t count = build->interpreter ? observed->sample_count++ : 0;
    if (build->interpreter && (count < SAMPLES_A_VOTE || count % SAMPLES_A_VOTE == 0)) {
        for (size_t frame = 0; frame + 1 < walk->native_count; frame++) {
            if (walk->native[frame].function == build->interpreter) {
                vote_on_thread(observed, walk, frame);
                break;
            }
        }
    }
    build_walk(build, walk);
}

/* The registers are older than the calls that are read, so they must not say which one runs. */
static void attach(const SeamModule *module, void *context) {
    Observed *observed = context;
    LuaBuild *build = &observed->build;
    if (!seam_module_symbol(module, "lua_newstate") ||
        seam_module_symbol(module, "luaJIT_setmode") ||
        !build_register(module, walk_observed, observed, observed->version) ||
        observed->start == module->start) {
        return;
    }
    observed->start = module->start;
    observed->end = module->end;
    build->interpreter = 0;
    observed->lead = 0;
    build->thread_place = build->call_place = build->pc_place = PLACE_UNKNOWN;
    build->resume = (uintptr_t)seam_module_symbol(module, "lua_resume");
    api_code_range(module, &build->code_start, &build->code_end);
    const uintptr_t load = (uintptr_t)seam_module_symbol(module, "lua_load");
    seam_code_mark(build->code_start, build->code_end, SEAM_LAYER_RUNTIME);
    seam_code_mark(load, load + 1, SEAM_LAYER_COMPILER);
}

const SeamObserver lua_adapter_observer = {
    .size = sizeof(SeamObserver),
    .attach = attach,
    .context_size = sizeof(Observed),
    .remote_walkers = (const SeamRemoteWalker *const[]){&builds_remote_walker, NULL}};
