"""Who allocates, against known amounts. Each tolerance is at least six standard errors."""

import re
import shutil
from pathlib import Path

import pytest
from pytest import approx

from harness import BUILD, PROGRAMS, SCRIPTS, TESTS, Profile, line_of, record, run, seam

ALLOCATING = PROGRAMS / "allocating"
SCRIPT = SCRIPTS / "allocations.lua"
MEGABYTE = 1_000_000
SHARE = 60 * MEGABYTE
METRICS = ["alloc", "alloc_objects", "live", "live_objects", "peak"]


def record_allocations(*command, options=(), **keywords):
    return record(*command, options=["--alloc", *options], **keywords)


def own(profile, metric):
    """Each function's self cost."""
    rows = profile.json("--metric", metric)["functions"]
    return {row["name"]: row["self"] for row in rows if row["self"]}


def under(profile, metric, *names):
    """The cost of the stacks that have these frames in this order."""
    def holds(frames):
        rest = iter(frames)
        return all(name in rest for name in names)

    return sum(value for frames, value in profile.folded("--metric", metric) if holds(frames))


def test_each_of_mallocs_family_counts_once():
    profile = record_allocations(ALLOCATING, "family")
    assert profile.report["metric"] == {"name": "alloc", "unit": "bytes"}
    assert profile.steady_warnings == []
    totals = {row["name"]: row["total"] for row in profile.report["functions"]
              if row["name"].startswith("by_")}
    assert len(totals) == 10 and totals == approx(dict.fromkeys(totals, SHARE), rel=0.3)
    assert profile.report["total"] == approx(10 * SHARE, rel=0.07)
    objects = own(profile, "alloc_objects")
    assert objects["by_malloc"] == approx(SHARE / 40, rel=0.15)
    assert objects["align"] == approx(SHARE / 300_000, rel=0.1)
    assert profile.json("--metric", "live")["total"] < MEGABYTE


def test_live_and_peak_follow_frees_on_any_thread_and_failures_count_for_nothing():
    profile = record_allocations(ALLOCATING, "live")
    costs = {metric: own(profile, metric) for metric in METRICS}
    assert {metric: (cost["keep"], cost.get("borrow")) for metric, cost in costs.items()} == {
        "alloc": (20 * MEGABYTE, 40 * MEGABYTE), "alloc_objects": (20, 20),
        "live": (20 * MEGABYTE, None), "live_objects": (20, None),
        "peak": (20 * MEGABYTE, 40 * MEGABYTE)}
    assert "fail" not in costs["alloc"]
    (line,) = profile.function("keep")["lines"]
    assert line["line"] == line_of(TESTS / "programs/allocating.c", "the line that leaks")


def test_new_is_charged_to_its_caller_and_still_throws():
    bytes_by_function = own(record_allocations(PROGRAMS / "allocating_new"), "alloc")
    for name in ("by_new", "by_array", "by_aligned"):
        assert bytes_by_function[name] == approx(20 * MEGABYTE, rel=1e-3)


@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_threads_forks_and_programs_hang_under_their_parents(clock):
    profile = record_allocations(ALLOCATING, "relatives", options=["--clock", clock])
    assert profile.report["metric"]["name"] == "alloc"
    assert under(profile, "live", "keep") == 60 * MEGABYTE
    assert under(profile, "live", "start_child", "work", "keep") == 20 * MEGABYTE
    assert under(profile, "live", "start_child", "allocating", "live", "keep") == 20 * MEGABYTE
    # The fork has freed only its own copy of these.
    assert under(profile, "live", "borrow") == 40 * MEGABYTE


def test_a_command_hangs_under_the_shell_function_that_ran_it(tmp_path):
    (tmp_path / "job.sh").write_text(f"leak() {{ {ALLOCATING} live; }}\nleak\n")
    profile = record_allocations("bash", "job.sh")
    assert under(profile, "live", "leak", "allocating", "keep") == 20 * MEGABYTE


def test_a_fibers_small_stack_is_not_overrun():
    assert own(record_allocations(ALLOCATING, "fiber"), "alloc")["keep"] == 20 * MEGABYTE


@pytest.mark.parametrize("program", ["allocating", "allocating_static"])
def test_a_vms_blocks_count_once_and_stay_live_when_they_move(program):
    profile = record_allocations(PROGRAMS / program, "vm")
    assert profile.result.stdout == "1\n"
    allocated = own(profile, "alloc")
    assert allocated["from_pool"] == approx(SHARE, rel=0.12)
    assert allocated["through_two_layers"] == approx(SHARE, rel=0.15)
    assert "inner_allocate" not in allocated
    live = own(profile, "live")
    assert live["from_pool"] == approx(SHARE / 2, rel=0.15) and "through_two_layers" not in live


