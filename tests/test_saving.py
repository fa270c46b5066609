"""Names are looked up while the program runs, and a slow end can be watched and cut short."""

import http.server
import os
import pty
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from harness import SEAM, TESTS, Profile, about, run

LIBRARY = '#include "program.h"\nvoid late(void) { burn(100); }\n'
PROGRAM = """#include <stdio.h>
#include "program.h"
void late(void);
OPAQUE static void early(void) { burn(200); }
int main(void) { early(); late(); getchar(); return 3; }
"""


@pytest.fixture
def stalled():
    """A recording whose debug server never answers for the library, which is sampled last."""
    Path("late.c").write_text(LIBRARY)
    Path("main.c").write_text(PROGRAM)
    compiler = ["gcc", "-O2", f"-I{TESTS}/programs"]
    run(*compiler, "-shared", "-fPIC", "-Wl,--build-id=0x" + "5e" * 20, "late.c", "-o", "late.so")
    run(*compiler, "-g", "-Wl,-z,now", "main.c", "./late.so")
    asked, released = threading.Event(), threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if "5e" * 20 in self.path:
                asked.set()
                released.wait()
            self.send_error(404)

    ours, theirs = pty.openpty()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = {**os.environ, "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
                       "DEBUGINFOD_CACHE_PATH": "cache", "no_proxy": "127.0.0.1"}
        process = subprocess.Popen(
            [SEAM, "record", "--debuginfod", "--", "./a.out"], stdin=subprocess.PIPE, stderr=theirs,
            env=environment, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        os.close(theirs)
        try:
            assert asked.wait(60), "nothing was looked up while the program ran"
            process.stdin.close()
            shown = b""
            while b"seam: looking up names" not in shown:
                shown += os.read(ours, 1000)
            yield process, released
        finally:
            released.set()
            process.wait(60)
            server.shutdown()
            os.close(ours)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_slow_saving_with_the_names_found_so_far(stalled, number):
    process, _ = stalled
    process.send_signal(number)
    assert process.wait(60) == 3
    profile = Profile("profile.seam")
    assert profile.time("main", "early", "burn") == about(200)
    assert profile.time("late") == 0
    assert any(frames[-1].startswith("late.so+0x") for frames, _ in profile.stacks)
    assert "Saving was interrupted" in profile.warnings


def test_slow_saving_that_is_left_alone_finds_every_name(stalled):
    process, released = stalled
    released.set()
    assert process.wait(60) == 3
    profile = Profile("profile.seam")
    assert profile.time("main", "late") == about(100)
    assert "interrupted" not in profile.warnings
