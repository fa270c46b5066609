"""Runs the built command as a user would, and reads its answers."""

import json
import os
import subprocess
from functools import cached_property
from pathlib import Path

BUILD = Path(os.environ["SEAM_BUILD"])
SEAM = BUILD / "seam"
PROGRAMS = BUILD / "tests"
TESTS = Path(__file__).parent
SCRIPTS = TESTS / "scripts"
MILLISECOND = 1_000_000


def run(*command, status=0, **options):
    """Runs a command, and checks its status unless that is None."""
    options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
    result = subprocess.run([str(word) for word in command], capture_output=True, timeout=120,
                            encoding="utf-8", errors="surrogateescape", **options)
    assert status is None or result.returncode == status, result.stderr
    return result


def seam(*arguments, **options):
    return run(SEAM, *arguments, **options)


def error_of(*arguments, **options):
    """The one line that a failing command prints."""
    result = seam(*arguments, status=2, **options)
    assert result.stdout == "" and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def line_of(path, text):
    """The number of the first line of a file that holds `text`."""
    lines = path.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def instructions(listing):
    """A sample as a function starts or ends may have no offset, and then a row of its own."""
    return [row for row in listing["rows"] if "offset" in row]


def time_in(stacks, names):
    """A stray sample in a namesake makes a frame say where it is, which a name need not."""
    def holds(frames):
        rest = iter(frames)
        return all(any(frame == name or frame.startswith(f"{name} (") for frame in rest)
                   for name in names)

    return sum(value for frames, value in stacks if holds(frames)) / MILLISECOND


def steady(warnings):
    """Without those of accounts and of time with no stack, which a stalled machine can earn."""
    return [text for text in warnings
            if not text.startswith("The profile has ") and "time has no stack" not in text]


class Profile:
    def __init__(self, path, result=None):
        self.path = Path(path).absolute()
        self.result = result

    def text(self, *options, **keywords):
        return seam("report", self.path, *options, **keywords).stdout

    def json(self, *options):
        return json.loads(self.text("--format", "json", *options))

    def folded(self, *options):
        lines = seam("export", self.path, "--format", "folded", *options).stdout.splitlines()
        rows = (line.rsplit(" ", 1) for line in lines)
        return [(frames.split(";"), int(value)) for frames, value in rows]

    @cached_property
    def report(self):
        return self.json()

    @cached_property
    def stacks(self):
        return self.folded()

    @property
    def warnings(self):
        return " ".join(self.report["warnings"])

    @property
    def steady_warnings(self):
        return steady(self.report["warnings"])

    def function(self, label):
        (found,) = (row for row in self.report["functions"] if row["label"] == label)
        return found

    def time(self, *names):
        """Milliseconds in the stacks that have these frames in this order."""
        return time_in(self.stacks, names)

    def whole_time(self, *names):
        """The same, with the frames that fold away, such as _start."""
        return time_in(self.folded("--vm"), names)

    def layer_share(self, layer, *options):
        report = self.json(*options)
        return report["layers"].get(layer, 0) / report["total"]

    def user_layer_share(self, layer, function):
        """Of a function's time outside the kernel. On a busy virtual machine, a function that only
        computes can have 15% in the kernel: interrupts, and earlier time that was placed late."""
        layers = self.json("--focus", function)["layers"]
        return layers.get(layer, 0) / (sum(layers.values()) - layers.get("kernel", 0))


def record(*command, options=(), prefix=(SEAM,), **keywords):
    """Records a command into the current directory."""
    result = run(*prefix, "record", "-q", *options, "--", *command, **keywords)
    return Profile("profile.seam", result)


def about(milliseconds):
    """What `burn` may come to in a profile. A stalled machine makes it longer, never shorter."""
    return Between(0.8 * milliseconds, 1.25 * milliseconds + 60)


class Between:
    def __init__(self, low, high):
        self.low, self.high = low, high

    def __eq__(self, value):
        return self.low <= value <= self.high

    def __repr__(self):
        return f"between {self.low} and {self.high}"
