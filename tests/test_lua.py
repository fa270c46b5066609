"""Lua's frames, names and lines."""

import re
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, SCRIPTS, TESTS, Between, about, line_of, record, run, seam
from runtimes import luas

CONTROL = SCRIPTS / "control.lua"
NAMES = ["plain", "assigned", "M.field", "M.nested:method", "M.stored", "handlers.on_open",
         "left", "right", "(anonymous)"]


def callers_of_spin(profile):
    return {frames[frames.index("spin") - 1] for frames, _ in profile.stacks if "spin" in frames}


SAVED = {"plain": lambda text: text, "crlf": lambda text: text.replace("\n", "\r\n"),
         "bom": lambda text: "\ufeff" + text,
         "shebang": lambda text: "#!/usr/bin/env lua\n\n" + text}


@pytest.mark.parametrize("lua, way", [*((lua, "plain") for lua in luas()),
                                      *(("lua5.4", way) for way in SAVED if way != "plain")])
def test_functions_have_the_names_their_authors_gave_them(lua, way):
    Path("names.lua").write_bytes(SAVED[way]((SCRIPTS / "names.lua").read_text()).encode())
    profile = record(lua, "names.lua")
    assert callers_of_spin(profile) == set(NAMES)
    method = profile.function("M.nested:method")
    assert (method["prefix"], method["name"], method["file"]) == ("M.nested", "method", "names.lua")
    lines = profile.json("--view", "lines", "--function", "plain")["lines"]
    assert [row["source"] for row in lines] == ["local function plain() spin(0.05) end"]


def test_a_precompiled_chunk_is_named_from_its_bytecode():
    shutil.copy(SCRIPTS / "names.lua", ".")
    run("luac5.4", "-o", "names.luac", "names.lua")
    Path("names.lua").unlink()
    assert callers_of_spin(record("lua5.4", "names.luac")) >= {
        "plain", "assigned", "M.field", "nested:method", "M.stored", "on_open"}


def test_a_script_that_is_not_the_one_running_lends_no_names():
    Path("edited.lua").write_text("\n\nlocal function wrong() end\n")
    chunk = "local function right() require('spin')() end right()"
    profile = record("lua5.4", "-e", f'load("{chunk}", "@edited.lua")()')
    assert callers_of_spin(profile) == {"right"}
    assert "edited.lua is not the text that was running" in profile.warnings


def test_functions_of_one_name_stay_apart():
    for folder in ("a", "b"):
        Path(folder).mkdir()
        Path(folder, "init.lua").write_text("local function run() require('spin')() end run()")
    profile = record("lua5.4", "-e", "dofile('a/init.lua') dofile('b/init.lua')")
    assert callers_of_spin(profile) == {"run (a/init.lua:1)", "run (b/init.lua:1)"}


def test_functions_of_one_line_stay_apart():
    Path("twins.lua").write_text("for _, f in ipairs{function(a) require('spin')() end, "
                                 "function(b) require('spin')() end} do f() end")
    assert callers_of_spin(record("lua5.4", "twins.lua")) == {
        "(anonymous) (twins.lua:1 #1)", "(anonymous) (twins.lua:1 #2)"}


@pytest.mark.parametrize("case, frames", [
    ("coroutines", ["cases.coroutines", "coroutine.resume", "outer", "coroutine.wrap", "protected",
                    "pcall", "inner", "spin"]),
    ("finalizer", ["cases.finalizer", "collectgarbage", "(gc)", "finalize", "spin"]),
    ("metamethod", ["cases.metamethod", "lookup", "spin"]),
])
def test_the_whole_stack_is_as_the_script_runs_it(lua, case, frames):
    profile = record(lua, CONTROL, case)
    hottest, _ = max(profile.stacks, key=lambda stack: stack[1])
    assert hottest[-len(frames) - 1:] == ["(main chunk)", *frames]
    assert profile.time(*frames) == about(200)
    assert profile.layer_share("script") > 0.7


def test_deep_recursion_keeps_both_ends(lua):
    profile = record(lua, CONTROL, "deep")
    assert profile.time("cases.deep", "descend", "(frames cut)", "descend", "spin") == about(300)


