"""Unpacks a tarball, and does a user's first tasks with it: main_job.py TARBALL

scripts/dist/test runs this in a fresh root, which has only Python and Lua.
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
LUA_SECONDS = {"long": 0.9, "short": 0.6}
PYTHON_SECONDS = {"plain": 0.9, "in_module": 0.6, "in_thread": 0.6, **LUA_SECONDS}


def seam(*arguments):
    return subprocess.run(["seam", *arguments], stdout=subprocess.PIPE, encoding="utf-8",
                          check=True, timeout=120).stdout


def unpack(tarball):
    subprocess.run(["tar", "xf", tarball], check=True)
    (folder,) = Path().glob("seam-*")
    os.environ["PATH"] += f":{folder.rename('moved').resolve()}/bin"


def check_doctor():
    lines = seam("doctor").splitlines()
    for start in ("ok  recorder", "ok  POSIX timer", "ok  Lua 5", "ok  Perl"):
        assert any(line.startswith(start) for line in lines), lines


def check_profile(seconds):
    report = json.loads(seam("report", "--format", "json", "--view", "flat", "--top", "0"))
    totals = {row["label"]: row["total"] / 1e9 for row in report["functions"]}
    for name, expected in seconds.items():
        assert 0.85 < totals[name] / expected < 1.15, (name, totals[name])
    assert report["recording"]["broken_samples"] < 0.02 * report["samples"], report["recording"]
    assert "long" in seam("report")
    seam("view", "-o", "profile.html")
    assert Path("profile.html").read_text(encoding="utf-8").lower().startswith("<!doctype html")
    print(" ", ", ".join(f"{name} {totals[name]:.2f} s of {seconds[name]}" for name in seconds))


def check_allocations():
    """Python 3.9 has only native frames, but a block this large comes from malloc."""
    seam("record", "-q", "--alloc", "--", "python3", "-c", "bytearray(200_000_000)")
    report = json.loads(seam("report", "--format", "json"))
    assert 2e8 <= report["total"] < 2.3e8, report["total"]


def main():
    assert os.getuid() != 0
    os.chdir(tempfile.mkdtemp())
    unpack(sys.argv[1])
    check_doctor()
    assert seam("record", "-q", "--", "lua5.4", HERE / "job.lua") == "done\n"
    check_profile(LUA_SECONDS)
    assert seam("record", "-q", "--", "python3", HERE / "job.py") == "done\n"
    # Seam has no frames for Debian 11's Python 3.9.
    check_profile(PYTHON_SECONDS if sys.version_info >= (3, 10) else LUA_SECONDS)
    check_allocations()
    print("Passed on", *platform.libc_ver())


main()
