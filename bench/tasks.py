"""What it costs to follow many suspended tasks, and the callers that await a running one."""

import math
from collections.abc import Iterator
from pathlib import Path

from common import SCRIPTS, Result, overhead
from handler import time_ticks

PERIOD = 1000  # microseconds between samples, by default


def recorder_share(build: Path, callers: int) -> float:
    """In percent. The recorder times itself, which shows points that a ratio of runs would hide."""
    ticks = time_ticks(build, ["node", str(SCRIPTS / "awaited.js"), str(callers)])
    return 100 * sum(time for time, _ in ticks) / sum(is_sample for _, is_sample in ticks) / PERIOD


def results(build: Path) -> Iterator[Result]:
    for count, target in (1000, 1.10), (10_000, math.nan):
        yield overhead(f"asyncio, {count:,} suspended tasks", build,
                       ["/usr/bin/python3", str(SCRIPTS / "suspended.py"), str(count)], target,
                       pairs=5, options=["--clock", "wall"])
    awaited, alone = (recorder_share(build, callers) for callers in (10, 0))
    yield Result("Node.js, 10 async callers, in points more", f"{awaited:.1f}%",
                 f"none {alone:.1f}%", awaited - alone, target=2)
