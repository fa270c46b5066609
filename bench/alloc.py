"""What --alloc costs programs that do little but allocate, and how true its bytes are."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from common import SCRIPTS, SOURCE, Result, overhead, run


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def worst_error(name: str, build: Path, command: Sequence[str]) -> Result:
    """The command prints the true bytes of some of its functions, one a line."""
    seam = str(build / "seam")
    with tempfile.TemporaryDirectory() as folder:
        profile = f"{folder}/profile.seam"
        lines = output_of(seam, "record", "-q", "--alloc", "-o", profile, "--", *command)
        report = json.loads(output_of(seam, "report", profile, "--format", "json"))
    found: dict[str, int] = {row["name"]: row["total"] for row in report["functions"]}
    truths = map(str.split, lines.splitlines())
    pairs = [(found[function], int(truth)) for function, truth in truths]
    ours, truth = max(pairs, key=lambda pair: max(pair) / min(pair))
    return Result(name, f"{ours / 1e6:.0f} MB", f"truth {truth / 1e6:.0f} MB",
                  max(ours, truth) / min(ours, truth), target=1.05)


def results(build: Path) -> Iterator[Result]:
    script = str(SCRIPTS / "allocations.lua")
    with tempfile.TemporaryDirectory() as folder:
        churn = f"{folder}/churn"
        run(["cc", "-O2", "-g", str(Path(__file__).with_name("churn.c")), "-o", churn])
        commands = {"C": [churn], "Lua": ["lua5.4", script, "12000"],
                    "LuaJIT": ["luajit", script, "26000"]}  # each runs for over 5 s
        for name, command in commands.items():
            if name != "LuaJIT":  # programs.py times that one
                yield overhead(f"--alloc, {name}", build, command, target=1.10, pairs=5,
                               options=["--alloc"])
            yield worst_error(f"--alloc's worst function, {name}", build, command)
        run(["javac", "-d", folder, str(SOURCE / "tests/java/Allocations.java")])
        yield overhead("--alloc, Java", build, ["java", "-cp", folder, "Allocations", "300"],
                       target=1.10, pairs=5, options=["--alloc"])
    yield overhead("--alloc, Node.js", build,
                   ["node", str(SOURCE / "tests/node/allocations.js"), "400"],
                   target=1.10, pairs=5, options=["--alloc"])
