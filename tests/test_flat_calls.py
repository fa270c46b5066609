"""Past the limits of the call tree, each function's figures agree with the program's own."""

import os
import re
import signal
from collections import namedtuple

import pytest

from harness import MILLISECOND, PROGRAMS, Profile, about, record, run

PROGRAM = PROGRAMS / "flat_calls"
CASES = ["wide", "deep_recursion", "deep_chain", "threads", "fibers", "cleared", "many_callers"]
Figures = namedtuple("Figures", "count volume inclusive exclusive")


def alone(*command, target="run.seam"):
    return Profile("run.seam", run(*command, env={**os.environ, "SEAM_PROFILE": target}))


def printed(profile):
    """For each name that was used: the program's own figures, and those of seam_read."""
    rows = ((name, [int(word) for word in words])
            for name, *words in map(str.split, profile.result.stdout.splitlines()))
    return {name: (Figures(*row[:4]), Figures(*row[4:])) for name, row in rows if row[2]}


def reported(profile):
    keys = "count", "volume", "time", "self"
    return {row["function"]: Figures(*(row.get(key, 0) for key in keys))
            for row in profile.json("--view", "scopes", "--top", 0)["scopes"]}


def assert_same(figures, own):
    """The two clocks are read a moment apart. A lost call would cost 30 ms or more."""
    assert (figures.count, figures.volume) == (own.count, own.volume)
    assert figures[2:] == pytest.approx(own[2:], abs=15 * MILLISECOND)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("way", [alone, record], ids=["alone", "recorded"])
def test_timed_scopes_stay_exact(way, case):
    profile = way(PROGRAM, case, "timed")
    scopes = reported(profile)
    assert "trailer" in printed(profile) and "(other paths)" in profile.warnings
    for name, (own, read) in printed(profile).items():
        assert_same(read, own)
        # The report has what a call that was open at a clear has cost, but no call to list it by.
        if own.count:
            assert_same(scopes[name], own)


@pytest.mark.parametrize("case", ["wide", "deep_recursion", "fibers"])
def test_counted_scopes_keep_their_counts_and_their_samples(case):
    for own, read in printed(alone(PROGRAM, case)).values():
        assert (read.count, read.volume) == (own.count, own.volume)
        assert read.inclusive / MILLISECOND == about(own.inclusive / MILLISECOND)


def test_a_kill_loses_nothing():
    profile = record(PROGRAM, "killed", "timed", status=-signal.SIGKILL)
    assert set(printed(profile)) == {"document", "list", "item"}
    for name, (own, _) in printed(profile).items():
        assert_same(reported(profile)[name], own)


def test_a_phase_keeps_its_count_and_its_longest_run():
    measures = record(PROGRAM, "phases").json("--view", "measures")["measures"]
    (phase,) = (row for row in measures if row["name"] == "collect")
    assert phase["count"] == 2 and phase["total"] / 2 - 2 <= phase["largest"] < phase["total"]


def test_past_the_limit_on_names_no_call_is_lost_and_the_report_says_so():
    report = alone(PROGRAM, "many_names").json("--metric", "calls", "--top", 1)
    assert report["total"] == 120_001 and "too many different scopes" in str(report["warnings"])


def test_the_programs_own_report_has_the_commands_warnings():
    own = alone(PROGRAM, "wide", target="1").result.stderr
    (warning,) = alone(PROGRAM, "wide").report["warnings"]
    assert "too many call paths" in warning and f"warning: {warning}\n" in own


def test_a_sampled_scopes_share_is_of_the_cpu_time():
    """Two scopes have all the CPU time between them, in a run that is mostly asleep."""
    own = alone(PROGRAM, "sleeps", target="1").result.stderr
    assert sum(map(float, re.findall(r"([\d.]+)% .* (?:list|trailer)$", own, re.M))) > 85
    rows = alone(PROGRAM, "sleeps").json("--view", "scopes")["scopes"]
    assert sum(row["total_percent"] for row in rows if row.get("clock") == "sampled") > 85
