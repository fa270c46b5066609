/* Steps through LuaJIT one machine instruction at a time, and walks its stack at each. */
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "live.h"
#include "stepping.h"
#include "unit.h"

/* One function a line, so that a stack is a list of lines. */
static const char interpreted[] =
    "local function leaf(a, b) return a % 7 < b end\n"
    "local function sort(...) table.sort({3, 1, ...}, leaf) end\n"
    "local function pause() coroutine.yield() sort(2) end\n"
    "local function body() pcall(pause) end\n"
    "local object = setmetatable({}, {__index = function(_, x) if x then x = 1\n"
    "  else x = 2 end return x end})\n"
    "return function() local go = coroutine.wrap(body) go() go() local _ = object.x end\n";

/* Lines 2 and 5 never run, but guards exit to them. */
static const char compiled[] =
    "local function leaf(t, i) if i < 0 then\n"
    "  error('never') end\n"
    "  t[1] = t[1] + i % t[2] for _ in pairs(t) do end end\n"
    "local function loop(t) for i = 1, 20 do leaf(t, i) if t[1] < 0 then\n"
    "  print('never') end\n"
    "  end end\n"
    "return function() loop({0, 3}) end\n";

static Sample sample;
static lua_State *lua;
static const char *const *possible_stacks; /* the first is the one that is counted */
static long broken_steps;
static long wrong_steps;
static long counted_steps;
static long compiled_steps;

static void run_script(void) {
    lua_call(lua, 0, 0);
}

static void check_step(const Registers *registers) {
    char lines[16] = "";
    enum { DWARF_RDX = 1 };
    ucontext_t context = {.uc_mcontext.gregs[REG_RDX] = (greg_t)registers->values[DWARF_RDX]};
    sample.interrupted = &context;
    sample_take(&sample, signals_current_memory(), registers);
    for (size_t i = sample.walk.script_count, length = 0; i-- > 0 && length < sizeof lines - 1;) {
        const WireScriptFrame *frame = &sample.script_frames[i];
        lines[length++] = !frame->function ? '?' : frame->line ? (char)('0' + frame->line) : 'C';
        wrong_steps += i > 0 && frame->host < frame[-1].host;
    }
    /* A function that is starting or ending may have no line, and then reads as one of C. */
    const size_t length = strlen(lines) - (lines[0] && lines[strlen(lines) - 1] == 'C');
    bool is_possible = false;
    for (const char *const *stack = possible_stacks; *stack; stack++) {
        is_possible = is_possible || strncmp(*stack, lines, length) == 0;
        counted_steps += stack == possible_stacks && strcmp(*stack, lines) == 0;
    }
    wrong_steps += !is_possible;
    broken_steps += !sample.walk.native.is_whole;
    compiled_steps += !sample.native_frames[0].function;
}

static void step_through_script(const char *script, int warm_runs, const char *const *stacks) {
    signals_start(thread_handle_tick, thread_handle_overflow); /* cmocka has taken SIGSEGV */
    attach_adapters((void *)lua_newstate);
    lua = luaL_newstate();
    luaL_openlibs(lua);
    assert_int_equal(luaL_dostring(lua, script), 0);
    for (int i = 0; i < warm_runs; i++) {
        lua_pushvalue(lua, -1);
        run_script();
    }
    possible_stacks = stacks;
    broken_steps = wrong_steps = counted_steps = compiled_steps = 0;
    step_through(run_script, check_step);
    lua_close(lua);
    assert_int_equal(broken_steps, 0);
    assert_int_equal(wrong_steps, 0);
    assert_true(counted_steps > 50);
}

TEST(each_interpreted_instruction_has_a_stack_that_the_script_can_have) {
    step_through_script(interpreted, 1,
                        (const char *const[]){"7C4C32C1", "7C4C3C", "75", "76", NULL});
}

TEST(each_compiled_instruction_has_a_stack_that_the_script_can_have) {
    step_through_script(compiled, 8, (const char *const[]){"743", "741", "76", NULL});
    assert_true(compiled_steps > 500);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        T(each_interpreted_instruction_has_a_stack_that_the_script_can_have),
        T(each_compiled_instruction_has_a_stack_that_the_script_can_have)};
    return cmocka_run_group_tests(tests, start_recorder, NULL);
}
