"""What can befall a recording. Each hazard runs a trial, and checks what must still hold."""

import os
import signal
import subprocess
import time

import processes
from trial import LONGEST_SECONDS, SHARED_MEMORY, expect

OWN_NAMES = ("seam", "signal probe", "spool watchdog")
FOREVER = 1 << 40


def spread(random, low, high):
    """A number whose order of magnitude is even between two."""
    return low * (high / low) ** random.random()


def await_moment(trial):
    """Starts and ends are where most is going on, so the first milliseconds get their share."""
    random, seconds = trial.random, trial.storm.bare.seconds
    time.sleep(spread(random, 1e-4, 0.03) if random.random() < 0.3
               else random.uniform(0, 1.6 * seconds))


def has_spool(trial):
    try:
        return any(path.stat().st_size > 4096 for path in trial.temporary.glob("seam-*.spool"))
    except FileNotFoundError:
        return False


def expect_recovered(trial, had_spool):
    expect(trial.status in (-signal.SIGKILL, trial.storm.bare.returncode),
           f"it ends with {trial.status}")
    reports = trial.read_profiles()
    expect(reports or not had_spool or "--rotate" in trial.options, "what it gathered is lost")
    expect(not any("overwrote" in line for report in reports for line in report["warnings"]),
           "the spool is damaged")


def expect_program_ran_on(trial):
    """Unless Seam was killed before it had started the program."""
    if trial.stdout or trial.stderr:
        trial.expect_output()
        expect(trial.storm.bare.returncode in (trial.status, *trial.orphans.values())
               or trial.profiles(), f"the program's status is not among {trial.orphans}")
    expect(set(trial.orphans.values()) <= {0, trial.storm.bare.returncode, -signal.SIGKILL},
           f"a process has failed: {trial.orphans}")


def nothing(trial):
    trial.run()
    trial.expect_unharmed()
    trial.expect_losses_counted()


def program_killed(trial):
    trial.start()
    await_moment(trial)
    for pid in processes.children(trial.pid):
        if processes.name_of(pid) not in OWN_NAMES:
            processes.send(pid, signal.SIGKILL)
    trial.finish()
    expect(trial.status in (-signal.SIGKILL, trial.storm.bare.returncode),
           f"it ends with {trial.status}")
    trial.expect_start_of_output()
    trial.expect_losses_counted(may_miss=True)


def seam_killed(trial):
    trial.start()
    await_moment(trial)
    had_spool = has_spool(trial)
    processes.send(trial.pid, signal.SIGKILL)
    trial.finish()
    expect_program_ran_on(trial)
    expect_recovered(trial, had_spool)


def group_killed(trial):
    trial.start()
    await_moment(trial)
    had_spool = has_spool(trial)
    os.killpg(trial.pid, signal.SIGKILL)
    trial.finish()
    trial.expect_start_of_output()
    expect_recovered(trial, had_spool)


def watchdog_killed_too(trial):
    trial.start()
    await_moment(trial)
    processes.send(trial.pid, signal.SIGSTOP)
    had_spool = has_spool(trial)
    watchdogs = [pid for pid in processes.children(trial.pid)
                 if processes.name_of(pid) == "spool watchdog"]
    for pid in (*watchdogs, trial.pid):
        processes.send(pid, signal.SIGKILL)
    if trial.random.random() < 0.5:
        trial.ask("recover")  # while the program still writes
    trial.finish()
    trial.ask("recover")
    expect_program_ran_on(trial)
    expect_recovered(trial, had_spool)


def collector_stalled(trial):
    trial.start(options=["--buffer", int(spread(trial.random, 64, 2048))])
    await_moment(trial)
    processes.send(trial.pid, signal.SIGSTOP)
    await_moment(trial)
    processes.send(trial.pid, signal.SIGCONT)
    trial.finish()
    trial.expect_unharmed()
    trial.expect_losses_counted(may_miss=True)  # a whole process may come and go meanwhile


