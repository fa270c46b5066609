/*
 * Finds the interpreter loop and the collector in a binary that has no names for them, by running
 * a private state and unwinding from its callbacks. The state has its own heap, and shares nothing
 * with the program's. The dynamic linker's lock keeps this to one thread at a time.
 */
#include "calibrate.h"

#include <string.h>

#include "kit/modules.h"
#include "objects.h"

enum { MAX_FRAMES = 64, MAX_COLLECTOR_FUNCTIONS = 64 };

/* The frames from the Lua function that called us back, out to the one that we last called. */
typedef struct Stack {
    size_t first; /* the index of that innermost one in its walk */
    uintptr_t functions[MAX_FRAMES];
    size_t count;
} Stack;

typedef struct Calibration {
    LuaBuild *build;
    const SeamModule *module;
    LuaApi api;
    size_t heap_used;
    bool is_collecting; /* only the collector frees memory now */
    bool is_closing;
    uintptr_t collector_functions[MAX_COLLECTOR_FUNCTIONS];
    size_t collector_function_count;
    Stack direct_call; /* of the probe, called from C with no interpreter between */
    uintptr_t interpreter;
    uint8_t thread_votes[PLACE_COUNT];
    uint8_t call_votes[PLACE_COUNT];
    uint8_t pc_votes[PLACE_COUNT];
} Calibration;

static Calibration calibration;

static bool is_lua_code(const SeamNativeFrame *frame) {
    return frame->function >= calibration.module->start &&
           frame->function < calibration.module->end;
}

static Stack find_lua_frames(const SeamWalk *walk) {
    Stack stack = {0};
    while (stack.first < walk->native_count && !is_lua_code(&walk->native[stack.first])) {
        stack.first++;
    }
    for (size_t i = stack.first;
         i < walk->native_count && stack.count < MAX_FRAMES && is_lua_code(&walk->native[i]); i++) {
        stack.functions[stack.count++] = walk->native[i].function;
    }
    return stack;
}

/* ---- The collector ---- */

static void note_collector_function(uintptr_t function) {
    for (size_t i = 0; i < calibration.collector_function_count; i++) {
        if (calibration.collector_functions[i] == function) {
            return;
        }
    }
    if (calibration.collector_function_count < MAX_COLLECTOR_FUNCTIONS) {
        calibration.collector_functions[calibration.collector_function_count++] = function;
    }
}

/*
 * The collector's functions end in tail calls, so any of them can be its outermost frame. Note all
 * but the two next to the allocator, which also serve growing stacks and tables.
 */
static void note_collector(SeamWalk *walk, void *unused) {
    enum { SHARED_FRAMES = 2 };
    (void)unused;
    Stack stack = find_lua_frames(walk);
    /* lua_close ends in a tail call, so the function to know it by has no name. */
    if (calibration.is_closing && stack.count > 0) {
        seam_teardown_mark(stack.functions[stack.count - 1]);
        calibration.is_closing = false;
    }
    if (stack.count > 0 &&
        stack.functions[stack.count - 1] == (uintptr_t)calibration.api.lua_newuserdata) {
        stack.count--;
    }
    for (size_t i = SHARED_FRAMES; i < stack.count; i++) {
        note_collector_function(stack.functions[i]);
    }
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    enum { ALIGNMENT = 16 };
    (void)context;
    if (size == 0 && block && calibration.is_collecting) {
        seam_walk_here(note_collector, NULL);
    }
    if (size == 0 || size > BUILD_HEAP_SIZE - calibration.heap_used) {
        return NULL;
    }
    void *fresh = calibration.build->heap + calibration.heap_used;
    calibration.heap_used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return block ? memcpy(fresh, block, old_size < size ? old_size : size) : fresh;
}

/* Lua only counts a userdata's bytes, so these make it collect without touching much memory. */
static void make_garbage(lua_State *state, int count, int kept_per_garbage) {
    enum { SIZE = 512 };
    for (int i = 0; i < count; i++) {
        for (int kept = 0; kept <= kept_per_garbage; kept++) {
            calibration.api.lua_newuserdata(state, SIZE, 0);
        }
        calibration.api.lua_settop(state, -2);
    }
}