def test_a_vms_own_samples_of_a_deep_stack_leave_later_blocks_their_share():
    allocated = own(record_allocations(ALLOCATING, "deep_vm"), "alloc")
    assert allocated["through_two_layers"] == approx(SHARE, rel=0.5)


def test_without_the_flag_nothing_wraps_malloc_and_a_vms_reports_are_ignored():
    exports = run("nm", "-D", "--defined-only", BUILD / "libseam-preload.so").stdout
    assert " execve" in exports and not re.search(r" (\w*alloc|free)$", exports, re.MULTILINE)
    assert run(ALLOCATING, "vm").stdout == "0\n"
    profile = record(ALLOCATING, "vm")
    assert profile.result.stdout == "0\n" and profile.report["metric"]["name"] == "cpu"


def test_a_programs_own_malloc_is_never_called_and_the_profile_says_why_it_is_empty():
    profile = record_allocations(PROGRAMS / "own_malloc")
    assert profile.report["metric"]["name"] == "cpu" and "a malloc of its own" in profile.warnings
    assert profile.json("--metric", "alloc")["total"] == 0


def test_a_full_buffer_is_reported():
    stop_and_go = f"kill -STOP $PPID; {ALLOCATING} family; kill -CONT $PPID"
    profile = record_allocations("sh", "-c", stop_and_go, options=["--buffer", "64"])
    assert "no room for some allocations" in profile.warnings


@pytest.mark.parametrize("command", ["lua5.4", "luajit", PROGRAMS / "lua_allocator"],
                         ids=["lua", "luajit", "host's allocator"])
def test_luas_functions_have_the_bytes_that_lua_itself_counts(command):
    if not shutil.which(command):
        pytest.skip(f"{command} is not installed")
    profile = record_allocations(command, SCRIPT)
    truth = {name: int(count) for name, count in map(str.split, profile.result.stdout.splitlines())}
    assert len(truth) == 3
    assert {name: profile.function(name)["total"] for name in truth} == approx(truth, rel=0.15)
    hottest = max(profile.function("tables")["lines"], key=lambda row: row["total"])
    assert hottest["line"] == line_of(SCRIPT, "{i, i, i, i}")
    assert profile.json("--metric", "live")["total"] < MEGABYTE


def test_a_very_deep_stack_gets_few_samples_that_stand_for_all_its_bytes():
    script = """local function fill() for _ = 1, 50000 do local _ = ("x"):rep(4000) end end
        local function descend(n) return n == 0 and (fill() or 0) or 1 + descend(n - 1) end
        descend(10000)"""
    profile = record_allocations("lua5.4", "-e", script)
    assert profile.report["samples"] < 5000
    assert under(profile, "alloc", "fill") == approx(400 * MEGABYTE, rel=0.5)


@pytest.mark.skipif(not (PROGRAMS / "luajit_states").exists(),
                    reason="LuaJIT's headers are not installed")
def test_luajits_states_report_from_their_start_and_unmap_their_heaps():
    profile = record_allocations(PROGRAMS / "luajit_states")
    assert under(profile, "alloc", "lua_newuserdata") == approx(100 * MEGABYTE, rel=0.01)
    assert under(profile, "live", "lua_newuserdata") == 0


def listed(command, heading):
    """The choices that a command's help lists."""
    section = seam(command, "--help").stdout.split(f"\n{heading}:")[1].split("\n\n")[0]
    return re.findall(r"^  (\w[\w-]*)", section, re.MULTILINE)


def test_every_view_and_export_takes_it():
    profile = record_allocations(ALLOCATING, "live")
    for view in listed("report", "views"):
        text = profile.text("--view", view)
        if view in ("summary", "flat", "tree", "callers", "lines"):
            assert "40.0 MB" in text, view
    assert "20.0 MB" in seam("annotate", profile.path, "keep").stdout
    for name in listed("export", "formats"):
        seam("export", profile.path, "--format", name, "-o", name)
    for name in ("folded", "callgrind", "pprof", "speedscope", "seam"):
        assert Profile(name).function("borrow")["self"] == 40 * MEGABYTE, name
    seam("merge", profile.path, profile.path, "-o", "twice.seam")
    assert own(Profile("twice.seam"), "live")["keep"] == 40 * MEGABYTE


def test_live_from_a_time_leaves_out_the_warm_up():
    Path("app.py").write_text("""import time
cache = [bytes(10_000) for _ in range(5000)]
print(time.time(), flush=True); time.sleep(0.2)
leak = [bytes(10_000) for _ in range(1000)]
""")
    profile = record_allocations("/usr/bin/python3", "app.py")
    warm = float(profile.result.stdout) - profile.report["recording"]["start_time"] / 1e9 + 0.1

    def first_line(*options):
        return profile.json("--metric", "live", "--view", "mine", *options)["mine"][0]["line"]

    assert (first_line(), first_line("--from", f"{warm}s")) == (2, 4)
