"""A function has the file that its runtime loaded, wherever the working directory is now."""

import csv
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import SEAM, Profile, about, record, run, seam
from runtimes import others

PYTHON_SPIN = """import time
def spin():
    stop = time.thread_time() + 0.1
    while time.thread_time() < stop: pass
"""
LUA_MOVES = """#include <unistd.h>
int north(void) { return chdir("../north"); }
int south(void) { return chdir("../south"); }
"""


@dataclass
class Language:
    """`define` takes two lines, of which the second is busy and names its folder."""
    command: str
    start: str
    define: str
    call: str
    move: str
    load: str
    wait: str  # in place of the busy line
    load_into: str = ""
    call_in: str = ""


def shell(command):
    return Language(command, "", "{name}() {{\n  sleep 0.1 # in {folder}\n}}\n", "{name}\n",
                    "cd ../{folder}\n", ". ./job\n", "read -t 0.1 <>../quiet || : # in {folder}")


def python(command):
    return Language(
        command, "import os, runpy\n",
        "def {name}():\n    __import__('spin').spin()  # in {folder}\n",
        "{name}()\n", "os.chdir('../{folder}')\n", "runpy.run_path('job')\n",
        "    __import__('time').sleep(0.1)  # in {folder}",
        "{folder} = runpy.run_path('job')\n", "{folder}['{name}']()\n")


def lua(command):
    return Language(
        command, "",
        "function {name}()\n"
        "  local stop = os.clock() + 0.1 repeat until os.clock() > stop -- in {folder}\nend\n",
        "{name}()\n", "package.loadlib('../moves.so', '{folder}')()\n", "dofile('job')\n",
        "io.popen('sleep 0.1'):close() -- in {folder}",
        "dofile('job') local {folder} = _G.work or _G.{folder} _G.work = nil\n", "{folder}()\n")


SHELLS = [shell(command) for command in ["bash", "zsh", *others("bash"), *others("zsh")]]
VMS = [python(command) for command in ["python3", *others("python")]] + [lua("lua5.4")]
VMS += [lua("luajit")] if os.uname().machine == "x86_64" else []


def each(languages):
    return pytest.mark.parametrize("language", languages, ids=lambda language: language.command)


@pytest.fixture(scope="session")
def lua_moves(tmp_path_factory):
    library = tmp_path_factory.mktemp("moves") / "moves.so"
    run("cc", "-shared", "-fPIC", "-xc", "-o", library, "-", input=LUA_MOVES)
    return library


@pytest.fixture(autouse=True)
def folders(scratch_directory, lua_moves, monkeypatch):
    Path("moves.so").symlink_to(lua_moves)
    for folder in ("start", "north", "south"):
        os.mkdir(folder)
    Path("spin.py").write_text(PYTHON_SPIN)
    monkeypatch.setenv("PYTHONPATH", os.getcwd())
    monkeypatch.chdir("start")


def write_jobs(template, name=None):
    for folder in ("north", "south"):
        Path(f"../{folder}/job").write_text(template.format(folder=folder, name=name or folder))


def in_both(template, name=None):
    return "".join(template.format(folder=folder, name=name or folder)
                   for folder in ("north", "south"))


def run_main(language, text, options=()):
    Path("main").write_text(language.start + text)
    return record(language.command, "main", options=options)


def busy_lines(profile):
    """Milliseconds by the folder of a busy line's file, and the folder that its text names."""
    found = {}
    for row in csv.DictReader(profile.text("--view", "lines", "--format", "csv").splitlines()):
        if "job" in row["file"] and row["line"] == "2":
            key = (Path(row["file"]).parent.name, row["source"].rpartition(" in ")[2])
            found[key] = found.get(key, 0) + int(row["total"]) / 1e6
    return found


def assert_apart(profile, times=1):
    lines = busy_lines(profile)
    assert set(lines) == {("north", "north"), ("south", "south")}
    assert min(lines.values()) > 60 * times and "source is left out" not in profile.warnings


@each(SHELLS + VMS)
def test_a_script_keeps_its_file_when_it_moves_to_a_folder_with_a_namesake(language):
    write_jobs(language.define + language.start + language.move.format(folder="south") +
               language.call, "work")
    os.chdir("../north")
    assert {text for _, text in busy_lines(record(language.command, "job"))} == {"north"}


@each(SHELLS + VMS)
def test_files_that_one_process_runs_by_one_name_stay_apart(language):
    write_jobs(language.define + language.call, "work")
    assert_apart(run_main(language, in_both(language.move + language.load) * 2), times=2)


@each(SHELLS + VMS)
def test_files_that_several_processes_run_by_one_name_stay_apart(language):
    write_jobs(language.define + language.start + language.move.format(folder="north") +
               language.call, "work")
    assert_apart(record("sh", "-c", in_both(f"cd ../{{folder}}; {language.command} job; ")))


@each(SHELLS + VMS)
def test_a_function_that_is_first_called_after_a_later_load_has_its_own_file(language):
    write_jobs(language.define)
    assert_apart(run_main(language, in_both(language.move + (language.load_into or language.load)) +
                          in_both(language.call_in or language.call)))


@each(SHELLS + VMS)
def test_a_function_that_is_loaded_anew_before_each_call_has_each_file_and_count(language):
    write_jobs(language.define, "work")
    step = language.move + (language.load_into + language.call_in or language.load + language.call)
    counts = language.command != "luajit"
    profile = run_main(language, in_both(step, "work"), options=["--calls"] if counts else [])
    assert_apart(profile)
    rows = [row for row in profile.report["functions"] if row["name"] == "work"]
    assert [row.get("calls", 0) for row in rows] == [counts, counts]


