"""The collector walks blocked threads, so that a program has no thread of Seam's."""

from pathlib import Path

import pytest

from harness import PROGRAMS, SEAM, Between, record
from runtimes import others

WALL = ["--clock", "wall"]
BLOCKED = PROGRAMS / "blocked"
# Each wait takes 300 ms. A loaded machine is late to wake a thread, and to look at it.
THE_WAIT = Between(200, 600)
PYTHONS = ["/usr/bin/python3", *others("python")]

PYTHON = """\
import os, select, time
def work():
    while time.process_time() < 0.1: pass
def pause():
    select.poll().poll(300)
def serve():
    work()
    pause()
serve()
print(len(os.listdir("/proc/self/task")))
"""
# The kernel refuses CLONE_THREAD, as it does CLONE_NEWUSER, to a process that has two threads.
UNSHARING = """\
import ctypes, time
time.sleep(0.05)
print(ctypes.CDLL("libc.so.6").unshare(0x10000))
"""
FORKING = """\
import os, time
def in_child():
    time.sleep(0.3)
if os.fork() == 0:
    in_child()
    os._exit(0)
os.wait()
"""
LUA = """\
local function listen()
  local line = io.read()
  return line
end
local resume = coroutine.wrap(function() listen() end)
io.open("ready", "w"):close()
resume()
print(io.open("/proc/self/status"):read("*a"):match("Threads:%s*(%d+)"))
"""
COMPILED = """\
local ffi = require "ffi"
ffi.cdef "int poll(void *, unsigned long, int);"
local function pause()
  for round = 1, 1000 do ffi.C.poll(nil, 0, math.max(round - 999, 0) * 300) end
end
pause()
"""
SHELL = """\
pause() {
    read -r line
}
: > ready
pause
threads=(/proc/$$/task/*)
echo ${#threads[@]}
"""


def record_reader(*command):
    """Its input ends 300 ms after it has made the file `ready`."""
    feed = '(until [ -e ready ]; do sleep 0.01; done; sleep 0.3) | "$@"'
    return record(*command, options=WALL, prefix=["sh", "-c", feed, "sh", SEAM])


def hottest_line(profile, name):
    return max(profile.function(name)["lines"], key=lambda row: row["total"])["line"]


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("options", [[], ["--calls"]], ids=["sampled", "counted"])
def test_python_waits_in_the_same_functions_that_it_runs(python, options):
    Path("app.py").write_text(PYTHON)
    profile = record(python, "app.py", options=WALL + options)
    assert profile.result.stdout == "1\n"
    assert profile.whole_time("_start", "serve", "pause", "select.poll.poll") == THE_WAIT
    assert profile.layer_share("wait", "--focus", "select.poll.poll") > 0.9
    assert hottest_line(profile, "pause") == 5
    waiting_and_running = profile.function("serve")["lines"]
    assert {7, 8} <= {row["line"] for row in waiting_and_running}


def test_python_can_make_a_call_that_needs_one_thread_without_libcs_wrapper():
    assert record(PYTHONS[0], "-c", UNSHARING, options=WALL).result.stdout == "0\n"


@pytest.mark.parametrize("python", PYTHONS)
def test_a_forked_child_has_script_frames_before_its_first_sample(python):
    profile = record(python, "-W", "error", "-c", FORKING, options=WALL)
    assert profile.result.stderr == ""
    assert profile.time("in_child", "time.sleep") == THE_WAIT


@pytest.mark.parametrize("lua", ["lua5.4", *others("lua"), "luajit", *others("luajit")])
def test_lua_waits_in_a_coroutine(lua):
    Path("app.lua").write_text(LUA)
    profile = record_reader(lua, "app.lua")
    assert profile.result.stdout == "1\n"
    assert profile.whole_time("_start", "(main chunk)", "listen", "io.read",
                              "wait:read") == THE_WAIT
    assert hottest_line(profile, "listen") == 2


def test_luajit_waits_in_a_trace():
    Path("app.lua").write_text(COMPILED)
    profile = record("luajit", "app.lua", options=WALL)
    assert profile.whole_time("_start", "(main chunk)", "pause", "wait:poll") == THE_WAIT
    assert any(frames[-1] == "wait:poll" and any(name.startswith("trace ") for name in frames)
               for frames, _ in profile.folded("--vm"))


@pytest.mark.parametrize("shell", ["bash", *others("bash"), "zsh", *others("zsh")])
def test_a_shell_waits_in_a_function(shell):
    Path("app.sh").write_text(SHELL)
    profile = record_reader(shell, "app.sh")
    assert profile.result.stdout == "1\n"
    assert profile.time("app.sh", "pause", "wait:read") == THE_WAIT
    assert hottest_line(profile, "pause") == 2


def test_scopes_are_in_the_c_functions_that_entered_them():
    profile = record(BLOCKED, "scopes", options=WALL)
    assert profile.result.stdout == "1\n"
    assert profile.time("main", "scopes", "outer", "nested", "inner", "napping") == THE_WAIT


def test_a_stack_from_makecontext_is_whole():
    profile = record(BLOCKED, "context", options=WALL)
    assert profile.time("nested", "inner", "napping") == THE_WAIT
    assert profile.time("(unknown caller)", "napping") == 0


@pytest.mark.parametrize("case", ["walker", "locator", "pauses"])
def test_a_programs_own_walker_or_locator_runs_on_a_thread_in_it(case):
    profile = record(BLOCKED, case, options=WALL)
    assert profile.result.stdout == "2\n"
    assert profile.time("script", "napping") == THE_WAIT
    assert hottest_line(profile, "script") == 7


def test_a_walker_that_is_registered_again_runs_once():
    profile = record(BLOCKED, "registers_often", options=WALL)
    assert profile.time("script", "napping") > 0
    assert profile.time("script", "script") == 0


def test_a_thread_that_waits_in_vfork_has_its_callers():
    assert record(BLOCKED, "spawner", options=WALL).time("main", "spawner", "vfork") == THE_WAIT
