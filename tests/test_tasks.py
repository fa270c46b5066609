"""The metric `task`: asyncio's tasks under their chains of awaits."""

import json
import shlex
from pathlib import Path

import pytest

from harness import BUILD, TESTS, Between, line_of, record, run, seam, time_in
from runtimes import others
from test_python import SYSTEM_PYTHON, no_bytecode_files, python  # noqa: F401

TASKS = TESTS / "python/tasks.py"


class Tasks:
    def __init__(self, interpreter, *words, script=TASKS):
        self.profile = record(interpreter, script, *words, options=["--clock", "wall"])
        self.seconds = json.loads(self.profile.result.stdout)
        self.stacks = self.profile.folded("--metric", "task")

    def time(self, *names):
        return time_in(self.stacks, names)

    def own(self, name, part=1):
        """What the workload has measured. A late look moves some time to the next await."""
        milliseconds = 1000 * self.seconds[name] * part
        return Between(0.8 * milliseconds - 40, 1.2 * milliseconds + 40)


def check_chain(tasks):
    assert tasks.time("chain", "call_cache", "(await)") == tasks.own("call_cache")
    assert tasks.time("chain", "rows", "query_db", "(await)") == tasks.own("query_db")
    assert tasks.time("chain", "render", "spin") == tasks.own("spin")
    assert ["chain", "call_cache", "(await)"] in (frames for frames, _ in tasks.stacks)


def test_a_task_has_its_time_running_or_suspended(python):  # noqa: F811
    tasks = Tasks(python, "chain")
    check_chain(tasks)
    assert tasks.profile.time("call_cache") < 40 < tasks.profile.time("spin")


def test_uvloop_is_no_different():
    if run(SYSTEM_PYTHON, "-c", "import uvloop", status=None).returncode != 0:
        pytest.skip("uvloop is not installed")
    check_chain(Tasks(SYSTEM_PYTHON, "chain", "uvloop"))


def test_a_task_is_under_the_one_that_awaits_it(python):  # noqa: F811
    tasks = Tasks(python, "parents")
    for parent in "by_task", "by_gather", "by_group", "by_wait", "by_wait_for":
        assert tasks.time("parents", parent, "query_db", "(await)") > 100
    assert tasks.time("parents", "query_db") == tasks.own("query_db")
    assert tasks.time("parents", "call_cache") == tasks.own("call_cache")
    assert tasks.time("by_gather", "call_cache") > tasks.time("by_group", "call_cache")


@pytest.mark.parametrize("interpreter", [SYSTEM_PYTHON, *others("python")[-1:]])
def test_tasks_of_the_class_in_python_are_no_different(interpreter):
    tasks = Tasks(interpreter, "by_wait", "pure")
    assert tasks.time("by_wait", "query_db", "(await)") == tasks.own("query_db")
    assert ["by_wait", "query_db", "(await)"] in (frames for frames, _ in tasks.stacks)


def test_no_time_is_lost_between_two_periods():
    """With so many tasks, Seam looks only once or twice in a period."""
    result = record(SYSTEM_PYTHON, TASKS, "long_crowd",
                    options=["--clock", "wall", "--rotate", "100ms"]).result
    reports = [seam("report", path, "--metric", "task", "--format", "json", status=None).stdout
               for path in Path().glob("profile-*.seam")]
    found = sum(json.loads(report)["total"] for report in reports if report) / 1e9
    assert found == pytest.approx(json.loads(result.stdout)["query_db"], rel=0.5)


def test_a_task_belongs_to_its_loops_thread(python):  # noqa: F811
    threads = Tasks(python, "in_thread").profile.json("--metric", "task", "--view", "threads")
    assert [row["thread"] for row in threads["threads"]] == ["loop"]


def test_the_summary_names_the_slow_await_and_sets_listeners_apart():
    tasks = Tasks(SYSTEM_PYTHON, "listener")
    first = tasks.profile.report["findings"][0]
    assert f"tasks.py:{line_of(TASKS, 'await asyncio.sleep(length)')}," in first["text"]
    assert "query_db" in run(BUILD / "seam", *shlex.split(first["command"])[1:]).stdout
    assert "more: listen" in tasks.profile.text().partition("Set apart: idle tasks")[2]
    assert tasks.time("listen") > 2 * tasks.time("listener")
    assert "query_db" not in tasks.profile.text("--metric", "wall")


def test_a_lone_wait_is_not_set_apart():
    text = Tasks(SYSTEM_PYTHON, "query_db").profile.text()
    assert "in query_db, takes" in text and "idle tasks" not in text


def test_very_many_tasks_lower_the_rate():
    tasks = Tasks(SYSTEM_PYTHON, "crowd")
    assert "so Seam lowered its rate" in tasks.profile.warnings
    assert tasks.time("crowd", "visitor") > 0.5 * tasks.time()


def test_a_program_without_tasks_has_no_such_metric():
    profile = record(SYSTEM_PYTHON, "-c", "import asyncio, time; time.sleep(0.1)",
                     options=["--clock", "wall"])
    assert 'no metric "task"' in run(BUILD / "seam", "report", profile.path, "--metric", "task",
                                     status=None).stderr


def test_work_in_a_pool_of_threads_keeps_the_summary_of_threads():
    text = Tasks(SYSTEM_PYTHON, "in_pool").profile.text()
    assert "while time.monotonic() < end" in text and "Async tasks" not in text


def test_a_fork_is_not_charged_for_its_copy_of_the_tasks():
    tasks = Tasks(SYSTEM_PYTHON, "in_forks")
    assert tasks.time("query_db") == tasks.own("query_db")


def test_a_task_that_awaits_itself_has_its_time_once():
    tasks = Tasks(SYSTEM_PYTHON, "on_itself")
    assert tasks.time("on_itself") == tasks.own("on_itself")
    assert not tasks.time("on_itself", "on_itself")


@pytest.mark.parametrize("interpreter", [SYSTEM_PYTHON, *others("gevent")])
def test_a_greenlet_is_a_task(interpreter):
    if run(interpreter, "-c", "import gevent", status=None).returncode != 0:
        pytest.skip("gevent is not installed")
    tasks = Tasks(interpreter, script=TESTS / "python/gevent_tasks.py")
    for name in "query_db", "call_cache":
        assert tasks.time("request", "timed", name, "(await)") == tasks.own(name)
    assert tasks.time("request", "timed", "spin") == tasks.own("spin")
    assert tasks.time("Hub.run") < 40
