"""Shell scripts get one tree across their processes, and notice nothing."""

import csv
import os
import pty
import re
import select
import shutil
import signal
import time
from pathlib import Path

import pytest
from harness import PROGRAMS, SCRIPTS, SEAM, Profile, record, run
from runtimes import others
from test_wall import waited

OTHER_SHELLS = others("bash") + others("zsh")


@pytest.fixture(params=["bash", "zsh", *OTHER_SHELLS])
def shell(request):
    return request.param


def write(name, text, shell=None):
    Path(name).write_text((f"#!/usr/bin/env {shell}\n" if shell else "") + text)
    Path(name).chmod(0o755)
    return f"./{name}"


def line_times(profile, function):
    return {row["line"]: row["total"] / 1e6 for row in profile.function(function)["lines"]}


def commands(profile):
    rows = csv.DictReader(profile.text("--view", "processes", "--format", "csv").splitlines())
    return {row["command"]: row for row in rows}


def test_stacks_stay_right_through_every_way_of_running_a_command(shell):
    write("lib.sh", "nap() {\n  sleep 0.15\n}\nsleep 0.15\n")
    write("inner.sh", "deep() { sleep 0.15; }\ndeep\ntrue\n", shell)
    script = write("build.sh", """. ./lib.sh
in_subshell() { (nap; true); }
piped() { nap | cat; }
substituted() { word=$(nap; echo x); }
descend() { if [ "$1" -gt 0 ]; then descend $(($1 - 1)); else nap; fi; }
nested() { ./inner.sh; }
evaluated() { eval 'true
  nap'; }
leave() { exec sleep 0.15; }
in_subshell; piped; substituted; descend 2; nested; evaluated; leave
""", shell)
    profile = record(script)
    assert profile.report["metric"]["name"] == "wall"
    for path in (["lib.sh"], ["in_subshell", "nap"], ["piped", "nap"], ["substituted", "nap"],
                 ["descend"] * 3 + ["nap"], ["nested", "inner.sh", "deep"], ["evaluated", "nap"],
                 ["leave"]):
        assert profile.time("build.sh", *path, "sleep") == waited(150), path
    assert line_times(profile, "nap")[2] == waited(750)
    assert line_times(profile, "lib.sh")[4] == waited(150)
    assert line_times(profile, "build.sh")[2] == waited(150)
    assert profile.function("build.sh")["total"] == profile.report["total"]


def test_parallel_children_share_the_wait_and_a_background_job_has_its_own_time(shell):
    profile = record(write("jobs.sh", """left() { sleep 0.4; }
right() { sleep 0.4; }
both() {
  left &
  right &
  wait
}
behind() { sleep 0.5; }
ahead() { sleep 0.3; }
both
behind &
ahead
wait
""", shell))
    assert profile.time("both", "left") == waited(200) and profile.time("right") == waited(200)
    assert profile.time("ahead") == waited(300) and profile.time("behind") == waited(500)
    in_parallel = 1e6 * profile.time("ahead")
    elapsed = profile.report["recording"]["duration"]
    assert abs((profile.report["total"] - in_parallel) / elapsed - 1) < 0.1


def test_a_function_that_was_first_seen_blocked_is_still_the_one_that_starts_its_commands(shell):
    """Seam then defines it from outside, and the recorder defines it again at the fork."""
    os.mkfifo("quiet")
    profile = record(write("jobs.sh", """read -t 0.1 word <>quiet
behind() { sleep 0.8; }
ahead() {
  read -t 0.1 word <>quiet
  sleep 0.3
}
behind &
ahead
wait
""", shell))
    assert profile.time("ahead", "sleep") == waited(300)
    assert profile.time("behind") == waited(800)
    assert all(frames.count("jobs.sh") == 1 for frames, _ in profile.folded())


def test_a_childs_own_stacks_hang_under_the_line_that_started_it(shell):
    write("work.lua", """local function parse()
  repeat string.gsub(("ab"):rep(999), "a", "c") until os.clock() > 0.3
end
parse()
""")
    profile = record(write("build.sh", "compile() {\n  lua5.4 work.lua\n}\ncompile\ntrue\n", shell))
    path = ["build.sh", "compile", "lua5.4", "parse", "string.gsub"]
    assert profile.time(*path) > 0.6 * profile.report["total"] / 1e6
    by_cpu = sum(value for frames, value in profile.folded("--metric", "cpu")
                 if [frame for frame in frames if frame in path] == path)
    assert 200e6 < by_cpu < 400e6
    row = commands(profile)["lua5.4"]
    assert row["runs"] == "1" and 0.29e9 < int(row["cpu"]) <= int(row["wall"]) + 5e6


