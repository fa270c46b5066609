"""What the benchmarks share."""

import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
SCRIPTS = SOURCE / "tests/scripts"


@dataclass
class Result:
    name: str
    ours: str
    peer: str
    ratio: float
    target: float


@dataclass
class Times:
    """The seconds that each run of one command took."""

    elapsed: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)


def run(command: Sequence[str]) -> float:
    """Returns the seconds that it took. Its folders are new, so no earlier run's files help it."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"XDG_CACHE_HOME": folder, "TMPDIR": folder}
        start = time.perf_counter()
        subprocess.run(command, check=True, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - start


def cpu_time_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_rounds(commands: Sequence[Sequence[str]], rounds: int) -> list[Times]:
    """A round runs each command, in the opposite order to the last round: speed drifts."""
    runs = [(command, Times()) for command in commands]
    for number in range(rounds):
        for command, times in reversed(runs) if number % 2 else runs:
            before = cpu_time_of_children()
            times.elapsed.append(run(command))
            times.cpu.append(cpu_time_of_children() - before)
    return [times for _, times in runs]


def time_ratio(name: str, ours: Sequence[float], peer_name: str, peer: Sequence[float],
               target: float) -> Result:
    """The median ratio of the runs that were in the same round."""
    return Result(name, f"{statistics.median(ours):.2f} s",
                  f"{peer_name} {statistics.median(peer):.2f} s",
                  statistics.median(one / other for one, other in zip(ours, peer)), target)


def compare(name: str, ours: Sequence[str], peer_name: str, peer: Sequence[str], target: float,
            pairs: int) -> Result:
    our_times, peer_times = time_rounds([ours, peer], pairs)
    return time_ratio(name, our_times.elapsed, peer_name, peer_times.elapsed, target)


def recording(build: Path, command: Sequence[str], options: Sequence[str] = ()) -> list[str]:
    return [str(build / "seam"), "record", "-o", "profile.seam", *options, "--", *command]


def overhead(name: str, build: Path, command: Sequence[str], target: float, pairs: int,
             options: Sequence[str] = ()) -> Result:
    """`seam record`, from its start to its saved profile, beside the bare command."""
    return compare(name, recording(build, command, options), "bare", command, target, pairs)
