"""Whether Seam's memory stays flat under `--rotate`, while a service keeps defining functions.

PERIOD is the length of each of the 60 periods, in seconds. With PERIOD=60, they take an hour.
"""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import Result

PERIODS = 60
PARTS = 4

# Each function runs for 2 ms, so that it is sampled. A period defines up to 1,500.
SERVICES = {
    "Python": ["python3", "-c", """
import itertools, sys, time
period, end = float(sys.argv[1]), time.monotonic() + float(sys.argv[2])
for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
    scope = {"now": time.monotonic}
    exec(f"def handler_{number}(end):\\n    while now() < end: pass", scope)
    scope[f"handler_{number}"](time.monotonic() + 0.002)
    time.sleep(max(period / 1500 - 0.002, 0))
"""],
    "Node.js": ["node", "-e", """
const period = 1000 * process.argv[1], end = Date.now() + 1000 * process.argv[2];
const pause = new Int32Array(new SharedArrayBuffer(4));
for (let number = 0; Date.now() < end; number++) {
    eval(`(function handler_${number}(end) { while (performance.now() < end); })`)(
        performance.now() + 2);
    Atomics.wait(pause, 0, 0, Math.max(period / 1500 - 2, 0));
}
"""],
}


def resident_megabytes(pid: int) -> float:
    match = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(match[1]) / 1e3 if match else 0


def results(build: Path) -> Iterator[Result]:
    period = float(os.environ.get("PERIOD", "1"))
    duration = PERIODS * period
    peaks = {name: [0.0] * PARTS for name in SERVICES}
    with tempfile.TemporaryDirectory() as folder:
        recordings = {
            name: subprocess.Popen([build / "seam", "record", "-q", "--rotate", f"{period}s",
                                    "--keep", "2", "-o", Path(folder, f"{name}.seam"), "--",
                                    *command, str(period), str(duration)])
            for name, command in SERVICES.items()}
        start = time.monotonic()
        while (part := int(PARTS * (time.monotonic() - start) / duration)) < PARTS:
            for name, recording in recordings.items():
                peaks[name][part] = max(peaks[name][part], resident_megabytes(recording.pid))
            time.sleep(0.1)
        for recording in recordings.values():
            if recording.wait() != 0:
                raise subprocess.CalledProcessError(recording.returncode, recording.args)
    for name, (first, second, third, last) in peaks.items():
        yield Result(f"{name} under --rotate: last quarter", f"{last:.0f} MB",
                     f"{first:.0f}, {second:.0f} and {third:.0f} MB", last / second, 1.1)
