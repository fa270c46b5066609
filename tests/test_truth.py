"""Profiles of programs whose answers are known."""

import random
import shutil
from pathlib import Path

import pytest

from harness import MILLISECOND, PROGRAMS, SCRIPTS, SEAM, about, record, run
from truth import check_truth

ANSWERS = PROGRAMS / "answers"


def test_native_phases_get_the_time_they_measured(timer):
    # A stall of the machine at a phase's edge goes whole to one side, so CI allows more than the
    # two points that a quiet run keeps to.
    check_truth(record(PROGRAMS / "layers", options=timer), points=4)


def test_lua_phases_get_the_time_they_measured(lua, perf):
    check_truth(record(lua, SCRIPTS / "layers.lua"), points=4)


def test_an_ordinary_user_gets_kernel_time_too(ordinary_user):
    profile = record(shutil.copy(PROGRAMS / "layers", "./layers"), prefix=ordinary_user)
    check_truth(profile, points=4)
    assert profile.layer_share("kernel", "--focus", "reading") > 0.9


def test_page_faults_are_kernel_time_of_the_function_that_faults(timer):
    profile = record(ANSWERS, "page_faults", options=timer)
    touch = profile.function("touch")
    assert touch["layers"]["kernel"] > 0.3 * touch["self"] > 0
    assert profile.layer_share("kernel", "--focus", "share") < 0.2
    assert any(frames[-2:] == ["touch", "(kernel)"] for frames, _ in profile.folded("--vm"))


def test_equal_threads_get_equal_shares_and_the_total_is_the_kernels(timer):
    profile = record(ANSWERS, "equal_threads", options=timer)
    threads = profile.json("--view", "threads")["threads"]
    assert [row["total"] / MILLISECOND for row in threads[:6]] == [about(200)] * 6
    report = profile.report
    assert report["total"] == pytest.approx(report["recording"]["cpu_time"], rel=0.1)


@pytest.mark.parametrize("rate", [100, 1000, 10000])
def test_the_perf_timer_reaches_the_rate_asked_for(rate, perf):
    profile = record(ANSWERS, "equal_threads", options=["--hz", rate])
    assert 0.5 * rate < profile.report["recording"]["rate"] < 1.2 * rate
    assert profile.time("share") == about(1200)


def test_without_perf_the_times_stay_true_and_the_real_rate_is_given():
    profile = record(ANSWERS, "equal_threads", options=["--hz", 10000],
                     prefix=[PROGRAMS / "without_perf", SEAM])
    recording = profile.report["recording"]
    assert recording["timer"] == "posix" and recording["requested_rate"] == 10000
    assert recording["rate"] == pytest.approx(profile.report["samples"] / 1.2, rel=0.3)
    assert f"at {recording['rate']:,} Hz (posix timer)" in profile.text()
    assert profile.time("share") == about(1200)


def test_libraries_at_one_address_keep_their_own_names(timer):
    shutil.copy(PROGRAMS / "libalpha.so", ".")
    profile = record(ANSWERS, "load_in_turn", "./libalpha.so", "alpha",
                     PROGRAMS / "libomega.so", "omega", options=timer)
    assert len(set(profile.result.stdout.split())) == 1, "the address was not reused"
    assert [profile.time("alpha"), profile.time("omega")] == [about(150)] * 2


def test_stacks_pass_through_a_signal_handler(timer):
    profile = record(ANSWERS, "in_signal_handler", options=timer)
    assert profile.whole_time("_start", "in_signal_handler", "(signal)", "handler",
                              "share") == about(200)


def test_stacks_pass_through_the_vdso(timer):
    profile = record(ANSWERS, "read_clock", options=timer)
    assert profile.whole_time("_start", "read_clock") == about(200)
    assert any(row.get("module") == "[vdso]" for row in profile.report["functions"])


def share_of_whole_stacks(profile):
    roots = [(frames[0], count) for frames, count in profile.folded("--metric", "samples", "--vm")]
    return sum(count for root, count in roots if root == "_start") / profile.report["samples"]


def test_stacks_of_stripped_sqlite_reach_the_start():
    script = (SCRIPTS / "queries.sql").read_text()
    profile = record("sqlite3", input=script)
    assert profile.result.stdout == run("sqlite3", input=script).stdout
    assert share_of_whole_stacks(profile) >= 0.99
    assert profile.time("sqlite3_step", "sqlite3VdbeExec") > 0.8 * profile.time()


def test_stacks_of_stripped_xz_reach_the_start():
    generator = random.Random(1)
    Path("words").write_text(" ".join(f"w{generator.randrange(9999)}" for _ in range(300_000)))
    profile = record("xz", "-T1", "words")
    assert share_of_whole_stacks(profile) >= 0.99
    assert profile.time("lzma_code") > 0.8 * profile.time()