@pytest.mark.parametrize("mode", ["incremental", "generational"])
def test_the_collector_is_under_the_line_that_allocates(lua, mode):
    profile = record(lua, CONTROL, "garbage", mode)
    lines = profile.json("--view", "lines", "--layer", "gc", "--focus", "cases.garbage")["lines"]
    assert lines[0]["line"] == line_of(CONTROL, "-- allocates") and lines[0]["own_percent"] > 90
    # Once the table has grown, nothing but the collector frees memory.
    freeing = profile.time("cases.garbage", "free") - profile.time("growing", "free")
    assert profile.time("cases.garbage", "(gc)", "free") >= 0.95 * freeing > 0
    assert profile.time("cases.garbage", "(gc)", "malloc") <= 0.05 * profile.time("malloc")
    assert profile.layer_share("gc") > 0.1


def test_compiling_has_its_own_layer(lua):
    profile = record(lua, CONTROL, "compiling")
    load = "load" if lua in luas("5.2") else "loadstring"
    assert profile.time("cases.compiling", load, "(compiler)") > 200
    assert profile.layer_share("compiler") > 0.5


def check_reloading(profile):
    for i in 1, 2, 3, 4:
        assert profile.time(f"chunk{i}", f"work{i}", "spin") == profile.time(f"work{i}", "spin") > 0
    assert profile.time("cases.reloading", "spin") == about(320)


def test_collected_functions_do_not_pass_their_names_on(lua):
    check_reloading(record(lua, CONTROL, "reloading"))


def test_errors_and_moving_stacks_neither_harm_nor_confuse(lua, timer):
    profile = record(lua, CONTROL, "churn", options=[*timer, "--hz", 10000])
    assert profile.result.stdout == "done\n"
    assert profile.time("cases.churn") > 0.9 * profile.time()
    assert profile.time("cases.churn", "coroutine.wrap", "grow") == profile.time("grow") > 0


def test_bytecode_offsets_are_those_of_the_hot_loop():
    listing = run("luac5.4", "-l", "-p", SCRIPTS / "spin.lua").stdout.splitlines()
    loop = {int(row.split()[0]) - 1 for row in listing
            if f"[{line_of(SCRIPTS / 'spin.lua', 'for i')}]" in row}
    spin = record("lua5.4", "-e", "require('spin')(0.3)").function("spin")
    in_loop = sum(row["self"] for row in spin["bytecodes"] if row["offset"] in loop)
    assert in_loop > 0.9 * spin["self"]


def test_the_vms_own_frames_show_only_on_request():
    profile = record("lua5.4", CONTROL, "metamethod")
    assert not any(name.startswith("lua5.4+0x") for frames, _ in profile.stacks for name in frames)
    hottest, _ = max(profile.folded("--vm"), key=lambda stack: stack[1])
    assert hottest[-3].startswith("lua5.4+0x") and hottest[-2:] == ["lookup", "spin"]


@pytest.mark.parametrize("command", [
    [PROGRAMS / "lua_host"],
    [PROGRAMS / "answers", "load_in_turn", PROGRAMS / "liblua_plugin.so", "run_two_states"],
], ids=["linked", "dlopened"])
def test_a_hosts_c_and_lua_interleave_on_each_thread(command):
    profile = record(*command)
    callback = ["run_state", "entry", "host.each", "host_each", "visit", "callback"]
    assert profile.time(*callback, "host.crunch", "host_crunch") == about(300)
    assert profile.time(*callback, "spin") == about(300)
    assert profile.time("run_state", "schedule", "lua_resume", "task", "spin") == about(300)


def build_host(series, *flags):
    includes = run("pkg-config", "--cflags", f"lua{series}").stdout.split()
    run("gcc", "-O2", "-D_GNU_SOURCE", TESTS / "programs/lua_host.c", *includes, *flags, "-lm")


@pytest.mark.parametrize("series", ["5.1", "5.2", "5.3", "5.4"])
@pytest.mark.parametrize("flags", ["-Wl,-E", "", "-s -Wl,--gc-sections"],
                         ids=["exported", "hidden", "stripped"])
