"""What every adapter gives, tried with each workload in conformance/.

docs/internals/conformance.md says what a workload does, and what the settings in its first comment
mean.
"""

import math
import os
import re
import shlex
import shutil
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from functools import cache, cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import BUILD, MILLISECOND, SEAM, TESTS, Between, Profile, line_of, run, steady
from runtimes import others
from test_attach import UNREADABLE, WITHOUT_PERF, attached, reads_memory, started
from test_wall import waited

STATUS = 3
WORK_MILLISECONDS = 120
BLOCKED_MILLISECONDS = 300
# Some runtimes' CPU clocks move in steps of 10 ms, and the POSIX timer can be as coarse.
SHARE_ERROR = 0.08
OUTSIDE_THE_KERNEL = ("--layer", "script,jit,runtime,gc,compiler,native")

# The options of each way to record. The high rate puts samples in calls, returns and throws.
MODES = {"cpu": ["--clock", "cpu", "--hz", 4000], "wall": ["--clock", "wall"],
         "attached": ["--clock", "wall", "--hz", 1000],
         "stopped": ["--clock", "wall", "--hz", 1000]}
# The second of these is attached without perf events.
FROM_OUTSIDE = {"attached": (SEAM,), "stopped": WITHOUT_PERF}

# The stacks in which each phase works. Those of one phase do equal work.
PHASES = {
    "recursion": [("recursing", *["descend"] * 12, "churn")],
    "exceptions": [("raising", "attempt", "fail", "churn"), ("raising", "recover", "churn")],
    "callbacks": [("visiting", "visit", "churn")],
    "coroutines": [("resuming", "produce", "churn"), ("resuming", "consume", "churn")],
}
BLOCKED = ("idle", "hear")
STACKS = [("outer", "light"), ("outer", "heavy"), BLOCKED, *sum(PHASES.values(), [])]
FUNCTIONS = {name for stack in STACKS for name in stack}
POSSIBLE = {stack[:depth] for stack in STACKS for depth in range(len(stack) + 1)}


def settings_of(path):
    header = path.read_text().split("\n\n")[0]
    return dict(re.findall(r"^\W+([a-z ]+): (.+)$", header, re.MULTILINE))


def without_times(output):
    return re.sub(r"^(took \w+) \d+$", r"\1", output, flags=re.MULTILINE)


def installed(command):
    """A host that only the tests build is among the examples."""
    path = shutil.which(command) or shutil.which(command, path=BUILD / "examples")
    if not path:
        pytest.skip(f"{command} is not installed")
    return path


def program_under(process):
    """The pid of the program that `seam record` has started. Seam's other children are Seam too."""
    (pid,) = (pid for pid in run("pgrep", "-P", process.pid).stdout.split()
              if not SEAM.samefile(f"/proc/{pid}/exe"))
    return pid


