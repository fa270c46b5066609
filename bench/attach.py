"""What attaching costs a running program by each way, and how true its shares are."""

import json
import math
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from common import SOURCE, Result, time_ratio
from workloads import install

WORKLOADS = SOURCE / "tests/conformance"
RUNTIMES = {"Python": ["/usr/bin/python3", str(WORKLOADS / "python.py")],
            "Node.js": ["node", "--single-threaded", str(WORKLOADS / "node.js")],
            "LuaJIT": ["luajit", str(WORKLOADS / "lua.lua")]}
WAYS: dict[str, list[str]] = {"perf": [], "ptrace": ["--timer", "ptrace"]}
PHASES = ("light", "heavy", "recursing", "raising", "visiting", "resuming")
FIXED_WORK = """
import difflib, sys, time
lines = open(difflib.__file__).readlines()
print("ready", flush=True)
sys.stdin.readline()
start = time.perf_counter()
for _ in range(12):
    list(difflib.ndiff(lines[:150], [line[::-1] if i % 7 == 0 else line.upper() if i % 5 == 0
                                     else line for i, line in enumerate(lines[:150])]))
print(time.perf_counter() - start)
"""


def run_attached(command: Sequence[str], attacher: Sequence[str], folder: str) -> str:
    """The program says that it is ready, and the attacher that it has attached."""
    with ExitStack() as running:
        program = running.enter_context(subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            text=True, cwd=folder, env=os.environ | {"WORK": "600"}))
        assert program.stdout
        program.stdout.readline()
        if attacher:
            profiler = running.enter_context(subprocess.Popen(
                [*attacher, "--pid", str(program.pid)], cwd=folder, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT))
            assert profiler.stdout
            profiler.stdout.readline()
            running.callback(profiler.communicate)
        output = program.communicate("\n\n")[0]
    return output


def slowdowns(build: Path, folder: str) -> Iterator[Result]:
    py_spy = str(install("conda", "py-spy") / "bin/py-spy")
    attachers = {way: [str(build / "seam"), "record", *options] for way, options in WAYS.items()}
    attachers |= {"bare": [], "py-spy at 100 Hz": [py_spy, "record", "-r", "100", "-o", "stacks"]}
    times: dict[str, list[float]] = {name: [] for name in attachers}
    for turn in range(9):
        for name in reversed(attachers) if turn % 2 else attachers:
            output = run_attached(["/usr/bin/python3", "-c", FIXED_WORK], attachers[name], folder)
            times[name].append(float(output))
    for name, target in ("perf", 1.05), ("ptrace", 1.05), ("py-spy at 100 Hz", math.nan):
        yield time_ratio(f"difflib, attached by {name}", times[name], "bare", times["bare"], target)


def shares(build: Path, folder: str) -> dict[str, float]:
    report = json.loads(subprocess.check_output(
        [build / "seam", "report", "--format", "json", "--top", "0"], cwd=folder))
    totals = {row["name"]: row["total"] for row in reversed(report["functions"])}
    whole = sum(totals.get(name, 0) for name in PHASES)
    return {name: 100 * totals.get(name, 0) / whole for name in PHASES} | {
        "unreadable": 100 * totals.get("(unreadable frame)", 0) / report["total"]}


def truth(build: Path, folder: str, name: str, command: Sequence[str]) -> Iterator[Result]:
    seam = [str(build / "seam"), "record"]
    run_attached([*seam, "--", *command], [], folder)
    launched = shares(build, folder)
    for way, options in WAYS.items():
        run_attached(command, [*seam, *options], folder)
        idle = shares(build, folder)
        gap = max(abs(idle[phase] - launched[phase]) for phase in PHASES)
        yield Result(f"{name} by {way}, worst share", f"{gap:.1f} points", "a launched run", gap, 2)
        with ExitStack() as busy:
            for _ in os.sched_getaffinity(0):
                spinner = busy.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
                busy.callback(spinner.kill)
            run_attached(command, [*seam, *options], folder)
        for load, found, limit in ("idle", idle, 1), ("saturated", shares(build, folder), 5):
            percent = found["unreadable"]
            yield Result(f"  unreadable, {load}", f"{percent:.1f}%", "", percent, limit)


def results(build: Path) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        yield from slowdowns(build, folder)
        subprocess.run(["javac", "-d", folder, WORKLOADS / "java.java"], check=True)
        for name, command in (RUNTIMES | {"Java": ["java", "-cp", folder, "Workload"]}).items():
            yield from truth(build, folder, name, command)
