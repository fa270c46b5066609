"""Attaching to a process that has namespaces and a root of its own."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import Profile, about, seam
from namespaces import in_namespace
from test_attach import DYNAMIC, attached, installed, reads_memory, waiting

pytestmark = reads_memory

APP = """import sys, threading, time
def handle():
    while time.thread_time() < 0.3: sum(range(9999))  # the container's line
print("ready", flush=True)
sys.stdin.read()
thread = threading.Thread(target=handle, name="the handler of requests")
thread.start()
thread.join()
"""


def in_container(command):
    """It sees `inside` as /srv, has a /tmp of its own, and cannot see into `inside` itself."""
    script = ("mount -t tmpfs none /srv && cp -a inside/. /srv && mount -t tmpfs none inside && "
              f"cd /srv && mount -t tmpfs none /tmp && exec {command}")
    return waiting(*in_namespace("--mount-proc", "--kill-child"), "sh", "-c", script)


@pytest.fixture(params=["perf", "ptrace"])
def profile_of(request):
    if request.param == "perf":
        request.getfixturevalue("perf")
    Path("inside").mkdir()

    def attach(command):
        with in_container(command) as process:
            with attached(process, "--timer", request.param, "--hz", 1000):
                process.stdin.close()
            assert process.wait() == 0
        return Profile("profile.seam")

    return attach


def test_its_scripts_and_threads_are_its_own(profile_of):
    Path("inside/app.py").write_text(APP)
    profile = profile_of("/usr/bin/python3 app.py")
    first = profile.json("--view", "lines", "--thread", "the handler of requests")["lines"][0]
    assert first["file"] == "/srv/app.py" and "the container's line" in first["source"]


def test_its_programs_and_maps_are_its_own(profile_of):
    shutil.copy(DYNAMIC, "inside/generator")
    assert profile_of("./generator generated").time("main", "generated", "copied") > 60


def test_its_source_maps_are_its_own(profile_of):
    Path("inside/app.js").write_text(
        "console.log('ready'); require('fs').readFileSync(0);\n"
        "(function spin() { while (process.cpuUsage().user < 5e5); })();\n"
        "//# sourceMappingURL=app.map\n")
    Path("inside/app.map").write_text(
        json.dumps({"version": 3, "sources": ["app.ts"], "mappings": "AAAA;AAEA"}))
    Path("inside/app.ts").write_text("// first\n// second\n// third\n")
    spin = profile_of(f"{installed('node')} app.js").function("spin")
    assert (spin["file"], spin["line"]) == ("/srv/app.ts", 3)


def test_a_link_in_it_does_not_lead_to_our_files(profile_of):
    Path("inside/secret.py").write_text(APP.replace("the container's line", "a secret"))
    Path("inside/app.py").write_text(APP)
    Path("inside/link.py").symlink_to(Path("inside/secret.py").resolve())
    code = "exec(compile(open('app.py').read(), '/srv/link.py', 'exec'))"
    profile = profile_of(f'/usr/bin/python3 -c "{code}"')
    assert profile.time("handle") == about(300)
    assert "secret" not in profile.text("--view", "lines")


def test_its_first_process_can_be_dumped():
    Path("inside").mkdir()
    Path("inside/app.py").write_text(APP)
    with in_container("/usr/bin/python3 app.py") as process:
        init = subprocess.check_output(["pgrep", "-P", str(process.pid)], text=True).strip()
        text = seam("dump", "--pid", init).stdout
    assert "MainThread" in text and ("sys.stdin.read()" in text or "flush=True" in text)
