"""Each run of a command has its arguments."""

import csv
import json
import os
import re
import shlex
from pathlib import Path

import pytest

from harness import PROGRAMS, Profile, record, seam
from test_attach import attach
from test_recover import killed, spools  # noqa: F401
from test_services import LINGER, rotate

DETAILS = ["--view", "processes", "--details"]
STATIC = PROGRAMS / "target_static"
PYTHON = "/usr/bin/python3"
ODD = ["two words", "it's", "", "$HOME", "naïve", "line\nbreak"]


def runs(profile, *options):
    return profile.json(*DETAILS, *options)["runs"]


def lines_of(profile, command):
    return [shlex.split(run["arguments"]) for run in runs(profile) if run["command"] == command]


def narrow_text(profile):
    lines = profile.text(*DETAILS, env={**os.environ, "COLUMNS": "80"}).splitlines()
    assert max(map(len, lines)) <= 80
    return lines


@pytest.mark.parametrize("start", ["subprocess.run(words)",
                                   "os.waitpid(os.posix_spawn(words[0], words, {}), 0)",
                                   "os.system(shlex.join(words))"])
def test_a_shell_would_read_the_same_words(start):
    words = ["/bin/true", *ODD]
    profile = record(PYTHON, "-c", f"import os, shlex, subprocess; words = {words}; {start}")
    assert lines_of(profile, "true") == [words]


def test_runs_come_dearest_first_and_add_up_to_their_commands():
    profile = record("sh", "-c", "/bin/sleep 0.01; /bin/sleep 0.2; /bin/true")
    report = profile.json(*DETAILS)
    assert report["processes"] == profile.json("--view", "processes")["processes"]
    for key, options in (("wall", []), ("cpu", ["--sort", "self"])):
        costs = [run[key] for run in runs(profile, *options)]
        assert costs == sorted(costs, reverse=True)
        assert sum(costs) == sum(row[key] for row in report["processes"])
    by_line = {run["arguments"]: run for run in report["runs"]}
    first, second = by_line["/bin/sleep 0.01"], by_line["/bin/sleep 0.2"]
    assert second["wall"] >= 200e6 and second["start"] >= first["start"] + 10e6
    assert first["parent_pid"] == report["runs"][0]["pid"]
    table = csv.DictReader(profile.text(*DETAILS, "--format", "csv").splitlines())
    assert list(table) == [{key: str(value) for key, value in run.items()}
                           for run in report["runs"]]
    assert "the rest (3 runs)" in profile.text(*DETAILS, "--top", "1")


def test_a_fork_has_its_parents_arguments():
    words = [PYTHON, "-c", "import os; os.wait() if os.fork() else None"]
    assert [shlex.split(run["arguments"]) for run in runs(record(*words))] == [words] * 2


def test_a_narrow_terminal_shows_which_file_a_compiler_took():
    for name in ("lexer", "parser"):
        Path(f"{name}.c").write_text("int answer(void) { return 42; }\n")
    flags = " ".join(f"-I /opt/vendor/library{n}/include -D OPTION_{n}=1" for n in range(400))
    profile = record("sh", "-c", f"for name in lexer parser; do gcc {flags} -c $PWD/$name.c; done")
    rows = [line for line in narrow_text(profile) if re.search(r"  cc1\b", line)]
    assert sorted(re.search(r" (\w+)\.c\b", row)[1] for row in rows) == ["lexer", "parser"]


def test_a_long_line_keeps_its_ends_and_says_how_much_is_cut():
    words = ["/bin/true", *(f"word{number}" for number in range(5000))]
    (whole,) = (run["arguments"] for run in runs(record("sh", "-c", f"{' '.join(words)}; :"))
                if run["command"] == "true")
    head, cut, tail = re.fullmatch(r"(.*) \[(\d+) bytes cut\] (.*)", whole).groups()
    line = " ".join(words)
    assert line.startswith(head) and line.endswith(tail) and len(whole) < 8300
    assert len(line) - len(head) - len(tail) - int(cut) in (0, 1, 2)  # spaces beside the cut


def test_arguments_stay_text_on_a_terminal_and_in_a_spreadsheet():
    profile = record("bash", "-c", r"(exec -a =1+1 /bin/true $'\e[2J\xff'); :")
    assert r"=1+1 '\x1b[2J\xff'" in profile.text(*DETAILS)
    assert r",'=1+1 '\x1b[2J\xff'" in profile.text(*DETAILS, "--format", "csv")


def test_a_static_child_has_them_without_perf():
    profile = record("bash", "-c", f"{STATIC} simple 0 'a b'; :", options=["--timer", "posix"])
    assert lines_of(profile, STATIC.name) == [[str(STATIC), "simple", "0", "a b"]]


def test_programs_that_are_sampled_from_outside_have_them(perf):
    words = [str(STATIC), "family", str(STATIC), "simple", "0", "a b"]
    assert lines_of(record(*words), STATIC.name) == [words, words[2:]]


def test_an_attached_process_and_its_new_children_have_them(perf):
    words = ["sh", "-c", f"echo ready; read line; {STATIC} simple 0 'a b'; :"]
    profile = attach(*words)
    assert lines_of(profile, "sh")[0] == words
    assert lines_of(profile, STATIC.name) == [[str(STATIC), "simple", "0", "a b"]]


def test_every_period_has_those_of_the_processes_that_live_on():
    periods = rotate("sh", "-c", LINGER)
    assert all(lines_of(period, "cat") in ([], [["cat", "later"]]) for period in periods)
    assert lines_of(periods[-2], "cat") == [["cat", "later"]]


def test_a_recovered_profile_has_them():
    killed("sh", "-c", "/bin/true one; echo; read line")
    assert lines_of(Profile("profile.seam"), "true") == [["/bin/true", "one"]]


def test_no_source_keeps_them_out_of_the_profile_and_the_recovery_file():
    Path("job.sh").write_text(f"""word=$(echo terces | rev)
        /bin/true $word; {STATIC} simple 0 $word; bash -c ": $word; sleep 0.1; :"; /bin/echo marker
        until grep -qs /bin/echo tmp/*; do sleep 0.05; done; cat tmp/* > spool""")
    assert [b"secret" in Path("spool").read_bytes()
            for options in ([], ["--no-source"])
            if record("sh", "job.sh", options=options)] == [True, False]
    lines = {run.get("arguments") for run in runs(Profile("profile.seam"))}
    assert lines - {None} == {"sh job.sh"}


def test_a_merged_profile_has_those_of_each_part():
    for word in ("one", "two"):
        record("/bin/true", word, options=["-o", f"{word}.seam"])
    seam("merge", "one.seam", "two.seam", "-o", "both.seam")
    assert sorted(lines_of(Profile("both.seam"), "true")) == [["/bin/true", "one"],
                                                              ["/bin/true", "two"]]


def test_timelines_of_other_tools_have_them():
    record("sh", "-c", "/bin/sleep 0.05; :")
    trace, firefox = (json.loads(seam("export", "--format", name).stdout)
                      for name in ("trace", "firefox"))
    assert {"labels": "/bin/sleep 0.05"} in [event["args"] for event in trace["traceEvents"]
                                             if event["name"] == "process_labels"]
    assert "sleep: /bin/sleep 0.05" in [thread["processName"] for thread in firefox["threads"]]
