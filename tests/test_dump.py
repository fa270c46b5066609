"""`seam dump`: where each thread of a running process is now."""

import json
import os
import shlex
import signal
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import error_of, line_of, run, seam
from test_attach import DYNAMIC, SOURCES, WITHOUT_EITHER, installed, reads_memory, waiting

pytestmark = reads_memory

STUCK = SOURCES / "stuck.py"


def dump(process):
    return json.loads(seam("dump", "--pid", process.pid, "--format", "json").stdout)


def places(row):
    return [(frame["name"], frame.get("line")) for frame in row["frames"]]


@contextmanager
def settled(*command):
    """It has said that it is ready, and its first thread has gone on to block."""
    with waiting(*command) as process:
        tasks = Path(f"/proc/{process.pid}/task")
        while len(command) == 2 and any(path.read_text().rpartition(") ")[2][0] == "R"
                                        for path in tasks.glob("*/stat")):
            time.sleep(0.01)
        yield process


def test_each_thread_has_its_name_state_and_lines():
    with settled("/usr/bin/python3", STUCK) as process:
        threads = {row["name"]: row for row in dump(process)["threads"]}
        assert process.poll() is None
    assert set(threads) == {"MainThread", "transfer-thread", "audit-thread", "cat"}
    stuck = threads["transfer-thread"]
    assert stuck["state"] == "waiting in futex" and stuck["pid"] == process.pid
    assert places(stuck)[-1] == ("take", line_of(STUCK, "the deadlock"))
    assert stuck["frames"][-1]["file"] == str(STUCK)
    assert stuck["frames"][-1]["source"].startswith("other.acquire()")
    assert "libc" in stuck["frames"][0]["module"]


def test_equal_stacks_are_grouped_and_suspended_tasks_are_counted():
    with settled("/usr/bin/python3", STUCK) as process:
        text = seam("dump", "--pid", process.pid).stdout
        (tasks,) = dump(process)["tasks"]
    assert "2 threads, waiting in futex: transfer-thread" in text
    assert text.count("# the deadlock") == 1 and "7 suspended tasks" in text
    assert tasks["count"] == 7 and ("query", line_of(STUCK, "the await")) in places(tasks)


def test_a_running_thread_has_its_frames():
    with waiting("/usr/bin/python3", STUCK, "busy") as process:
        (busy,) = (row for row in dump(process)["threads"] if row["name"] == "busy")
    assert busy["frames"][-1]["name"] == "spin"


@pytest.mark.parametrize("command, file, text", [
    ("node", "spin.js", "function spin() { console.log('ready'); for (;;); }\nspin();"),
    ("luajit", "spin.lua", "function spin() print 'ready' io.flush() while 1 do end end\nspin()"),
    ("java", "Spin.java", "class Spin { public static void main(String[] a) { spin(); }\n"
     'static void spin() { System.out.println("ready"); for (;;); } }')],
    ids=["node", "luajit", "java"])
def test_generated_code_has_its_function(command, file, text):
    Path(file).write_text(text)
    with waiting(installed(command), file) as process:
        time.sleep(0.1)
        found = [frame for row in dump(process)["threads"] for frame in row["frames"]
                 if frame["name"].endswith("spin")]
    assert [Path(frame["file"]).name for frame in found] == [file]


def wait_for_state(pid, letter):
    while Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != letter:
        time.sleep(0.01)


def cpu_ticks(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[11])


def test_a_stopped_thread_has_its_script_frames_and_stays_stopped():
    Path("spin.lua").write_text(
        "function spin() print 'ready' io.flush() while 1 do end end spin()")
    with waiting(installed("lua5.4"), "spin.lua") as process:
        spinning = cpu_ticks(process.pid) + 3
        while cpu_ticks(process.pid) < spinning:
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        (thread,) = dump(process)["threads"]
        wait_for_state(process.pid, "T")
        assert os.waitpid(process.pid, os.WUNTRACED | os.WCONTINUED | os.WNOHANG) == (0, 0)
        process.send_signal(signal.SIGCONT)
        wait_for_state(process.pid, "R")
    assert thread["state"] == "stopped" and places(thread) == [("spin", 1), ("(main chunk)", 1)]


def test_a_child_that_nobody_has_waited_for_has_ended():
    code = ("import os; os.fork() or os._exit(0); os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT); "
            "print('ready', flush=True); input()")
    with waiting("/usr/bin/python3", "-c", code) as process:
        (child,) = (row for row in dump(process)["threads"] if row["pid"] != process.pid)
        heading = seam("dump", "--pid", process.pid).stdout.splitlines()[0]
    assert (child["state"], child["frames"]) == ("ended", [])
    assert shlex.split(heading) == ["/usr/bin/python3", "-c", code]


def test_a_descendant_has_only_its_own_frames():
    Path("job.sh").write_text("hear() { echo ready; read -r; }\n(hear; true)\ntrue\n")
    with waiting("bash", "job.sh") as process:
        (child,) = run("pgrep", "-P", process.pid).stdout.split()
        wait_for_state(child, "S")
        (thread,) = (row for row in dump(process)["threads"] if row["pid"] == int(child))
    assert [frame["name"] for frame in thread["frames"]] == ["hear", "job.sh"]


def test_what_cannot_be_dumped_gets_its_reason():
    assert "needs a process" in error_of("dump")
    assert "there is no process" in error_of("dump", "--pid", 2 ** 22 + 1)
    with waiting(DYNAMIC, "idle") as process:
        result = run(*WITHOUT_EITHER, "dump", "--pid", process.pid, status=2)
    assert "seccomp filter" in result.stderr and os.listdir() == []
