"""What the benchmarks share."""

import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass
class Result:
    name: str
    ours: str
    peer: str
    ratio: float
    target: float


def run(command: Sequence[str]) -> float:
    """Returns the seconds that it took."""
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start
