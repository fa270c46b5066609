"""What the wall clock costs a program that has many suspended tasks."""

import math
from collections.abc import Iterator
from pathlib import Path

from common import SCRIPTS, Result, overhead


def results(build: Path) -> Iterator[Result]:
    for count, target in (1000, 1.10), (10_000, math.nan):
        yield overhead(f"asyncio, {count:,} suspended tasks", build,
                       ["/usr/bin/python3", str(SCRIPTS / "suspended.py"), str(count)], target,
                       pairs=5, options=["--clock", "wall"])
