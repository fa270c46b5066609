"""What --alloc costs CPython, native frames beside py-spy's, and how many samples fail."""

import json
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import SCRIPTS, Result, compare, overhead, recording
from workloads import under_py_spy

# Calls, a library, a callback from C, a generator and the collector.
WORKLOAD = SCRIPTS.parent / "python/mixed.py"
# Starting, saving, and the first samples of --alloc cost the same however long the run is.
SHORT_ROUNDS, LONG_ROUNDS = 27, 81  # about 5 s and 15 s
FAILURES = ("(unreadable frame)", "(unknown caller)")
# With native frames py-spy stops the program for each sample, and at 1 kHz may never catch up.
PY_SPY_RATE = 250


def failed_share(name: str, build: Path, command: list[str]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/profile.seam"
        subprocess.run([build / "seam", "record", "-q", "-o", path, "--", *command], check=True)
        report = json.loads(
            subprocess.check_output([build / "seam", "report", path, "--format", "json"]))
    failed = sum(row["total"] for row in report["functions"] if row["name"] in FAILURES)
    percent = 100 * failed / report["total"]
    return Result(name, f"{percent:.2f}%", "the limit 0.50%", percent / 0.5, target=1.0)


def results(build: Path) -> Iterator[Result]:
    others = os.environ.get("SEAM_OTHER_PYTHON", "")
    for python in filter(shutil.which, ["/usr/bin/python3", *others.split(":")]):
        version = subprocess.check_output([python, "--version"], text=True).strip()
        command, longer = ([python, str(WORKLOAD), str(rounds)]
                           for rounds in (SHORT_ROUNDS, LONG_ROUNDS))
        yield overhead(f"record --alloc {version}", build, longer, 1.10, 5, ["--alloc"])
        yield overhead("  a third as long", build, command, math.nan, 5, ["--alloc"])
        yield failed_share(f"failed samples, {version}", build, command)
        py_spy = under_py_spy(["--native", "--rate", str(PY_SPY_RATE)], command)
        yield compare(f"mixed stacks at 1 kHz, {version}", recording(build, command),
                      f"py-spy at {PY_SPY_RATE} Hz", py_spy, target=1.0, pairs=3)
