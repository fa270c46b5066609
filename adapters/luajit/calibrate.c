/*
 * Finds the interpreter, the collector, the compilers and the fields that move, by running a
 * private state and looking from its callbacks. It shares nothing with the program's states, and
 * generates no machine code. The dynamic linker's lock keeps this to one thread at a time.
 */
#include "calibrate.h"
#include "builtins.h"
#include "kit/modules.h"
#include "objects.h"
#include "recognize.h"

typedef struct lua_State lua_State;
typedef int CFunction(lua_State *state);

enum { REGISTRY_INDEX = -10000, GLOBALS_INDEX = -10002, GC_COLLECT = 2, GC_STEP = 5 };

/* Nothing else in the private state has this size. */
enum { GARBAGE_SIZE = 7777, USERDATA_HEADER = 48 };

typedef struct Api {
    lua_State *(*luaL_newstate)(void);
    void (*lua_close)(lua_State *state);
    int (*lua_gc)(lua_State *state, int option, int data);
    Allocator *(*lua_getallocf)(lua_State *state, void **context);
    void (*lua_setallocf)(lua_State *state, Allocator *allocate, void *context);
    void (*lua_settop)(lua_State *state, int index);
    void *(*lua_newuserdata)(lua_State *state, size_t size);
    void (*lua_pushcclosure)(lua_State *state, CFunction *function, int upvalue_count);
    void (*lua_setfield)(lua_State *state, int index, const char *key);
    const char *(*lua_tolstring)(lua_State *state, int index, size_t *length);
    const void *(*lua_topointer)(lua_State *state, int index);
    void (*lua_call)(lua_State *state, int argument_count, int result_count);
    int (*lua_cpcall)(lua_State *state, CFunction *function, void *context);
    int (*luaL_loadstring)(lua_State *state, const char *text);
} Api;

typedef struct Calibration {
    Build *build;
    const SeamModule *module;
    Api api;
    lua_State *state;
    bool is_compiling;
    bool is_closing;
    uintptr_t interpreter;
} Calibration;

static Calibration calibration;

static const char *const openers[] = {"luaopen_base", "luaopen_package", "luaopen_table",
                                      "luaopen_io",   "luaopen_os",      "luaopen_string",
                                      "luaopen_math", "luaopen_debug",   "luaopen_bit",
                                      "luaopen_jit",  "luaopen_ffi"};

/* String buffers came just after snapshots got their offsets in machine code, which we need. */
static const char probing_script[] =
    "if jit.version:find '^LuaJIT 2%.1%.' and package.preload['string.buffer'] then\n"
    "  coroutine.wrap(function() probe(jit.version:sub(8)) end)()\n"
    "end\n"
    "if jit.opt then jit.opt.start('hotloop=1', 'maxrecord=0') end";

/* With those options, the JIT starts a trace here and gives it up. */
static const char hot_script[] = "for i = 1, 4 do end";

/* The API and the functions that are found bound the VM's code in a program that links it in. */
static uintptr_t note_code(uintptr_t address) {
    Build *build = calibration.build;
    if (address) {
        build->code_start = address < build->code_start ? address : build->code_start;
        build->code_end = address < build->code_end ? build->code_end : address + 1;
    }
    return address;
}

static void *find_symbol(const char *name) {
    return (void *)note_code((uintptr_t)seam_module_symbol(calibration.module, name));
}

static bool load_api(Api *api) {
#define LOAD(name) (api->name = (__typeof__(api->name))find_symbol(#name))
    return LOAD(luaL_newstate) && LOAD(lua_close) && LOAD(lua_gc) && LOAD(lua_getallocf) &&
           LOAD(lua_setallocf) && LOAD(lua_settop) && LOAD(lua_newuserdata) &&
           LOAD(lua_pushcclosure) && LOAD(lua_setfield) && LOAD(lua_tolstring) &&
           LOAD(lua_topointer) && LOAD(lua_call) && LOAD(lua_cpcall) && LOAD(luaL_loadstring);
#undef LOAD
}

/* ---- The layers ---- */

static bool is_in_module(const SeamWalk *walk, size_t frame) {
    return frame < walk->native_count &&
           walk->native[frame].function >= calibration.module->start &&
           walk->native[frame].function < calibration.module->end;
}

