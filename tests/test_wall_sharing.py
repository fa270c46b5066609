"""No process's wall time vanishes, none is counted twice, and it stays with the right stack."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import PROGRAMS, SEAM, Between, Profile, record
from test_wall import WALL, waited

MASTERS = PROGRAMS / "masters"
SHELLS = ["bash", "zsh", "dash"]


def near(milliseconds):
    """For a time that was measured in the same run."""
    return Between(0.85 * milliseconds - 40, 1.15 * milliseconds + 40)


def served(profile, workers):
    """What the workers' own clocks say of their requests, in all."""
    times = [int(line) for line in profile.result.stdout.split()]
    assert len(times) == workers
    return near(sum(times))


def totals_elapsed_time(profile):
    return profile.report["total"] / 1e6 == near(profile.report["recording"]["duration"] / 1e6)


def record_script(shell, text, **keywords):
    Path("script").write_text(text + "\ntrue\n")
    return record(shell, "script", **keywords)


@pytest.mark.parametrize("way", ["sigsuspend", "select", "poll", "epoll", "pipe", "sleep", "wait"])
def test_each_forked_worker_has_its_own_time_however_its_master_waits(way):
    profile = record(MASTERS, "forking", way, options=WALL)
    assert profile.time("run_master", "serve") == served(profile, 3)


@pytest.mark.parametrize("way", ["select", "epoll", "pipe", "sleep", "work"])
def test_spawned_workers_that_nobody_waits_for_have_their_own_time(way):
    profile = record(MASTERS, "spawning", way, options=WALL)
    assert profile.time("run_master", "masters", "serve") == served(profile, 3)
    assert profile.time("idle") >= 250


@pytest.mark.parametrize("shell", SHELLS)
def test_a_server_that_a_script_starts_keeps_its_workers(shell):
    profile = record_script(shell, f"{MASTERS} forking poll")
    assert profile.time("masters", "serve") == served(profile, 3)
    assert profile.time("masters", "idle") == waited(350)


def test_a_daemon_has_its_own_time_under_the_place_that_forked_it():
    profile = record(MASTERS, "daemonizing", options=WALL)
    assert profile.time("daemonizing", "serve") == served(profile, 1)
    assert profile.time("daemonizing", "idle") == waited(300)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_each_worker_of_a_python_pool_has_its_own_time(method):
    Path("pool.py").write_text(f"""import multiprocessing, time
def job(_):
    time.sleep(0.3)
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(3) as pool:
        pool.map(job, range(3), 1)
""")
    assert record("python3", "pool.py", options=WALL).time("wait:clock_nanosleep") == waited(900)


def test_a_caller_that_reads_a_commands_output_passes_its_time_on():
    code = "import subprocess; subprocess.run(['sleep', '0.4'], capture_output=True)"
    profile = record("python3", "-c", code, options=WALL)
    assert profile.time("run", "sleep") == waited(400) and totals_elapsed_time(profile)


@pytest.mark.parametrize("start, wait", [
    ("subprocess.Popen(['sleep', '30']).pid", "select.select([], [], [], 0.4)"),
    ("subprocess.Popen(['sleep', '30'], stdout=subprocess.PIPE).pid", "select.poll().poll(400)"),
    ("os.fork() or time.sleep(30)", "signal.setitimer(0, 0.4); signal.pause()")])
def test_an_idle_helper_takes_nothing_from_its_parents_own_wait(start, wait):
    Path("app.py").write_text(f"""import os, select, signal, subprocess, time
signal.signal(signal.SIGALRM, lambda *_: None)
helper = {start}
def query(): {wait}
query()
os.kill(helper, 9)
os.waitpid(helper, 0)
""")
    assert record("/usr/bin/python3", "app.py", options=WALL).time("query") == waited(400)


def test_a_commands_time_goes_to_the_threads_that_its_first_one_waits_for():
    Path("app.py").write_text("""import time
from concurrent.futures import ThreadPoolExecutor
def fetch(_): time.sleep(0.4)
with ThreadPoolExecutor(3) as pool: list(pool.map(fetch, range(3)))
""")
    profile = record_script("bash", "/usr/bin/python3 app.py")
    assert profile.time("fetch") == waited(400) and totals_elapsed_time(profile)


@pytest.mark.parametrize("kind", ["threads", "forks"])
def test_brief_workers_have_as_much_wall_time_as_cpu_time(kind, timer):
    profile = record(MASTERS, "brief_workers", kind, options=[*WALL, *timer])
    assert profile.time("brief_job") > 0.75 * 400


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("foreground", ["sleep 0.4", "sleep 0.4 | cat"])
def test_a_background_job_has_its_own_time_beside_the_foreground(shell, foreground):
    profile = record_script(shell, f"{MASTERS} serve & {foreground}; wait")
    assert profile.time("masters", "serve") == served(profile, 1)
    assert profile.time("sleep") == waited(400) and profile.time("cat", "wait:read") < 100


