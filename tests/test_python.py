"""CPython's frames, names, lines, collections, waits, calls and allocations."""

import json
import shutil
from pathlib import Path

import pytest

from harness import TESTS, about, instructions, line_of, record, run, seam
from runtimes import others

CASES = TESTS / "python/cases.py"
GENERATED = TESTS / "python/generated.py"
SYSTEM_PYTHON = "/usr/bin/python3"
OTHER_PYTHONS = others("python")
IS_READABLE = "import sys; print((3, 10) <= sys.version_info < (3, 16))"


@pytest.fixture(autouse=True)
def no_bytecode_files(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.fixture(scope="module", params=[SYSTEM_PYTHON, *OTHER_PYTHONS])
def python(request):
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    if run(request.param, "-c", IS_READABLE).stdout != "True\n":
        pytest.skip(f"Seam does not read {request.param}")
    return request.param


def share_on_line(function, text, cost="total"):
    line = line_of(CASES, text)
    return sum(row[cost] for row in function["lines"] if row["line"] == line) / function[cost]


def version_of(python):
    return tuple(map(int, run(python, "-V").stdout.split()[1].split(".")[:2]))


def dearest(profile, *names):
    """The frames of the dearest stack that has all these."""
    return max((stack for stack in profile.stacks if set(names) <= set(stack[0])),
               key=lambda stack: stack[1])[0]


def callers(profile, *names):
    """Its frames from `stacks` on."""
    frames = dearest(profile, *names)
    return frames[frames.index("stacks") + 1:]


def test_python_and_c_interleave_with_qualified_names_and_true_lines(python):
    profile = record(python, CASES, "stacks")
    for frames in (["Account.__init__", "spin"],
                   ["Account.deposit", "Account.deposit.<locals>.größe", "spin"],
                   ["sorted", "weigh", "spin"],
                   ["delegate", "produce", "spin"]):
        assert callers(profile, *frames) == frames
        assert profile.whole_time("_start", "stacks", *frames) == about(100)
    assert profile.time("stacks", "BaseEventLoop.run_forever", "serve", "fetch") == about(100)
    assert callers(profile, "deflate")[:2] == ["compress", "zlib.compress"]
    assert share_on_line(profile.function("compress"), "# the call of C") > 0.7
    spin = profile.function("spin")
    assert share_on_line(spin, "# the hot line", "self") > 0.6
    assert (Path(spin["file"]).name, spin["line"]) == (CASES.name, line_of(CASES, "def spin"))
    assert profile.user_layer_share("native", "deflate") > 0.8
    assert profile.layer_share("script", "--focus", "spin") > 0.1
    assert profile.time("(unreadable frame)") + profile.time("(unknown caller)") < 10
    assert profile.steady_warnings == []


def test_a_builtin_has_its_frame_wherever_and_however_it_is_called(python):
    profile = record(python, CASES, "builtins")
    for name in ("str.upper", "str.replace", "str.split", "dict.copy"):
        assert profile.time("call_everywhere", name) == profile.time(name) > 0
    assert profile.time("len") + profile.time("max") < 0.05 * profile.time("call_everywhere")


@pytest.mark.parametrize("options", [[], ["--calls"]], ids=["specialized", "instrumented"])
def test_bytecode_is_listed_as_dis_lists_it(python, options):
    profile = record(python, CASES, "listed", options=options)
    (listing,) = json.loads(
        seam("annotate", "spin", "--level", "bytecode", "--format", "json").stdout)["listings"]
    rows = instructions(listing)
    assert [[row["offset"], row["opcode"], row.get("line")] for row in rows] == json.loads(
        profile.result.stdout)
    assert any(row.get("operands", "").endswith("; thread_time") for row in rows)
    assert sum(row["total"] for row in rows) == profile.function("spin")["total"]


def test_the_table_of_opcodes_is_this_pythons(python):
    folder = TESTS.parent / "adapters/python"
    printed = run(python, folder / "instruction_set.py").stdout
    assert len(printed) > 2000 and printed.rstrip() in (folder / "instruction_sets.c").read_text()


def test_code_that_is_collected_keeps_its_name(python):
    profile = record(python, CASES, "collected")
    for name in ("first", "other", "third"):
        assert profile.time("collected", "exec", name, "spin") == about(60)


def test_collections_are_counted_by_generation_and_the_programs_callbacks_still_run(python):
    profile = record(python, CASES, "collections")
    vm = profile.json("--view", "vm")["vm"]
    counts = {row["name"]: row["count"] for row in vm["collections"]}
    young, middle, old = map(int, profile.result.stdout.split())
    assert (counts["generation 1"], counts["generation 2"] in (old, old + 1)) == (middle, True)
    assert 0 < counts["generation 0"] <= young  # a few come before Python can import
    assert profile.time("collections", "(gc)", "Mortal.__del__", "spin") == about(100)
    assert profile.layer_share("gc", "--focus", "Mortal.__del__") < 0.05
    assert profile.layer_share("gc", "--focus", "collections") > 0.03
    assert [runtime["name"] for runtime in vm["general"]["runtimes"]] == ["CPython"]


def test_freeing_a_functions_variables_is_charged_to_its_return(python):
    profile = record(python, CASES, "returning")
    if version_of(python) == (3, 10):  # there the frame has gone by then
        assert profile.time("returning") > 1.03 * profile.time("hoard") > 0
    else:
        assert share_on_line(profile.function("hoard"), "# frees them") > 0.03


def test_threads_and_children_have_their_own_stacks(python):
    profile = record(python, CASES, "parallel")
    assert profile.whole_time("Thread.run", "in_thread", "spin") == about(200)
    in_threads = profile.json("--focus", "in_thread")["functions"]
    (spin,) = (row for row in in_threads if row["name"] == "spin")
    assert share_on_line(spin, "# the hot line", "self") > 0.5  # free threads copy the bytecode
    assert profile.time("parallel", "BaseProcess.run", "in_child", "spin") == about(200)
    assert profile.time("spawn_main", "in_child", "spin") == about(100)


def test_a_module_runs_from_a_virtual_environment_through_a_launcher(python):
    run(python, "-m", "venv", "--without-pip", "venv")
    shutil.copy(CASES, "cases.py")
    Path("launch").write_text('#!/bin/sh\nexec venv/bin/python -m cases "$@"\n')
    Path("launch").chmod(0o755)
    profile = record("./launch", "in_child", options=["--clock", "cpu"])
    assert profile.whole_time("_run_module_as_main", "in_child", "spin") == about(100)


def test_waiting_for_the_gil_is_told_from_other_waits(python, monkeypatch):
    monkeypatch.setenv("PYTHON_GIL", "1")  # a free-threaded build has one on request
    profile = record(python, CASES, "waiting", options=["--clock", "wall"])
    assert profile.time("contend", "time.sleep", "(waiting for the GIL)") > 120
    assert profile.layer_share("wait", "--focus", "(waiting for the GIL)") > 0.9
    asleep = profile.time("waiting", "time.sleep")
    assert asleep > 70 and profile.time("waiting", "time.sleep", "(waiting for the GIL)") < 20


def test_calls_are_exact_in_every_thread_and_a_generator_counts_once(python):
    profile = record(python, CASES, "counted", options=["--calls"])
    expected = {"fib": 7 * 5 + 1973, "counted.<locals>.<genexpr>": 7, "fail": 7, "divmod": 35}
    assert {name: profile.function(name)["calls"] for name in expected} == expected
    paths = [frames[-3:] for frames, _ in profile.folded("--metric", "calls")]
    assert ["counted", "list.sort", "fib"] in paths
    assert [frames[-2] for frames in paths if frames[-1] == "fail"] == ["counted"]
    assert "Python" not in profile.warnings


def test_a_programs_own_profile_function_keeps_the_counts_or_gets_a_warning(python):
    script = "import sys, cases; sys.setprofile(lambda *event: 0); cases.fib(9); cases.spin(30)"
    shutil.copy(CASES, "cases.py")
    profile = record(python, "-c", script, options=["--calls"])
    if run(python, "-c", "import sys; sys.monitoring", status=None).returncode == 0:
        assert profile.function("fib")["calls"] == 109 and "too low" not in profile.warnings
    else:
        assert "counts are too low" in profile.warnings


def test_calls_are_counted_in_subinterpreters_and_their_threads(python):
    profile = record(python, GENERATED, "interpreters", options=["--calls"])
    assert sum(row["calls"] for row in profile.report["functions"] if row["name"] == "job") == 8
    assert "Python" not in profile.warnings
    if version_of(python) >= (3, 14):
        profile = record(python, GENERATED, "pooled", options=["--calls"])
        assert profile.function("spin")["calls"] == 5


def test_a_thrown_exception_runs_under_all_that_it_passes_through(python):
    profile = record(python, GENERATED, "cancelled")
    chain = [f"cancelled.<locals>.{name}" for name in ("top", "middle", "leaf")] + ["spin"]
    assert dearest(profile, *chain)[-4:] == chain
    assert profile.time("Handle._run", "_contextvars.Context.run", *chain) == about(100)
    profile = record(python, GENERATED, "thrown")
    chain = ["thrown", "generator.throw", "outer", "between", "inner", "spin"]
    assert dearest(profile, *chain)[-6:] == chain
    assert profile.time("thrown", "generator.close", "inner", "closing") == about(100)


def test_perf_trampolines_and_jit_code_fold_into_their_functions(python, monkeypatch):
    """A build that has neither ignores the option and the variable."""
    is_in_jit = []
    for options, jit in (["-X", "perf"], "0"), ([], "1"):
        monkeypatch.setenv("PYTHON_JIT", jit)
        profile = record(python, *options, GENERATED, "plain")
        Path(f"/tmp/perf-{profile.result.stdout.split()[-1]}.map").unlink(missing_ok=True)
        assert dearest(profile, "spin")[-2:] == ["plain", "spin"]
        assert profile.whole_time("_start", "plain", "spin") == about(150)
        assert not [name for frames, _ in profile.stacks for name in frames
                    if name.startswith(("py::", "(generated code)", "JIT trace"))]
        assert profile.time("(unknown caller)") < 5 and profile.steady_warnings == []
        is_in_jit.append(profile.layer_share("jit", "--focus", "spin") > 0.02)
    settings = run(python, "-m", "sysconfig").stdout
    has_jit = "--enable-experimental-jit" in settings and "--disable-gil" not in settings
    assert is_in_jit == [False, has_jit]


def test_deep_recursion_keeps_both_ends_of_its_stack(python):
    profile = record(python, CASES, "deep")
    assert profile.time("deep", "descend", "(frames cut)", "descend", "spin") > 40


def test_small_and_large_blocks_are_each_counted_once(python):
    profile = record(python, CASES, "allocating", options=["--alloc"])
    totals = {row["name"]: row["total"] for row in profile.json("--metric", "alloc")["functions"]}
    small, large = map(int, profile.result.stdout.split())
    assert 0.7 * small < totals["small_blocks"] < 1.5 * small  # the loop makes integers too
    assert 0.7 * large < totals["large_blocks"] < 1.3 * large


@pytest.mark.parametrize("exports, message", [
    ('"3.9.4 (main)"; }', "Python 3.9.4 has native stacks only: Seam reads the releases"),
    ('"3.16.0 (main)"; } long Py_Version = 0x031000f0, _PyRuntime[16], PyCode_Type[16];',
     "Python 3.16.0 has native stacks only: Seam reads the releases"),
    ('"3.12.1 (main)"; } long Py_Version = 0x030c01f0, _PyRuntime[16], PyCode_Type[16];',
     "lays out its objects in a way of its own"),
], ids=["old", "new", "changed"])
def test_a_python_that_cannot_be_read_gets_a_message(exports, message):
    source = f"int main(void) {{ return 0; }} const char *Py_GetVersion(void) {{ return {exports}"
    run("cc", "-rdynamic", "-o", "python", "-xc", "-", input=source)
    assert message in record("./python").warnings


@pytest.mark.parametrize("path", ["app.pyz", "$PWD/app.pyz"])
def test_code_in_a_zip_has_its_source(path):
    Path("app").mkdir()
    Path("app/work.py").write_text("def spin():\n    for _ in range(9_000_000): pass  # zipped\n")
    Path("app/__main__.py").write_text("import work\nwork.spin()\n")
    run(SYSTEM_PYTHON, "-m", "zipapp", "app", "--compress", "--python", SYSTEM_PYTHON)
    shutil.rmtree("app")
    profile = record(SYSTEM_PYTHON, path.replace("$PWD", str(Path.cwd())))
    assert profile.json("--view", "mine")["mine"][0]["source"].endswith("# zipped")


def test_a_greenlet_starts_its_own_stack():
    if run(SYSTEM_PYTHON, "-c", "import greenlet", status=None).returncode != 0:
        pytest.skip("greenlet is not installed")
    profile = record(SYSTEM_PYTHON, TESTS / "python/greenlets.py")
    # In the middle of a switch, the C stack is one greenlet's and the frames are another's.
    assert {frames[0] for frames, _ in profile.stacks if "spin" in frames and "work" in frames} == {
        "first", "second"}
    assert profile.time("work", "spin") == about(300)
    assert "unknown caller" not in profile.warnings
