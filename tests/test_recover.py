"""What a killed `seam record` had gathered is saved, and its program and the machine are spared."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import PROGRAMS, SEAM, Profile, about, error_of, record, seam

LOSS = PROGRAMS / "loss"
HALVES = [LOSS, "wait_between"]


@pytest.fixture(autouse=True)
def spools(tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


def leftovers(process):
    return [*Path("tmp").iterdir(), *Path("/dev/shm").glob(f"seam-*.{process.pid}-*")]


def await_true(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def await_collector(process):
    """Until it has been through a few more of its steps."""
    def sleeps():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.split("voluntary_ctxt_switches:")[1].split()[0])

    goal = sleeps() + 30
    await_true(lambda: sleeps() >= goal)


@contextmanager
def halfway(*command, options=(), prefix=(SEAM,)):
    """Gives a recording whose program has printed a line, and then waits for one.

    Afterwards it has `out` and `err`, which end only when every process that it started has.
    """
    with subprocess.Popen([*prefix, "record", *options, "--", *command], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True) as process:
        process.stdout.readline()
        await_collector(process)
        yield process
        process.out, process.err = process.communicate("\n", timeout=120)


def kill_all_of_seam(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    (watchdog,) = (pid for pid in children if "watchdog" in Path(f"/proc/{pid}/comm").read_text())
    os.kill(int(watchdog), signal.SIGKILL)
    process.kill()
    process.wait()


def killed(*command, options=()):
    with halfway(*command, options=options) as process:
        os.killpg(process.pid, signal.SIGKILL)
    assert leftovers(process) == []
    return process


def test_the_program_runs_on_and_the_profile_is_saved(timer):
    with halfway(*HALVES, options=[*timer, "--label", "a=b"]) as process:
        process.kill()
        await_true(Path("profile.seam").exists)
    assert process.out == "done\n" and "profile.seam has what it gathered" in process.err
    profile = Profile("profile.seam")
    assert [profile.time("main", "first"), profile.time("second")] == [about(200), 0]
    recording = profile.report["recording"]
    assert recording["labels"] == ["a=b"] and "exit_code" not in recording
    assert "cut off" in profile.warnings
    assert leftovers(process) == [] and sorted(os.listdir()) == ["profile.seam", "tmp"]


def test_a_crash_of_seam_waits_for_the_program_and_does_not_pass_for_its_death(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "handle_segv=0")
    with halfway(*HALVES) as process:
        process.send_signal(signal.SIGSEGV)
        assert "crashed" in process.stderr.readline()
        assert process.poll() is None
    assert (process.returncode, process.out) == (2, "done\n")
    assert Profile("profile.seam").time("main", "first") == about(200)
    assert leftovers(process) == []


def test_what_was_never_drained_is_saved_too():
    with halfway(*HALVES) as process:
        process.send_signal(signal.SIGSTOP)
        process.stdin.write("\n")
        process.stdin.flush()
        process.stdout.readline()
        process.kill()
    profile = Profile("profile.seam")
    assert [profile.time("first"), profile.time("second")] == [about(200)] * 2


def test_script_frames_counts_and_waits_outlast_a_kill_of_the_group():
    Path("app.lua").write_text("""local function spin() repeat until os.clock() > 0.2 end
local function listen() print() io.stdout:flush() io.read() end
for _ = 1, 7 do spin() end
listen()
""")
    killed("lua5.4", "app.lua", options=["--calls", "--clock", "wall"])
    profile = Profile("profile.seam")
    assert profile.function("spin")["calls"] == 7
    assert profile.time("listen", "wait:read") > 10
    assert profile.time("spin") > 150


def test_periods_are_kept_and_the_unfinished_one_has_its_names():
    Path("app.lua").write_text("""local function spin(stop) repeat until os.clock() > stop end
spin(0.1) print() io.stdout:flush() io.read() spin(0.3) print() io.stdout:flush() io.read()
""")
    with halfway("lua5.4", "app.lua", options=["--rotate", "1s"]) as process:
        await_true(lambda: any(Path().glob("profile-*")))
        process.stdin.write("\n")
        process.stdin.flush()
        process.stdout.readline()
        process.kill()
    profiles = [Profile(path) for path in sorted(Path().glob("*.seam"))]
    assert "cut off" in profiles[-1].warnings and leftovers(process) == []
    assert sum(profile.time("spin") for profile in profiles) == about(300)


def test_recover_saves_a_recording_whose_every_process_was_killed():
    with halfway(*HALVES) as process:
        assert "nothing to recover" in seam("recover").stderr, "it is still alive"
        kill_all_of_seam(process)
    assert process.out == "done\n" and not Path("profile.seam").exists()
    assert f"Saved {Path.cwd()}/profile.seam" in seam("recover", cwd="/").stderr
    assert Profile("profile.seam").time("first") == about(200)
    assert leftovers(process) == []


def test_the_next_recording_frees_the_shared_memory_and_its_profile_is_not_replaced(spools):
    with halfway(*HALVES) as process:
        kill_all_of_seam(process)
    record(LOSS, "second")
    assert {path.parent.name for path in leftovers(process)} == {spools.name}
    seam("recover")
    (recovered,) = Path().glob("profile-*Z.seam")
    assert Profile(recovered).time("first") == about(200)
    assert Profile("profile.seam").time("first") == 0


def test_a_recording_whose_folder_is_gone_can_be_saved_elsewhere():
    os.mkdir("gone")
    with halfway(*HALVES, options=["-o", "gone/out.seam"]) as process:
        os.rmdir("gone")
        process.kill()
    assert "seam recover -o FILE" in process.err and "gone/out.seam" in error_of("recover")
    seam("recover", "-o", "here.seam")
    assert Profile("here.seam").time("first") == about(200)
    assert "no killed recording" in error_of("recover", "-o", "here.seam")


@pytest.mark.parametrize("share", [0, 0.001, 0.7])
def test_a_spool_that_is_cut_short_gives_what_is_whole(share, spools):
    with halfway(*HALVES) as process:
        kill_all_of_seam(process)
    (spool,) = spools.glob("*.spool")
    os.truncate(spool, int(share * spool.stat().st_size))
    seam("recover")
    assert leftovers(process) == [] and Path("profile.seam").exists() == (share > 0.5)


def test_a_recording_needs_no_room_for_a_spool(monkeypatch):
    monkeypatch.setenv("TMPDIR", "/nonexistent")
    assert record(LOSS, "first").time("first") == about(200)
