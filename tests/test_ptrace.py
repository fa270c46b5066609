"""Sampling from outside without perf events, by brief stops."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import MILLISECOND, PROGRAMS, Between, Profile, record, run
from test_attach import (DYNAMIC, STATIC, WITHOUT_PERF, attach, attached, reads_memory, started,
                         total, waiting)

CALLS = PROGRAMS / "calls_static"
OFTEN = ["--hz", 2000]


def near(milliseconds):
    """A thread is found up to a poll after its start, and last seen up to one before its end."""
    return Between(0.6 * milliseconds, 1.25 * milliseconds + 60)


def assert_family(profile):
    for stack in ["main", "family", "in_main"], ["in_thread"], ["main", "family", "in_child"]:
        assert profile.time(*stack) == near(100)
    assert profile.time("(unknown caller)") < 10


def test_a_static_program_is_sampled_and_the_report_says_how(ordinary_user):
    prefix = [*ordinary_user[:-1], shutil.copy(WITHOUT_PERF[0], "."), ordinary_user[-1]]
    profile = record(shutil.copy(STATIC, "."), "family", prefix=prefix)
    assert_family(profile)
    assert "(ptrace timer)" in profile.text()
    assert profile.report["samples"] > 0.1 * total(profile)


def test_a_program_that_a_child_becomes_has_its_own_names():
    profile = record(STATIC, "family", DYNAMIC, "deep", prefix=WITHOUT_PERF)
    assert profile.whole_time(DYNAMIC.name, "_start", "main", "descend") == near(100)


def test_a_static_program_that_a_script_starts_is_sampled_and_keeps_its_status():
    Path("job.sh").write_text(f"work() {{ {STATIC} kernel; }}\nwork\n{STATIC} simple 7\nexit $?\n")
    profile = record("bash", "job.sh", options=["--clock", "cpu"], prefix=WITHOUT_PERF, status=7)
    assert profile.time("job.sh", "work", STATIC.name, "in_kernel") == near(200)
    assert profile.report["layers"]["kernel"] / MILLISECOND > 100
    assert profile.report["recording"]["timer"] == "posix and ptrace"


@reads_memory
def test_a_running_process_is_sampled_with_its_later_threads_and_children():
    profile = attach(DYNAMIC, "service", options=["--timer", "ptrace"])
    assert_family(profile)
    assert profile.time("in_old_thread") == near(100) and profile.time("in_the_past") == 0


@pytest.mark.parametrize("case", ["waits", "transfers", "signals", "job_control"])
def test_the_programs_calls_stay_its_own(case):
    profile = record(CALLS, case, options=OFTEN, prefix=WITHOUT_PERF)
    assert profile.report["samples"] > 10


@reads_memory
def test_the_program_runs_on_if_seam_is_killed():
    with started(CALLS, "signals") as process:
        while process.poll() is None:
            with started(*WITHOUT_PERF, "record", "-q", "--pid", process.pid, *OFTEN,
                         stderr=subprocess.DEVNULL, env=os.environ | {"TMPDIR": "."}):
                time.sleep(0.03)
        assert process.wait() == 0


@reads_memory
def test_ctrl_z_stops_seam_and_not_the_program():
    with waiting("sh", "-c", "echo ready; while :; do :; done") as process:
        with attached(process, "--timer", "ptrace", *OFTEN) as recording:
            for _ in range(20):
                recording.send_signal(signal.SIGTSTP)
                time.sleep(0.01)
                held = [Path(f"/proc/{pid}/stat").read_text().split()[2] in "tT"
                        for pid in (recording.pid, process.pid)]
                assert held != [True, True]
                recording.send_signal(signal.SIGCONT)
                time.sleep(0.003)
            recording.send_signal(signal.SIGINT)
    assert Profile("profile.seam").report["samples"] > 0


def test_a_crash_of_seam_leaves_no_thread_stopped_and_ends_with_the_program(monkeypatch):
    """Each crash may come between two samples or during one."""
    monkeypatch.setenv("ASAN_OPTIONS", "handle_segv=0")
    Path("poll.c").write_text("""
        #include <unistd.h>
        int main(void) { write(1, "ready\\n", 6); while (unlink("stop") != 0) {} }""")
    run("gcc", "-static", "poll.c", "-o", "poll")
    for _ in range(20):
        with started(*WITHOUT_PERF, "record", "-q", "--hz", 10000, "./poll",
                     stdout=subprocess.PIPE, stderr=subprocess.PIPE) as recording:
            try:
                recording.stdout.readline()
                time.sleep(0.05)
                recording.send_signal(signal.SIGSEGV)
                assert "crashed" in recording.stderr.readline()
            finally:
                Path("stop").touch()
            recording.communicate(timeout=60)
            assert recording.returncode == 2 and not Path("stop").exists()


def test_what_the_kernel_takes_to_end_a_process_is_under_exit():
    assert record(STATIC, "large_heap", prefix=WITHOUT_PERF).whole_time("(exit)") > 5


def test_a_stack_that_is_deeper_than_the_copy_is_read_before_it_changes():
    profile = record(STATIC, "briefly_deep", options=OFTEN, prefix=WITHOUT_PERF)
    assert profile.whole_time("_start", "main", "descend") == profile.whole_time("descend") > 0
