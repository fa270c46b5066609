"""Runtimes' own profilers, which run in the same process as Seam, and how they are compared."""

import json
import pstats
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from report import Report, Row

TOP_FUNCTIONS = 10
Costs = Counter[str]


@dataclass(frozen=True)
class Peer:
    name: str
    # Each function's cost and the whole cost, from what the peer left in the program's folder.
    read: Callable[[Path], tuple[Costs, int]]
    # The peer's name for one of Seam's functions. Where it has none, the caller has the cost.
    key: Callable[[Row], str | None]
    options: Sequence[str]  # select the time that the peer can see
    is_inclusive: bool = False
    is_exact: bool = False  # it times every call, so what it does not list is no function to it
    root: str = ""  # the function that starts it; it sees only what that calls


class Comparison:
    """Both profilers' costs, summed over runs."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.ours: Costs = Counter()
        self.theirs: Costs = Counter()
        self.our_whole = self.their_whole = self.runs = self.samples = 0

    def add(self, report: Report, folder: Path) -> None:
        costs, whole = self.peer.read(folder)
        self.theirs += costs
        self.their_whole += whole
        self.runs += 1
        self.samples += report.cpu["samples"]
        for frames, cost in report.stacks(*self.peer.options):
            roots = [i for i, frame in enumerate(frames, 1) if frame["name"] == self.peer.root]
            keys = [key for key in map(self.peer.key, frames[max(roots, default=0):])
                    if key and (key in costs or not self.peer.is_exact)]
            self.our_whole += cost if keys else 0
            for key in set(keys if self.peer.is_inclusive else keys[-1:]):
                self.ours[key] += cost

    def furthest(self) -> tuple[str, float, float]:
        """Of either's top functions, the one whose two percentages differ most."""
        if not self.our_whole or not self.their_whole:
            return "the whole profile", 100 * bool(self.our_whole), 100 * (not self.our_whole)
        top = self.ours.most_common(TOP_FUNCTIONS) + self.theirs.most_common(TOP_FUNCTIONS)
        shares = [(name, 100 * self.ours[name] / self.our_whole,
                   100 * self.theirs[name] / self.their_whole) for name, _ in top]
        return max(shares, key=lambda each: abs(each[1] - each[2]))


def place(file: str, line: int) -> str:
    return f"{Path(file).name}:{line}"


def place_in(suffix: str) -> Callable[[Row], str | None]:
    return lambda row: (place(row["file"], row.get("line", 0))
                        if row.get("file", "").endswith(suffix) else None)


def read_v8(folder: Path) -> tuple[Costs, int]:
    profile = json.loads((folder / "peer.cpuprofile").read_text())
    keys: dict[int, str] = {}
    for node in profile["nodes"]:  # parents come first
        frame = node["callFrame"]
        if frame["url"].endswith(".js"):
            keys[node["id"]] = place(frame["url"], frame["lineNumber"] + 1)
        if node["id"] in keys:
            keys.update(dict.fromkeys(node.get("children", []), keys[node["id"]]))
    costs = Counter(keys[node] for node in profile["samples"] if node in keys)
    return costs, costs.total()


def read_flight_recording(folder: Path) -> tuple[Costs, int]:
    command = ["jfr", "-J-XX:TieredStopAtLevel=1", "print", "--events", "jdk.ExecutionSample",
               "--stack-depth", "1", "peer.jfr"]
    text = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    costs = Counter(re.findall(r'sampledThread = "main".*?\[\s+(?:\w+\.)*([^.(]+\.[^.(]+)\(', text,
                               re.DOTALL))
    return costs, costs.total()


def read_cprofile(folder: Path) -> tuple[Costs, int]:
    table: dict[tuple[str, int, str], Any] = vars(pstats.Stats(str(folder / "peer.prof")))["stats"]
    costs: Costs = Counter()
    for (file, line, name), (_, _, _, inclusive, _) in table.items():
        if line and not name.startswith("<"):
            costs[place(file, line)] += round(1e9 * inclusive)
    return costs, round(1e9 * sum(own for _, _, own, _, _ in table.values()))


def read_folded(folder: Path) -> tuple[Costs, int]:
    stacks = (folder / "peer.folded").read_text().splitlines()
    return Counter(name for stack in stacks for name in set(stack.split(";"))), len(stacks)


def read_zprof(folder: Path) -> tuple[Costs, int]:
    table = (folder / "peer.zprof").read_text().split("\n\n")[0]
    costs: Costs = Counter()
    for row in map(str.split, table.splitlines()[2:]):
        costs[row[8]] += round(1e6 * float(row[5]))
    return costs, costs.total()


def java_method(row: Row) -> str | None:
    is_java = row.get("file", "").endswith(".java")
    return f"{row['prefix'].rpartition('.')[2]}.{row['name']}" if is_java else None


def python_function(row: Row) -> str | None:
    is_function = {"file", "line"} <= row.keys() and not row["name"].endswith(">")
    return place(row["file"], row["line"]) if is_function else None


# V8 gives the collector's time to no function, and cannot see itself saving its profile.
V8 = Peer("--cpu-prof", read_v8, place_in(".js"),
          ["--metric", "cpu", "--exclude", r"^\(gc\)$|node::profiler::|v8_inspector::"])
# JFR samples only threads that are in Java code, and starts before `main`.
JFR = Peer("JFR", read_flight_recording, java_method,
           ["--metric", "cpu", "--layer", "script,jit", "--focus", "main"])
# cProfile also lists the plumbing that Seam folds.
CPROFILE = Peer("cProfile", read_cprofile, python_function,
                ["--metric", "wall", "--focus", "Profile.runctx", "--vm"], is_inclusive=True,
                is_exact=True, root="runctx")
JIT_PROFILE = Peer("jit.profile", read_folded, place_in(".lua"), ["--metric", "cpu"],
                   is_inclusive=True)
ZPROF = Peer("zprof", read_zprof, lambda row: str(row["name"]), ["--metric", "wall"], is_exact=True)
