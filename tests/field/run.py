"""Runs real programs bare and recorded, and prints a table of what Seam did to and said of them."""

import argparse
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from checks import (Verdict, check_accounts, check_harm, check_peer, check_stacks, check_summary,
                    check_warnings, expected_in)
from peers import Comparison, Peer
from program import Program, install_debian_packages
from programs import PROGRAMS
from report import Report
from trial import MODES, Workspace, Mode, Outcome

# A few hundred samples can be several points off by chance. More samples cure that, but no bias.
# The goals count samples and not runs, because a faster machine takes fewer in each.
PEER_SAMPLES = (2_000, 8_000, 32_000)
MOST_PEER_RUNS = 256
COLUMNS = {"program": 16, "launch": 16, "output": 8, "cpu": 8, "cut": 8, "warnings": 9, "line": 7,
           "peer": 24, "result": 0}

Line = tuple[str, list[Verdict]]


def compare(workspace: Workspace, mode: Mode, peer: Peer, report: Report) -> Verdict:
    comparison = Comparison(peer)
    comparison.add(report, workspace.home)
    for goal in PEER_SAMPLES:
        while comparison.samples < goal and comparison.runs < MOST_PEER_RUNS:
            comparison.add(workspace.recorded(mode)[1], workspace.home)
        verdict = check_peer(comparison)
        if not verdict.faults:
            break
    return verdict


def judge(workspace: Workspace, mode: Mode, bare: Outcome) -> list[Verdict]:
    program = workspace.program
    outcome, report = workspace.recorded(mode)
    verdicts = [check_harm(bare, outcome)]
    if not report.path.exists():
        return [*verdicts, Verdict("-", ["there is no profile"])]
    expected = expected_in(program, mode)
    verdicts += [check_accounts(outcome, report, expected, mode.launch == "attached"),
                 check_stacks(program, report, expected), check_warnings(report, expected),
                 check_summary(program, report, workspace.home)]
    if program.peer and not verdicts[0].faults:
        verdicts.append(compare(workspace, mode, program.peer, report))
    return verdicts


def lines_of(program: Program, modes: Sequence[Mode], build: Path, folder: Path) -> Iterator[Line]:
    try:
        workspace = Workspace(program, build, folder)
        bare = workspace.bare()
        if bare.observed["status"] != 0 or \
                (program.products and not bare.observed["files"]):
            yield "bare", [Verdict("fails", [f"it fails without Seam: see {folder}/bare.err"])]
            return
        for mode in modes:
            if mode.launch != "attached" or program.attaches:
                yield str(mode), judge(workspace, mode, bare)
    except (OSError, subprocess.SubprocessError) as error:
        yield "-", [Verdict("-", [f"{error} {getattr(error, 'stderr', None) or ''}"])]


def print_row(*cells: str) -> None:
    print("".join(f"{cell:<{width}} " for cell, width in zip(cells, COLUMNS.values())).rstrip(),
          flush=True)


def parse_arguments() -> tuple[Path, list[Program], list[Mode]]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="has seam and without_perf")
    parser.add_argument("programs", nargs="*", help="names, or quick; the default is all")
    parser.add_argument("--launch", action="append", choices=list(map(str, MODES)))
    arguments = parser.parse_args()
    names, known = set(arguments.programs), [program.name for program in PROGRAMS]
    if unknown := names - {"quick", *known}:
        parser.error(f"no program {min(unknown)}. There are: quick, {', '.join(known)}")
    programs = [program for program in PROGRAMS
                if not names or program.name in names or (program.quick and "quick" in names)]
    modes = [mode for mode in MODES if not arguments.launch or str(mode) in arguments.launch]
    if "quick" in names:  # attaching gives so few samples that each is 0.4% of them
        modes = [mode for mode in modes if mode.launch != "attached"]
    return arguments.build.resolve(), programs, modes


def main() -> None:
    build, programs, modes = parse_arguments()
    install_debian_packages(programs)
    faults: list[str] = []
    results: list[bool] = []
    print_row(*COLUMNS)
    for program in programs:
        for launch, verdicts in lines_of(program, modes, build, build / "runs" / program.name):
            found = [fault for verdict in verdicts for fault in verdict.faults]
            cells = [verdict.cell + "!" * bool(verdict.faults) for verdict in verdicts]
            padding = ["-"] * (len(COLUMNS) - 3 - len(cells))
            print_row(program.name, launch, *cells, *padding, "FAULT" if found else "ok")
            faults += [f"{program.name}, {launch}: {fault}" for fault in found]
            results.append(not found)
    print("", *faults, f"Outputs and profiles are in {build / 'runs'}.", sep="\n")
    print(f"field: {results.count(True)} passed, {results.count(False)} failed")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
