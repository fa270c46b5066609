"""The program's masks, signal stacks and contexts are as they would be without Seam."""

import signal
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, about, record, run

SIGNALS = PROGRAMS / "signals"
DISPATCH = PROGRAMS / "dispatch"


@pytest.fixture
def fast(timer):
    return [*timer, "--hz", 10000]


@pytest.fixture(scope="module")
def go_library(tmp_path_factory):
    path = tmp_path_factory.mktemp("go") / "libwork.so"
    run("/usr/bin/go", "build", "-buildmode=c-shared", "-o", path, TESTS / "programs/library.go")
    return path


@pytest.mark.parametrize("case", [
    "masks_in_contexts", "jump_restores_mask", "masked_fiber", "full_signal_stack",
    "no_signal_stack", "freed_signal_stack", "jump_off_signal_stack", "signals_keep_registers",
    "disarming_signal_stack", "refused_signal_stacks", "cancel_threads", "reset_by_number",
])
def test_the_program_passes_its_own_checks_and_is_still_profiled(case, fast):
    run(SIGNALS, case)
    profile = record(SIGNALS, case, options=fast)
    assert profile.time("work") == about(200)
    assert profile.report["recording"]["broken_samples"] <= 2 + 0.03 * profile.report["samples"]


def test_a_handler_on_the_programs_signal_stack_is_under_what_it_interrupted():
    profile = record(SIGNALS, "full_signal_stack")
    assert profile.time("main", "raise", "work_at_the_bottom", "work") == about(200)


def test_time_with_ticks_blocked_behind_libcs_back_is_unsampled(timer):
    profile = record(SIGNALS, "block_behind_libc", options=timer)
    assert [profile.time("(unsampled)"), profile.time("work")] == [about(100), about(200)]


def test_a_full_signal_queue_ends_nothing(fast):
    assert record(SIGNALS, "fill_signal_queue", options=fast).time("work") == about(200)


def test_no_tick_follows_an_exec_behind_libcs_back(fast):
    assert record(SIGNALS, "exec_behind_libc", options=fast).time("work") == about(200)


def test_a_sigio_that_is_no_tick_still_ends_the_program():
    assert record(SIGNALS, "die_of_sigio", status=-signal.SIGIO).time("work") == about(200)


def test_ticks_that_the_kernel_throttles_are_not_kernel_time(perf):
    profile = record(SIGNALS, "throttled")
    assert profile.time("work") == about(800)
    assert profile.layer_share("kernel") < 0.15


@pytest.mark.parametrize("case, frame", [("but_for_libc", "spin"), ("everywhere", "(unsampled)")])
def test_syscall_user_dispatch_catches_only_the_programs_calls(case, frame, fast):
    if run(DISPATCH, case, status=None).returncode != 0:
        pytest.skip("this kernel has no syscall user dispatch")
    profile = record(DISPATCH, case, options=fast)
    assert profile.time("work") == about(200)
    assert profile.time(frame) > 0.7 * (profile.time() - profile.time("work"))
    assert ("syscall user dispatch" in profile.warnings) == (case == "everywhere")


def test_sbcl_collects_garbage(fast):
    Path("cons.lisp").write_text(
        "(defvar *kept* nil) (dotimes (i 10000000) (setf *kept* (list i))) (princ :ok)")
    assert record("sbcl", "--script", "cons.lisp", options=fast).result.stdout == "OK"


@pytest.mark.parametrize("options", [[], ["-X", "faulthandler"]], ids=["plain", "signal stack"])
def test_go_in_a_library_keeps_its_signals_and_its_time(options, go_library, fast):
    script = f"import ctypes, os; print(ctypes.CDLL('{go_library}').Work(), sum(os.times()[:2]))"
    profile = record("python3", *options, "-c", script, options=fast)
    recovered, seconds = profile.result.stdout.split()
    assert recovered == "2"
    assert profile.time() - profile.time("(unsampled)") == about(1000 * float(seconds))
