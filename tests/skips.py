"""Lists the tests that were skipped, from a folder of JUnit files that pytest and CTest wrote."""

import argparse
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

EXPECTED = Path(__file__).with_name("expected-skips.txt")


class Skip(NamedTuple):
    test: str
    reason: str


def skips_in(results: Path) -> Iterator[Skip]:
    for case in ElementTree.parse(results).iter("testcase"):
        skipped = case.find("skipped")
        if skipped is None:
            continue
        name = case.get("name", "")
        if results.stem == "ctest":  # it has only the status, so the reason is what was printed
            yield Skip(name, case.findtext("system-out", "").strip())
        else:
            yield Skip(f"{results.stem}::{name}", skipped.get("message", ""))


def expected_skips(path: Path) -> list[Skip]:
    lines = (line for line in path.read_text().splitlines() if line and not line.startswith("#"))
    return [Skip(*line.split(maxsplit=1)) for line in lines]


def is_among(skip: Skip, expected: list[Skip]) -> bool:
    return any(fnmatchcase(skip.test, pattern) and skip.reason == reason
               for pattern, reason in expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--expected", type=Path, default=EXPECTED, help="the list of skips")
    parser.add_argument("--strict", action="store_true", help="fail on a skip that is not listed")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.xml"))
    if not files:
        sys.exit(f"{arguments.folder} has no results of tests")
    skips = [skip for path in files for skip in skips_in(path)]
    expected = expected_skips(arguments.expected)
    unexpected = [skip for skip in skips if not is_among(skip, expected)]
    print(f"\nSkipped tests: {len(skips)}, of which {len(unexpected)} unexpected")
    for skip in skips:
        print(f"  {'UNEXPECTED ' * (skip in unexpected)}{skip.test}: {skip.reason}")
    if unexpected and arguments.strict:
        sys.exit(f"Install what those tests need, or list them in {arguments.expected.name}.")


if __name__ == "__main__":
    main()
