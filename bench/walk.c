/* Times one walk of a stack, beside libunwind's. Prints "name value" lines for run.py. */
#define UNW_LOCAL_ONLY
#include <lauxlib.h>
#include <libunwind.h>
#include <lualib.h>

#include "live.h"

enum { NATIVE_FRAMES = 32, WALKS = 500, ROUNDS = 10000 };

/* A call chain as real programs have: through pcall, a sort's comparison and a coroutine. */
static const char script[] = "local measure = ...\n"
                             "local Parser = {}\n"
                             "function Parser:value() measure() end\n"
                             "function Parser:field() self:value() end\n"
                             "function Parser:object() self:field() end\n"
                             "local function decode() Parser:object() end\n"
                             "local function before() decode() return false end\n"
                             "local function rank() table.sort({1, 2}, before) end\n"
                             "local function handle() rank() end\n"
                             "local function serve() coroutine.wrap(handle)() end\n"
                             "assert(pcall(serve))\n";

static Sample sample;
static const SeamMemory *memory;

/* What the signal handler does between reading the registers and writing the record. */
__attribute__((noinline)) static size_t walk_with_seam(void) {
    Registers registers;
    arch_registers_here(&registers);
    sample_take(&sample, memory, &registers);
    return sample.walk.native.count;
}

__attribute__((noinline)) static size_t walk_with_libunwind(void) {
    void *addresses[128];
    const volatile int count = unw_backtrace(addresses, 128);
    return (size_t)count;
}

/* Lowers `best` to the nanoseconds that one walk takes. Noise only ever adds time. */
__attribute__((noinline)) static void time_walks(size_t (*walk)(void), double *best) {
    const int64_t start = sys_clock(CLOCK_MONOTONIC);
    for (int i = 0; i < WALKS; i++) {
        walk();
    }
    const double each = (double)(sys_clock(CLOCK_MONOTONIC) - start) / WALKS;
    *best = *best == 0 || each < *best ? each : *best;
}

/* Recurses until the walk that it times has NATIVE_FRAMES frames. */
__attribute__((noinline)) static void time_native(size_t (*walk)(void),
                                                  double *best) { /* NOLINT(misc-no-recursion) */
    (walk() + 1 < NATIVE_FRAMES ? time_native : time_walks)(walk, best);
    __asm__ volatile("" ::: "memory"); /* keeps that from being a tail call */
}

static double mixed;

static int time_mixed(lua_State *state) {
    (void)state;
    time_walks(walk_with_seam, &mixed);
    return 0;
}

int main(void) {
    double native = 0;
    double libunwind = 0;
    if (start_recorder(NULL) != 0) {
        return EXIT_FAILURE;
    }
    attach_adapters((void *)lua_newstate);
    memory = signals_current_memory();
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    for (int round = 0; round < ROUNDS; round++) {
        time_native(walk_with_libunwind, &libunwind);
        time_native(walk_with_seam, &native);
        if (sample.walk.native.count != NATIVE_FRAMES || !sample.walk.native.is_whole) {
            return EXIT_FAILURE;
        }
        luaL_loadbuffer(state, script, sizeof script - 1, "@bench.lua");
        lua_pushcfunction(state, time_mixed);
        lua_call(state, 1, 0);
    }
    printf("libunwind %f\nnative %f\nmixed %f\nmixed_native_frames %zu\nmixed_script_frames %zu\n",
           libunwind, native, mixed, sample.walk.native.count, sample.walk.script_count);
    lua_close(state);
    return EXIT_SUCCESS;
}
