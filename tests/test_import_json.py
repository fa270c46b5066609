"""V8's, speedscope's and the trace event format, against answers worked out from their specs."""

import json
import random
from collections import Counter
from pathlib import Path


from harness import Profile, error_of, run
from samples import SAMPLES, imported, sample, stacks, view


def test_a_v8_sample_lasts_until_the_next():
    profile = sample("nodes.cpuprofile")
    assert stacks(profile) == {"(anonymous);work": 3_000_000, "(garbage collector)": 2_000_000}
    assert profile.report["layers"]["gc"] == 2_000_000
    work = profile.json("--metric", "samples")["functions"][0]
    assert (work["file"], work["line"]) == ("/app.js", 5)
    assert [(line["line"], line["self"]) for line in work["lines"]] == [(6, 2), (7, 1)]


def test_the_older_v8_shape_has_hit_counts():
    child = {"functionName": "f", "hitCount": 4, "children": []}
    assert stacks(imported({"head": {"functionName": "(root)", "children": [child]}})) == {"f": 4}


def test_a_heap_profile_of_v8_has_each_nodes_own_bytes():
    profile = sample("tree.heapprofile")
    assert "heap: 525 kB" in profile.text()
    assert stacks(profile) == {"load": 1024, "load;parse": 524288, "(V8 API)": 64}


def test_nodes_own_heap_profile_adds_up_to_its_nodes():
    def size(node):
        return node["selfSize"] + sum(map(size, node["children"]))

    run("node", "--heap-prof", "--heap-prof-name=heap", "-e",
        "function keep(i) { return new Array(999).fill(i) }"
        "globalThis.all = Array.from({length: 9999}, (_, i) => keep(i))")
    report = Profile("heap").report
    assert report["total"] == size(json.loads(Path("heap").read_text())["head"]) > 30_000_000


def test_speedscope_has_sampled_and_evented_threads():
    profile = sample("threads.speedscope.json")
    assert stacks(profile, "--thread", "first") == {"main": 250_000_000, "main;work": 500_000_000}
    assert profile.report["samples"] == 0, "unequal weights may be of joined samples"
    assert stacks(profile, "--thread", "first", "--to", "0.5s")["main;work"] == 250_000_000
    assert stacks(profile, "--thread", "second") == {"main": 4_000_000, "main;work": 4_000_000}


def test_a_trace_has_spans_measures_samples_and_a_timeline():
    profile = sample("spans.trace.json")
    assert stacks(profile) == {"load": 69_500, "load;parse": 30_500, "sweep": 20_000}
    assert [row["thread"] for row in view(profile, "threads")] == ["main", "disk"]
    measures = {row["name"]: row for row in view(profile, "measures")}
    assert (measures["heap/used"]["last"], measures["heap/used"]["largest"]) == (7, 9)
    assert (measures["fetch"]["total"], measures["click"]["count"]) == (60_000, 1)
    assert stacks(profile, "--metric", "wall", "--thread", "main") == {"draw": 40_000}
    assert stacks(profile, "--from", "0.035ms", "--to", "0.05ms") == {
        "load": 9_500, "load;parse": 5_500, "sweep": 5_000}


def test_trace_events_nest_by_time_in_any_order():
    pick = random.Random(2)
    events, expected = [], Counter()

    def add(start, end, outer):
        name = f"f{len(events)}"
        events.extend(pick.choice([[{"ph": "X", "name": name, "ts": start, "dur": end - start}],
                                   [{"ph": "B", "name": name, "ts": start},
                                    {"ph": "E", "name": name, "ts": end}]]))
        expected[outer + name] += 1000 * (end - start)
        cuts = sorted({start, end, *(pick.randint(start, end) for _ in range(3))})
        for inner in zip(cuts, cuts[1:]):
            if len(cuts) > 2 and pick.random() < 0.7:
                expected[outer + name] -= 1000 * (inner[1] - inner[0])
                add(*inner, f"{outer}{name};")

    add(0, 500, "")
    pick.shuffle(events)
    profile = imported(json.dumps(events)[:-1] + ",")
    assert len(events) > 50 and stacks(profile) == +expected and profile.warnings == ""


def test_spans_that_overlap_lose_no_time():
    profile = imported([{"ph": "X", "name": name, "ts": start, "dur": length}
                        for name, start, length
                        in [("a", 0, 10), ("child", 5, 6), ("next", 10.5, 9.5)]])
    assert stacks(profile) == {"a": 5000, "a;child": 5500, "next": 9500}
    assert "overlap" in profile.warnings


def test_text_above_json_is_named_as_the_fault():
    Path("titled").write_text("Done.\n" + (SAMPLES / "nodes.cpuprofile").read_text())
    assert "remove what comes before line 2" in error_of("report", "titled")
