"""`seam merge`. unit/merge.c checks the tables that no report shows whole."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from harness import BUILD, TESTS, Profile, error_of, record, seam

SAVED = Profile(TESTS / "profiles/version-1.seam")
COUNTED = Profile(TESTS / "profiles/saved-1.seam")
GRAPH = "events: Ir\nfl=a.c\nfn=main\n1 10\ncfn=f\ncalls={} 5\n2 {cost}\nfn=f\n5 {cost}\n"


def merge(*operands):
    seam("merge", *operands, "-o", "sum.seam")
    return Profile("sum.seam")


@pytest.mark.parametrize("seed", range(3))
def test_stacks_add_up(seed):
    generator = random.Random(seed)
    expected = Counter()
    Path("runs").mkdir()
    for run in range(4):
        stacks = Counter({
            ";".join(generator.choices("abcd", k=generator.randint(1, 4))):
            generator.randint(1, 10**6)
            for _ in range(30)
        })
        Path(f"runs/{run}").write_text("".join(f"{stack} {count}\n"
                                               for stack, count in stacks.items()))
        expected += stacks
    assert {";".join(frames): count for frames, count in merge("runs").stacks} == expected


def test_one_recording_comes_out_as_it_went_in():
    profile = record(BUILD / "examples/vm/vm", TESTS.parent / "examples/vm/demo.lisp")
    merged = merge(profile.path)
    for view in ("summary", "callers", "threads", "scopes", "measures", "vm", "opcodes",
                 "addresses"):
        assert merged.json("--view", view) == profile.json("--view", view), view
    listings = [
        seam("annotate", each.path, "fib", "--level", "bytecode").stdout
        for each in (merged, profile)
    ]
    assert listings[0] == listings[1]


def test_timelines_follow_one_another():
    merged = merge(SAVED.path, SAVED.path)
    duration = SAVED.report["recording"]["duration"]
    assert merged.report["recording"]["duration"] == 2 * duration
    assert merged.folded("--from", f"{duration + 1}ns") == SAVED.stacks
    assert merged.function("fib")["self"] == 2 * SAVED.function("fib")["self"]


def test_many_periods_take_the_room_of_their_stacks_and_keep_their_totals():
    samples = [[0, number % 50 + 1] for number in range(60_000)]
    Path("minute").write_text(json.dumps({
        "shared": {"frames": [{"name": f"f{number}"} for number in range(51)]},
        "profiles": [{"unit": "milliseconds", "samples": samples, "weights": [1] * len(samples)}]}))
    seam("export", "minute", "-o", "minute.seam")
    merged = merge(*["minute.seam"] * 20)
    assert (merged.report["total"], merged.report["samples"]) == (1200 * 10**9, 1_200_000)
    assert merged.function("f7")["self"] == 24 * 10**9
    assert "has steps of 125 ms" in merged.warnings
    assert merged.json("--to", "60s")["total"] == pytest.approx(60 * 10**9, abs=125 * 10**6)


def test_call_graphs_add_up_exactly():
    Path("a").write_text(GRAPH.format(3, cost=70))
    Path("b").write_text(GRAPH.format(4, cost=2**53 + 1))
    rows = merge("a", "b").json("--view", "callers", "--function", "f")["callers"]
    assert [(row["calls"], row["total"]) for row in rows
            if row["relation"] == "caller"] == [(7, 2**53 + 71)]


def test_metrics_that_differ_are_refused_unless_one_is_chosen():
    Path("graph").write_text(GRAPH.format(1, cost=1))
    message = error_of("merge", SAVED.path, "graph", "-o", "sum.seam")
    assert "graph: it has Ir" in message and "the first has cpu (nanoseconds)" in message
    assert "calls (count)" in error_of("merge", SAVED.path, COUNTED.path, "-o", "sum.seam")
    assert not Path("sum.seam").exists()
    assert merge(
        SAVED.path, COUNTED.path, "--metric",
        "cpu").report["total"] == SAVED.report["total"] + COUNTED.json("--metric", "cpu")["total"]


def test_a_sum_that_cannot_be_held_is_refused():
    Path("a").write_text(GRAPH.format(1, cost=2**62))
    assert "more than 63 bits" in error_of("merge", "a", "a", "-o", "sum.seam")


def test_no_input_is_replaced():
    shutil.copy(SAVED.path, "a.seam")
    assert "would replace" in error_of("merge", ".", "-o", "a.seam")
    assert "--output" in error_of("merge", "a.seam")
    assert "seam export" in error_of("merge", "a.seam", "-o", "sum.svg")
