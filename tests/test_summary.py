"""The first screen: the hot path, threads that are set apart, and findings."""

import os
import shlex
import sys
from pathlib import Path

from harness import BUILD, Profile, record, run
from speedscope import profile_of

BURN = """import time
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: sum(range(2000))
"""


def python(text, *options):
    Path("app.py").write_text(text)
    return record(sys.executable, "app.py", options=options)


def folded(*lines):
    Path("stacks.folded").write_text("\n".join(lines))
    return Profile("stacks.folded")


def finding(profile, words):
    """The one finding that has these words. Its command must work."""
    (found,) = (row for row in profile.report["findings"] if words in row["text"])
    command = shlex.split(found["command"])
    assert command[0] == "seam" and run(BUILD / "seam", *command[1:]).returncode == 0
    return found


def test_the_hot_path_shows_where_the_cost_divides():
    profile = folded("main;setup;run;parse;lex;next 500", "main;setup;run;emit;write 400",
                     "main;setup;run;tiny 10")
    assert [(row["depth"], row["first_function"], row["function"], row["frames"], row["total"])
            for row in profile.report["hot_path"]] == [
        (0, "main", "run", 3, 910), (1, "parse", "next", 3, 500), (1, "emit", "write", 2, 400)]
    rows = profile.text().split("\n\n")[1].splitlines()
    assert [row[13:].strip() for row in rows[1:]] == [
        "main › … › run", "├ parse › … › next", "└ emit › write"]


def test_it_fits_a_screen_however_wide_the_profile():
    profile = profile_of(*([("main", "app.py", 1), (f"part{i % 20}", "app.py", i % 20 + 2),
                            (f"leaf{i % 40}", "app.py", i % 40 + 30)] for i in range(200)))
    lines = profile.text(env={**os.environ, "COLUMNS": "80"}).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


def test_the_collector_is_blamed_on_the_line_that_sets_it_off():
    profile = python("import gc\nkept = [[] for _ in range(200000)]\nfor _ in range(60):\n"
                     "    gc.collect()\n")
    assert "app.py:4 sets off" in finding(profile, "garbage collector")["text"]
    assert profile.text().splitlines()[-1].startswith("    seam ")
    assert len(profile.report["findings"]) <= 3


def test_a_command_that_is_too_long_for_a_line_can_still_be_copied():
    name = "it's a \\ name " + "x" * 70 + ".json"
    profile_of(*[[("main", "app.py", 1)]] * 5).path.rename(name)
    text = run(BUILD / "seam", "report", name, env={**os.environ, "COLUMNS": "30"}).stdout
    assert max(map(len, text.splitlines())) <= 30
    command = text[text.index("    seam annotate"):]
    words = run("sh", "-c", f"printf '%s\\n' {command}").stdout.split("\n")
    assert words[:3] == ["seam", "annotate", name]


def test_slow_imports_are_named():
    Path("vendor").mkdir()
    Path("vendor/tables.py").write_text(BURN + "burn(0.3)")
    profile = python("import sys; sys.path += ['vendor']\nimport tables\n"
                     "for _ in range(1 << 20): pass")
    text = finding(profile, "Imports take")["text"]
    assert "The dearest is tables" in text and "app.py:2" in text


def test_a_program_that_waits_is_sent_to_the_wall_clock():
    found = finding(record("sleep", "1"), "mostly waited")
    assert found["command"] == "seam record --clock wall -- sleep 1"


def test_waiting_for_a_processor_is_not_taken_for_that():
    Path("app.py").write_text(BURN + "burn(0.15)")
    processor = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    rivals = [os.spawnvp(os.P_NOWAIT, "taskset", [*processor, "sha1sum", "/dev/zero"])
              for _ in range(3)]
    try:
        profile = record(*processor, sys.executable, "app.py")
    finally:
        for rival in rivals:
            os.kill(rival, 9)
            os.waitpid(rival, 0)
    assert profile.report["recording"]["duration"] > 2 * profile.report["total"]
    assert "mostly waited" not in profile.text()


def test_idle_threads_are_set_apart_and_a_slow_wait_is_not():
    profile = python("""import threading, time
for _ in range(6): threading.Thread(target=threading.Event().wait, daemon=True).start()
worker = threading.Thread(target=lambda: time.sleep(0.8))
worker.start(); worker.join()
""", "--clock", "wall")
    roles = profile.report["thread_roles"]
    # A busy machine makes both longer.
    assert roles["idle"] > 6 * 0.7e9 and roles["working"] > 0.7e9
    assert sum(roles.values()) == profile.report["total"]
    assert " idle threads" in profile.text()
    assert "app.py:3 has" in finding(profile, "Waiting takes")["text"]


def test_a_vms_helper_threads_are_set_apart():
    Path("app.js").write_text("const kept = [];\nfor (let i = 0; i < 4e6; i++) kept.push({i});")
    profile = record("node", "app.js")
    assert profile.report["thread_roles"]["helper"] > 0
    assert " VM helper thread" in profile.text()


def test_a_command_that_runs_often_is_named():
    Path("loop.sh").write_text("for i in {1..40}; do head -c 3000000 /dev/zero | sha512sum; done")
    assert "40 times" in finding(record("bash", "loop.sh"), "sha512sum runs")["text"]


def test_a_program_that_runs_in_a_top_level_is_sent_to_its_line():
    Path("work.py").write_text(BURN + "burn(0.4)\n")
    profile = python("import work\n")
    assert profile.report["findings"][0]["text"].startswith("work.py:4, in burn, takes")
    assert "the top level of your work" in finding(profile, "Imports")["text"]


def test_a_command_that_could_not_be_copied_is_not_repeated():
    profile = record(sys.executable, "-c", "import time\ntime.sleep(1)")
    assert profile.report["findings"][0]["command"] == "seam record --clock wall -- COMMAND..."


def test_a_line_is_mostly_in_what_has_over_half_of_it():
    def mostly_in(**callees):
        line = ("main", "app.py", 1)
        stacks = [[line] + [(name, f"/env/site-packages/{name[0]}.py", 1)] * (name != "itself")
                  for name, count in callees.items() for _ in range(count)]
        return profile_of(*stacks).json("--view", "mine")["mine"][0]["mostly_in"]

    assert mostly_in(xray=6, yarn=4) == "xray"
    assert mostly_in(xray=3, xylem=3, yarn=4) == "x"
    assert mostly_in(itself=6, yarn=4) == "itself"
    assert mostly_in(itself=3, xray=3, yarn=4) == "several calls"
