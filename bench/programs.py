"""What the whole of `seam record` costs real programs, beside what their usual profilers do."""

import math
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import workloads
from common import SCRIPTS, Result, recording, time_rounds, time_ratio
from workloads import Workload

START_TARGET = 0.020  # seconds more than the bare program takes


def slowdown(build: Path, workload: Workload, target: float, pairs: int,
             options: Sequence[str] = ()) -> Iterator[Result]:
    """The bare run is in the middle of each round, so it makes a pair with each profiler's."""
    commands = [recording(build, workload.command, options), workload.command]
    ours, bare, *peer = time_rounds([*commands, workload.peer] if workload.peer else commands,
                                    pairs)
    yield time_ratio(workload.name, ours.elapsed, "bare", bare.elapsed, target)
    yield time_ratio("  its CPU time", ours.cpu, "bare", bare.cpu, math.nan)
    for times in peer:
        yield time_ratio(f"  under {workload.peer_name}", times.elapsed, "bare", bare.elapsed,
                         math.nan)


def start_cost(build: Path) -> Result:
    command = ["/usr/bin/python3", "-c", "pass"]
    ours, bare = time_rounds([recording(build, command), command], rounds=31)
    more = statistics.median(one - other for one, other in zip(ours.elapsed, bare.elapsed))
    return Result("python3 -c pass, in ms more", f"{1e3 * statistics.median(ours.elapsed):.0f} ms",
                  f"bare {1e3 * statistics.median(bare.elapsed):.0f} ms", 1e3 * more,
                  1e3 * START_TARGET)


def results(build: Path) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from slowdown(build, workloads.pygments(Path(scratch)), target=1.06, pairs=7)
        yield from slowdown(build, workloads.pod2man(Path(scratch)), target=1.06, pairs=7)
    yield from slowdown(build, workloads.tsc(), target=1.10, pairs=7)
    yield from slowdown(build, workloads.javac(), target=1.15, pairs=9)
    yield from slowdown(build, workloads.mypy(), target=1.20, pairs=7)
    with tempfile.TemporaryDirectory() as scratch:
        yield from slowdown(build, workloads.composer(Path(scratch)), target=1.06, pairs=7)
    yield from slowdown(build, workloads.rdoc(), target=1.06, pairs=7)
    yield start_cost(build)
    for shell in ("bash", "zsh"):
        yield from slowdown(build, workloads.command_loop(shell, 2000), target=1.3, pairs=5)
    allocating = Workload("LuaJIT, allocating, under --alloc",
                          ["luajit", str(SCRIPTS / "allocations.lua"), "26000"])
    yield from slowdown(build, allocating, target=1.10, pairs=5, options=["--alloc"])
