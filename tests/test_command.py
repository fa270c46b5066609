"""The command line: its errors, its files, and the installed tree."""

import os
import re
import resource
import shutil
from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, SEAM, TESTS, Profile, about, error_of, record, run, seam
from namespaces import in_namespace

SAVED = TESTS / "profiles/version-1.seam"
COMMANDS = re.findall(r"^  (\w+)  ", seam("--help").stdout, re.MULTILINE)
WORK = [PROGRAMS / "harm", "work"]


@pytest.mark.parametrize("arguments, cause", [
    ([], "no command"),
    (["recrod"], 'unknown command "recrod"; did you mean `record`?'),
    (["sh", "app.sh"], "did you mean `seam record -- sh`?"),
    ([SAVED], "did you mean `seam report /"),
    (["help", "everything"], "`seam --help` lists them"),
    (["record"], "needs a command"),
    (["record", "--", "no-such-program"], "no-such-program: command not found"),
    (["record", "--", "/etc/passwd"], "Permission denied"),
    (["record", "--", "bad\n\033[2J"], r"bad\x0a\x1b[2J"),
    (["record", "--hz", "10001", "true"], "from 1 to 10000"),
    (["record", "--hz"], "--hz needs a value"),
    (["record", "--fast", "true"], "unknown option --fast"),
    (["report", "--veiw=tree"], "unknown option --veiw; did you mean `--view`?"),
    (["--hz", "100", "record"], "a command must come before --hz"),
    (["report", "--view"], "--view needs a value: summary, flat"),
    (["report", SAVED, "-o", "other.seam"], "which `seam export` writes"),
    (["view", SAVED, "-o", "flame.svg"], "which `seam export` writes"),
    (["diff", SAVED, SAVED, "-o", "page.html"], "which `seam view` writes"),
    (["annotate", SAVED], "name a function too"),
    (["annotate", "fib", SAVED], "the file comes first"),
    (["report", "--json"], "did you mean `--format json`?"),
    (["report", "--f", "main"], "did you mean `--format` or `--function` or"),
    (["report", "--top", "-1"], "not a whole number from 0 up"),
    (["report"], "cannot read profile.seam: No such file"),
    (["view"], "make one with `seam record"),
    (["annotate", SAVED, "nothing", "-o", "listing"], "no function"),
    (["report", "."], "Is a directory"),
    (["report", SAVED, "extra"], 'unexpected "extra"'),
    (["report", SAVED, "--view", "pie"], "it can be summary, flat, tree"),
    (["report", SAVED, "--metric", "alloc"], "it has cpu, samples"),
    (["report", SAVED, "--focus", "nothing"], 'no function in the profile matches "nothing"'),
    (["report", SAVED, "--focus", "a("], "nor a regular expression"),
    (["report", SAVED, "--from", "1,5"], "not a time"),
    (["report", SAVED, "--from", "2", "--to", "1"], "must be after"),
    (["export", SAVED], "needs --format"),
    (["export", SAVED, "--format", "folded", "-o", "/dev/full"], "No space left"),
])
def test_a_mistake_gets_one_line_with_its_cause(arguments, cause):
    assert cause in error_of(*arguments)
    assert os.listdir() == []


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_has_each_command_and_option(command):
    manual = "".join(path.read_text() for path in (TESTS.parent / "docs").rglob("*.md"))
    assert f"seam {command}" in manual
    options = re.findall(r"--[a-z][a-z-]*", seam(command, "--help").stdout)
    assert "--help" in options and [option for option in options if option not in manual] == []


@pytest.mark.parametrize("words", [["report", SAVED], ["annotate", SAVED, "fib"],
                                   ["diff", SAVED, SAVED]], ids=lambda words: words[0])
def test_an_outputs_name_implies_its_format_unless_one_is_given(words):
    assert seam(*words, "--top", "all", "-o", "implied.json").stdout == ""
    seam(*words, "--format", "text", "-o", "given.json")
    assert Path("implied.json").read_text() == seam(*words, "--format", "json").stdout
    assert Path("given.json").read_text() == seam(*words).stdout