def test_a_shell_that_blocks_itself_has_its_line(shell):
    os.mkfifo("quiet")
    profile = record(write("ask.sh", "ask() {\n  true\n  read -t 0.3 word <>quiet\n}\nask\ntrue\n",
                           shell))
    assert line_times(profile, "ask")[4] == waited(300)
    assert profile.report["layers"]["wait"] / 1e6 == waited(300)


def test_calls_are_exact_in_subshells_and_recursion(shell):
    write("lib.sh", "leaf() { : \"${FUNCNAME[0]} ${BASH_LINENO[0]}\"; }\nleaf\n")
    profile = record(write("count.sh", """. ./lib.sh
fib() { if [ "$1" -lt 2 ]; then leaf; else fib $(($1 - 1)); fib $(($1 - 2)); fi; }
fib 10
(leaf; leaf)
leaf | leaf
word=$(leaf)
leaf &
wait
""", shell), options=["--calls"])
    assert profile.function("fib")["calls"] == 177
    assert profile.function("leaf")["calls"] == 1 + 89 + 6
    calls = {";".join(frames): count for frames, count in profile.folded("--metric", "calls")}
    assert calls["leaf"] == 7


@pytest.mark.parametrize("options", [[], ["--calls"]])
def test_the_script_sees_nothing(shell, options):
    script = write("look.sh", """trap 'echo bye $?' EXIT
trap 'echo urgent' URG
f() { echo "in $_ $? $-"; return 3; }
f; echo "$? $(f 2>&1)"
kill -URG $$
trap; set -o; env | sort; ls /proc/self/fd; pgrep -cP $$
sleep 0.05 & wait; echo "waited $?"
for i in 1 2 3 4 5; do read -t 0.02 word <>quiet; echo $?; done
exit 7
""", shell)
    os.mkfifo("quiet")
    bare = run(script, status=7)
    result = record(script, options=options, status=7).result
    assert (result.stdout, result.stderr) == (bare.stdout, bare.stderr)


@pytest.mark.parametrize("command, rc", [(["zsh", "-i", "-c"], ".zshrc"),
                                         (["bash", "-lic"], ".bash_profile")])
def test_a_slow_start_up_shows_its_file_and_line(command, rc):
    write(rc, "setup() {\n  sleep 0.3\n}\nsetup\n")
    profile = record(*command, "exit", env=os.environ | {"HOME": os.getcwd()},
                     start_new_session=True)
    assert profile.time(command[0], rc, "setup", "sleep") == waited(300)
    assert line_times(profile, "setup")[2] == waited(300)


def test_an_interactive_shell_survives_ctrl_c(shell):
    pid, terminal = pty.fork()
    if pid == 0:
        os.execve(SEAM, [SEAM, "record", "-q", "--", shell, "-f" if "zsh" in shell else "--norc"],
                  os.environ | {"TERM": "dumb"})

    def until(pattern):
        seen, deadline = "", time.monotonic() + 60
        while not re.search(pattern, seen):
            assert select.select([terminal], [], [], deadline - time.monotonic())[0], seen
            seen += os.read(terminal, 4096).decode()

    try:
        os.write(terminal, b"sh -c 'echo go$((1 + 1)); exec sleep 50'\n")
        until("go2")
        time.sleep(0.3)
        os.write(terminal, b"\x03")
        time.sleep(0.2)
        os.write(terminal, b"echo status $?; exit 5\n")
        until("status 130")
    except AssertionError:
        os.kill(pid, signal.SIGHUP)
        raise
    finally:
        status = os.waitpid(pid, 0)[1]
    assert os.waitstatus_to_exitcode(status) == 5
    assert Profile("profile.seam").time("sleep") >= 150


def test_dash_gives_time_per_command_and_says_why():
    profile = record("dash", write("plain.sh", "sleep 0.2\nsleep 0.1\nls >/dev/null\ntrue\n"))
    assert profile.time("dash", "sleep") == waited(300)
    assert commands(profile)["sleep"]["runs"] == "2"
    assert "time per command only" in profile.warnings


def test_a_script_that_only_launches_a_program_profiles_as_that_program():
    profile = record(write("launch", f"exec lua5.4 {SCRIPTS}/layers.lua\n", "sh"))
    assert profile.report["metric"]["name"] == "cpu"
    assert max(profile.stacks, key=lambda stack: stack[1])[0][0] == "(main chunk)"


def test_any_program_has_its_children_under_the_call_that_started_them():
    write("driver.lua", f"""local function build() os.execute("{PROGRAMS}/loss first") end
build()
""")
    profile = record("lua5.4", "driver.lua")
    whole = profile.report["total"] / 1e6
    assert profile.time("build", "os.execute", "loss", "first") > 0.5 * whole


def test_a_pipeline_over_several_lines_charges_its_slow_member(shell):
    profile = record(write("piped.sh", "sleep 0.3 |\n  cat |\n  cat\ntrue\n", shell))
    assert profile.time("piped.sh", "sleep") == waited(300)


