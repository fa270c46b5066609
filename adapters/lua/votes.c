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

static bool holds(const SeamWalk *walk, size_t frame, uintptr_t value) {
    for (Place place = 0; place < count_places(walk, frame, VOTED_PLACES); place++) {
        if (place_read(walk, frame, place) == value) {
            return true;
        }
    }
    return false;
}

/* The function that a word leads to, if that is a call's record. In 5.1 it is to be a closure. */
static LuaValue function_at(const LuaVm *vm, uintptr_t word) {
    static const LuaThread unknown;
    LuaCall call;
    if (vm->layout->thread_calls) {
        return (LuaValue){word, TYPE_FUNCTION};
    }
    return call_read(vm, &unknown, word, &call) && !call.is_c ? call_function(vm, &unknown, &call)
                                                              : (LuaValue){0};
}

/* The closure that a native frame is running, or zero. */
static uintptr_t find_running(const LuaVm *vm, const SeamWalk *walk, size_t frame) {
    /* An interpreter whose pc is in the call's record has that record in a register. */
    const bool has_pc = !vm->layout->saves_every_pc;
    const Place count = has_pc ? count_places(walk, frame, VOTED_PLACES) : SEAM_KEPT_REGISTERS;
    for (Place place = 0; place < count; place++) {
        const uintptr_t word = place_read(walk, frame, place);
        const LuaValue function = is_object_address(word) ? function_at(vm, word) : (LuaValue){0};
        LuaProto proto;
        if (proto_read(vm, value_code(vm, function).proto, &proto) &&
            (has_pc ? has_pc_in(walk, frame, &proto) : holds(walk, frame, function.value))) {
            return function.value;
        }
    }
    return 0;
}

static bool runs_closure(const LuaVm *vm, uintptr_t address, uintptr_t closure) {
    enum { SEARCHED_CALLS = 32 };
    LuaThread thread;
    if (!lua_thread_read(vm, address, &thread)) {
        return false;
    }
    LuaCall call = {.previous = thread.call};
    for (int i = 0;
         i < SEARCHED_CALLS && call.previous && call_read(vm, &thread, call.previous, &call); i++) {
        if (call_function(vm, &thread, &call).value == closure) {
            return true;
        }
    }
    return false;
}

/* A place may hold the main thread by chance, which only a frame in a coroutine shows. */
static void vote_on_thread(LuaBuild *build, const SeamWalk *walk, size_t frame) {
    const LuaVm vm = {walk->memory, &build->layout};
    const uintptr_t closure = find_running(&vm, walk, frame);
    Place *winner = &build->thread_place;
    for (Place place = 0; closure && place < count_places(walk, frame, VOTED_PLACES); place++) {
        build->votes.for_thread[place] +=
            runs_closure(&vm, place_read(walk, frame, place), closure);
    }
    for (Place place = 0; place < VOTED_PLACES; place++) {
        const uint32_t most = *winner == PLACE_UNKNOWN ? 0 : build->votes.for_thread[*winner];
        *winner = build->votes.for_thread[place] > most ? place : *winner;
    }
}

static uintptr_t find_interpreter(const LuaBuild *build, const SeamWalk *walk) {
    const LuaVm vm = {walk->memory, &build->layout};
    for (size_t frame = walk->native_count - 1; frame-- > 0;) {
        const uintptr_t function = walk->native[frame].function;
        if (function >= build->module_start && function < build->module_end &&
            find_running(&vm, walk, frame)) {
            return function;
        }
    }
    return 0;
}

static void adopt_interpreter(LuaBuild *build, uintptr_t function) {
    build->interpreter = function;
    build->thread_place = PLACE_UNKNOWN;
    build_mark_code(build, function);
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
                              "its interpreter was not found. Either no script ran, or it was "
                              "built without optimization.");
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
    build_mark_code(build, 0);
    mark_function(module_address(module, "lua_load"), SEAM_LAYER_COMPILER);
}
