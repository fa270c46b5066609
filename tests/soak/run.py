"""Records hostile programs while things go wrong. See docs/internals/testing.md."""

import argparse
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parent.parent))

import hazards  # noqa: E402
import processes  # noqa: E402
import storms  # noqa: E402
from trial import SHARED_MEMORY, Fault, Trial  # noqa: E402

NAMESPACE = ["unshare", "--user", "--map-root-user", "--mount"]
OWN_SHARED_MEMORY = f"mount -t tmpfs soak {SHARED_MEMORY}"


def succeeds(*command):
    return bool(shutil.which(command[0])) and \
        subprocess.run(command, capture_output=True).returncode == 0


class Tools:
    """What this machine lets the soak do."""

    def __init__(self, seam, folder, has_mounts):
        self.has_mounts = has_mounts
        self.has_perf = succeeds(seam, "record", "--timer", "perf", "-o", os.devnull, "true")
        launcher = storms.compile_c(storms.HERE / "fail_mmap.c", folder / "fail_mmap")
        self.fail_mmap = launcher if succeeds(launcher, "1", "0", "true") else None
        self.fail_malloc = None if b"__asan_init" in seam.read_bytes() else storms.compile_c(
            storms.HERE / "fail_malloc.c", folder / "fail_malloc.so", "-shared", "-fPIC")

    def lacks(self):
        return [reason for reason, tool in (
            ("the perf timer", self.has_perf),
            ("full file systems (no mount namespace)", self.has_mounts),
            ("failing mappings (no seccomp listener)", self.fail_mmap),
            ("failing allocations (the build has AddressSanitizer's)", self.fail_malloc))
            if not tool]


def choose_options(generator, tools):
    options = ["--hz", "10000", "--clock", generator.choice(["cpu", "wall"]),
               "--timer", generator.choice(["posix", *["perf", "perf"] * tools.has_perf])]
    for option, chance in ((["--calls"], 0.3), (["--alloc"], 0.3), (["--rotate", "100ms"], 0.15)):
        options += option if generator.random() < chance else []
    return options


def attempt(hazard, trial):
    """Gives the fault, if there is one."""
    with trial.mounts:
        try:
            hazard(trial)
            trial.expect_no_leftovers()
        except (Fault, subprocess.TimeoutExpired) as fault:
            processes.end_all()
            for path in SHARED_MEMORY.glob("seam-*") if trial.tools.has_mounts else []:
                path.unlink()
            return fault
    return None


def soak(arguments, folder):
    seam = arguments.build / "seam"
    tools = Tools(seam, folder, arguments.in_namespace)
    all_storms, missing = storms.prepare(arguments.build, folder)
    if left_out := tools.lacks() + missing:
        print("Left out:", ", ".join(left_out), flush=True)
    counts, totals = Counter(), Counter()
    seed, deadline = arguments.seed, time.monotonic() + 60 * arguments.minutes
    while seed == arguments.seed or time.monotonic() < deadline:
        generator = random.Random(seed)
        storm, hazard = generator.choice(all_storms), generator.choice(hazards.available(tools))
        seed += 1
        if arguments.only and not all(word in f"{storm.name} {hazard.__name__}"
                                      for word in arguments.only.split()):
            continue
        assert storm.bare
        place = Path(tempfile.mkdtemp(dir=folder))
        trial = Trial(seam, tools, storm, choose_options(generator, tools), generator, place)
        fault = attempt(hazard, trial)
        counts.update([("storms", storm.name), ("hazards", hazard.__name__)])
        totals.update(trials=1, faults=bool(fault), samples=trial.samples, lost=trial.lost_samples)
        if fault:
            kept = shutil.move(place, tempfile.mkdtemp(prefix="soak-fault-"))
            print(f"FAULT in {storm.name}, {hazard.__name__}: {fault}\n"
                  f"  It ran: {shlex.join(trial.command)}\n"
                  f"  It said: {processes.read(Path(kept, 'stderr'))[-500:]!r}\n"
                  f"  Its files are in {kept}\n"
                  f"  To repeat: python3 {sys.argv[0]} {arguments.build} --minutes 0 "
                  f"--seed {seed - 1}", flush=True)
        else:
            shutil.rmtree(place)
    return counts, totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda text: Path(text).resolve(), help="where seam is")
    parser.add_argument("--minutes", type=float, default=1, help="0 runs one trial")
    parser.add_argument("--seed", type=int, default=random.randrange(10 ** 9),
                        help="of the first trial; each takes the next")
    parser.add_argument("--only", metavar="WORDS", help="that a trial's storm and hazard must have")
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not (arguments.build / "seam").is_file():
        parser.error(f"there is no seam in {arguments.build}")
    if not arguments.in_namespace and succeeds(*NAMESPACE, "sh", "-c", OWN_SHARED_MEMORY):
        os.execvp(NAMESPACE[0], [*NAMESPACE, "sh", "-c", f'{OWN_SHARED_MEMORY} && exec "$@"', "sh",
                                 sys.executable, *sys.argv, "--in-namespace"])

    print(f"Soaking for {arguments.minutes:g} minutes from seed {arguments.seed}", flush=True)
    processes.adopt_orphans()
    with tempfile.TemporaryDirectory(prefix="soak-") as folder:
        try:
            counts, totals = soak(arguments, Path(folder))
        finally:
            processes.end_all()
    for kind in ("storms", "hazards"):
        print(f"{kind.title()}:", ", ".join(
            f"{name} {count}" for (group, name), count in sorted(counts.items()) if group == kind))
    print(f"{totals['trials']} trials, {totals['faults']:d} faults; {totals['samples']:,} samples, "
          f"and {totals['lost']:,} counted as lost")
    return 1 if totals["faults"] or not totals["trials"] else 0


if __name__ == "__main__":
    sys.exit(main())
