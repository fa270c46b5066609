"""What scopes and exact counts cost, beside the processor's clock, Tracy, gprof and uftrace."""

import json
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import Result, run

HERE = Path(__file__).resolve().parent
TRACY = "tracy-profiler-client=0.13"
# Left alone, Tracy's client would also sample the whole system while its zones are being timed.
TRACY_SETTINGS = {"TRACY_NO_SYS_TRACE": "1", "TRACY_NO_INVARIANT_CHECK": "1"}
# The same, within the noise of two medians.
SAME = 1.1


class Unavailable(Exception):
    """Says why a peer cannot run here."""


def figures(command: Sequence[str | Path], folder: str | None = None,
            settings: dict[str, str] | None = None) -> dict[str, float]:
    """Reads a program's "name value" lines."""
    environment = os.environ | (settings or {})
    lines = subprocess.check_output(command, text=True, cwd=folder, env=environment).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


def beside(name: str, ours: float, peer_name: str, peer: float, target: float) -> Result:
    return Result(name, f"{ours:.2f} ns", f"{peer_name} {peer:.1f} ns", ours / peer, target)


def costs(program: Path) -> Iterator[Result]:
    cost = figures([program, "cost"])
    for kind, target in [("timed", 1.2), ("counted", 0.2), ("stopped", 0.04)]:
        yield beside(f"{kind} scope", cost[kind], "two rdtsc", cost["rdtsc"], target)


def succeeds(command: Sequence[str]) -> bool:
    try:
        run(command)
    except (OSError, subprocess.CalledProcessError):
        return False
    return True


def without_network() -> list[str]:
    """Tracy's client broadcasts and listens, so it never runs without these words before it."""
    for words in (["unshare", "-rn"], ["unshare", "-n"]):
        if succeeds([*words, "true"]):
            return words
    raise Unavailable("cannot unshare -n")


def install_tracy(prefix: Path) -> None:
    if (prefix / "lib/libTracyClient.so").exists():
        return
    if not shutil.which("micromamba"):
        raise Unavailable("no micromamba")
    if not succeeds(["micromamba", "create", "--yes", "--prefix", str(prefix),
                     "--override-channels", "--channel", "conda-forge", TRACY]):
        raise Unavailable("cannot install Tracy")


def build_zones(folder: Path) -> Path:
    prefix, library = folder / "tracy", folder / "libzones.so"
    install_tracy(prefix)
    subprocess.run(["g++", "-O2", "-shared", "-fPIC", "-DTRACY_ENABLE", "-DTRACY_IMPORTS",
                    f"-I{prefix}/include/tracy", str(HERE / "zones.cc"), "-o", str(library),
                    f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lTracyClient"], check=True)
    return library


def beside_tracy(program: Path) -> Iterator[Result]:
    try:
        command = [*without_network(), str(program), "peer", str(build_zones(program.parent))]
    except Unavailable as reason:
        yield Result("scopes, beside Tracy", "skipped", str(reason), math.nan, math.nan)
        return
    cost = figures(command, settings=TRACY_SETTINGS)
    for kind, target in [("timed", 1 / 2), ("counted", 1 / 12)]:
        yield beside(f"{kind} scope", cost[kind], "Tracy zone", cost["peer"], target)


def counted_call(build: Path, folder: str) -> float:
    """Also checks the count, since probes that recorded nothing would be cheap too."""
    seam = build / "seam"
    figure = figures([seam, "record", "-q", "--calls", "--", build / "bench/bench_calls", "20000"],
                     folder)
    report = json.loads(subprocess.check_output([seam, "report", "--format", "json"], cwd=folder))
    calls = [row.get("calls") for row in report["functions"] if row["name"] == "probed"]
    if calls != [figure["calls"]]:
        raise RuntimeError(f"--calls counted {calls} of {figure['calls']:.0f} calls")
    return figure["call"]


def calls(build: Path) -> Iterator[Result]:
    """They take turns, since speed drifts. uftrace writes every call down, so it gets fewer."""
    with_pg = build / "bench/bench_calls_gprof"
    with tempfile.TemporaryDirectory() as folder:
        turns = [(counted_call(build, folder), figures([with_pg, "20000"], folder)["call"],
                  figures(["uftrace", "record", "--no-event", with_pg, "500"], folder)["call"])
                 for _ in range(5)]
    ours, gprof, uftrace = (min(column) for column in zip(*turns))
    yield beside("--calls, one call in C", ours, "gprof", gprof, 1)
    yield beside("--calls, one call in C", ours, "uftrace", uftrace, 1)


def memory(program: Path) -> Iterator[Result]:
    size = figures([program, "memory"])
    yield Result("memory after 10^9 calls", f"{size['billion']:.0f} kB",
                 f"after 10^6 {size['million']:.0f} kB", size["billion"] / size["million"], 1)


def threads(program: Path) -> Iterator[Result]:
    cost = figures([program, "threads"])
    for kind in ("timed", "counted"):
        yield beside(f"{kind} scope, two threads", cost[f"{kind}_together"],
                     "one thread", cost[f"{kind}_alone"], SAME)


def results(build: Path) -> Iterator[Result]:
    build = build.resolve()
    program = build / "bench/bench_scopes"
    yield from costs(program)
    yield from beside_tracy(program)
    yield from calls(build)
    yield from memory(program)
    yield from threads(program)
