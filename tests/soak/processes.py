"""The processes below this one. Orphans come to it, so none can be overlooked."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def read(path):
    with suppress(OSError):
        return Path(path).read_text()
    return ""


def name_of(pid):
    return read(f"/proc/{pid}/comm").strip()


def children(pid):
    with suppress(OSError):
        return [int(word) for task in os.listdir(f"/proc/{pid}/task")
                for word in read(f"/proc/{pid}/task/{task}/children").split()]
    return []


def descendants(pid):
    return [each for child in children(pid) for each in (child, *descendants(child))]


def has_ended(child):
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def is_ending(child):
    """Its first thread has let go of its memory. It can be waited for only once all have."""
    return not Path(f"/proc/{child}/maps").read_text()


def send(pid, number):
    with suppress(ProcessLookupError):
        os.kill(pid, number)


def reap(seconds):
    """Waits for every child. Gives each one's status by its pid, or None if time runs out."""
    statuses = {}
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return statuses
        if pid:
            statuses[pid] = os.waitstatus_to_exitcode(status)
        else:
            time.sleep(0.005)
    return None


def end_all():
    while reap(0.1) is None:
        for pid in descendants(os.getpid()):
            send(pid, signal.SIGKILL)
