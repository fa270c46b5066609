"""What one sample of a real program costs, beside a signal whose handler does nothing.

The kernel does the same for both, so the difference is the time in Seam's handler. A build of the
recorder that has timed_handler.c measures that.
"""

import shutil
import statistics
import struct
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import workloads
from common import SCRIPTS, SOURCE, Result, recording, run
from workloads import FIELD, Workload

TARGET = 5  # microseconds more than an empty handler
TICK = struct.Struct("II")  # timed_handler.c's TimedTick
LOG_SIZE = 1 << 20
COMPLETIONS = "/usr/share/bash-completion"


def read_ticks(log: Path) -> list[tuple[float, bool]]:
    """The microseconds of each call of the handler, and whether it took a sample."""
    _, *ticks = TICK.iter_unpack(log.read_bytes())
    return [(time / 1e3, bool(is_sample)) for time, is_sample in ticks if time]


def time_ticks(build: Path, command: Sequence[str]) -> list[tuple[float, bool]]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # The command takes the recorder that lies beside it.
        shutil.copy(build / "seam", scratch)
        shutil.copy(build / "bench/libbench_timed_recorder.so", scratch / "libseam-preload.so")
        log = scratch / "ticks"
        log.write_bytes(bytes(LOG_SIZE))
        run(["env", f"SEAM_BENCH_TICKS={log}", *recording(scratch, command)])
        return read_ticks(log)


def sample_cost(build: Path, runtime: str, workload: Workload) -> Result:
    empty = float(subprocess.check_output([build / "bench/bench_empty_handler"])) / 1e3
    ticks = time_ticks(build, workload.command)
    samples = [time for time, is_sample in ticks if is_sample]
    mean = sum(time for time, _ in ticks) / len(samples)
    return Result(f"{runtime}, {workload.name}, in µs more", f"{empty + mean:.1f} µs",
                  f"empty {empty:.1f}, median +{statistics.median(samples):.1f}", mean, TARGET)


def real_programs(build: Path, scratch: Path) -> Iterator[tuple[str, Workload]]:
    report = str(SOURCE / "examples/report.lua")
    yield "C", Workload("sqlite3", ["sqlite3", ":memory:", f".read '{SCRIPTS / 'queries.sql'}'"])
    yield "CPython", workloads.pygments(scratch)
    yield "CPython", workloads.mypy()
    yield "Node.js", workloads.tsc()
    yield "Java", workloads.javac()
    yield "Ruby", workloads.rdoc()
    yield "Lua", Workload("dkjson", ["lua5.4", report])
    yield "LuaJIT", Workload("dkjson", ["luajit", report])
    yield "Perl", workloads.pod2man(scratch)
    yield "GCL", Workload("Maxima", ["maxima", "--very-quiet", "-b", str(FIELD / "algebra.mac")])
    yield "s7", Workload("its lint", ["env", "-C", str(SOURCE / "build/s7"),
                                      str(build / "examples/s7-host"),
                                      str(FIELD / "lint-itself.scm")])
    yield "bash", Workload("bash-completion", [
        "bash", "-c", f"for _ in {{1..200}}; do . {COMPLETIONS}/bash_completion; done"])
    yield "zsh", Workload("compinit", [
        "zsh", "-fc", "autoload compinit; repeat 4 compinit -D -u"])


def results(build: Path) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for runtime, workload in real_programs(build, Path(folder)):
            yield sample_cost(build, runtime, workload)
