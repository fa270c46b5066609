"""The wall clock shows where threads block, and cuts no call short."""

import json
import subprocess
from pathlib import Path

from harness import PROGRAMS, SEAM, Between, record, seam

WAITS = PROGRAMS / "waits"
WALL = ["--clock", "wall"]


def waited(milliseconds):
    """A loaded machine is late to wake a thread, and to look at it."""
    return Between(0.7 * milliseconds, 1.5 * milliseconds + 100)


def test_blocked_time_is_under_the_stack_that_blocked_and_named_for_its_call(timer):
    profile = record(WAITS, "calls", options=WALL + timer)
    assert profile.report["metric"]["name"] == "wall"
    assert profile.time("main", "napping", "wait:clock_nanosleep") == waited(300)
    assert profile.time("main", "polling", "wait:poll") == waited(200)
    assert profile.time("main", "selecting", "wait:epoll_wait") == waited(100)
    assert profile.time("main", "working") >= 70
    assert profile.report["layers"]["wait"] / 1e6 == waited(600)
    assert abs(profile.report["total"] / profile.report["recording"]["duration"] - 1) < 0.1


def test_a_wait_is_not_counted_before_it_has_passed():
    """Else a timeline would draw a wait over whatever came before it."""
    record("sleep", "0.2", options=WALL)
    for milliseconds in range(100, 125, 5):
        report = seam("report", "--to", f"{milliseconds}ms", "--format", "json").stdout
        assert json.loads(report)["total"] <= milliseconds * 1e6


def test_the_same_recording_has_cpu_time():
    report = record(WAITS, "calls", options=WALL).json("--metric", "cpu")
    assert "wait" not in report["layers"] and 80 < report["total"] / 1e6 < 200


def test_an_ordinary_user_sees_waits_too(ordinary_user):
    profile = record("sleep", "0.2", options=WALL, prefix=ordinary_user)
    assert profile.whole_time("_start", "wait:clock_nanosleep") == waited(200)


def test_each_thread_has_its_own_time_and_its_scopes():
    profile = record(WAITS, "threads", options=WALL)
    assert profile.time("sleeper", "asleep", "napping", "wait:clock_nanosleep") == waited(300)
    assert profile.time("wait:futex") == waited(300)


def test_more_threads_than_descriptors_are_all_seen():
    profile = record(WAITS, "crowd", options=WALL, prefix=["prlimit", "--nofile=64", SEAM])
    assert profile.time("wait:clock_nanosleep") / 100 == waited(400)


def test_a_parent_forks_with_one_thread_and_its_wait_goes_to_the_child():
    profile = record(WAITS, "forks", options=WALL)
    assert profile.time("napping", "wait:clock_nanosleep") == waited(220)
    assert profile.time("wait:wait4") < 100


def test_a_blocked_script_has_its_frames_and_lines(lua):
    Path("reader.lua").write_text("local function listen()\n  return io.read()\nend\nlisten()\n")
    Path("rc.lua").write_text("io.open('ready', 'w'):close()\n")
    with subprocess.Popen(["sh", "-c", "until [ -e ready ]; do sleep 0.01; done; sleep 0.4"],
                          stdout=subprocess.PIPE) as quiet:
        profile = record(lua, "-e", "dofile 'rc.lua'", "reader.lua", options=WALL,
                         stdin=quiet.stdout)
    assert profile.time("listen", "io.read") == waited(400)
    assert max(profile.function("listen")["lines"], key=lambda row: row["total"])["line"] == 2
