"""Seam stands between a program and whoever started it, and neither can tell."""

import os
import pty
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import PROGRAMS, SEAM, Profile, about, record, run
from namespaces import in_namespace

LISTENER = """
import signal, sys
number = int(sys.argv[1])
signal.pthread_sigmask(signal.SIG_BLOCK, [number, signal.SIGUSR2])
print("ready", flush=True)
signal.sigwait([number])
print("heard", flush=True)
signal.sigwait([signal.SIGUSR2])
sys.exit(3 + (number in signal.sigpending()))
"""
SUSPENDING = """
import os, signal, sys
print(os.getpid(), flush=True)
os.kill(os.getpid(), signal.SIGTSTP)
sys.exit(3)
"""


@contextmanager
def job(script, *arguments):
    """A recording of Python in a process group of its own, and the first line that it prints."""
    command = [SEAM, "record", "-q", sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            yield process, process.stdout.readline()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [
    signal.SIGWINCH, signal.SIGPWR, signal.SIGABRT, signal.SIGPIPE, signal.SIGPROF, signal.SIGCONT,
    signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGRTMIN + 3, signal.SIGRTMAX], ids=int)
def test_any_signal_reaches_the_program_once(number, send):
    with job(LISTENER, int(number)) as (process, _):
        send(process.pid, number)
        assert process.stdout.readline() == "heard\n"
        process.send_signal(signal.SIGUSR2)
        assert process.wait(timeout=60) == 3


@pytest.mark.parametrize("who", ["group", "seam", "program"])
def test_seam_stops_with_the_program_and_goes_on_with_it(who):
    with job(SUSPENDING) as (process, program):
        stop = os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        assert stop.si_status == signal.SIGTSTP
        os.kill({"group": -process.pid, "seam": process.pid, "program": int(program)}[who],
                signal.SIGCONT)
        assert process.wait(timeout=60) == 3


def test_a_stopped_program_that_is_killed_ends_the_recording():
    with job(SUSPENDING) as (process, program):
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        os.kill(int(program), signal.SIGKILL)
        assert process.wait(timeout=60) == -signal.SIGKILL
    assert "killed by SIGKILL" in Profile("profile.seam").text()


def test_one_ctrl_z_in_nodes_prompt_brings_the_shell_back():
    """Node.js reads the key itself, and then stops only its own process."""
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe("bash", ["bash", "--norc", "-i"], os.environ | {"TERM": "vt100", "HOME": "."})

    def answer(keys, awaited):
        os.write(terminal, keys.encode())
        shown, deadline = b"", time.monotonic() + 60
        while awaited.encode() not in shown:
            assert select.select([terminal], [], [], max(deadline - time.monotonic(), 0))[0], shown
            shown += os.read(terminal, 4096)

    try:
        answer(f"'{SEAM}' record -q node\n", "> ")
        answer("6 * 7\r", "42")
        answer("\x1a", "Stopped")
        answer("fg; echo status $?\n", "> ")
        answer("process.exit(3)\r", "status 3")
    finally:
        os.close(terminal)
        os.waitpid(pid, 0)


def test_as_the_first_process_seam_reaps_orphans_and_keeps_its_own_children():
    Path("orphans.sh").write_text("""
        for i in 1 2 3 4 5; do (sleep 0.1 & echo $! >>pids); done
        for pid in $(cat pids); do while [ -e /proc/$pid ]; do sleep 0.05; done; done
        until [ "$(ls *.seam 2>/dev/null)" ]; do sleep 0.05; done; exit 3""")
    result = run(*in_namespace("--mount-proc"), SEAM, "record", "-q", "--rotate", "200ms",
                 "--on-profile", "exit 7;", "sh", "orphans.sh", status=3)
    assert 2 <= result.stderr.count("status 7") == len(list(Path().glob("*.seam")))


def test_a_low_limit_on_the_stack_is_the_programs_alone():
    limited = ["sh", "-c", 'ulimit -s 64; exec "$@"', "sh", SEAM]
    profile = record("sh", "-c", f"ulimit -s; '{PROGRAMS}/harm' work", prefix=limited)
    assert profile.result.stdout == "64\n" and profile.time("main", "work") > 0
    assert run(*limited, "report", "--view", "tree").stdout == profile.text("--view", "tree")
    assert record(PROGRAMS / "harm", "work", prefix=limited).time("work") == about(200)


def test_systemds_variables_name_the_program():
    activate = ["sh", "-c", 'LISTEN_PID=$$ WATCHDOG_PID=1 exec "$@"', "sh", SEAM]
    listener, watched, own = record("sh", "-c", "echo $LISTEN_PID $WATCHDOG_PID $$",
                                    prefix=activate).result.stdout.split()
    assert (listener, watched) == (own, "1")