class Run:
    """Takes a workload from its start to its end, and keeps what could be seen of it."""

    def __init__(self, workload, mode):
        self.workload, self.mode = workload, mode
        path = workload.folder / f"{mode}.seam"
        milliseconds = 1 if mode == "bare" else WORK_MILLISECONDS
        options = [*MODES.get(mode, []), "-o", path]
        launcher = [SEAM, "record", "-q", *options, "--"] if mode in ("cpu", "wall") else []
        places = {"HOME": str(workload.home), "TMPDIR": str(workload.home)}
        with ExitStack() as running:
            process = running.enter_context(started(
                *launcher, *workload.words("run", milliseconds), cwd=workload.home,
                env=os.environ | places | {"WORK": str(milliseconds)},
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
            self.output = ""
            self.read_until(process, "ready\n")
            if mode in FROM_OUTSIDE:
                running.enter_context(attached(process, *options, prefix=FROM_OUTSIDE[mode]))
            self.follow(process, program_under(process) if launcher else process.pid)
        self.profile = Profile(path)
        self.took = {name: int(number) for name, number
                     in re.findall(r"^took (\w+) (\d+)$", self.output, re.MULTILINE)}

    def read_until(self, process, last):
        while not self.output.endswith(last):
            line = process.stdout.readline()
            assert line, self.output + process.stderr.read()
            self.output += line

    def follow(self, process, pid):
        print(file=process.stdin, flush=True)
        self.read_until(process, "listening\n")
        start = time.monotonic()
        if "wall" in MODES.get(self.mode, []):
            time.sleep(BLOCKED_MILLISECONDS / 1000)
        self.threads = Counter(path.read_text().strip()
                               for path in Path(f"/proc/{pid}/task").glob("*/comm"))
        self.blocked = 1000 * (time.monotonic() - start)
        rest, self.errors = process.communicate("\n", timeout=120)
        self.output += rest
        assert process.returncode == STATUS, self.errors

    @cache
    def report(self, metric):
        return self.profile.json("--metric", metric)

    @cache
    def functions(self, metric):
        """The workload's own, whatever their prefix and their case."""
        file = self.workload.path.name
        return [row for row in self.report(metric)["functions"]
                if row["name"].lower() in FUNCTIONS and row["layer"] in ("script", "jit")
                and Path(row.get("file", file)).name == file]

    def function(self, name, metric="cpu"):
        return max((row for row in self.functions(metric) if row["name"].lower() == name),
                   key=lambda row: row["total"])

    @cache
    def rows(self, metric, *options):
        """Each stack's frames, the workload's functions among them, and its milliseconds."""
        names = {row["label"]: row["name"].lower() for row in self.functions(metric)}
        return [([names.get(frame, frame) for frame in frames],
                 tuple(names[frame] for frame in frames if frame in names), value / MILLISECOND)
                for frames, value in self.profile.folded("--metric", metric, *options)]

    def time_under(self, *stack, options=()):
        return sum(value for _, own, value in self.rows("cpu", *options)
                   if own[:len(stack)] == stack)

    def time_with(self, frame):
        return sum(value for frames, _, value in self.rows("cpu") if frame in frames)

    @property
    def unread(self):
        """The time that may lack its stack for good reason, which only happens from outside."""
        lacking = self.time_with(UNREADABLE) + self.time_with("(unsampled)")
        return lacking if self.mode in FROM_OUTSIDE else 0


class Workload:
    """One file under one copy of its runtime. Each kind of run is made once, for all the tests."""

    def __init__(self, path, command, folder):
        self.settings = settings_of(path)
        self.path = path.with_name(self.settings.get("workload", path.name))
        self.command, self.folder = command, folder
        self.home = folder / "home"
        self.home.mkdir()

    def words(self, setting, milliseconds=0):
        assert setting in self.settings, f"{self.path} has no setting `{setting}`"
        return [word.format(command=self.command, file=self.path, build=self.folder,
                            work=milliseconds) for word in shlex.split(self.settings[setting])]

    def needs(self, feature):
        if reason := self.settings.get(f"lacks {feature}"):
            pytest.skip(reason)
        since = int(self.settings.get(f"{feature} since", 0))
        if int(self.version.split(".")[0]) < since:
            pytest.skip(f"it has {feature} from version {since}")

    @cache
    def run(self, mode):
        return Run(self, mode)

    @cached_property
    def version(self):
        printed = run(*self.words("version"), status=None)
        found = re.search(r"\d+(\.\d+)*", printed.stdout + printed.stderr)
        assert found, f"{printed.args} printed no version"
        return found[0]

    def hottest_line_is(self, function, mark):
        hottest = max(function["lines"], key=lambda row: row["total"])
        return (hottest["line"] == line_of(self.path, mark)
                and hottest["total"] > 0.6 * function["total"])


@pytest.fixture(scope="module")
def workloads(tmp_path_factory):
    @cache
    def prepared(path, command):
        made = Workload(path, installed(command), tmp_path_factory.mktemp(path.stem))
        for step in {"version", "prepare"} & set(made.settings):
            installed(made.words(step)[0])
        if not re.match(rf"({made.settings['releases']})\b", made.version):
            pytest.skip(f"Seam does not read {made.settings['name']} {made.version}")
        if "prepare" in made.settings:
            run(*made.words("prepare"))
        return made

    return prepared


class Case(NamedTuple):
    name: str
    path: Path
    command: str
    mode: str

    def param(self, *more):
        return pytest.param(self, *more, id="-".join([self.name, *more]),
                            marks=[reads_memory] if self.mode in FROM_OUTSIDE else [])


@pytest.fixture
def recorded(request, workloads):
    case = request.param
    if case.mode == "attached":
        request.getfixturevalue("perf")
    return workloads(case.path, case.command).run(case.mode)


def cases(modes):
    """Each workload, under each copy of its runtime, in each of these modes."""
    for path in sorted((TESTS / "conformance").glob("*.*")):
        settings = settings_of(path)
        commands = [settings["command"], *others(path.stem)] if "command" in settings else []
        for (number, command), mode in product(enumerate(commands), modes):
            yield Case(f"{path.stem}{number or ''}-{mode}", path, command, mode)


def in_modes(*modes):
    params = [case.param() for case in cases(modes)]
    return pytest.mark.parametrize("recorded", params, indirect=True)


def in_each_phase(test):
    params = [case.param(phase) for case in cases(MODES) for phase in PHASES]
    return pytest.mark.parametrize("recorded, phase", params, indirect=["recorded"])(test)


# ---- The program ----


@in_modes(*MODES)
def test_output_and_status_are_unchanged(recorded):
    bare = recorded.workload.run("bare")
    assert without_times(recorded.output) == without_times(bare.output)
    assert recorded.errors == bare.errors


@in_modes("cpu")
def test_there_is_no_warning_and_no_file_is_left(recorded):
    warnings = steady(recorded.report("cpu")["warnings"])
    # A test below has a limit for those, of which a VM's start can have one or two.
    assert [warning for warning in warnings if "(unknown caller)" not in warning] == []
    assert os.listdir(recorded.workload.home) == []


@in_modes(*MODES)
def test_the_program_has_no_thread_of_seams(recorded):
    assert recorded.threads == recorded.workload.run("bare").threads


@in_modes(*MODES)
def test_the_vm_report_has_the_name_and_the_version(recorded):
    workload = recorded.workload
    # A launcher script adds its shell.
    runtimes = recorded.profile.json("--view", "vm")["vm"]["general"]["runtimes"]
    (runtime,) = (row for row in runtimes if row["name"] == workload.settings["name"])
    assert re.findall(r"\d+", runtime["version"])[:2] == workload.version.split(".")[:2]


# ---- Stacks ----


@in_modes(*MODES)
def test_every_stack_is_one_that_the_workload_can_have(recorded):
    """Samples go by their count, as a busy machine can make one of them worth 1% of the time."""
    for metric in {"samples", MODES[recorded.mode][1]} - {"cpu"}:
        wrong = Counter()
        for frames, own, value in recorded.rows(metric):
            if own not in POSSIBLE and (metric == "samples" or frames[-1].startswith("wait:")):
                wrong[own] += value
        right = sum(value for _, own, value in recorded.rows(metric) if own and own in POSSIBLE)
        assert sum(wrong.values()) < 0.01 * right, wrong


@in_modes(*MODES)
def test_each_function_has_one_row(recorded):
    names = Counter(row["name"] for row in recorded.functions("cpu"))
    assert set(names.values()) == {1}, names


@in_modes(*MODES)
def test_stacks_are_whole(recorded):
    total = recorded.time_under()
    assert recorded.time_with("(unknown caller)") < 0.03 * total
    # From outside, a busy machine makes Seam read some stacks too late.
    assert recorded.time_with(UNREADABLE) < (0.5 if recorded.mode == "attached" else 0.03) * total


@in_modes(*MODES)
def test_a_callback_is_under_the_c_that_calls_it(recorded):
    recorded.workload.needs("native callers")
    caller = recorded.workload.settings["callback under"]
    between = [(frames[frames.index("visiting"):frames.index("visit")], value)
               for frames, own, value in recorded.rows("cpu", "--vm")
               if own[:2] == ("visiting", "visit")]
    right = sum(value for frames, value in between if caller in frames)
    assert right > 0.97 * sum(value for _, value in between), between


@in_modes("wall", *FROM_OUTSIDE)
def test_a_blocked_thread_has_its_script_frames(recorded):
    workload = recorded.workload
    workload.needs("waits")
    blocked = sum(value for frames, own, value in recorded.rows("wall")
                  if own == BLOCKED and frames[-1] == "wait:read")
    assert blocked == waited(recorded.blocked)
    if "lacks lines" not in workload.settings:
        hear = recorded.function("hear", "wall")
        assert workload.hottest_line_is(hear, "the blocked line"), hear["lines"]


# ---- Times ----


def near(recorded, milliseconds):
    """What a phase that took so long may come to."""
    least = max(0.75 * milliseconds - recorded.unread, 0.25 * milliseconds)
    return Between(least, 1.25 * milliseconds)


@in_modes(*MODES)
def test_times_are_those_that_the_workload_measured(recorded):
    light, heavy = (recorded.time_under("outer", name) for name in ("light", "heavy"))
    share = heavy / (light + heavy)
    if "lacks clock" in recorded.workload.settings:
        # Equal work takes unequal time on a busy machine.
        assert share == pytest.approx(2 / 3, abs=2 * SHARE_ERROR)
        return
    true = recorded.took["light"] + recorded.took["heavy"]
    margin = SHARE_ERROR + recorded.unread / true
    assert share == pytest.approx(recorded.took["heavy"] / true, abs=margin)
    assert light + heavy == near(recorded, true)


@in_each_phase
def test_a_phase_has_its_time_in_the_right_stacks(recorded, phase):
    recorded.workload.needs(phase)
    stacks = PHASES[phase]
    root = stacks[0][0]
    whole = recorded.time_under(root)
    if "lacks clock" not in recorded.workload.settings:
        assert whole == near(recorded, recorded.took[root])
    assert sum(recorded.time_under(*stack) for stack in stacks) > 0.5 * whole
    # Time in the kernel comes in lumps of many samples' worth, which the margin does not allow for.
    parts = [recorded.time_under(*stack, options=OUTSIDE_THE_KERNEL) for stack in stacks]
    # Those of CPU time. The wall clock has more, the longer a busy machine keeps the phase waiting.
    samples = recorded.report("cpu")["samples"] * sum(parts) / recorded.time_under()
    # Four standard deviations of the samples, and the margin of any share.
    margin = 2 / math.sqrt(max(samples, 1)) + SHARE_ERROR
    assert parts[0] / sum(parts) == pytest.approx(1 / len(parts), abs=margin)


@in_modes(*MODES)
def test_time_is_on_the_hot_line_of_the_right_file(recorded):
    workload = recorded.workload
    workload.needs("lines")
    heavy, outer = (recorded.function(name) for name in ("heavy", "outer"))
    assert Path(heavy["file"]).name == workload.path.name
    assert workload.hottest_line_is(heavy, "the hot line"), heavy["lines"]
    assert {line_of(workload.path, "the heavy call"), line_of(workload.path, "the light call")} <= {
        row["line"] for row in outer["lines"]}


@in_modes(*MODES)
def test_time_is_in_the_layers_that_run_the_code(recorded):
    heavy = recorded.function("heavy")
    # A VM that grows its heap has page faults, whose cost depends on the machine.
    report = recorded.profile.json("--metric", "cpu", "--focus", heavy["label"],
                                   *OUTSIDE_THE_KERNEL)
    expected = sum(report["layers"].get(layer, 0) for layer in recorded.workload.words("layers"))
    assert expected > 0.6 * report["total"], report["layers"]