@pytest.mark.parametrize("shell", SHELLS)
def test_a_script_that_waits_for_its_commands_totals_its_elapsed_time(shell):
    Path("Makefile").write_text("all: a b c d\na b c d:\n\t@sleep 0.15\n")
    profile = record_script(shell, """make -j2
seq 4 | xargs -P2 -I{} sleep 0.1
sleep 0.2 &
sleep 0.2 &
wait
head -c 20000000 /dev/zero |
  gzip |
  cksum
for i in $(seq 20); do word=$(echo "$i" | cat); done""", env=os.environ | {"MAKEFLAGS": ""})
    assert profile.report["total"] / profile.report["recording"]["duration"] == Between(0.97, 1.05)
    assert profile.time("make", "sleep") == waited(300)


def record_with_a_stop(command, stop):
    """Returns the profile, and for how long the stop lasted. `stop` gets both pids and a signal."""
    with subprocess.Popen([SEAM, "record", "-q", *WALL, "--", *command], text=True,
                          stdout=subprocess.PIPE, process_group=0) as recording:
        program = int(recording.stdout.readline())
        time.sleep(0.1)
        stop(recording.pid, program, signal.SIGSTOP)
        start = time.monotonic()
        time.sleep(1)
        length = time.monotonic() - start
        stop(recording.pid, program, signal.SIGCONT)
    assert recording.returncode == 0
    return Profile("profile.seam"), 1000 * length


def stop_job(seam, _, number):
    os.killpg(seam, signal.SIGTSTP if number == signal.SIGSTOP else number)


def freeze_job(seam, _, number):
    os.killpg(seam, number)


def stop_program(_, program, number):
    os.kill(program, number)


@pytest.mark.parametrize("stop", [stop_job, freeze_job, stop_program])
@pytest.mark.parametrize("activity", ["sleeping", "running"])
def test_stopped_time_is_under_the_stack_that_was_stopped(activity, stop):
    profile, length = record_with_a_stop([MASTERS, "stoppable", activity], stop)
    assert profile.whole_time("_start", "stoppable", activity, "wait:stopped") == near(length)
    assert profile.time("wait:stopped") == near(length) and totals_elapsed_time(profile)


def test_a_stopped_script_counts_the_stop_once_under_its_command():
    script = f"pause() {{ {MASTERS} stoppable sleeping | cat; }}; pause; true"
    profile, length = record_with_a_stop(["bash", "-c", script], stop_job)
    assert profile.time("pause", "sleeping", "wait:stopped") == near(length)
    assert totals_elapsed_time(profile)


def test_a_script_that_goes_on_while_seam_is_stopped_keeps_its_functions_times():
    script = """echo $$; one() { sleep 0.4; }; two() { sleep 0.4; }; three() { sleep 0.6; }
one; two; three; true"""
    profile, _ = record_with_a_stop(["bash", "-c", script],
                                    lambda seam, _, number: os.kill(seam, number))
    assert [profile.time(name) for name in ("one", "two")] == [waited(400)] * 2
    assert profile.time("wait:stopped") == 0 and totals_elapsed_time(profile)


@contextmanager
def crowded_processor(spinners):
    """Gives the words that run a command on a processor which these keep busy."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    loop = "while ((SECONDS < 60)); do :; done"
    crowd = [subprocess.Popen([*pin, "bash", "-c", loop]) for _ in range(spinners)]
    try:
        yield pin
    finally:
        for spinner in crowd:
            spinner.kill()
            spinner.wait()


def test_time_spent_waiting_for_a_processor_stays_with_its_function():
    with crowded_processor(3) as pin:
        profile = record_script("zsh", """zmodload zsh/datetime
typeset -A took
substituting() { repeat 5 word=$(echo x) }
spinning() { repeat 10000 : }
napping() { sleep 0.02 }
repeat 12 for name in substituting spinning napping; do
  start=$EPOCHREALTIME; $name; ((took[$name] += EPOCHREALTIME - start))
done
print -l ${(kv)took}""", prefix=[*pin, SEAM])
    words = profile.result.stdout.split()
    took = {name: 1000 * float(seconds) for name, seconds in zip(words[::2], words[1::2])}
    assert len(took) == 3
    for name, milliseconds in took.items():
        assert abs(profile.time(name) - milliseconds) < 0.07 * sum(took.values()), (name, took)


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_a_launcher_has_one_count_of_samples_and_is_no_vm(shell):
    profile = record_script(shell, "exec lua5.4 -e 'repeat until os.clock() > 0.2'")
    for metric in ("cpu", "wall"):
        heading = re.search(r"([\d,]+) samples at", profile.text("--metric", metric))
        assert int(heading[1].replace(",", "")) == profile.json("--metric", metric)["samples"]
    assert re.findall(r"(?m)^ *VM +(\w+)", profile.text("--view", "vm")) == ["Lua"]