/* Runs steps, full collections and changes of mode; growth brings on major and "bad" ones. */
static int exercise_collector(lua_State *state) {
    enum { ROUNDS = 20, KEPT_PER_GARBAGE = 5 };
    const LuaLayout *layout = &calibration.build->layout;
    const int modes[] = {layout->gc_incremental, layout->gc_generational};
    const LuaApi *api = &calibration.api;
    if (!api->lua_checkstack(state, ROUNDS * KEPT_PER_GARBAGE + 2)) {
        return 0;
    }
    calibration.is_collecting = true;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (modes[i]) {
            api->lua_gc(state, modes[i], 0, 0, 0);
        }
        make_garbage(state, 2 * ROUNDS, 0);
        api->lua_gc(state, GC_COLLECT, 0);
        make_garbage(state, 1, 0);
    }
    make_garbage(state, ROUNDS, KEPT_PER_GARBAGE);
    calibration.is_collecting = false;
    return 0;
}

/* ---- The interpreter ---- */

/* Calls its arguments, a light C function and a C closure, in each way that the VM can. */
static const char probing_script[] =
    "local function try(probe)\n"
    "  probe()\n"
    "  for _ in probe do end\n"
    "  local object = setmetatable({}, {__index = probe, __concat = probe})\n"
    "  local _ = object.field, object .. ''\n"
    "  return probe()\n"
    "end\n"
    "local light, closure = ...\n"
    /* In another thread too: a register may hold the main one only because its caller left it. */
    "light() try(light) coroutine.wrap(try)(closure)\n";

/*
 * Puts the standard functions that no library lists where lua_library_name will find them, and
 * removes second names. A host may have left any library out.
 */
static const char naming_script[] =
    "for _, step in ipairs{\n"
    "  function() if math.atan2 == math.atan then math.atan2 = nil end end,\n"
    "  function() math.mod, string.gfind = nil end,\n"
    "  function() if loadstring == load then loadstring = nil end end,\n"
    "  function() _G['ipairs '] = ipairs{} end,\n"
    "  function() _G['string.gmatch'] = string.gmatch('', '') end,\n"
    "  function() _G['coroutine.wrap'] = coroutine.wrap(function() end) end,\n"
    "  function() _G['utf8.codes'] = utf8.codes('') end,\n"
    "  function()\n"
    "    _G['io.lines'] = io.stdin:lines()\n"
    "    _G['file:__gc'] = getmetatable(io.stdin).__gc\n"
    "    for key, method in pairs(getmetatable(io.stdin).__index) do\n"
    "      _G['file:' .. key] = method\n"
    "    end\n"
    "  end} do pcall(step) end\n";

/* Going inward, the interpreter's is the first frame that a direct call does not have. */
static uintptr_t find_interpreter(const Stack *direct, const Stack *interpreted) {
    size_t shared = 0;
    while (shared < direct->count && shared < interpreted->count &&
           direct->functions[direct->count - 1 - shared] ==
               interpreted->functions[interpreted->count - 1 - shared]) {
        shared++;
    }
    return shared > 0 && shared < interpreted->count
               ? interpreted->functions[interpreted->count - 1 - shared]
               : 0;
}

static bool is_in_its_code(const LuaVm *vm, const LuaThread *thread, const LuaCall *call) {
    LuaProto proto;
    return proto_read(vm, call_code(vm, thread, call).proto, &proto) &&
           call->saved_pc - proto.code <= proto.code_size * sizeof(LuaInstruction);
}

static void vote_on_places(const SeamWalk *walk, size_t frame, lua_State *state) {
    const LuaVm vm = {walk->memory, &calibration.build->layout};
    LuaThread thread;
    LuaCall callee;
    LuaCall call;
    /* These fail for a Lua whose structs are not its release's. */
    if (!lua_thread_read(&vm, (uintptr_t)state, &thread) ||
        !call_read(&vm, &thread, thread.call, &callee) || !callee.is_c ||
        !call_read(&vm, &thread, callee.previous, &call) || !is_in_its_code(&vm, &thread, &call)) {
        return;
    }
    const Place count = count_places(walk, frame, PLACE_COUNT);
    for (Place place = 0; place < count; place++) {
        const uintptr_t value = place_read(walk, frame, place);
        calibration.thread_votes[place] += value == (uintptr_t)state;
        calibration.call_votes[place] += value == callee.previous;
        calibration.pc_votes[place] += value == call.saved_pc;
    }
}