def test_a_script_without_a_first_line_is_on_its_commands_stacks_once():
    write("bare", "inner() { sleep 0.2; }\ninner\ntrue\n")
    profile = record(write("outer.sh", "./bare\ntrue\n", "bash"))
    assert profile.time("outer.sh", "bare", "inner", "sleep") == waited(200)
    assert profile.time("inner", "bare") == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_no_thread_keeps_the_privileges_that_a_script_has_given_up():
    script = "GID=65534; UID=65534; grep -h '^[UG]id' /proc/$$/task/*/status; true"
    ids = run(SEAM, "record", "-q", "--", "zsh", "-c", script).stdout
    assert set(re.findall(r"\d+", ids)) == {"65534"}


def source_lines(profile):
    rows = csv.DictReader(profile.text("--view", "lines", "--format", "csv").splitlines())
    return {(row["function"], row["file"], row["source"].strip()) for row in rows}


@pytest.mark.parametrize("zsh", ["zsh", *others("zsh")])
def test_an_autoloaded_function_is_one_function_from_its_first_call(zsh):
    os.mkdir("函数")
    write("函数/nap", "sleep 0.05\n")
    script = write("run.zsh", "fpath=($PWD/函数); autoload -Uz nap; (nap); nap; nap; true\n")
    profile = record(zsh, "-f", script, options=["--calls"])
    (nap,) = (row for row in profile.report["functions"] if row["name"] == "nap")
    assert nap["calls"] == 3
    assert ("nap", os.path.abspath("函数/nap"), "sleep 0.05") in source_lines(profile)


@pytest.mark.parametrize("depth", [300, 1200])
def test_deep_recursion_keeps_its_innermost_function(shell, depth):
    depth = min(depth, 900) if "zsh" in Path(shell).name else depth  # its table of jobs has 1,000
    profile = record(write("deep.sh", f"""ulimit -s 65536; FUNCNEST=5000
spin() {{ for ((i = 0; i < 40000; i++)); do :; done; }}
descend() {{ if (($1)); then descend $(($1 - 1)); else spin; fi; }}
descend {depth}
true
""", shell), options=["--clock", "cpu"])
    spin = profile.function("spin")
    assert spin["self"] == spin["total"] > 0
    rows = {row["label"]: row["self"] for row in profile.report["functions"]}
    assert rows.get("(frames cut)", 0) == 0
    assert ("(frames cut)" in rows) == ("too deep" in profile.warnings) == (depth > 1024)


@pytest.mark.parametrize("zero", [[], ["other.sh"]])
def test_a_function_in_the_command_has_that_text(shell, zero):
    write("other.sh", "wrong\n" * 5)
    command = "true\nnap() {\n  sleep 0.1\n}\neval 'made'\\(\\)' { sleep 0.1; }'; nap; made; true"
    profile = record(shutil.which(shell), "-c", command, *zero)
    title = "[zsh -c]" if "zsh" in Path(shell).name else "[bash -c]"
    assert ("nap", title, "sleep 0.1") in source_lines(profile)
    assert profile.time("made", "sleep") > 0 and "file" not in profile.function("made")


@pytest.mark.parametrize("bash", ["bash", *others("bash")])
def test_a_substitution_keeps_lines_and_counts_with_or_without_a_fork(bash):
    has_no_fork = run(bash, "-c", ": ${ :; }", status=None).returncode == 0
    start, end = ("${ ", "; }") if has_no_fork else ("$(", ")")
    profile = record(bash, write("words.sh", f"""nap() {{
  sleep 0.1
}}
word={start}sleep 0.1; : "${{FUNCNAME[0]}}"{end}
word={start}nap; nap{end}
true
"""), options=["--calls"])
    assert line_times(profile, "nap")[2] == waited(200)
    assert [line_times(profile, "words.sh")[line] for line in (4, 5)] == [waited(100), waited(200)]
    assert {row["label"]: row["calls"] for row in profile.report["functions"]
            if row.get("calls")} == {"nap": 2}


def test_a_call_that_is_half_made_has_no_function_of_its_own(shell):
    """Each call's record is where that of another function was."""
    names = [f"f{number}" for number in range(8)]
    definitions = "".join(f"{name}() {{ :; }}\n" for name in names)
    calls = "".join(f"  {name}{' word' * size}\n" for size, name in enumerate(names))
    script = write("calls.sh", f"{definitions}while ((SECONDS < 2)); do\n{calls}done\n")
    profile = record(shell, script, options=["--clock", "cpu", "--hz", 10000])
    rows = [(row["name"], row.get("line")) for row in profile.report["functions"]
            if row["name"] in names]
    assert sorted(rows) == [(name, line) for line, name in enumerate(names, 1)]
    assert profile.time("(unreadable frame)") == 0
