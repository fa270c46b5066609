"""`seam record --calls` on Lua."""

from pathlib import Path

import pytest

from harness import PROGRAMS, SCRIPTS, about, record, run
from runtimes import luas

COUNTED = SCRIPTS / "counted.lua"


def count(*command, **keywords):
    return record(*command, options=["--calls"], **keywords)


def calls(profile, names):
    counts = {row["label"]: row.get("calls") for row in profile.report["functions"]}
    return {name: counts.get(name) for name in names}


def assert_exact(profile, expected):
    assert calls(profile, expected) == expected
    assert "count" not in profile.warnings


@pytest.mark.parametrize("case, expected", [
    ("recursion", {"fib": 21891, "descend": 15000, "leaf": 15000, "print": 1}),
    ("tail_calls", {"even": 1001, "odd": 1000, "select": 1, "leaf": 1}),
    ("errors", {"pcall": 1000, "xpcall": 1000, "middle": 2000, "fail": 2000, "error": 2000,
                "handle": 1000, "leaf": 1000}),
    ("overflow", {"xpcall": 1, "handle": 1, "leaf": 1}),
    ("coroutines", {"outer": 1, "inner": 1, "step": 999, "pause": 2000,
                    "doomed": 1000, "abandoned": 1000, "coroutine.yield": 3000,
                    "coroutine.resume": 2000, "leaf": 1000}),
    ("callbacks", {"index": 100, "add": 100, "call": 100, "replace": 3, "table.sort": 1}),
    ("reloading", {"usual": 750, "rare": 250}),
    ("asking", {"debug.gethook": 2, "leaf": 1}),
])
def test_counts_are_exact_and_the_output_is_unchanged(lua, case, expected):
    profile = count(lua, COUNTED, case)
    assert_exact(profile, {f"cases.{case}": 1, **expected})
    assert profile.result.stdout == run(lua, COUNTED, case).stdout


@pytest.mark.parametrize("case, expected", [
    ("tail_calls", {"even": 1001, "odd": 1000, "leaf": 1}),
    ("errors", {"pcall;middle;fail": 1000, "xpcall;middle;fail;error;handle": 1000,
                "leaf": 1000}),
    ("overflow", {"leaf": 1}),
    ("coroutines", {"coroutine.resume;outer;coroutine.wrap;inner;pause": 1000,
                    "coroutine.resume;outer;coroutine.wrap;inner;step": 999,
                    "coroutine.resume;doomed": 1000, "leaf": 1000}),
    ("callbacks", {"index": 100, "string.gsub;replace": 3}),
])
def test_a_call_is_counted_under_its_callers(lua, case, expected):
    stacks = count(lua, COUNTED, case).folded("--metric", "calls")
    paths = {";".join(frames).partition(f"cases.{case};")[2]: value for frames, value in stacks}
    assert {path: paths.get(path) for path in expected} == expected


@pytest.mark.parametrize("lua, case, expected", [
    *((lua, "closing", {"pcall;close": 1000}) for lua in luas("5.4")),
    *((lua, "yielding", {"coroutine.wrap;(anonymous);pcall;pause": 1000,
                         "coroutine.wrap;(anonymous);leaf": 999}) for lua in luas("5.2"))])
def test_so_is_one_that_only_later_versions_can_make(lua, case, expected):
    test_a_call_is_counted_under_its_callers(lua, case, expected)


@pytest.mark.parametrize("lua", luas("5.2"))
def test_finalizers_are_counted(lua):
    failing = {"broken": 1000, "error": 1000} if lua in luas("5.4") else {}
    assert_exact(count(lua, COUNTED, "finalizers"),
                 {"finalize": 1000, "leaf": 1000, "last": 1, **failing})


def test_lua_5_1_says_that_its_finalizers_are_not():
    assert "no hook in __gc finalizers" in count("lua5.1", COUNTED, "finalizers").warnings


def test_a_sort_calls_its_comparison_as_often_as_the_script_says(lua):
    profile = count(lua, COUNTED, "callbacks")
    assert_exact(profile, {"before": int(profile.result.stderr)})


@pytest.mark.parametrize("case, repeats", [
    ("tail_calls", 1000000), ("errors", 50000), ("coroutines", 50000), ("reloading", 100000)])
def test_memory_does_not_grow_with_the_calls(case, repeats):
    def kilobytes(times):
        return int(count("lua5.4", COUNTED, case, times, "memory").result.stderr)

    assert kilobytes(repeats) < kilobytes(1000) + 4096


@pytest.mark.parametrize("lua", luas("5.2"))
def test_counts_and_samples_meet_in_one_function(lua):
    profile = count(lua, SCRIPTS / "control.lua", "finalizer")
    assert profile.function("finalize")["calls"] == 1
    assert profile.time("cases.finalizer", "collectgarbage", "finalize", "spin") == about(200)


@pytest.mark.parametrize("command", [
    [PROGRAMS / "lua_host"],
    [PROGRAMS / "answers", "load_in_turn", PROGRAMS / "liblua_plugin.so", "run_two_states"],
], ids=["linked", "dlopened"])
def test_every_state_of_a_host_is_counted(command):
    profile = count(*command)
    assert_exact(profile, {"entry": 2, "host.each": 2, "callback": 2, "host.crunch": 2,
                           "task": 2, "coroutine.yield": 2, "spin": 4})
    assert (["task", "spin"], 2) in profile.folded("--metric", "calls")


def test_a_scripts_own_hook_works_and_brings_a_warning(lua):
    profile = count(lua, COUNTED, "hooking")
    assert profile.result.stdout == run(lua, COUNTED, "hooking").stdout
    assert "set a debug hook of its own" in profile.warnings


def test_deeply_nested_coroutines_are_counted_with_a_warning(lua):
    profile = count(lua, COUNTED, "nesting")
    assert calls(profile, ["nest", "leaf"]) == {"nest": 100, "leaf": 100}
    assert "nest more than 32 deep" in profile.warnings


def test_nothing_is_hooked_unless_calls_are_asked_for(lua):
    Path("ask.lua").write_text("print(debug.gethook())")
    assert record(lua, "ask.lua").result.stdout == run(lua, "ask.lua").stdout
