#include "votes.h"

#include "kit/hosts.h"
#include "kit/modules.h"
#include "kit/warnings.h"
#include "objects.h"

enum {
    SAMPLES_A_VOTE = 16, /* once there have been that many votes */
    PATIENCE = 200,      /* samples in Lua's code that show no interpreter */
    SURE_LEAD = 6,       /* of the interpreter over all other functions, in votes */
};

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
    for (Place place = 0; place < count_places(walk, frame, VOTED_PLACES); place++) {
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
static void vote_on_thread(LuaBuild *build, const SeamWalk *walk, size_t frame) {
    const uintptr_t slot = find_running(walk, frame);
    Place *winner = &build->thread_place;
    for (Place place = 0; slot && place < count_places(walk, frame, VOTED_PLACES); place++) {
        LuaThread thread;
        bool is_main = false;
        if (lua_thread_read(walk->memory, place_read(walk, frame, place), &thread, &is_main) &&
            slot >= thread.stack && slot < thread.stack_end) {
            build->votes.for_thread[place]++;
        }
    }
    for (Place place = 0; place < VOTED_PLACES; place++) {
        const uint32_t most = *winner == PLACE_UNKNOWN ? 0 : build->votes.for_thread[*winner];
        *winner = build->votes.for_thread[place] > most ? place : *winner;
    }
}

static uintptr_t find_interpreter(const LuaBuild *build, const SeamWalk *walk) {
    for (size_t frame = walk->native_count - 1; frame-- > 0;) {
        const uintptr_t function = walk->native[frame].function;
        if (function >= build->module_start && function < build->module_end &&
            find_running(walk, frame)) {
            return function;
        }
    }
    return 0;
}

static void adopt_interpreter(LuaBuild *build, uintptr_t function) {
    build->interpreter = function;
    build->thread_place = PLACE_UNKNOWN;
    /* Its object file may come after the last that exports anything. */
    build->code_end = function < build->code_end ? build->code_end : function + 1;
    seam_code_mark(build->code_start, build->code_end, SEAM_LAYER_RUNTIME);
    build->votes.sample_count = 0;
    memset(build->votes.for_thread, 0, sizeof build->votes.for_thread);
}

/*
 * The heap is read after the registers, so one sample can miss the interpreter and show a function
 * that it calls. The leader serves until the vote is over, as a blocked thread gives no second one.
 */
static void vote_on_interpreter(LuaBuild *build, const SeamWalk *walk) {
    const uintptr_t function = find_interpreter(build, walk);
    if (function && function != build->interpreter && build->votes.lead > 1) {
        build->votes.lead--;
    } else if (function && function != build->interpreter) {
        adopt_interpreter(build, function);
        build->votes.lead = 1;
    } else if (function && ++build->votes.lead == SURE_LEAD) {
        mark_function(function, SEAM_LAYER_SCRIPT);
    }
    if (!build->interpreter && build_has_code(build, walk->native[0].pc) &&
        ++build->votes.sample_count == PATIENCE) {
        warn_of_native_stacks("Lua", build->version,
                              "its interpreter was not found from outside. Either no script "
                              "ran, or it was built without optimization.");
    }
}

void lua_vote(LuaBuild *build, const SeamWalk *walk) {
    if (build->votes.lead < SURE_LEAD) {
        vote_on_interpreter(build, walk);
    }
    const uint32_t count = build->interpreter ? build->votes.sample_count++ : 0;
    if (build->interpreter && (count < SAMPLES_A_VOTE || count % SAMPLES_A_VOTE == 0)) {
        const size_t frame = host_running(walk, 0, walk->native_count, build->interpreter);
        if (frame + 1 < walk->native_count) {
            vote_on_thread(build, walk, frame);
        }
    }
}

/* The registers are older than the calls that are read, so they must not say which one runs. */
void lua_begin_votes(LuaBuild *build, const SeamModule *module) {
    build->votes.are_taken = true;
    build->thread_place = build->call_place = build->pc_place = PLACE_UNKNOWN;
    seam_code_mark(build->code_start, build->code_end, SEAM_LAYER_RUNTIME);
    mark_function(module_address(module, "lua_load"), SEAM_LAYER_COMPILER);
}
