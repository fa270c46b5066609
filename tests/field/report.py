"""Reads a profile through the command, as a user would."""

import json
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Stacks = list[tuple[list[Row], int]]


class Report:
    def __init__(self, seam: Path, path: Path) -> None:
        self.seam, self.path = seam, path

    def ask(self, command: str, *options: str) -> str:
        return subprocess.run([self.seam, command, self.path, *options], check=True,
                              capture_output=True, text=True, errors="replace").stdout

    def json(self, *options: str) -> Row:
        report: Row = json.loads(self.ask("report", "--format", "json", *options))
        return report

    @cached_property
    def default(self) -> Row:
        return self.json()

    @cached_property
    def cpu(self) -> Row:
        is_default = self.default["metric"]["name"] == "cpu"
        return self.default if is_default else self.json("--metric", "cpu")

    def stacks(self, *options: str) -> Stacks:
        """Each stack's functions, from the root, and its cost."""
        rows = {row["label"]: row for row in self.json(*options)["functions"]}
        lines = self.ask("export", "--format", "folded", *options).splitlines()
        return [([rows[label] for label in labels.split(";") if label in rows], int(cost))
                for labels, cost in (line.rsplit(" ", 1) for line in lines)]


def total_of(report: Row, name: str) -> int:
    return sum(row["total"] for row in report["functions"] if row["name"] == name)