def test_record_keeps_off_standard_output_and_summarizes_on_standard_error():
    result = seam("record", "--", "sh", "-c", f"cat; '{WORK[0]}' work; exit 5", input="hi",
                  status=5)
    assert result.stdout == "hi"
    assert Profile("profile.seam").text() in result.stderr and "exit status 5" in result.stderr


def test_the_command_after_the_summary_quotes_the_profiles_name():
    result = seam("record", "-o", "my run.seam", "--", "true")
    assert "For more: seam report 'my run.seam' --view tree" in " ".join(result.stderr.split())


@pytest.mark.parametrize("output", ["missing/profile.seam", ".", "/proc/profile.seam"])
def test_an_unwritable_output_is_found_before_the_program_starts(output):
    assert f"cannot write {output}" in error_of("record", "-o", output, "touch", "started")
    assert os.listdir() == []


def test_a_failed_write_leaves_the_old_profile_whole():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("old").write_text("precious")
    assert "File too large" in error_of("export", SAVED, "--format", "folded", "-o", "old",
                                        preexec_fn=limit_file_size)
    assert os.listdir() == ["old"] and Path("old").read_text() == "precious"


def test_a_profile_that_cannot_be_saved_in_its_place_is_saved_elsewhere():
    message = error_of("record", "-o", "/dev/full", *WORK, env={**os.environ, "TMPDIR": "."})
    (rescued,) = os.listdir()
    assert "No space left" in message and rescued in message
    assert Profile(rescued).time("work") == about(200)


def test_a_missing_command_leaves_the_old_profile():
    shutil.copy(SAVED, "profile.seam")
    error_of("record", "no-such-program")
    assert "would replace" in error_of("export", "--format=folded", "-o", "profile.seam")
    assert Path("profile.seam").read_bytes() == SAVED.read_bytes()


def test_an_installed_tree_works_wherever_it_is_moved():
    run("cmake", "--install", BUILD, "--prefix", Path("first").absolute())
    Path("first").rename("my tools: new")
    Path("link").symlink_to("my tools: new/bin/seam")
    profile = record("env", "-i", *WORK, prefix=["./link"])
    assert profile.result.stderr == "" and profile.time("work") == about(200)


def test_doctor_reports_what_works(perf):
    verdicts = [line.split(":")[0] for line in seam("doctor").stdout.splitlines()]
    assert verdicts[:3] == ["ok  recorder", "ok  perf timer", "ok  POSIX timer"]
    for runtime in ("Lua 5.1 to 5.5", "LuaJIT", "GCL", "Java", "Node.js", "bash"):
        assert any(verdict.startswith(f"ok  {runtime}") for verdict in verdicts), verdicts


def test_doctor_says_what_to_do_about_the_rest():
    text = run(PROGRAMS / "without_perf", SEAM, "doctor", env={**os.environ, "PATH": "."}).stdout
    assert "NO  perf timer" in text and "falls back on the POSIX timer" in text
    assert "seccomp filter" in text and "--pid and dump" in text
    assert "ok  POSIX timer" in text and "apt install lua5.4" in text


def test_doctor_tells_what_forbids_attaching():
    text = run(PROGRAMS / "without_perf", "--or-ptrace", SEAM, "doctor", env={"PATH": "."}).stdout
    assert "NO  --pid and dump: a seccomp filter forbids" in text and "SYS_PTRACE" in text


@pytest.mark.parametrize("value, words", [
    (250, "NO  perf's rate: the kernel throttles it at 250 Hz"),
    (5000, "ok  perf's rate: the kernel throttles it at 5,000 Hz")])
def test_doctor_tells_of_throttling(perf, value, words):
    """The setting is only covered by a file, in a mount namespace."""
    name = "perf_event_max_sample_rate"
    Path(name).write_text(f"{value}\n")
    script = f"mount --bind {name} /proc/sys/kernel/{name} && PATH=. {SEAM} doctor"
    assert words in run(*in_namespace("--mount-proc"), "sh", "-c", script).stdout
