"""Samples are kept, or else their loss is counted and explained."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from harness import MILLISECOND, PROGRAMS, SEAM, Profile, about, record, run

LOSS = PROGRAMS / "loss"


@pytest.mark.parametrize("case, status", [
    (["end_by_exit"], 0),
    (["end_by_signal", int(signal.SIGABRT)], -signal.SIGABRT),
    (["end_by_signal", int(signal.SIGKILL)], -signal.SIGKILL),
])
def test_a_sudden_end_loses_nothing(case, status, timer):
    assert record(LOSS, *case, options=timer, status=status).time("first") == about(200)


@pytest.mark.parametrize("case", ["fork_alone", "fork_and_exec", "exec_alone", "c11_thread",
                                  "spawn_without_environment", "through_system",
                                  "close_everything"])
def test_both_halves_are_profiled_once(case, timer):
    profile = record(LOSS, case, options=timer)
    assert [profile.time("first"), profile.time("second")] == [about(200)] * 2
    assert profile.time() == about(400)


def test_threads_that_block_all_signals_are_sampled_as_themselves(timer):
    profile = record(LOSS, "block_all_signals", options=timer)
    names = {row["name"] for row in profile.json("--thread", "blocker")["functions"]}
    assert "second" in names and "first" not in names
    assert [profile.time("first"), profile.time("second")] == [about(200)] * 2


def test_threads_shorter_than_a_period_get_a_true_profile(perf):
    profile = record(LOSS, "brief_threads")
    true = [float(word) for word in profile.result.stdout.split()]
    assert [profile.time("early"), profile.time("late")] == pytest.approx(true, rel=0.35)


def test_a_child_that_outlives_the_command_is_mentioned():
    profile = record("sh", "-c", "mkfifo up; sh -c 'echo $$ >up; exec sleep 60' >&- 2>&- & cat up")
    os.kill(int(profile.result.stdout), signal.SIGKILL)
    assert "still running when the command ended" in profile.warnings


def test_deep_recursion_keeps_its_totals_and_shows_the_cut(timer):
    profile = record(LOSS, "recurse", 50_000, options=timer)
    assert profile.whole_time("_start", "descend", "(frames cut)", "descend", "first") == about(200)
    assert profile.function("descend")["total"] <= profile.report["total"]
    assert "too deep" in profile.warnings


def test_samples_that_find_no_room_are_counted(timer):
    profile = record(LOSS, "outrun_collector", options=[*timer, "--buffer", 64])
    recording = profile.report["recording"]
    assert recording["lost_samples"] > 0 and "lost" in profile.warnings
    assert profile.time() + recording["lost_time"] / MILLISECOND == about(400)


def with_small(folder, size):
    """The words that run Seam with a file system of this size over a folder."""
    words = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c",
             f'mount -t tmpfs -o size={size} small {folder} && exec "$@"', "sh"]
    if run(*words, "true", status=None).returncode != 0:
        pytest.skip("mount namespaces are forbidden here")
    return [*words, SEAM]


def test_a_program_that_fills_shared_memory_runs_on_and_the_loss_is_counted(timer):
    fill = f"cat /dev/zero >/dev/shm/all; exec '{LOSS}' outrun_collector"
    profile = record("sh", "-c", fill, options=[*timer, "--hz", 10000, "--clock", "cpu"],
                     prefix=with_small("/dev/shm", "600k"))
    lost = profile.report["recording"]["lost_time"] / MILLISECOND
    assert profile.time() + lost == about(400)
    assert lost == 0 or "make room in /dev/shm" in profile.warnings


def test_a_program_that_fills_the_disk_runs_on_and_its_profile_goes_elsewhere(timer, monkeypatch):
    os.mkdir("disk")
    monkeypatch.setenv("TMPDIR", os.getcwd())
    fill = f"cat /dev/zero >disk/all; '{LOSS}' first && echo done"
    result = record("sh", "-c", fill, options=[*timer, "--clock", "cpu", "-o", "disk/out.seam"],
                    prefix=with_small("disk", "64k"), status=2).result
    (rescued,) = Path().glob("*.seam")
    assert result.stdout == "done\n" and f"{rescued} instead" in result.stderr
    assert Profile(rescued).time("first") == about(200)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's program")
def test_a_setuid_program_runs_and_gets_a_reason(ordinary_user):
    shutil.copy("/bin/true", "privileged")
    os.chown("privileged", 65533, 65533)
    os.chmod("privileged", 0o4755)
    assert "privileged is setuid" in record("./privileged", prefix=ordinary_user).warnings


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_a_child_that_cannot_join_runs_without_a_word():
    """With --calls there is a warning whether or not perf joins the child before it ends."""
    profile = record("setpriv", "--reuid=65534", "env", options=["--calls"])
    assert profile.result.stderr == "" and "seam-preload" not in profile.result.stdout
    assert "after a change of user" in profile.warnings