def test_a_lua_that_is_linked_in_has_its_frames(series, flags):
    build_host(series, *flags.split(), f"-l:liblua{series}.a")
    profile = record("./a.out")
    assert profile.time("entry", "callback", "spin") == Between(200, 400)
    assert profile.time("task", "spin") == Between(200, 400)
    assert "Lua" not in profile.warnings


LOADING_HOST = r"""#include <lauxlib.h>
#include <lualib.h>
#include <string.h>
#define SPIN(name) "local function " name "()\n require('spin')() -- in " name "\nend " name "()"
static const char *read_line(lua_State *state, void *context, size_t *size) {
    const char *line = *(const char **)context;
    *size = strcspn(line, "\n") + (strchr(line, '\n') != NULL);
    *(const char **)context += *size;
    return line;
}
int main(void) {
    lua_State *state = luaL_newstate();
    const char *piecewise = SPIN("second");
    luaL_openlibs(state);
    luaL_loadbuffer(state, SPIN("first"), strlen(SPIN("first")), "=block(site.conf:8)");
    (*(int (*)())lua_load)(state, read_line, &piecewise, "@archive/second.lua", NULL);
    luaL_loadbuffer(state, SPIN("fixed"), strlen(SPIN("fixed")), "@host/built_in.lua");
    luaL_loadbuffer(state, SPIN("third"), strlen(SPIN("third")), "=twice");
    luaL_loadbuffer(state, SPIN("other"), strlen(SPIN("other")), "=twice");
    while (lua_gettop(state) > 0) lua_call(state, 0, 0);
}"""


@pytest.mark.parametrize("package", ["lua5.1", "lua5.4", "luajit"])
def test_a_script_that_a_host_loads_from_memory_has_its_text(package):
    flags = run("pkg-config", "--cflags", "--libs", package).stdout.split()
    run("gcc", "-O2", "-xc", "-", "-xnone", *flags, input=LOADING_HOST)
    rows = record("./a.out").json("--view", "lines", "--top", "0")["lines"]
    assert {(row["file"], row["source"].split()[-1]) for row in rows
            if "-- in" in row.get("source", "")} == {
                ("block(site.conf:8)", "first"), ("archive/second.lua", "second")}


def test_two_luas_in_one_process_have_their_frames():
    for series in "5.1", "5.3":
        build_host(series, "-shared", "-fPIC", "-Wl,-z,nodelete", f"-llua{series}", "-o", series)
    profile = record(PROGRAMS / "answers", "load_in_turn", Path("5.1").resolve(), "run_two_states",
                     Path("5.3").resolve(), "run_two_states")
    assert profile.time("entry", "callback", "spin") == Between(450, 750)
    runtimes = profile.json("--view", "vm")["vm"]["general"]["runtimes"]
    assert sorted(row["version"][:3] for row in runtimes) == ["5.1", "5.3"]


@pytest.mark.parametrize("series", ["5.1", "5.2", "5.3", "5.4"])
def test_the_listing_has_the_instructions_that_luac_lists(series):
    theirs = run(f"luac{series}", "-l", "-p", SCRIPTS / "spin.lua").stdout.split("\n\n")[-1]
    profile = record(f"lua{series}", "-e", "require('spin')(0.2)")
    ours = seam("annotate", profile.path, "spin", "--level", "bytecode").stdout
    mnemonics = re.findall(r"^\t\d+\t\[\d+\]\t(\w+)", theirs, re.MULTILINE)
    assert len(mnemonics) > 10
    assert [word for word in ours.split() if word in mnemonics] == mnemonics


def test_an_unknown_version_gets_native_stacks_and_a_message(unknown_lua):
    profile = record(unknown_lua, "-e", "require('spin')()")
    assert "Lua 5.9" in profile.warnings and "native stacks only" in profile.warnings
    assert profile.whole_time("_start", "lua_pcallk") == about(100)
    assert "script" not in profile.report["layers"]


def test_the_demos_summary_shows_what_to_fix():
    example = TESTS.parent / "examples/report.lua"
    summary = record("lua5.4", example).text()
    assert "Ledger:find" in summary and "text = text .. string.format" in summary
