"""What sampling a shell's own work costs, and whether the cost of a process grows with the run."""

from collections.abc import Iterator
from pathlib import Path

from common import Result, compare, recording
from programs import slowdown
from workloads import command_loop, shell_script

BUILTINS = "step() { total=$((total + $1)); }; for ((i = 0; i < %d; i++)); do step $i; done"


def results(build: Path) -> Iterator[Result]:
    for shell, turns in (("bash", 300_000), ("zsh", 150_000)):
        workload = shell_script("a loop of builtins", shell, BUILTINS % turns)
        yield from slowdown(build, workload, target=1.15, pairs=7)
    many, few = (recording(build, command_loop("bash", turns).command) for turns in (10_000, 1000))
    growth = compare("10,000 processes, for each", many, "1,000:", few, 1.1, pairs=3)
    growth.ratio /= 10
    yield growth
