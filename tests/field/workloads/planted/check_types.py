"""Checks a script with mypy, through its API."""

import sys
from pathlib import Path

from mypy import api

source = Path(sys.argv[1]).read_text()
options = ["--strict", "--no-incremental", "--cache-dir", "/dev/null"]
report, _, _ = api.run([*options, "-c", source])  # the slow line
print(report.splitlines()[-1])
