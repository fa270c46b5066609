"""`live` is what a program held when its own work ended, before its runtime tore down."""

from pathlib import Path

import pytest
from pytest import approx

from harness import PROGRAMS, record, run
from runtimes import others

MEGABYTE = 1_000_000
PYTHON = """
import atexit
CACHE, SCRATCH, LAST = [], [], []
def remember(): CACHE.append(bytearray(100_000))
def borrow(to): to.append(bytearray(100_000))
for _ in range(300): remember(); borrow(SCRATCH); borrow(LAST)
SCRATCH.clear()
atexit.register(LAST.clear)
"""
LUA = """
cache, scratch = {}, {}
local function remember(i) cache[i] = ("x"):rep(100000) .. i end
local function borrow(i) scratch[i] = ("y"):rep(100000) .. i end
if jit then jit.off() end
for i = 1, 300 do remember(i); borrow(i) end
scratch = nil
collectgarbage()
"""


def live(*command, **keywords):
    report = record(*command, options=["--alloc"], **keywords).json("--metric", "live")
    return {row["name"]: row["total"] for row in report["functions"]}


def assert_only_the_leak(held):
    assert held["remember"] == approx(30 * MEGABYTE, rel=0.1) and held.get("borrow", 0) < MEGABYTE


@pytest.mark.parametrize("ending, status", [("", 0), ("raise SystemExit(3)", 3), ("1 / 0", 1)])
@pytest.mark.parametrize("python", ["/usr/bin/python3", *others("python")])
def test_pythons_globals_are_live_however_it_ends(python, ending, status):
    assert_only_the_leak(live(python, "-c", PYTHON + ending, status=status))


@pytest.mark.parametrize("ending, status", [("", 0), ("os.exit(3, true)", 3), ("error()", 1)])
@pytest.mark.parametrize("lua", ["lua5.4", *others("lua"), "luajit", *others("luajit")])
def test_luas_values_are_live_until_its_state_is_closed(lua, ending, status):
    assert_only_the_leak(live(lua, "-e", LUA + ending, status=status))


def test_a_thread_local_of_the_main_thread_is_live():
    Path("app.cc").write_text("""#include <vector>
        thread_local std::vector<std::vector<char>> cache;
        void remember() { cache.emplace_back(100000); }
        int main() { for (int i = 0; i < 300; i++) remember(); }""")
    run("c++", "-g", "app.cc")
    assert_only_the_leak(live("./a.out"))


@pytest.mark.parametrize("case, megabytes", [
    ("freed_by_work", 0), ("freed_by_exit", 20), ("freed_by_teardown", 20),
    ("work_after_teardown", 0), ("routine_teardowns", 0)])
def test_a_free_counts_unless_it_is_part_of_the_programs_end(case, megabytes):
    assert live(PROGRAMS / "accounts", case).get("fill", 0) == megabytes * MEGABYTE
