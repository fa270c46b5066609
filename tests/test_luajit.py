"""LuaJIT's frames, names, lines and layers, with the JIT on."""

import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, SCRIPTS, TESTS, about, line_of, record, run, seam
from runtimes import others
from test_lua import CONTROL, NAMES, callers_of_spin, check_reloading

pytestmark = pytest.mark.skipif(not shutil.which("luajit"), reason="LuaJIT is not installed")
needs_library = pytest.mark.skipif(not (PROGRAMS / "luajit_host").exists(),
                                   reason="LuaJIT's headers are not installed")
CASES = SCRIPTS / "luajit.lua"


@pytest.fixture(params=["luajit", *others("luajit")])
def luajit(request):
    return request.param


def share_on_line(function, text):
    line = line_of(CASES, text)
    return sum(row["total"] for row in function["lines"] if row["line"] == line) / function["total"]


def test_traces_and_the_interpreter_are_under_their_functions_in_their_layers(luajit):
    profile = record(luajit, CASES, "tiers")
    for name, layer in [("compiled", "jit"), ("interpreted", "script")]:
        assert profile.whole_time("_start", "(main chunk)", "cases.tiers", name) == about(200)
        assert profile.user_layer_share(layer, name) > 0.9
    assert share_on_line(profile.function("compiled"), "-- compiled loop") > 0.95


def test_a_trace_shows_only_on_request_and_has_its_machine_code(luajit):
    profile = record(luajit, CASES, "tiers")
    assert not any(name.startswith("trace") for frames, _ in profile.stacks for name in frames)
    frames, _ = max((stack for stack in profile.folded("--vm") if "compiled" in stack[0]),
                    key=lambda stack: stack[1])
    assert frames[-2] == "compiled"
    line = line_of(CASES, "-- compiled loop")
    assert re.fullmatch(rf"trace \d+ at luajit.lua:{line}", frames[-1])
    assert "mulsd" in seam("annotate", frames[-1], "--level", "asm").stdout


def test_an_inlined_function_has_its_frame_and_a_line_that_never_ran_has_no_time(luajit):
    profile = record(luajit, CASES, "inlining")
    assert profile.time("cases.inlining", "inlining", "inlined") == about(200)
    assert share_on_line(profile.function("inlined"), "-- inlined work") > 0.9
    assert share_on_line(profile.function("inlined"), "-- only an exit") == 0


def test_stacks_stay_whole_while_traces_exit(luajit):
    profile = record(luajit, CASES, "exits")
    assert profile.whole_time("_start", "cases.exits", "exiting") == about(300)
    assert profile.time("(unknown caller)") == 0


@pytest.mark.parametrize("script, case, frames", [
    (CONTROL, "coroutines", ["coroutine.resume", "outer", "coroutine.wrap", "protected", "pcall",
                             "inner", "spin"]),
    (CONTROL, "metamethod", ["lookup", "spin"]),
    (CASES, "finalizer", ["collectgarbage", "(gc)", "finalize", "spin"]),
], ids=["coroutines", "metamethod", "finalizer"])
def test_the_whole_stack_is_as_the_script_runs_it(luajit, script, case, frames):
    profile = record(luajit, script, case)
    hottest, _ = max(profile.stacks, key=lambda stack: stack[1])
    assert hottest[-len(frames) - 2:] == ["(main chunk)", f"cases.{case}", *frames]
    assert profile.time(*frames) == about(200)
    # LuaJIT compiles nothing while a finalizer runs.
    assert profile.layer_share("script" if case == "finalizer" else "jit") > 0.5


def test_c_that_a_trace_calls_is_under_the_calling_function(luajit):
    profile = record(luajit, CASES, "calling")
    assert profile.whole_time("_start", "cases.calling", "fill") == about(200)
    assert profile.user_layer_share("native", "fill") > 0.8


def test_a_callback_is_under_the_c_that_calls_it(luajit):
    frames, _ = max(record(luajit, CASES, "callback").stacks, key=lambda stack: stack[1])
    call = frames.index("cdata:__call")
    assert frames[call - 1] == "cases.callback" and frames[-2:] == ["compare", "spin"]
    assert any("sort" in name for name in frames[call:-2])


def test_builtins_have_their_lua_names_even_if_written_in_lua(luajit):
    profile = record(luajit, "-joff", CASES, "builtins")
    assert min(profile.time("table.remove"), profile.time("string.gsub")) > 50


def test_deep_recursion_keeps_both_ends(luajit):
    profile = record(luajit, CASES, "deep")
    assert profile.time("cases.deep", "descend", "(frames cut)", "descend", "spin") == about(200)


def test_the_collector_is_under_the_function_that_allocates(luajit):
    profile = record(luajit, CASES, "garbage")
    assert profile.time("cases.garbage", "allocate", "(gc)") > 0.1 * profile.time()
    assert share_on_line(profile.function("allocate"), "-- allocates") > 0.5


@pytest.mark.parametrize("script, case, frames", [
    (CONTROL, "compiling", ["load"]), (CASES, "recompiling", ["recompile"])], ids=["parser", "jit"])
def test_compiling_has_its_own_layer(luajit, script, case, frames):
    profile = record(luajit, script, case)
    assert profile.time(f"cases.{case}", *frames, "(compiler)") > 50