static Place elect(const uint8_t votes[PLACE_COUNT]) {
    Place winner = 0;
    for (Place place = 1; place < PLACE_COUNT; place++) {
        winner = votes[place] > votes[winner] ? place : winner;
    }
    return votes[winner] ? winner : PLACE_UNKNOWN;
}

static void study_probe_call(SeamWalk *walk, void *state) {
    LuaBuild *build = calibration.build;
    const Stack stack = find_lua_frames(walk);
    if (stack.count == 0) {
        return;
    }
    const uintptr_t site = walk->native[stack.first].pc;
    if (!build_is_call_site(build, site) && build->call_site_count < BUILD_MAX_CALL_SITES) {
        build->call_sites[build->call_site_count++] = site;
    }
    if (calibration.direct_call.count == 0) {
        calibration.direct_call = stack;
        return;
    }
    if (!calibration.interpreter) {
        calibration.interpreter = find_interpreter(&calibration.direct_call, &stack);
    }
    size_t depth = 0;
    while (depth < stack.count && stack.functions[depth] != calibration.interpreter) {
        depth++;
    }
    if (depth + 1 < stack.count) {
        vote_on_places(walk, stack.first + depth, state);
    }
}

static int probe(lua_State *state) {
    seam_walk_here(study_probe_call, state);
    return 0;
}

static int exercise_interpreter(lua_State *state) {
    const LuaApi *api = &calibration.api;
    lua_api_open_libraries(api, calibration.module, state);
    api->lua_pushcclosure(state, probe, 0);
    api->lua_call(state, 0, 0, 0, NULL);

    api->luaL_loadstring(state, probing_script);
    api->lua_pushcclosure(state, probe, 0);
    api->lua_newuserdata(state, 0, 0);
    api->lua_pushcclosure(state, probe, 1);
    api->lua_call(state, 2, 0, 0, NULL);

    api->luaL_loadstring(state, naming_script);
    api->lua_call(state, 0, 0, 0, NULL);
    return 0;
}

/* A new state that has run `exercise`. An error in it only leaves less learned. */
static lua_State *run(LuaCFunction *exercise) {
    calibration.heap_used = 0;
    lua_State *state = calibration.api.lua_newstate(allocate, NULL, 0);
    if (!state) {
        return NULL;
    }
    calibration.api.lua_pushcclosure(state, exercise, 0);
    calibration.api.lua_pcall(state, 0, 0, 0, 0, NULL);
    calibration.is_collecting = false;
    return state;
}

static void mark_code(LuaBuild *build, const SeamModule *module) {
    build_mark_code(build, calibration.interpreter);
    mark_function(calibration.interpreter, SEAM_LAYER_SCRIPT);
    mark_function(module_address(module, "lua_load"), SEAM_LAYER_COMPILER);
    for (size_t i = 0; i < calibration.collector_function_count; i++) {
        mark_function(calibration.collector_functions[i], SEAM_LAYER_GC);
    }
}

bool lua_calibrate(LuaBuild *build, const SeamModule *module, const LuaApi *api) {
    memset(&calibration, 0, sizeof calibration);
    calibration.build = build;
    calibration.module = module;
    calibration.api = *api;

    lua_State *collected = run(exercise_collector);
    if (!collected) {
        return false;
    }
    calibration.is_collecting = calibration.is_closing = true;
    calibration.api.lua_close(collected);
    calibration.is_collecting = false;

    const lua_State *pristine = run(exercise_interpreter);
    build->thread_place = elect(calibration.thread_votes);
    build->call_place = build->layout.thread_calls ? PLACE_UNKNOWN : elect(calibration.call_votes);
    build->pc_place = elect(calibration.pc_votes);
    if (!pristine || build->thread_place == PLACE_UNKNOWN) {
        return false;
    }
    build->pristine = thread_decode(&build->layout, pristine).global;
    build->lua_pushstring = api->lua_pushstring;

    mark_code(build, module);
    build->interpreter = calibration.interpreter;
    return true;
}
