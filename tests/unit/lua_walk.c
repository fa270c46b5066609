/* Steps through Lua's VM one machine instruction at a time, and walks its stack at each. */
#include <lauxlib.h>
#include <lualib.h>
#include <string.h>

#include "live.h"
#include "stepping.h"
#include "unit.h"

/* One function a line, so that a stack is a list of lines. */
static const char script[] =
    "local function leaf(a, b) return a < b end\n"
    "local function sort() table.sort({3, 1, 2}, leaf) end\n"
    "local function pause() coroutine.yield() sort() end\n"
    "local function body() pcall(pause) end\n"
    "local function branch(x) if x then x = 1\n"
    "  else x = 2 end return x end\n"
    "return function() local go = coroutine.wrap(body) go() go() branch(true) end\n";

static Sample sample;
static lua_State *lua;
static long wrong_steps;
static long deepest_steps;

static void run_script(void) {
    lua_call(lua, 0, 0);
}

static void check_step(const Registers *registers) {
    char lines[16] = "";
    sample_take(&sample, signals_current_memory(), registers);
    for (size_t i = sample.walk.script_count, length = 0; i-- > 0 && length < sizeof lines - 1;) {
        const WireScriptFrame *frame = &sample.script_frames[i];
        lines[length++] = !frame->function ? '?' : frame->line ? (char)('0' + frame->line) : 'C';
        wrong_steps += i > 0 && frame->host < frame[-1].host;
    }
    const bool is_possible = strncmp("7C4C3C", lines, strlen(lines)) == 0 ||
                             strncmp("7C4C32C1", lines, strlen(lines)) == 0 ||
                             strcmp("75", lines) == 0 || strcmp("76", lines) == 0;
    wrong_steps += !is_possible;
    deepest_steps += strcmp("7C4C32C1", lines) == 0;
}

TEST(each_instruction_has_a_stack_that_the_script_can_have) {
    signals_start(thread_handle_tick, thread_handle_overflow); /* cmocka has taken SIGSEGV */
    attach_adapters((void *)lua_newstate);
    lua = luaL_newstate();
    luaL_openlibs(lua);
    assert_int_equal(luaL_dostring(lua, script), LUA_OK);
    assert_true(step_through(run_script, check_step) > 2000);
    assert_int_equal(wrong_steps, 0);
    assert_true(deepest_steps > 50);
    lua_close(lua);
}

int main(void) {
    const struct CMUnitTest tests[] = {T(each_instruction_has_a_stack_that_the_script_can_have)};
    return cmocka_run_group_tests(tests, start_recorder, NULL);
}