def test_functions_have_the_names_their_authors_gave_them(luajit):
    assert callers_of_spin(record(luajit, SCRIPTS / "names.lua")) == set(NAMES)


def test_a_chunk_with_no_source_is_named_from_its_bytecode():
    shutil.copy(SCRIPTS / "names.lua", ".")
    run("luajit", "-e", "io.open('names.out', 'w'):write(string.dump(loadfile('names.lua')))")
    Path("names.lua").unlink()
    assert callers_of_spin(record("luajit", "names.out")) >= {
        "plain", "assigned", "M.field", "nested:method", "M.stored", "on_open"}


def test_a_stripped_modules_functions_are_named_by_the_table_that_holds_them():
    profile = record("luajit", "-e", """
        local source = "return {work = function(run) run(0.1) end}"
        package.loaded.bare = load(string.dump(load(source), true))()
        require("bare").work(require("spin"))""")
    assert callers_of_spin(profile) == {"bare.work"}


def test_collected_functions_do_not_pass_their_names_on(luajit):
    check_reloading(record(luajit, CONTROL, "reloading"))


def test_errors_and_moving_stacks_neither_harm_nor_confuse(luajit, timer):
    profile = record(luajit, CONTROL, "churn", options=[*timer, "--hz", 10000])
    assert profile.result.stdout == "done\n"
    assert profile.time("cases.churn") > 0.9 * profile.time()
    assert profile.time("cases.churn", "coroutine.wrap", "grow") >= 0.97 * profile.time("grow") > 0


def test_the_listing_is_luajits_own_whatever_the_jit_has_rewritten():
    own = run("luajit", "-e", "require('jit.bc').dump(require('spin'))").stdout
    opcodes = re.findall(r"^(\d+) (?:=>|  ) (\w+)", own, re.MULTILINE)
    profile = record("luajit", "-e", "require('spin')(0.2)")
    listing = seam("annotate", "spin", "--level", "bytecode").stdout
    assert len(opcodes) > 20
    for offset, opcode in opcodes:
        assert re.search(rf"\b{int(offset)}\s.*\b{opcode}\b", listing), (offset, opcode)
    loop = {int(offset) for offset, opcode in opcodes if opcode in ("ADDVV", "FORL")}
    spin = profile.function("spin")
    in_loop = sum(row["self"] for row in spin["bytecodes"] if row["offset"] in loop)
    assert in_loop > 0.8 * spin["self"]


def test_the_vm_report_has_the_version_and_the_sizes(luajit):
    text = record(luajit, CASES, "garbage").text("--view", "vm")
    assert run(luajit, "-v").stdout.split(" -- ")[0] in text
    for measure in ("heap bytes", "machine code bytes", "traces compiled"):
        assert re.search(rf"^{measure}.*[1-9]", text, re.MULTILINE), measure


def test_calls_are_not_counted_and_the_profile_says_so():
    assert "not counted" in record("luajit", "-e", "", options=["--calls"]).warnings


def test_a_second_copy_gets_a_message_and_leaves_the_first_alone():
    profile = record("luajit", "-e", """
        if pcall(require('ffi').load, 'libluajit-5.1.so.2') then print('loaded') end
        require('spin')()""")
    assert profile.time("(main chunk)", "spin") == about(100)
    assert ("native stacks only" in profile.warnings) == (profile.result.stdout == "loaded\n")


def check_host(profile):
    callback = ["run_state", "entry", "host.each", "host_each", "callback"]
    assert profile.time(*callback, "host.crunch", "host_crunch") == about(200)
    assert profile.time(*callback, "spin") == about(200)
    assert profile.time("run_state", "task", "spin") == about(200)


@needs_library
@pytest.mark.parametrize("command", [
    [PROGRAMS / "luajit_host"],
    [PROGRAMS / "answers", "load_in_turn", PROGRAMS / "libluajit_plugin.so", "run_two_states"],
], ids=["linked", "dlopened"])
def test_a_hosts_c_and_lua_interleave_on_each_thread(command):
    check_host(record(*command))


@needs_library
def test_a_luajit_that_is_linked_in_works_if_it_is_exported():
    flags = run("pkg-config", "--cflags", "luajit").stdout.split()
    run("gcc", "-O2", "-D_GNU_SOURCE", TESTS / "programs/luajit_host.c", *flags, "-Wl,-E",
        "-l:libluajit-5.1.a", "-lm")
    profile = record("./a.out")
    check_host(profile)
    assert profile.function("host_crunch")["layer"] == "native"


def test_stacks_stay_whole_while_a_state_asks_about_the_processor(luajit):
    Path("states.lua").write_text("""
        local ffi = require "ffi"
        ffi.cdef "void *luaL_newstate(void); void luaL_openlibs(void *); void lua_close(void *);"
        jit.off()
        local stop = os.clock() + 0.3
        while os.clock() < stop do
          local state = ffi.C.luaL_newstate()
          ffi.C.luaL_openlibs(state)
          ffi.C.lua_close(state)
        end""")
    profile = record(luajit, "states.lua")
    assert profile.time("(main chunk)") > 150
    assert profile.time("(unknown caller)") < 4
