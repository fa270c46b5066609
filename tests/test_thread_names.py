"""Threads have the names that their runtimes give them, and --thread knows the main one."""

import json
import shutil
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, Profile, record, run, seam
from test_attach import attach, reads_memory
from test_hotspot import classes, each_jdk  # noqa: F401
from test_node import node  # noqa: F401
from test_python import SYSTEM_PYTHON, python  # noqa: F401
from test_recover import spools  # noqa: F401
from test_services import rotate

THREADS = TESTS / "python/threads.py"
LONG = "a name that is longer than the kernel's, and ünïcode"
WORKING = {LONG, "renamed", "slotted", "with a dict", "pool_0", "boss"}
WALL = ["--clock", "wall"]


def threads(profile, *options):
    return profile.json("--view", "threads", *options)["threads"]


def names(profile, *options):
    return {row["thread"] for row in threads(profile, *options)}


def test_any_program_can_name_its_threads():
    rows = threads(record(PROGRAMS / "named"))
    assert sorted(row["thread"] for row in rows) == [
        "named", *["the dispatcher of all the work"] * 2, "x" * 255]


def test_a_profile_that_the_program_saves_has_the_name():
    run(PROGRAMS / "named", "own.seam")
    assert names(Profile("own.seam")) == {"the dispatcher of all the work"}


def test_python_threads_that_work(python):  # noqa: F811
    profile = record(python, THREADS, "working")
    assert names(profile) == WORKING
    assert names(profile, "--thread", "main") == {"boss"}
    assert names(profile, "--thread", "pool_0") == names(profile, "--thread", "^po") == {"pool_0"}


def test_python_threads_that_no_sample_finds(python):  # noqa: F811
    profile = record(python, THREADS, "brief", options=["--hz", "1"])
    assert names(profile) == {*(f"brief {n}" for n in range(20)), "last word", "daemon", "boss"}


def test_python_threads_that_stay_blocked(python):  # noqa: F811
    assert names(record(python, THREADS, "blocked", options=WALL)) == {LONG, "renamed",
                                                                       "MainThread"}


@reads_memory
def test_python_threads_of_a_running_process(python, perf):  # noqa: F811
    assert names(attach(python, THREADS, "attached_working")) == WORKING
    assert names(attach(python, THREADS, "attached_blocked", options=WALL)) == {LONG, "renamed",
                                                                                "MainThread"}


def test_python_keeps_the_kernels_names(python):  # noqa: F811
    command = [python, THREADS, "kernel_names"]
    assert record(*command).result.stdout == run(*command).stdout


def test_the_kernels_name_still_selects_its_threads():
    profile = record(SYSTEM_PYTHON, THREADS, "working")
    assert {row["kernel_name"] for row in threads(profile)} == {"python3"}
    assert names(profile, "--thread", "python3") == names(profile, "--thread", "^pyt") == WORKING
    trace = json.loads(seam("export", "--format", "trace").stdout)["traceEvents"]
    assert [event["args"] for event in trace if event["name"] == "process_name"] == [
        {"name": "python3"}]
    seam("merge", "profile.seam", "profile.seam", "-o", "twice.seam")
    assert names(Profile("twice.seam"), "--thread", "python3") == WORKING


def test_a_thread_that_is_called_main_wins():
    code = "import threading; threading.Thread(name='main').start()"
    assert names(record(SYSTEM_PYTHON, "-c", code), "--thread", "main") == {"main"}


def test_main_is_the_first_thread_of_each_native_process():
    profile = record(PROGRAMS / "target", "family")
    everyone, mains = threads(profile), threads(profile, "--thread", "main")
    assert len(everyone) == 3 and len(mains) == 2 and all(row["tid"] == row["pid"] for row in mains)


def test_a_program_that_is_called_main_is_selected_as_before():
    shutil.copy(PROGRAMS / "target", "main")
    profile = record("sh", "-c", "./main family; :", options=["--clock", "cpu"])
    assert [row["thread"] for row in threads(profile, "--thread", "main")] == ["main"] * 3


def test_a_name_lasts_through_the_periods():
    Path("idle.py").write_text("""import threading
threading.Thread(target=open, args=["later"], name="listener").start()""")
    periods = rotate(SYSTEM_PYTHON, "idle.py", options=WALL, status=None)
    assert "listener" in names(periods[-1]) | names(periods[-2])


@each_jdk
@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_java_threads_have_their_whole_names(jdk, classes, clock):  # noqa: F811
    command = [jdk / "bin/java", "-cp", classes, "Named"]
    profile = record(*command, options=["--clock", clock])
    assert profile.result.stdout == run(*command).stdout
    assert names(profile, "--metric", "cpu") >= {
        "main", "Reference Handler", "C2 CompilerThread0",
        *(f"order-processing-{name}" for name in ("idle", "brief", "request-100000"))}
    (main,) = threads(profile, "--thread", "main")
    assert main["thread"] == "main" and main["tid"] != main["pid"]
    assert "order-processing-brief" in names(profile, "--metric", "cpu", "--thread",
                                             "order-processin")


def test_node_workers_and_helpers_have_names(node):  # noqa: F811
    code = """const {Worker} = require('worker_threads');
        for (const name of ['a', 'resizer of [large] images'])
            new Worker('', {eval: true, name});
        new Worker('', {eval: true});
        require('fs').stat('.', () => {});"""
    profile = record(node, "-e", code)
    found = names(profile)
    assert found >= {"a", "resizer of [large] images", "libuv-worker", "DelayedTaskSchedulerWorker"}
    (runtime,) = profile.json("--view", "vm")["vm"]["general"]["runtimes"]
    if b"PlatformWorkerThreadEPv\0" in Path(runtime["path"]).read_bytes():  # it is not stripped
        assert "V8Worker" in found
    assert found & {"worker 3", "WorkerThread"}
    (main,) = threads(profile, "--thread", "main")
    assert main["tid"] == main["pid"]