static size_t first_in_module(const SeamWalk *walk) {
    size_t frame = 0;
    while (frame < walk->native_count && !is_in_module(walk, frame)) {
        frame++;
    }
    return frame;
}

/* All that lies between the API and the freeing of garbage. Tail calls can leave any outermost. */
static void mark_collector(SeamWalk *walk, void *unused) {
    (void)unused;
    for (size_t i = first_in_module(walk); is_in_module(walk, i + 1); i++) {
        mark_function(walk->native[i].function, SEAM_LAYER_GC);
    }
}

/* lua_close may end in a tail call, to a function that has no name. */
static void mark_teardown(SeamWalk *walk, void *unused) {
    (void)unused;
    size_t frame = first_in_module(walk);
    while (is_in_module(walk, frame + 1)) {
        frame++;
    }
    if (is_in_module(walk, frame)) {
        seam_teardown_mark(walk->native[frame].function);
    }
}

/* The parser and the JIT each run as one C function that an Entry protects. */
static void mark_compiler(SeamWalk *walk, void *unused) {
    (void)unused;
    for (size_t i = first_in_module(walk) + 1; is_in_module(walk, i); i++) {
        if (walk->native[i].function == calibration.interpreter) {
            if (((const Entry *)walk->native[i].sp)->result_count < 0) {
                mark_function(walk->native[i - 1].function, SEAM_LAYER_COMPILER);
                calibration.is_compiling = false;
            }
            return;
        }
    }
}

static void *watch_allocation(void *context, void *block, size_t old_size, size_t size) {
    if (calibration.is_compiling) {
        seam_walk_here(mark_compiler, NULL);
    } else if (old_size == USERDATA_HEADER + GARBAGE_SIZE) {
        seam_walk_here(mark_collector, NULL);
        if (calibration.is_closing) { /* a state unmaps its heap only if it has its own allocator */
            seam_walk_here(mark_teardown, NULL);
            calibration.api.lua_setallocf(calibration.state, calibration.build->allocate, context);
        }
    }
    return calibration.build->allocate(context, block, old_size, size);
}

static void drop_garbage(lua_State *state) {
    calibration.api.lua_newuserdata(state, GARBAGE_SIZE);
    calibration.api.lua_settop(state, 0);
}

static void exercise_collector(lua_State *state) {
    enum { KILOBYTES = 1 << 20 }; /* enough for a step to finish its cycle */
    drop_garbage(state);
    calibration.api.lua_gc(state, GC_COLLECT, 0);
    drop_garbage(state);
    calibration.api.lua_gc(state, GC_STEP, KILOBYTES);
    drop_garbage(state); /* for lua_close */
}

/* ---- The layout ---- */

/* The offset of a word, or zero. It may be past global_State, which is part of a larger block. */
static size_t find_in_global(const lua_State *state, uint64_t word, uint64_t mask) {
    enum { SEARCHED = 2048 };
    const uintptr_t global = ((const Thread *)state)->global;
    for (size_t offset = GLOBAL_MAIN_THREAD; offset < SEARCHED; offset += sizeof word) {
        if ((*(const uint64_t *)(global + offset) & mask) == word) {
            return offset;
        }
    }
    return 0;
}

static void find_interpreter(SeamWalk *walk, void *state) {
    const size_t frame = first_in_module(walk);
    Entry entry;
    Thread thread;
    if (frame + 1 < walk->native_count &&
        luajit_read_entry(walk->memory, walk->native[frame].sp, &entry, &thread) &&
        entry.thread == (uintptr_t)state &&
        walk->native[frame + 1].sp == walk->native[frame].sp + sizeof entry &&
        *(const int32_t *)(thread.global + GLOBAL_VM_STATE) == VM_STATE_IN_C) {
        calibration.interpreter = walk->native[frame].function;
    }
}