@each(SHELLS + VMS)
def test_a_top_level_that_loads_its_namesake_keeps_its_own_lines(language):
    busy = language.define.splitlines()[1].strip()
    enter = language.start + language.move.format(folder="south") + language.load
    first_line = "; ".join(enter.splitlines())
    Path("../north/job").write_text(f"{first_line}\n{busy}\n".format(folder="north"))
    Path("../south/job").write_text(f"\n{busy}\n".format(folder="south"))
    assert_apart(run_main(language, language.move.format(folder="north") + language.load))


@each(SHELLS + VMS)
def test_files_stay_apart_where_only_their_waits_are_seen(language):
    os.mkfifo("../quiet")
    busy = language.define.splitlines()[1]
    write_jobs(language.define.replace(busy, language.wait) + language.call, "work")
    assert_apart(run_main(language, in_both(language.move + language.load),
                          options=["--clock", "wall"]))


@each(VMS)
def test_twins_that_nothing_tells_apart_get_no_text_and_a_warning(language):
    write_jobs(language.define, "work")
    profile = run_main(language, in_both(language.move + language.load_into) +
                       in_both(language.call_in, "work"))
    assert set(busy_lines(profile)) == {("", "")}
    assert "cannot tell which" in profile.warnings


@each(SHELLS)
def test_a_library_that_is_loaded_in_many_folders_has_each_one(language):
    for number in range(12):
        os.mkdir(f"f{number}")
        Path(f"f{number}/job").write_text(f"work() {{\n  sleep 0.03 # in f{number}\n}}\n")
    profile = run_main(language, "for each in f*; do cd $each; . ./job; work; cd ..; done\n")
    assert set(busy_lines(profile)) == {(f"f{number}",) * 2 for number in range(12)}


def test_from_outside_a_script_that_has_moved_gets_no_namesakes_text(perf):
    Path("../north/job").write_text("cd ../south; echo\nwhile :; do :; done # in north\n")
    Path("../south/job").write_text("\n: # in south\n")
    with subprocess.Popen(["bash", "job"], cwd="../north", stdout=subprocess.PIPE,
                          env=os.environ | {"PWD": os.path.abspath("../north")}) as process:
        try:
            process.stdout.readline()
            seam("record", "-q", "--pid", process.pid, "--duration", "1s")
        finally:
            process.kill()
    assert set(busy_lines(Profile("profile.seam"))) == {("", "")}


def test_a_recovered_period_has_its_own_files_time_and_warnings(monkeypatch, unknown_lua):
    monkeypatch.setenv("TMPDIR", os.getcwd())
    Path("job").write_text("\nfunction decoy() end\n\n")
    Path("../north/job").write_text("""local function work(stop)
  repeat until os.clock() > stop -- in north
end
work(0.4) io.read() work(0.5) print() io.stdout:flush() io.read()
""")
    command = f"{unknown_lua} -e x=1; cd ../north; exec lua5.4 job"
    with subprocess.Popen([SEAM, "record", "-q", "--clock", "cpu", "--rotate", "2s", "--on-profile",
                           "echo", "--", "sh", "-c", command], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        times = []
        while not any(times) or times[-1]:  # until a whole period has found it waiting
            times.append(Profile(process.stderr.readline().strip()).time("work"))
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        process.kill()
        process.communicate("\n", timeout=120)
    periods = [Profile(path) for path in sorted(Path().glob("*.seam"))]
    last = periods[-1]
    assert "cut off" in last.warnings and sum(each.time("work") for each in periods) == about(500)
    assert all(set(busy_lines(period)) <= {("north", "north")} for period in periods)
    assert last.time("decoy") == 0
    processes = last.json("--view", "processes")["processes"]
    assert sum(row["cpu"] for row in processes) == pytest.approx(last.report["total"], abs=5e6)
    assert "Lua 5.9" in periods[0].warnings and "Lua 5.9" not in last.warnings


def test_a_warning_is_in_the_periods_that_its_process_runs_in(unknown_lua):
    os.mkfifo("next")
    record("sh", "-c", "./lua5.9 -e \"for _ = 1, 4 do io.open('next'):read('a') end\"; "
           "for each in 1 2 3 4; do cat next; done",
           options=["--rotate", "100ms", "--on-profile",
                    "f() { timeout 1 sh -c ': >next' || :; }; f"])
    periods = [Profile(path) for path in sorted(Path().glob("*.seam"))]
    is_warned = ["Lua 5.9" in period.warnings for period in periods]
    is_running = [period.time("lua5.9", "lua_pcallk") > 0 for period in periods]
    assert sum(is_running) >= 3 and not is_warned[-1]
    assert all(warned for warned, running in zip(is_warned, is_running) if running)


def test_a_reproducible_builds_relative_paths_start_beside_the_program():
    Path("app").mkdir()
    Path("app/main.c").write_text("int main(void) { for (volatile int i = 0; i < 1 << 27; i++); }")
    Path("main.c").write_text("int decoy;\n")
    run("cc", "-g", f"-ffile-prefix-map={Path('app').absolute()}=.", "main.c", cwd="app")
    assert "volatile int i" in record("app/a.out").text("--view", "lines")
