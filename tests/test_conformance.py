"""What every adapter gives, tried with each workload in conformance/.

docs/internals/adding-a-runtime.md says what a workload does, and what the settings in its first
comment mean.
"""

import os
import re
import shlex
import shutil
import subprocess
import time
from functools import cached_property
from pathlib import Path

import pytest

from harness import SEAM, TESTS, Profile, line_of, run
from runtimes import others
from test_wall import waited

STATUS = 3
WORK_MILLISECONDS = 120
BLOCKED_MILLISECONDS = 300
# Some runtimes' CPU clocks move in steps of 10 ms, and the POSIX timer can be as coarse.
SHARE_ERROR = 0.08


def settings_of(path):
    header = path.read_text().split("\n\n")[0]
    return dict(re.findall(r"^\W+([a-z ]+): (.+)$", header, re.MULTILINE))


def without_times(output):
    return re.sub(r"^(took \w+) \d+$", r"\1", output, flags=re.MULTILINE)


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

    def options(self, milliseconds):
        places = {"HOME": str(self.home), "TMPDIR": str(self.home)}
        return {"cwd": self.home, "env": os.environ | places | {"WORK": str(milliseconds)}}

    def run(self, command, milliseconds):
        return run(*command, input="\n", status=STATUS, **self.options(milliseconds))

    def recording(self, clock, milliseconds):
        path = self.folder / f"{clock}.seam"
        return path, [SEAM, "record", "-q", "--clock", clock, "-o", path, "--",
                      *self.words("run", milliseconds)]

    @cached_property
    def version(self):
        printed = run(*self.words("version"), status=None)
        found = re.search(r"\d+(\.\d+)*", printed.stdout + printed.stderr)
        assert found, f"{printed.args} printed no version"
        return found[0]

    @cached_property
    def profile(self):
        path, command = self.recording("cpu", WORK_MILLISECONDS)
        return Profile(path, self.run(command, WORK_MILLISECONDS))

    def record_blocked(self):
        path, command = self.recording("wall", 1)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                              **self.options(1)) as process:
            assert "listening\n" in process.stdout
            time.sleep(BLOCKED_MILLISECONDS / 1000)
            process.communicate("\n", timeout=120)
        assert process.returncode == STATUS
        return Profile(path)

    def hottest_line_is(self, function, mark):
        hottest = max(function["lines"], key=lambda row: row["total"])
        return (hottest["line"] == line_of(self.path, mark)
                and hottest["total"] > 0.6 * function["total"])


def function_of(profile, name):
    """Whatever its prefix and its case."""
    (found,) = (row for row in profile.report["functions"]
                if row["name"].lower() == name and row["layer"] in ("script", "jit"))
    return found


def time_under(profile, *names):
    return profile.time(*(function_of(profile, name)["label"] for name in names))


CASES = [pytest.param((path, command), id=f"{path.stem}{number or ''}")
         for path in sorted((TESTS / "conformance").iterdir()) if "command" in settings_of(path)
         for number, command in enumerate([settings_of(path)["command"], *others(path.stem)])]


@pytest.fixture(scope="module", params=CASES)
def workload(request, tmp_path_factory):
    path, command = request.param
    made = Workload(path, command, tmp_path_factory.mktemp(path.stem))
    steps = [made.words(step) for step in ("version", "prepare") if step in made.settings]
    for program in [command, *(words[0] for words in steps)]:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    if not re.match(rf"({made.settings['releases']})\b", made.version):
        pytest.skip(f"Seam does not read {made.settings['name']} {made.version}")
    if "prepare" in made.settings:
        run(*made.words("prepare"))
    return made


def test_output_and_status_are_unchanged(workload):
    recorded = workload.profile.result
    bare = workload.run(workload.words("run", 1), 1)
    assert without_times(recorded.stdout) == without_times(bare.stdout)
    assert recorded.stderr == bare.stderr


def test_there_is_no_warning_and_no_file_is_left(workload):
    warnings = workload.profile.report["warnings"]
    # The next test has a limit for those, of which a VM's start can have one or two.
    assert [warning for warning in warnings if "(unknown caller)" not in warning] == []
    assert os.listdir(workload.home) == []


def test_callers_are_above_callees_and_stacks_are_whole(workload):
    profile = workload.profile
    for name in ("light", "heavy"):
        assert time_under(profile, "outer", name) >= 0.97 * time_under(profile, name) > 0
        assert time_under(profile, name, "outer") == 0
    assert time_under(profile, "light", "heavy") == time_under(profile, "heavy", "light") == 0
    for failure in ("(unknown caller)", "(unreadable frame)"):
        assert profile.time(failure) < 0.03 * profile.time()


def test_times_are_those_that_the_workload_measured(workload):
    printed = re.findall(r"^took (\w+) (\d+)$", workload.profile.result.stdout, re.MULTILINE)
    true = {name: int(milliseconds) for name, milliseconds in printed}
    seen = {name: time_under(workload.profile, name) for name in ("light", "heavy")}
    share = seen["heavy"] / sum(seen.values())
    if "lacks clock" in workload.settings:
        # Equal work takes unequal time on a busy machine.
        assert share == pytest.approx(2 / 3, abs=2 * SHARE_ERROR)
        return
    assert share == pytest.approx(true["heavy"] / sum(true.values()), abs=SHARE_ERROR)
    assert sum(seen.values()) == pytest.approx(sum(true.values()), rel=0.25)


def test_time_is_on_the_hot_line_of_the_right_file(workload):
    workload.needs("lines")
    heavy = function_of(workload.profile, "heavy")
    assert Path(heavy["file"]).name == workload.path.name
    assert workload.hottest_line_is(heavy, "the hot line"), heavy["lines"]
    outer = function_of(workload.profile, "outer")
    assert {line_of(workload.path, "the heavy call"), line_of(workload.path, "the light call")} <= {
        row["line"] for row in outer["lines"]}


def test_time_is_in_the_layers_that_run_the_code(workload):
    heavy = function_of(workload.profile, "heavy")
    report = workload.profile.json("--focus", heavy["label"])
    expected = sum(report["layers"].get(layer, 0) for layer in workload.words("layers"))
    assert expected > 0.6 * report["total"], report["layers"]


def test_the_vm_report_has_the_name_and_the_version(workload):
    # A launcher script adds its shell.
    runtimes = workload.profile.json("--view", "vm")["vm"]["general"]["runtimes"]
    (runtime,) = (row for row in runtimes if row["name"] == workload.settings["name"])
    assert re.findall(r"\d+", runtime["version"])[:2] == workload.version.split(".")[:2]


def test_a_blocked_thread_has_its_script_frames(workload):
    workload.needs("waits")
    profile = workload.record_blocked()
    labels = [function_of(profile, name)["label"] for name in ("idle", "hear")]
    assert profile.time(*labels, "wait:read") == waited(BLOCKED_MILLISECONDS)
    if "lacks lines" not in workload.settings:
        hear = function_of(profile, "hear")
        assert workload.hottest_line_is(hear, "the blocked line"), hear["lines"]
