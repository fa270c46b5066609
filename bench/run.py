"""Measures each target beside its peer, in one run: run.py BUILD-DIRECTORY [SUBJECT...]

A subject is a module here that has a function results(build).
"""

import importlib
import math
import sys
from pathlib import Path


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    modules = sorted(path.stem for path in Path(__file__).parent.glob("*.py"))
    subjects = [name for name in modules if hasattr(importlib.import_module(name), "results")]
    missed = 0
    print(f"{'':44} {'Seam':>9}  {'beside':26} {'ratio':>7} {'target':>7}")
    for subject in sys.argv[2:] or subjects:
        for row in importlib.import_module(subject).results(build):
            missed += row.ratio > row.target
            verdict = "MISSED" if row.ratio > row.target else "ok"
            verdict = "" if math.isnan(row.target) else verdict
            print(f"{row.name:44} {row.ours:>9}  {row.peer:26} {row.ratio:7.3g}"
                  f" {row.target:7.3g}  {verdict}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
