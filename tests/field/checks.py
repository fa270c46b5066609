"""Judges one recorded run. Each check gives a cell of the table, and the faults that it found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from peers import Comparison
from program import Expected, Program
from report import Report, Row, total_of
from trial import Mode, Outcome

BALANCE = 0.03
ROUNDED_OFF = 20_000_000  # ns that /proc may drop from the two times of a process's children
MOST_CUT = 0.01
PEER_POINTS = 2
FEWEST_TRUSTED_SAMPLES = 100
CUT_FRAMES = {"(unknown caller)", "(unreadable frame)", "(frames cut)"}


@dataclass
class Verdict:
    cell: str
    faults: list[str] = field(default_factory=list)


def check_harm(bare: Outcome, recorded: Outcome) -> Verdict:
    faults = [f"{name}: {str(value)[-200:]!r} became {str(recorded.observed[name])[-200:]!r}"
              for name, value in bare.observed.items() if value != recorded.observed[name]]
    return Verdict("differs" if faults else "same", faults)


def expected_in(program: Program, mode: Mode) -> list[Expected]:
    return [each for each in program.warnings
            if mode.launch == "attached" or not each.only_attached]


def check_accounts(outcome: Outcome, report: Report, expected: Sequence[Expected],
                   is_attached: bool) -> Verdict:
    """The cell is the profile's CPU time beside what the kernel told this process."""
    recording, default = report.default["recording"], report.default
    gap = (report.cpu["total"] + recording.get("recorder_time", 0)) / outcome.cpu_time - 1
    if is_attached:  # the server's start is not in the profile, so Seam's own account has to do
        (cpu,) = (account for account in default["accounts"] if account["metric"] == "cpu")
        cpu["expected"] += min(max(cpu["measured"] - cpu["expected"], 0), ROUNDED_OFF)
        gap = cpu["measured"] / cpu["expected"] - 1
    unbalanced = [(account["metric"], f"{account['measured']:,} in the profile, but "
                   f"{account['expected']:,} by {account['source']}")
                  for account in default.get("accounts", []) if not balances(account)]
    if abs(gap) > BALANCE:
        unbalanced.append(("cpu", f"{gap:+.1%} from the {outcome.cpu_time:,} ns of wait4"))
    if recording["duration"] > outcome.elapsed:
        unbalanced.append(("wall", f"the recording is longer than the {outcome.elapsed:,} ns run"))
    if default["metric"]["name"] == "wall" and \
            default["total"] < (1 - BALANCE) * recording["duration"]:
        unbalanced.append(("wall", f"{default['total']:,} ns of {recording['duration']:,}"))
    excused = {metric for warning in expected for metric in warning.excuses}
    return Verdict(f"{gap:+.1%}", [f"{metric} does not balance: {text}"
                                   for metric, text in unbalanced if metric not in excused])


def balances(account: Row) -> bool:
    """Seam's allowance for noise may be wider than this one, which holds for the clocks."""
    is_near = abs(account["measured"] - account["expected"]) <= BALANCE * account["expected"]
    return bool(account["balanced"] and (is_near or account["metric"] not in ("cpu", "wall")))


def cut_share(report: Row) -> float:
    """A stack with two kinds of cut counts twice, which errs towards a fault."""
    return float(sum(total_of(report, name) for name in CUT_FRAMES) / max(report["total"], 1))


def check_stacks(program: Program, report: Report, expected: Sequence[Expected]) -> Verdict:
    share = max(cut_share(report.cpu), cut_share(report.default))
    if not program.supported:
        return Verdict(f"({share:.1%})")
    faults = [f"{share:.1%} of the stacks are cut or unreadable"] if share >= MOST_CUT else []
    # Stacks with no script frames at all would be whole too.
    if program.function and not any("cpu" in warning.excuses for warning in expected):
        cpu_time = total_of(report.cpu, program.function)
        if cpu_time < report.cpu["total"] / 20:
            faults.append(f"{program.function} has under 5% of the CPU time")
        elif report.default["metric"]["name"] == "wall" and \
                total_of(report.default, program.function) < cpu_time / 2:
            faults.append(f"{program.function} has far less wall time than CPU time")
    return Verdict(f"{share:.1%}", faults)


def is_evidently_true(warning: str, report: Row) -> bool:
    """These depend on the run and not on the program, so the profile is their proof."""
    if "(unknown caller)" in warning:
        return total_of(report, "(unknown caller)") > 0
    if "(frames cut)" in warning:
        return total_of(report, "(frames cut)") > 0
    return "too few to trust" in warning and report["samples"] < FEWEST_TRUSTED_SAMPLES


def check_warnings(report: Report, expected: Sequence[Expected]) -> Verdict:
    given: list[str] = report.default["warnings"]
    missing = [f"no warning says {each.pattern!r}" for each in expected
               if not any(re.search(each.pattern, warning) for warning in given)]
    false = [f"unexpected warning: {warning}" for warning in given
             if not any(re.search(each.pattern, warning) for each in expected)
             and not is_evidently_true(warning, report.default)
             and not is_evidently_true(warning, report.cpu)]
    return Verdict(str(len(given)), missing + false)


def check_summary(program: Program, report: Report, home: Path) -> Verdict:
    """The first of the user's lines must be the one that was planted."""
    if not program.slow_line:
        return Verdict("-")
    lines = (home / program.slow_line).read_text().splitlines()
    number = next(number for number, line in enumerate(lines, 1) if "the slow line" in line)
    place = f"{program.slow_line}:{number}"
    first = re.search(r"^ *own .*\n *(\S+%) (.*)", report.ask("report"), re.MULTILINE)
    if first and place in first.group(2).split():
        return Verdict(first.group(1))
    return Verdict("other", [f"the summary's first line is not {place}"])


def check_peer(comparison: Comparison) -> Verdict:
    name, ours, theirs = comparison.furthest()
    gap = abs(ours - theirs)
    runs = f", {comparison.runs} runs" if comparison.runs > 1 else ""
    fault = f"{name} has {ours:.1f}%, but {theirs:.1f}% by {comparison.peer.name}"
    return Verdict(f"{gap:.1f} {comparison.peer.name}{runs}", [fault] if gap > PEER_POINTS else [])
