"""One recording of one storm, and the checks that hazards make of it."""

import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import processes

LONGEST_SECONDS = 60
MILLISECOND = 1_000_000
SHARED_MEMORY = Path("/dev/shm")


class Fault(Exception):
    pass


def expect(holds, complaint):
    if not holds:
        raise Fault(complaint)


class Trial:
    def __init__(self, seam, tools, storm, options, random, folder):
        self.seam, self.tools, self.storm, self.random = seam, tools, storm, random
        self.options, self.folder = options, folder
        self.output, self.temporary = folder / "output", folder / "tmp"
        self.output.mkdir()
        self.temporary.mkdir()
        self.environment = os.environ | {"TMPDIR": str(self.temporary)}
        self.mounts = ExitStack()
        self.command = []
        self.samples = self.lost_samples = 0

    def shrink(self, folder, kibibytes):
        """Covers a folder with a small file system. The soak has a mount namespace of its own."""
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={kibibytes}k", "soak", folder],
                       check=True)
        self.mounts.callback(subprocess.run, ["umount", "-l", folder], check=True)

    def start(self, prefix=(), options=()):
        self.start_alone([*prefix, self.seam, "record", "-q", *self.options, *options,
                          "-o", self.output / "profile.seam", "--"])

    def start_alone(self, launcher=()):
        self.command = [str(word) for word in (*launcher, *self.storm.command)]
        with open(self.folder / "stdout", "wb") as out, open(self.folder / "stderr", "wb") as err:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=self.output,
                env=self.environment, start_new_session=True)
        self.pid = self.process.pid

    def finish(self):
        """Waits for Seam, and then for whatever has outlived it."""
        statuses = processes.reap(LONGEST_SECONDS)
        left = [(pid, processes.name_of(pid)) for pid in processes.descendants(os.getpid())]
        expect(statuses is not None, f"it hangs; these still run: {left}")
        self.status = self.process.returncode = statuses.pop(self.pid)
        self.orphans = statuses
        self.stdout = (self.folder / "stdout").read_bytes()
        lines = (self.folder / "stderr").read_bytes().splitlines(keepends=True)
        own = (b"seam: ", bytes(self.seam) + b": ")
        self.messages = b"".join(line for line in lines if line.startswith(own)).decode()
        self.stderr = b"".join(line for line in lines if not line.startswith(own))

    def run(self, prefix=(), options=()):
        self.start(prefix, options)
        self.finish()

    def ask(self, *words):
        result = subprocess.run([self.seam, *words], capture_output=True, env=self.environment,
                                timeout=LONGEST_SECONDS)
        expect(result.returncode == 0, f"seam {words[0]} fails: {result.stderr.decode()}")
        return result.stdout

    def profiles(self):
        return sorted([*self.output.glob("profile*.seam"), *self.temporary.glob("profile-*.seam")])

    def expect_output(self, has_own_errors=False):
        """`has_own_errors` is for when a library of Seam's may complain in its own words."""
        bare = self.storm.bare
        expect(self.stdout == bare.stdout, f"its output has changed: {self.stdout[-300:]}")
        expect(self.stderr == bare.stderr or has_own_errors,
               f"its errors have changed: {self.stderr[-2000:]}")

    def expect_start_of_output(self):
        """The children of a killed program may still print, so only the first line is sure."""
        first = self.storm.bare.stdout.splitlines(keepends=True)[0]
        expect(first.startswith(self.stdout[:len(first)]), f"its output has changed: {self.stdout}")

    def expect_unharmed(self):
        self.expect_output()
        expect(self.status == self.storm.bare.returncode, f"it ends with {self.status}")
        expect(not self.orphans, f"processes have outlived it: {self.orphans}")

    def expect_refusal(self):
        expect(self.status == 2 and self.messages, f"it ends with {self.status} and no cause")

    def expect_no_leftovers(self):
        files = [*self.output.iterdir(), *self.temporary.iterdir(),
                 *SHARED_MEMORY.glob("seam-*" if self.tools.has_mounts else f"seam-*.{self.pid}-*")]
        left = [str(path) for path in files if path not in self.profiles()]
        expect(not left, f"files are left: {left}")

    def read_profiles(self):
        reports = [json.loads(self.ask("report", path, "--format", "json", "--metric", "cpu",
                                       "--top", "1")) for path in self.profiles()]
        self.samples = sum(report.get("samples", 0) for report in reports)
        self.lost_samples = sum(report["recording"].get("lost_samples", 0) for report in reports)
        return reports

    def expect_losses_counted(self, may_miss=False):
        """The kernel's count of CPU time is the judge. Ending a process is the part unseen."""
        reports = self.read_profiles()
        expect(reports, "there is no profile")
        recording, warnings = reports[-1]["recording"], " ".join(reports[-1]["warnings"])
        expect("overwrote" not in warnings, warnings)
        expect(not recording.get("lost_samples") or "lost" in warnings, "a loss has no warning")
        if used := recording.get("cpu_time"):
            is_loss_in_total = "samples from outside" in warnings  # under (unsampled)
            seen = reports[-1]["total"] + (0 if is_loss_in_total else recording.get("lost_time", 0))
            amounts = f"{seen // MILLISECOND} ms of {used // MILLISECOND} ms are accounted for"
            excuses = ["only be sampled from outside", "too brief for ptrace",
                       *["user and system time is", "never started", "get no memory"] * may_miss]
            is_told = any(excuse in warnings for excuse in excuses)
            expect(seen > 0.6 * used - 50 * MILLISECOND or is_told, f"only {amounts}: {warnings}")
            expect(seen < 1.15 * used + 50 * MILLISECOND or self.orphans, amounts)
