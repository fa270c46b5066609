"""Sampling from outside: static programs, and processes that are running already."""

import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import (MILLISECOND, PROGRAMS, SEAM, TESTS, Between, Profile, about, error_of, line_of,
                     record, run)
from runtimes import others

pytestmark = pytest.mark.usefixtures("perf")

SOURCES = TESTS / "attach"
STATIC = PROGRAMS / "target_static"
DYNAMIC = PROGRAMS / "target"
WITHOUT_PERF = [PROGRAMS / "without_perf", SEAM]
WITHOUT_EITHER = [PROGRAMS / "without_perf", "--or-ptrace", SEAM]
UNREADABLE = "(unreadable frame)"
PYTHONS = r"3\.1[0-5]"
SHELLS = {"bash": r"5\.[1-3]", "zsh": r"5\.[89]"}

# Yama lets a process be read only by its ancestors, unless root asks.
YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
reads_memory = pytest.mark.skipif(os.geteuid() != 0 and YAMA.exists() and int(YAMA.read_text()) > 0,
                                  reason="kernel.yama.ptrace_scope forbids reading a process")


def installed(command):
    if not shutil.which(command):
        pytest.skip(f"{command} is not installed")
    return command


def supported(command, releases):
    """Skips by the runtime's own word on its version, never by Seam's."""
    version = re.search(r"\d+\.\d+", run(installed(command), "--version").stdout)[0]
    if not re.fullmatch(releases, version):
        pytest.skip(f"{command} is version {version}, which the manual does not claim")
    return command


def total(profile):
    return profile.report["total"] / MILLISECOND