/* It is called in a coroutine, so that only the field for the running thread points to `state`. */
static int probe(lua_State *state) {
    const Api *api = &calibration.api;
    Build *build = calibration.build;
    Text version = {0};
    version.start = (uintptr_t)api->lua_tolstring(state, 1, &version.length);
    text_copy(&own_memory, version, build->version, sizeof build->version);
    const size_t running = find_in_global(state, (uintptr_t)state, UINT64_MAX);
    build->trace_base = running + sizeof(uintptr_t);
    build->registry = find_in_global(state, (uintptr_t)api->lua_topointer(state, REGISTRY_INDEX),
                                     value_pointer(UINT64_MAX));
    if (running && build->registry) {
        seam_walk_here(find_interpreter, state);
    }
    return 0;
}

static void exercise_compilers(lua_State *state) {
    enum { FIRST_TABLE_SIZE = 8 };
    const Api *api = &calibration.api;
    Build *build = calibration.build;
    calibration.is_compiling = true;
    if (api->luaL_loadstring(state, hot_script) != 0) {
        return;
    }
    const Closure *chunk = api->lua_topointer(state, -1);
    build->first_header = ((const Instruction *)chunk->bytecode)->op - HEADER_OF_VARARGS;
    calibration.is_compiling = true;
    api->lua_call(state, 0, 0);
    calibration.is_compiling = false;
    const size_t sizes = find_in_global(state, (uint64_t)FIRST_TABLE_SIZE << 32 | 1, UINT64_MAX);
    build->trace_table = sizes ? sizes - offsetof(TraceTable, first_free) : 0;
}

static int name_builtin(lua_State *state) {
    luajit_add_builtin(&calibration.build->builtin_names, calibration.api.lua_topointer(state, 1),
                       calibration.api.lua_tolstring(state, 2, NULL));
    return 0;
}

/* Runs a script that calls `function` as the global `probe`. */
static void run_script(lua_State *state, const char *script, CFunction *function) {
    calibration.api.lua_pushcclosure(state, function, 0);
    calibration.api.lua_setfield(state, GLOBALS_INDEX, "probe");
    calibration.api.luaL_loadstring(state, script);
    calibration.api.lua_call(state, 0, 0);
}

/* An error in it only leaves less learned. luaL_openlibs might open a host's own libraries too. */
static int exercise(lua_State *state) {
    const Api *api = &calibration.api;
    for (size_t i = 0; i < COUNT(openers); i++) {
        CFunction *open = (CFunction *)find_symbol(openers[i]);
        if (open) {
            api->lua_pushcclosure(state, open, 0);
            api->lua_call(state, 0, 0);
        }
    }
    run_script(state, probing_script, probe);
    if (calibration.interpreter) {
        void *heap = NULL;
        calibration.build->allocate = api->lua_getallocf(state, &heap);
        api->lua_setallocf(state, watch_allocation, heap);
        exercise_compilers(state);
        run_script(state, luajit_naming_script, name_builtin);
        exercise_collector(state);
    }
    return 0;
}

const char *luajit_calibrate(Build *build, const SeamModule *module) {
    *build = (Build){.code_start = UINTPTR_MAX};
    calibration = (Calibration){.build = build, .module = module};
    if (!load_api(&calibration.api) || !(calibration.state = calibration.api.luaL_newstate())) {
        return "it exports only part of its C API, or could not make a state.";
    }
    Thread thread;
    if (luajit_read_thread(&own_memory, (uintptr_t)calibration.state, &thread)) {
        calibration.api.lua_cpcall(calibration.state, exercise, NULL);
    }
    calibration.is_compiling = false;
    calibration.is_closing = true;
    seam_teardown_mark((uintptr_t)calibration.api.lua_close); /* it runs finalizers first */
    calibration.api.lua_close(calibration.state);
    if (!calibration.interpreter || (build->first_header != OP_JMP + 1 &&
                                     build->first_header != OP_JMP + 1 + BIT_OPERATOR_COUNT)) {
        return LUAJIT_REQUIREMENTS;
    }
    mark_function(calibration.interpreter, SEAM_LAYER_SCRIPT);
    if (luajit_is_named_for_it(module->path)) {
        build->code_start = module->start;
        build->code_end = module->end;
    }
    seam_code_mark(build->code_start, build->code_end, SEAM_LAYER_RUNTIME);
    build->interpreter = calibration.interpreter;
    return NULL;
}