def shared_memory_full(trial):
    trial.shrink(SHARED_MEMORY, int(spread(trial.random, 300, 4000)))
    trial.run()
    if trial.stdout:
        trial.expect_unharmed()
        trial.expect_losses_counted()
    else:
        trial.expect_refusal()


def disk_full(trial):
    """Where the profile goes, where its spool and its rescued copy go, or both."""
    both = [trial.output, trial.temporary]
    for folder in trial.random.choice([both, both[:1], both[1:]]):
        trial.shrink(folder, int(spread(trial.random, 4, 400)))
    trial.run()
    trial.expect_output()
    if "No space left" in trial.messages:
        expect(trial.status in (2, trial.storm.bare.returncode), f"it ends with {trial.status}")
        trial.read_profiles()
    else:
        trial.expect_unharmed()
        trial.expect_losses_counted()


def allocation_fails(trial):
    first, count = int(spread(trial.random, 1, 30000)), trial.random.choice([1, FOREVER])
    trial.run(prefix=["env", f"LD_PRELOAD={trial.tools.fail_malloc}", f"FAIL_FROM={first}",
                      f"FAIL_COUNT={count}"])
    if trial.status == trial.storm.bare.returncode:
        expect(trial.read_profiles(), "there is no profile")
    else:
        trial.expect_refusal()
        trial.read_profiles()
    if trial.status != 2 or trial.stdout:
        trial.expect_output(has_own_errors=True)
    expect(set(trial.orphans.values()) <= {0}, f"a process has failed: {trial.orphans}")


def mapping_fails(trial):
    first, count = int(spread(trial.random, 1, 300)), trial.random.choice([1, 5, FOREVER])
    trial.run(prefix=[trial.tools.fail_mmap, first, count])
    trial.expect_unharmed()
    trial.expect_losses_counted(may_miss=True)


def attach_once(trial, way):
    """It ends by itself, by Ctrl-C, or by a kill."""
    random, pid = trial.random, str(trial.pid)
    options = ["--hz", random.choice(["200", "5000"]), "--clock", random.choice(["cpu", "wall"])]
    words = ["dump", "--pid", pid] if random.random() < 0.2 else [
        "record", "-q", "--pid", pid, "--timer", way, *options, "-o", trial.output / "profile.seam"]
    with subprocess.Popen([trial.seam, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          env=trial.environment, text=True) as seam:
        time.sleep(spread(random, 2e-3, 0.5))
        ending = random.choice([signal.SIGINT, signal.SIGKILL])
        seam.send_signal(ending)
        errors = seam.communicate(timeout=LONGEST_SECONDS)[1]
    has_ended = seam.returncode == 2 and processes.is_ending(trial.pid)
    expect(seam.returncode in (0, -ending) or has_ended,
           f"seam {' '.join(map(str, words))} ends with {seam.returncode}: {errors}")


def attached(trial, way):
    trial.start_alone()
    deadline = time.monotonic() + LONGEST_SECONDS
    while not processes.has_ended(trial.pid) and time.monotonic() < deadline:
        attach_once(trial, way)
    trial.finish()
    trial.expect_output()
    expect(trial.status == trial.storm.bare.returncode, f"it ends with {trial.status}")
    trial.ask("recover")
    trial.read_profiles()


def attached_by_perf(trial):
    attached(trial, "perf")


def attached_by_ptrace(trial):
    attached(trial, "ptrace")


def available(tools):
    return [nothing, nothing, program_killed, seam_killed, group_killed, watchdog_killed_too,
            attached_by_ptrace, attached_by_ptrace, *[attached_by_perf] * tools.has_perf,
            collector_stalled, *[shared_memory_full, disk_full] * tools.has_mounts,
            *[allocation_fails] * bool(tools.fail_malloc), *[mapping_fails] * bool(tools.fail_mmap)]
