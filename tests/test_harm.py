"""The program behaves as it would without Seam, on both timers and at the highest rate."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import MILLISECOND, PROGRAMS, SEAM, Profile, about, record, run

HARM = PROGRAMS / "harm"


@pytest.fixture
def fast(timer):
    return [*timer, "--hz", 10000]


@pytest.mark.parametrize("case", [
    ["exec_chain", 30, "first"], ["exec_fails"], ["hold_locks", PROGRAMS / "libalpha.so"],
    ["block_without_retry"], ["fork_large_heap"], ["own_sigprof"], ["own_sigurg"],
    ["blocked_sigurg"], ["own_sigsegv"], ["small_signal_stack"], ["reset_every_signal"],
    ["suspend_for_sigurg"], ["tiny_fiber"], ["reset_after_vfork"], ["keeps_errno"],
    ["checks_alignment"],
], ids=lambda case: case[0])
def test_the_program_passes_its_own_checks_and_is_still_profiled(case, fast):
    profile = record(HARM, *case, options=fast)
    assert profile.time("work") == about(200)
    assert profile.report["recording"]["broken_samples"] <= 2 + 0.03 * profile.report["samples"]


@pytest.mark.parametrize("case", [["block_without_retry"], ["fork_large_heap"],
                                  ["hold_locks", PROGRAMS / "libalpha.so"]],
                         ids=lambda case: case[0])
def test_the_wall_clock_cuts_no_call_short_and_takes_no_lock(case, fast):
    profile = record(HARM, *case, options=[*fast, "--clock", "wall"])
    assert sum(value for frames, value in profile.folded("--metric", "cpu")
               if "work" in frames) / MILLISECOND == about(200)


def test_no_tick_gives_a_process_a_second_thread_as_it_forks(fast):
    assert record(PROGRAMS / "waits", "forks_often", options=[*fast, "--clock", "wall"]).time() > 90


def test_no_tick_kills_a_program_that_is_started_behind_libcs_back(fast):
    assert "rest was used by" in record(HARM, "exec_behind_libc", options=fast).warnings


def test_exit_among_running_threads_keeps_its_status(fast):
    for _ in range(10):
        profile = record(HARM, "exit_among_threads", options=fast, status=7)
    assert profile.report["recording"]["exit_code"] == 7


def test_exceptions_do_not_deadlock(fast):
    assert record(PROGRAMS / "shapes", options=fast).time("main", "__cxa_throw") > 30


def test_the_recorder_never_calls_malloc(fast):
    assert record(PROGRAMS / "own_malloc", options=fast).time("work") == about(200)


def test_a_crash_is_passed_on_with_its_profile(fast):
    profile = record(HARM, "crash", options=fast, status=-signal.SIGSEGV)
    assert profile.time("work") == about(200)
    assert "killed by SIGSEGV" in profile.text()


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_a_script_sees_no_difference(shell, fast):
    Path("script").write_text(
        'echo "$0 $- $_"\ntrap "echo urgent" URG\ntrap "echo leaving" EXIT\ntrap\nkill -URG $$\n'
        'i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done\nfalse; echo "$?"\n'
        'ls /proc/self/fd .; env -i A=1 env; grep SigBlk /proc/self/status; exit 3\n')
    bare = run(shell, "script", status=3)
    recorded = record(shell, "script", options=fast, status=3).result
    assert (recorded.stdout, recorded.stderr) == (bare.stdout, bare.stderr)


def test_the_underscore_variable_names_the_program():
    show = "printenv _"
    assert run("bash", "-c", f"'{SEAM}' record -q -- {show}; :").stdout == \
        run("bash", "-c", f"{show}; :").stdout


def test_the_users_own_preload_stays():
    profile = record("env", "LD_PRELOAD=libm.so.6", "sh", "-c",
                     f"grep -c libm.so /proc/self/maps && '{HARM}' work")
    assert profile.time("work") == about(200)


def test_a_program_built_with_address_sanitizer_runs():
    run("gcc", "-fsanitize=address", "-g", Path(__file__).parent / "programs/inlined.c")
    assert record("./a.out").time("main", "outer") == about(200)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_to_seam_reaches_the_program_and_the_profile_is_saved(number):
    command = [SEAM, "record", "-q", "--clock", "cpu", "sh", "-c",
               f"'{HARM}' work; echo ready; exec sleep 100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(timeout=60) == -number
    assert Profile("profile.seam").time("work") == about(200)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_comes_once_whether_it_is_for_seam_or_its_group(send):
    with subprocess.Popen([SEAM, "record", "-q", HARM, "count_sigterm"], stdout=subprocess.PIPE,
                          start_new_session=True) as process:
        process.stdout.readline()
        send(process.pid, signal.SIGTERM)
        assert process.wait(timeout=60) == 1


def test_the_recorder_takes_little_address_space():
    def size(*prefix):
        return int(run(*prefix, "grep", "VmSize", "/proc/self/status").stdout.split()[1])

    assert size(SEAM, "record", "-q") - size() < 5000


def test_shared_memory_is_private_and_is_removed():
    look = 'stat -c "%n %a" "$(grep -om1 "/dev/shm/seam-.*" /proc/$$/maps)"'
    path, mode = record("sh", "-c", look).result.stdout.split()
    assert mode == "600" and not os.path.exists(path)
    assert os.listdir() == ["profile.seam"]


def test_a_crash_handler_on_a_small_stack_can_start_a_reporter():
    for way in ("exec", "system"):
        assert record(PROGRAMS / "signals", "report_crash", way).result.stdout == "reported\n"


def test_another_librarys_own_definitions_are_still_called():
    Path("mock.c").write_text("""int puts(const char *);
        int system(const char *command) { return puts("mock system") < 0; }
        int execvp(const char *file, char *const argv[]) { return puts("mock exec") < 0; }
        int wait(int seconds) { return seconds + 1; }""")
    Path("main.c").write_text("""int system(const char *), execvp(const char *, char *const[]);
        int wait(int);
        int main(void) { system("echo real"); execvp("false", (char *[]){"false", 0});
                         return wait(2); }""")
    run("cc", "-w", "-shared", "-fPIC", "mock.c", "-o", "mock.so")
    run("cc", "-w", "main.c", Path("mock.so").absolute())
    assert record("./a.out", status=3).result.stdout == "mock system\nmock exec\n"


def test_thread_sanitizer_finds_no_race_in_the_recorder():
    Path("main.c").write_text("""#include <pthread.h>
        #include <stdlib.h>
        void *work(void *unused) {
            for (int i = 0; i < 100000; i++) { void *volatile block = malloc(4000); free(block); }
            return unused;
        }
        int main(void) {
            pthread_t threads[3];
            for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, 0);
            for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
        }""")
    run("gcc", "-fsanitize=thread", "main.c")
    assert record("setarch", "-R", "./a.out", options=["--alloc"]).result.stderr == ""
