"""Measures each target beside its peer, in one run: run.py BUILD-DIRECTORY"""

import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import s7
import scopes
from common import Result, run

SCRIPTS = Path(__file__).resolve().parent.parent / "tests/scripts"
LAYERS = ["lua5.4", str(SCRIPTS / "layers.lua")]
SQLITE = ["sqlite3", ":memory:", f".read '{SCRIPTS / 'queries.sql'}'"]
PAIRS = 31


def walking(build: Path) -> Iterator[Result]:
    lines = subprocess.check_output([build / "bench/bench_walk"], text=True).splitlines()
    figure = {name: float(value) for name, value in map(str.split, lines)}
    peer = f"unw_backtrace {figure['libunwind']:.0f} ns"
    mixed = f"{figure['mixed_native_frames']:.0f} native + {figure['mixed_script_frames']:.0f} Lua"
    for name, key, target in [("32 native", "native", 1), (mixed, "mixed", 3)]:
        yield Result(f"walk {name} frames", f"{figure[key]:.0f} ns", peer,
                     figure[key] / figure["libunwind"], target)


def overhead(record: list[str]) -> Iterator[Result]:
    """The median ratio of neighbouring runs, which take turns to go first: speed drifts."""
    pairs = []
    for pair in range(PAIRS):
        times = {is_recorded: run(record + LAYERS if is_recorded else LAYERS)
                 for is_recorded in (pair % 2 == 0, pair % 2 == 1)}
        pairs.append((times[True], times[False]))
    recorded, bare = (statistics.median(column) for column in zip(*pairs))
    yield Result("record layers.lua", f"{recorded:.2f} s", f"bare {bare:.2f} s",
                 statistics.median(ours / peer for ours, peer in pairs), 1.05)


def sizes(record: list[str], profile: Path) -> Iterator[Result]:
    perf_data = profile.with_name("perf.data")
    for name, command in [("layers.lua", LAYERS), ("sqlite3", SQLITE)]:
        seconds = run([*record, *command])
        run(["perf", "record", "--no-buildid-cache", "-F", "1000", "--call-graph", "dwarf",
             "-o", str(perf_data), *command])
        ours, peer = profile.stat().st_size, perf_data.stat().st_size
        yield Result(f"profile of {name}", f"{ours / 1e3:.1f} kB", f"perf {peer / 1e6:.1f} MB",
                     ours / peer, 0.01)
    yield Result(f"profile of {seconds:.1f} s of sqlite3", f"{ours / 1e3:.1f} kB", "70 kB",
                 ours / 70e3, 1)


def main() -> int:
    build = Path(sys.argv[1])
    missed = 0
    print(f"{'':34} {'Seam':>9}  {'beside':22} {'ratio':>7} {'target':>7}")
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "profile.seam")
        record = [str(build / "seam"), "record", "-o", str(profile), "--"]
        for results in (walking(build), sizes(record, profile), overhead(record),
                        scopes.results(build), s7.results(build)):
            for row in results:
                missed += row.ratio > row.target
                verdict = "MISSED" if row.ratio > row.target else "ok"
                verdict = "" if math.isnan(row.target) else verdict
                print(f"{row.name:34} {row.ours:>9}  {row.peer:22} {row.ratio:7.3g}"
                      f" {row.target:7.3g}  {verdict}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
