"""Fills a release's folder from that release's own build: keep.py SOURCE BUILD

The folder is named for the version, and must have its program.c already.
"""

import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from options import words_of_help

# Profiles hold the paths of what was recorded, so that happens in a folder with a neutral name.
DEMO = Path("/tmp/demo")
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "WORK": "15"}
RECORDINGS = {
    "program-wall": "--clock wall -- ./program",
    "program-alloc": "--alloc -- ./program",
    "lua-calls": "--calls --label purpose=demo -- lua5.4 lua.lua",
    "luajit-cpu": "-- luajit lua.lua",
    "python-alloc": "--alloc --no-source -- python3 -S python.py",
    "bash-wall": "-- bash bash.sh",
    "gcl-cpu": "--hz 200 -- gcl -f gcl.lisp",
    "node-cpu": "--hz 100 --no-source -- node node.js",
    "java-cpu": "--hz 100 --no-source -- java Workload",
}
VIEWS = "summary flat tree callers lines layers threads processes scopes measures vm opcodes"
METRICS = "cpu wall samples time calls volume alloc live peak alloc_objects live_objects"


def output_of(*command, statuses=(0,)):
    result = subprocess.run(command, cwd=DEMO, env=ENVIRONMENT, input="\n", text=True,
                            capture_output=True)
    assert result.returncode in statuses, result.stderr
    return result.stdout


def questions(profile):
    """Arguments that ask for all that a profile holds."""
    as_json = ["--format", "json", "--top", "3"]
    for view in VIEWS.split():
        yield ["report", profile, "--view", view, *as_json]
    for metric in METRICS.split():
        yield ["export", profile, "--format", "folded", "--metric", metric]
    yield ["export", profile, "--format", "folded", "--vm"]
    yield ["diff", profile, profile, *as_json]
    for level in "source", "bytecode", "asm":
        yield ["annotate", profile, "heavy|Guest:compiled", "--level", level, *as_json]


def questions_without_native_names(profile):
    """What seam_save writes gets those names when it is opened, from the files on that machine."""
    for view in "flat layers threads scopes measures".split():
        yield ["report", profile, "--view", view, "--format", "json", "--function", "Guest:|heap/"]


def keep_answers(seam, asked, path):
    with gzip.open(path, "wt") as file:
        for arguments in asked:
            # Not every profile has something for each view, metric and level.
            if text := output_of(seam, *arguments, statuses=(0, 2)):
                answer = json.loads(text) if "json" in arguments else text
                print(json.dumps([arguments, answer], separators=(",", ":")), file=file)


def record_all(seam, source, build, release):
    shutil.copytree(source / "tests/conformance", DEMO, dirs_exist_ok=True)
    shutil.copy(release / "program.c", DEMO)
    output_of("javac", "java.java")
    output_of("gcc", "-O2", "-g", "-Iseam/include", "program.c", build / "libseam.a",
              "-o", "program")
    for name, arguments in RECORDINGS.items():
        output_of(seam, "record", "-o", f"{name}.seam", *arguments.split(), statuses=(0, 3))
    output_of("./program")  # which calls seam_save


def main():
    source, build = (Path(argument).resolve() for argument in sys.argv[1:])
    DEMO.mkdir()
    output_of("cmake", "--install", build, "--prefix", DEMO / "seam", "--strip")
    seam = DEMO / "seam/bin/seam"
    version = re.search(r"\d+\.\d+", output_of(seam, "--version"))[0]
    release = Path(__file__).resolve().with_name(version)
    shutil.copytree(source / "include/seam", release / "seam", dirs_exist_ok=True)
    symbols = output_of("nm", "--dynamic", "--defined-only", build / "libseam.so")
    added = re.findall(rf"(\w+)@@SEAM_{version}$", symbols, re.MULTILINE)
    (release / "symbols.txt").write_text("\n".join(added) + "\n")
    (release / "options.txt").write_text("\n".join(words_of_help(seam)) + "\n")
    record_all(seam, source, build, release)
    for profile in DEMO.glob("*.seam"):
        shutil.copy(profile, release)
        ask = questions if profile.stem in RECORDINGS else questions_without_native_names
        keep_answers(seam, ask(profile.name), release / f"{profile.stem}.jsonl.gz")
    shutil.rmtree(DEMO)


if __name__ == "__main__":
    main()
