"""cProfile's and stackprof's files: call graphs that state each function's total."""

import json
import marshal
import pstats
import sys
from pathlib import Path

import pytest

from harness import Profile, run, seam
from runtimes import others
from samples import SAMPLES, imported, sample

WORK = """
import json
def even(n): return n == 0 or odd(n - 1)
def odd(n): return n != 0 and even(n - 1)
def work():
    for _ in range(30):
        even(100)
        json.dumps(sorted(range(500), key=lambda x: -x))
        sorted(range(50), key=lambda x: x)
"""


def profile_by(module):
    Path("app.py").write_text(WORK)
    run(sys.executable, "-c", f"import {module}; {module}.run('import app; app.work()', 'out')")
    return Profile("out")


def figures(profile):
    return {(row.get("file", "~"), row.get("line", 0), row["name"]):
            (row.get("calls"), row["self"], row["total"]) for row in profile.report["functions"]}


def test_every_function_has_the_figures_of_pstats_even_in_a_cycle():
    profile = profile_by("cProfile")
    found = figures(profile)
    stats = pstats.Stats("out").stats
    assert len(stats) > 50 and profile.warnings == ""
    for key, (_, calls, own, total, _) in stats.items():
        assert found[key] == pytest.approx((calls, own * 1e9, total * 1e9), abs=500), key
        assert found[key][0] == calls
    assert profile.function("even")["calls"] == 30 * 51


def test_totals_outlast_saving_and_add_up_in_a_merge():
    profile = profile_by("cProfile")
    seam("export", "out", "-o", "saved.seam")
    assert figures(Profile("saved.seam")) == figures(profile)
    seam("merge", "out", "saved.seam", "-o", "both.seam")
    assert Profile("both.seam").function("odd")["total"] == 2 * profile.function("odd")["total"]


def test_callers_without_times_are_a_warning():
    profile = profile_by("profile")
    assert profile.function("odd")["calls"] == 30 * 50
    assert "no times by caller" in profile.warnings


@pytest.mark.parametrize("version", range(2, marshal.version + 1))
def test_each_version_of_marshal_reads_the_same(version):
    main, leaf = ("é.py", 1, "main"), ("~", 0, "<built-in method len>")
    stats = {main: (1, 1, 0.25, 1.0, {}),
             leaf: (2 ** 40, 2 ** 40, 0.75, 0.75, {main: (2 ** 40, 2 ** 40, 0.75, 0.75)})}
    found = figures(imported(marshal.dumps(stats, version)))
    assert found[main] == (1, 250_000_000, 10 ** 9)
    assert found[leaf] == (2 ** 40, 750_000_000, 750_000_000)


def test_the_samples_of_pythons_sampler_are_not_taken_for_calls():
    main, leaf = ("a.py", 1, "main"), ("a.py", 5, "leaf")
    stats = {main: (1, 4, 0.001, 0.004, {}), leaf: (3, 3, 0.003, 0.003, {main: 3}),
             ("__sampled__",): True}
    found = figures(imported(marshal.dumps(stats)))
    assert (found[main], found[leaf]) == ((None, 10 ** 6, 4 * 10 ** 6), (None, *[3 * 10 ** 6] * 2))


@pytest.mark.parametrize("python", [sys.executable, *others("python")])
def test_each_python_writes_a_file_that_reads(python):
    Path("app.py").write_text(WORK + "work()")
    run(python, "-m", "cProfile", "-o", "out", "app.py")
    assert Profile("out").function("odd")["calls"] == 30 * 50


def test_stackprofs_graph_has_exact_totals_and_lines_but_no_calls():
    profile = sample("graph.stackprof.json")
    total = profile.function("Cart#total")
    assert (profile.report["total"], total["self"], total["total"]) == (100, 20, 90)
    assert [(line["line"], line["self"]) for line in total["lines"]] == [(4, 15), (5, 5)]
    assert profile.function("Array#each")["total"] == 70 and "calls" not in total
    assert profile.report["layers"] == {"script": 20, "runtime": 70, "gc": 10}
    assert "upper bound" not in profile.warnings


def test_stackprofs_raw_samples_are_stacks_and_its_missed_ones_a_warning():
    data = json.loads((SAMPLES / "graph.stackprof.json").read_text())
    data.update(missed_samples=30, raw=[2, 10, 20, 70, 1, 1, 10, 1, 10, 19],
                raw_lines=[2, 4, 0, 70, 1, 0, 10, 1, 5, 19])
    profile = imported(data)
    assert {";".join(frames): value for frames, value in profile.stacks} == {
        "Cart#total;Array#each": 70, "Cart#total": 19, "(garbage collection)": 10, "(no stack)": 1}
    lines = profile.function("Cart#total")["lines"]
    assert [(line["line"], line["total"]) for line in lines] == [(4, 70), (5, 19)]
    assert "missed 30 samples" in profile.warnings
