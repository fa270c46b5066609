"""Each metric's total agrees with one that is known another way, or the report says why not."""

from pathlib import Path

import pytest
from pytest import approx

from harness import MILLISECOND, PROGRAMS, SEAM, Profile, about, record, run, seam

ACCOUNTS = PROGRAMS / "accounts"


def account(profile, metric):
    (found,) = (row for row in profile.report["accounts"] if row["metric"] == metric)
    return found


def unbalanced(profile):
    return [row["metric"] for row in profile.report["accounts"] if not row["balanced"]]


def cpu_time(profile, *options):
    return profile.json("--metric", "cpu", *options)["total"]


@pytest.mark.parametrize("options, metrics", [
    ([], set()), (["--clock", "wall"], {"wall"}), (["--alloc"], {"peak"})])
def test_a_plain_program_balances_without_a_word(options, metrics, timer):
    profile = record(ACCOUNTS, "work", options=[*options, *timer])
    assert {row["metric"] for row in profile.report["accounts"]} == {
        "cpu", "cpu_kernel", "cpu_sampled", *metrics}
    assert unbalanced(profile) == [] and "The profile has" not in profile.warnings
    assert account(profile, "cpu")["expected"] == profile.report["recording"]["cpu_time"]
    assert account(profile, "cpu")["measured"] == cpu_time(profile)


@pytest.mark.parametrize("options", [[], ["--clock", "wall"], ["--alloc"]], ids=str)
def test_missing_cpu_time_is_told_whichever_metric_the_report_opens_on(options):
    profile = record(ACCOUNTS, "bare_thread", options=options)
    cpu = account(profile, "cpu")
    assert (cpu["expected"] - cpu["measured"]) / MILLISECOND == about(400)
    assert "threads that did not start through libc" in " ".join(profile.text().split())


def test_the_cure_for_such_threads_works(perf):
    script = f"'{ACCOUNTS}' bare_thread & '{SEAM}' record -q --pid $!"
    run("sh", "-c", script)
    profile = Profile("profile.seam")
    assert profile.time("run_bare_thread") > 0 and "did not start" not in profile.warnings


@pytest.mark.parametrize("launcher", [[], ["sh", "-c", '"$@"; true', "sh"]], ids=["first", "child"])
def test_what_the_kernel_takes_to_end_a_process_is_under_exit(launcher):
    profile = record(*launcher, ACCOUNTS, "large_heap", options=["--clock", "wall"])
    for metric in ("cpu", "wall"):
        exits = [value for frames, value in profile.folded("--vm", "--metric", metric)
                 if frames[-1] == "(exit)"]
        assert max(exits) > 5 * MILLISECOND
    assert cpu_time(profile) == approx(profile.report["recording"]["cpu_time"], rel=0.03)
    assert unbalanced(profile) == []


def test_samples_after_the_destructors_are_not_counted_twice(timer):
    profile = record(ACCOUNTS, "late_work", options=timer)
    assert cpu_time(profile) == approx(profile.report["recording"]["cpu_time"], rel=0.03)


@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_hundreds_of_brief_commands_add_up_to_the_kernels_total(clock, timer):
    Path("many.sh").write_text("for i in $(seq 300); do sed -n p /dev/null; done")
    profile = record("bash", "many.sh", options=["--clock", clock, *timer])
    assert cpu_time(profile) == approx(profile.report["recording"]["cpu_time"], rel=0.03)
    assert unbalanced(profile) == []


def test_a_child_that_the_kernel_does_not_report_is_no_fault():
    profile = record(ACCOUNTS, "unawaited_child")
    assert profile.report["recording"]["cpu_time"] < 100 * MILLISECOND
    assert profile.time("work") == about(200) and unbalanced(profile) == []


def test_a_program_without_samples_gets_its_cause_and_no_other_cure():
    profile = record("sh", "-c", f"'{PROGRAMS}/launcher_static' work; true",
                     prefix=[PROGRAMS / "without_perf", "--or-ptrace", SEAM])
    assert "can only be sampled from outside" in profile.warnings and "cpu" in unbalanced(profile)
    assert "no samples:" in profile.warnings and "by itself" not in profile.warnings


def test_a_heap_that_malloc_does_not_give_has_a_warning():
    profile = record(ACCOUNTS, "own_allocator", options=["--alloc"])
    assert account(profile, "peak")["expected"] == approx(100 << 20, rel=0.15)
    assert "maps memory without malloc" in profile.warnings


def test_what_glibc_keeps_in_a_threads_growing_arena_is_no_fault():
    profile = record(ACCOUNTS, "growing_arenas", options=["--alloc"])
    assert account(profile, "peak")["expected"] < 220 << 20
    assert unbalanced(profile) == []


def test_a_merged_profile_keeps_the_accounts_and_their_warning():
    once = record(ACCOUNTS, "bare_thread")
    seam("merge", once.path, once.path, "-o", "twice.seam")
    twice = Profile("twice.seam")
    assert account(twice, "cpu")["expected"] == 2 * account(once, "cpu")["expected"]
    assert "did not start through libc" in twice.warnings
