"""Runs a program once, bare or recorded, and measures it without Seam's help."""

import hashlib
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import NamedTuple

from program import Program, environment_of
from report import Report

TIME_LIMIT = 300  # seconds, for a program that needs one or two
LOOPBACK = "127.0.0.1"


class Mode(NamedTuple):
    launch: str
    has_perf: bool

    def __str__(self) -> str:
        return f"{self.launch}{'' if self.has_perf else '-no-perf'}"


MODES = [Mode(launch, has_perf) for has_perf in (True, False)
         for launch in ("direct", "script", "attached")]


@dataclass
class Outcome:
    observed: dict[str, object]  # all that must be the same with and without Seam
    cpu_time: int  # of the children that the first process waited for, and theirs
    elapsed: int


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


def has_ended(pid: int) -> bool:
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | os.WNOHANG) is not None


def kill_group(pid: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


def reap(process: subprocess.Popen[bytes]) -> int:
    """Gives the nanoseconds of CPU time of an ended process's children, without its own."""
    own = time.clock_gettime_ns(~process.pid << 3 | 2)  # as clock_getcpuclockid makes the id
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return int(1e9 * (usage.ru_utime + usage.ru_stime)) - own


class Workspace:
    """A program's folder. Every run starts in a fresh copy of what `prepare` made, at one path."""

    def __init__(self, program: Program, build: Path, folder: Path) -> None:
        self.program, self.build, self.folder = program, build, folder
        self.home = folder / "home"
        self.port = free_port()
        self.environment = environment_of(program, build) | {
            "HOME": str(self.home), "PORT": str(self.port)}
        shutil.rmtree(folder, ignore_errors=True)
        self.home.mkdir(parents=True)
        self.shell(program.prepare).check_returncode()
        self.home.rename(folder / "prepared")

    def shell(self, command: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(["sh", "-ec", command], cwd=self.home, env=self.environment,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=TIME_LIMIT)

    def words(self) -> list[str]:
        return [Template(word).substitute(self.environment)
                for word in shlex.split(self.program.command)]

    def bare(self) -> Outcome:
        return self.run(self.words(), "bare")

    def recorded(self, mode: Mode) -> tuple[Outcome, Report]:
        report = Report(self.build / "seam", self.folder / f"{mode}.seam")
        report.path.unlink(missing_ok=True)
        refusal = [] if mode.has_perf else [str(self.build / "without_perf")]
        record = [*refusal, str(report.seam), "record", "-o", str(report.path),
                  *self.program.options.split()]
        if mode.launch == "attached":
            return self.run(self.words(), str(mode), attacher=record), report
        launcher = [f"{self.environment['WORKLOADS']}/launch.bash"] * (mode.launch == "script")
        return self.run([*record, "-q", "--", *launcher, *self.words()], str(mode)), report

    def run(self, words: list[str], name: str, attacher: Sequence[str] = ()) -> Outcome:
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(self.folder / "prepared", self.home, symlinks=True)
        output, errors = self.folder / f"{name}.out", self.folder / f"{name}.err"
        start = time.monotonic_ns()
        with output.open("wb") as out, errors.open("wb") as err:
            process = subprocess.Popen(words, cwd=self.home, env=self.environment, stdout=out,
                                       stderr=err, stdin=subprocess.DEVNULL, start_new_session=True)
        limit = threading.Timer(TIME_LIMIT, kill_group, [process.pid])
        limit.start()
        try:
            answers = self.apply_load(process.pid, attacher) if self.program.load else None
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            elapsed = time.monotonic_ns() - start
        finally:
            limit.cancel()
            kill_group(process.pid)
        cpu_time = reap(process)
        return Outcome({"status": process.returncode, "output": self.steady(output),
                        "errors": self.steady(errors), "answers": answers,
                        "files": self.products()}, cpu_time, elapsed)

    def apply_load(self, server: int, attacher: Sequence[str]) -> bytes:
        while not has_ended(server):
            with suppress(ConnectionRefusedError), socket.create_connection((LOOPBACK, self.port)):
                break
            time.sleep(0.02)
        else:
            return b"the server never listened"
        with self.attached(attacher, server) if attacher else nullcontext():
            load = self.shell(self.program.load)
            if load.returncode:
                kill_group(server)
        return load.stdout + load.stderr

    @contextmanager
    def attached(self, attacher: Sequence[str], server: int) -> Iterator[None]:
        """Seam says when it has attached, and ends with the server."""
        with subprocess.Popen([*attacher, "--pid", str(server)], cwd=self.home,
                              stderr=subprocess.PIPE) as seam:
            assert seam.stderr
            seam.stderr.readline()
            yield
            seam.communicate(timeout=TIME_LIMIT)

    def steady(self, path: Path) -> str:
        """Its text, without Seam's own messages and what differs from run to run."""
        text = re.sub(r"(?m)^seam: .*\n", "", path.read_text(errors="surrogateescape"))
        return re.sub(self.program.varies, "", text)

    def products(self) -> dict[str, str]:
        found = {}
        for pattern in self.program.products.split():
            for path in self.home.glob(pattern):
                found[str(path)] = hashlib.sha256(path.read_bytes()).hexdigest()
        return found