@contextmanager
def started(*command, **pipes):
    with subprocess.Popen([str(word) for word in command], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def waiting(*command):
    """A program that has said that it is ready, and goes on when its input ends."""
    with started(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


@contextmanager
def attached(process, *options, prefix=(SEAM,)):
    with started(*prefix, "record", "--pid", process.pid, *options,
                 stderr=subprocess.PIPE) as recording:
        assert f"Sampling process {process.pid}" in recording.stderr.readline()
        yield recording
        summary = recording.communicate(timeout=120)[1]
        assert recording.returncode == 0, summary


def attach(*command, options=(), prefix=(SEAM,)):
    """Attaches to a waiting program, lets it go on, and records it until its end."""
    with waiting(*prefix[:-1], *command) as process:
        with attached(process, *options, prefix=prefix):
            process.stdin.close()
        output = process.stdout.read()
        assert process.wait() == 0
    return Profile("profile.seam", subprocess.CompletedProcess(command, 0, output))


def assert_family(profile):
    assert profile.whole_time("_start", "main", "family", "in_main") == about(100)
    assert profile.time("in_thread") == about(100)
    assert profile.time("main", "family", "in_child") == about(100)


# ---- Static programs ----


def test_a_static_program_has_whole_stacks_in_all_threads_and_children(ordinary_user):
    profile = record(shutil.copy(STATIC, "."), "family", prefix=ordinary_user)
    assert_family(profile)
    assert total(profile) == about(300)
    assert profile.time("(unknown caller)") < 10


def test_a_static_programs_status_is_passed_on():
    assert record(STATIC, "simple", 7, status=7).time("in_main") == about(100)


def test_a_stack_that_is_deeper_than_the_kernels_copy_is_whole():
    assert record(STATIC, "deep").whole_time("_start", "main", "descend") == about(100)


def test_an_ordinary_user_gets_time_in_the_kernel_but_no_false_place_for_it(ordinary_user):
    profile = record(shutil.copy(STATIC, "."), "kernel", prefix=ordinary_user)
    assert profile.report["layers"]["kernel"] / MILLISECOND == about(200)
    assert profile.time("in_main") == about(100)
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 1:
        assert profile.time("in_kernel") > 150
    else:
        assert "perf_event_paranoid" in profile.warnings


def test_threads_that_end_between_two_looks_count_in_full(ordinary_user):
    profile = record(shutil.copy(STATIC, "."), "brief_threads", prefix=ordinary_user)
    assert total(profile) >= 195
    assert profile.time("briefly") >= 100


@pytest.mark.parametrize("child", [DYNAMIC, STATIC], ids=["dynamic", "static"])
def test_a_program_that_a_static_one_starts_is_counted_once(child):
    profile = record(STATIC, "family", child, "simple")
    assert sum(value for frames, value in profile.stacks
               if child.name in frames) / MILLISECOND == about(100)
    assert total(profile) == Between(380, 480)


def test_a_static_program_that_a_script_starts_hangs_under_its_function():
    Path("job.sh").write_text(f"work() {{ {STATIC} kernel; }}\nwork\ntrue\n")
    profile = record("bash", "job.sh", options=["--clock", "cpu"])
    assert profile.time("job.sh", "work", STATIC.name) == about(300)
    assert profile.time("job.sh", "work", STATIC.name, "main") > 0


@pytest.mark.parametrize("through", [[], ["env"]])
def test_without_perf_or_ptrace_a_static_program_runs_and_gets_the_cause(through):
    profile = record(*through, STATIC, "simple", 3, prefix=WITHOUT_EITHER, status=3)
    assert "target_static is statically linked" in profile.warnings
    assert "A seccomp filter forbids it" in profile.warnings
    assert through or "perf_event_open" in profile.result.stderr


def test_a_static_program_is_recorded_in_periods():
    record(STATIC, "family", options=["--rotate", "100ms"])
    periods = [Profile(path) for path in Path().glob("profile-*.seam")]
    for function in ("in_main", "in_thread", "in_child"):
        assert sum(period.time(function) for period in periods) == about(100)


# ---- A running process ----


def test_attaching_follows_old_and_new_threads_and_children_but_not_the_past(ordinary_user):
    profile = attach(shutil.copy(DYNAMIC, "."), "service", prefix=ordinary_user)
    assert_family(profile)
    assert profile.time("in_old_thread") == about(100)
    assert total(profile) == Between(380, 480)
    assert profile.text().startswith("./target service\n")


def test_children_that_are_running_already_are_followed():
    assert_family(attach("sh", "-c", f"{DYNAMIC} service; true", options=["--clock", "cpu"]))


def test_a_program_that_has_been_deleted_keeps_its_names():
    with waiting(shutil.copy(STATIC, "."), "service") as process:
        os.remove(STATIC.name)
        with attached(process):
            process.stdin.close()
    assert_family(Profile("profile.seam"))


def test_a_perf_map_from_before_the_attaching_names_its_code():
    with waiting(DYNAMIC, "generated") as process:
        with attached(process):
            process.stdin.close()
        os.remove(f"/tmp/perf-{process.pid}.map")
    assert Profile("profile.seam").time("main", "generated", "copied") == about(100)


def switches(process):
    lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
    return [line for line in lines if "ctxt_switches" in line]


def await_sleep(process):
    while Path(f"/proc/{process.pid}/stat").read_text().split()[2] != "S":
        time.sleep(0.001)
    time.sleep(0.02)  # it has its state a moment before it leaves the processor


@reads_memory
def test_a_blocked_process_is_seen_for_the_duration_and_never_woken():
    with waiting(STATIC, "idle") as process:
        await_sleep(process)
        before = switches(process)
        with attached(process, "--duration", "200ms", "--clock", "wall"):
            pass
        assert switches(process) == before and process.poll() is None
    profile = Profile("profile.seam")
    assert total(profile) >= 195
    assert profile.whole_time("_start", "main", "await_word") > 0.5 * total(profile)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_recording_and_not_the_process(number):
    with waiting(DYNAMIC, "idle") as process:
        with attached(process) as recording:
            recording.send_signal(number)
        process.stdin.close()
        assert process.wait() == 0
    assert "target idle" in Profile("profile.seam").text(env=os.environ | {"COLUMNS": "1000"})


def test_what_cannot_be_attached_to_gets_its_reason():
    def refusal(*arguments):
        return error_of("record", "--pid", *arguments)

    beyond_pid_max = 2 ** 22 + 1
    assert f"there is no process {beyond_pid_max}" in refusal(beyond_pid_max)
    assert "--duration needs --pid" in error_of("record", "--duration", "1s", "true")
    assert "--timer ptrace needs --pid" in error_of("record", "--timer", "ptrace", "true")
    with waiting(DYNAMIC, "service") as process:
        assert "--calls needs Seam to start the program" in refusal(process.pid, "--calls")
        assert "--alloc needs Seam to start the program" in refusal(process.pid, "--alloc")
        assert "--timer posix" in refusal(process.pid, "--timer", "posix")
        assert "not both" in refusal(process.pid, "true")
        (thread,) = set(os.listdir(f"/proc/{process.pid}/task")) - {str(process.pid)}
        assert f"its process is {process.pid}" in refusal(thread)
        forbidden = run(*WITHOUT_EITHER, "record", "--pid", process.pid, status=2)
        assert "perf_event_open: Operation not permitted" in forbidden.stderr
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert "it has ended" in refusal(process.pid)
    assert not Path("profile.seam").exists()


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_another_users_process_is_refused(ordinary_user):
    with waiting(DYNAMIC, "idle") as process:
        result = run(*ordinary_user, "record", "--pid", process.pid, status=2)
    assert "belongs to another user" in result.stderr


# ---- Script frames ----


def assert_phases(profile, *stacks):
    """The program printed their times. On a busy machine Seam reads some late, and marks them."""
    unread = profile.time(UNREADABLE)
    assert unread < 0.5 * total(profile)
    for stack, time_taken in zip(stacks, map(float, profile.result.stdout.split()), strict=True):
        least = max(0.6 * time_taken - unread, 0.25 * time_taken)
        assert profile.time(*stack) == Between(least, 1.4 * time_taken + 100), stack


@reads_memory
@pytest.mark.parametrize("python", ["/usr/bin/python3", *others("python")])
def test_pythons_frames_are_read_in_every_thread_with_c_between_them(python):
    profile = attach(supported(python, PYTHONS), SOURCES / "phases.py")
    assert_phases(profile, ["in_thread", "fib"], ["<module>", "recursing", "fib"], ["sorting"],
                  ["compressing", "zlib.compress", "deflate"])
    assert profile.time("sorting", "sorted", "weigh") > 0
    assert profile.time("fib", "deflate") == 0
    dearest = max(profile.function("fib")["lines"], key=lambda row: row["self"])
    assert dearest["line"] == line_of(SOURCES / "phases.py", "fib(n - 1)")


BRIEF_CALLS = """import ast, sys, time
tree = ast.parse(open(ast.__file__).read())
print("ready", flush=True)
sys.stdin.read()
while time.process_time() < 1: ast.unparse(tree)
"""


@reads_memory
def test_a_script_that_changes_as_it_is_read_is_stopped_for_its_samples():
    profile = attach(supported("/usr/bin/python3", PYTHONS), "-c", BRIEF_CALLS)
    assert profile.time("unparse", "_Unparser.visit") > 0.5 * total(profile)
    assert profile.time(UNREADABLE) < 0.2 * total(profile)


@reads_memory
def test_the_perf_timer_reads_a_script_without_stopping_it(perf):
    profile = attach(supported("/usr/bin/python3", PYTHONS), SOURCES / "phases.py",
                     options=["--timer", "perf"])
    assert_phases(profile, ["in_thread", "fib"], ["<module>", "recursing", "fib"], ["sorting"],
                  ["compressing", "zlib.compress", "deflate"])
    assert profile.report["samples"] > total(profile) / 2


@reads_memory
def test_a_blocked_pythons_frames_are_read():
    with waiting(supported("/usr/bin/python3", PYTHONS), SOURCES / "phases.py") as process:
        await_sleep(process)
        with attached(process, "--duration", "200ms", "--clock", "wall"):
            pass
    profile = Profile("profile.seam")
    assert profile.time("<module>", "waiting", "wait:read") > 100


@reads_memory
def test_luas_frames_are_read_through_c_functions_and_coroutines(lua):
    profile = attach(lua, SOURCES / "phases.lua")
    assert_phases(profile, ["timed", "recursing", "fib"], ["sorting"], ["resuming", "produce"])
    assert profile.time("sorting", "table.sort", "before") > 0


@reads_memory
@pytest.mark.parametrize("name, shell", [(name, shell) for name in SHELLS
                                         for shell in [name, *others(name)]])
def test_a_shells_functions_hold_the_commands_that_they_start(name, shell):
    Path("job.sh").write_text(f"work() {{ {DYNAMIC} simple; }}\nouter() {{ work; }}\n"
                              "echo ready\nread -r\nouter\nouter\nouter\ntrue\n")
    profile = attach(supported(shell, SHELLS[name]), "job.sh", options=["--clock", "cpu"])
    assert profile.time("job.sh", "target", "in_main") == about(300)
    assert profile.time("job.sh", "outer", "work", "target", "in_main") > 80


def test_a_recording_in_which_nothing_ran_says_what_to_use():
    with waiting(DYNAMIC, "idle") as process, attached(process, "--duration", "250ms"):
        pass
    text = Profile("profile.seam").text()
    assert "seam dump --pid" in text and f"seam record --clock wall --pid {process.pid}" in text


@reads_memory
def test_a_java_thread_has_its_whole_name_and_the_cure_for_coarse_lines_is_given():
    Path("Named.java").write_text("""class Named {
        public static void main(String[] arguments) throws Exception {
            Thread.currentThread().setName("a name of over fifteen letters");
            System.out.println("ready");
            System.in.read();
            for (long end = System.nanoTime() + 300_000_000; System.nanoTime() < end;) {}
        }}""")
    profile = attach(installed("java"), "Named.java")
    assert profile.json("--thread", "a name of over fifteen letters")["samples"] > 0
    assert "-XX:+DebugNonSafepoints" in profile.warnings
