"""Other tools' formats, each against answers that were worked out from its specification."""

import csv
import gzip
import json
import os
import random
import shutil
import struct
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, Profile, error_of, run, seam
from samples import SAMPLES, field, gperftools, imported, pprof, sample

CORPUS = os.environ.get("SEAM_CORPUS")


def costs(report, key="self"):
    return {row["label"]: row.get(key) for row in report["functions"]}


def stacks(profile, *options):
    return {";".join(frames): value for frames, value in profile.folded(*options)}


def view(profile, name, *options):
    return profile.json("--view", name, *options)[name]


def corpus_rows():
    if not CORPUS:
        return [pytest.param(None, marks=pytest.mark.skip(reason="SEAM_CORPUS is not set"))]
    with open(Path(CORPUS, "expected.tsv")) as table:
        return [pytest.param(row, id=row["file"]) for row in csv.DictReader(table, delimiter="\t")]


@pytest.mark.parametrize("row", corpus_rows())
def test_the_corpus_has_its_known_totals(row):
    scale = {"10ns": 10, "microseconds": 1000}.get(row["unit"], 1)
    report = Profile(Path(CORPUS, row["file"])).json("--metric", row["metric"], "--top", "1")
    assert report["total"] == json.loads(row["total"]) * scale
    assert report["functions"][0]["name"] == row["top_function"]
    assert report["functions"][0]["self"] == json.loads(row["top_self"]) * scale


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_a_file_reads_the_same_however_it_was_saved(path):
    plain = path.read_bytes()
    expected = Profile(path).report
    windows = b"\xef\xbb\xbf\r\n" + plain.rstrip().replace(b"\n", b"\r\n")
    assert imported(windows).report == expected
    members = imported(gzip.compress(plain[:50]) + gzip.compress(plain[50:]))
    with members.path.open() as stream:
        piped = seam("report", "-", "--format", "json", stdin=stream)
    assert json.loads(piped.stdout) == expected
    seam("export", path, "--format", "seam", "-o", "saved.seam")
    assert Profile("saved.seam").report == expected


def test_large_costs_add_up_exactly():
    for text in ("a 5000000000\nb 9007199254740993\n",
                 "events: Ir\nfn=a\n1 5000000000\nfn=b\n1 9007199254740993\n"):
        assert imported(text).report["total"] == 5000000000 + 9007199254740993


def test_awkward_names_stay_text():
    names = ["vector<T>&", "</script>", "a;b", "=cmd()", "\x1b[31mred", "two\nlines"]
    profile = imported([{"ph": "X", "name": name, "ts": 9 * i, "dur": 5}
                        for i, name in enumerate(names)])
    assert sorted(costs(profile.report)) == sorted(names)
    assert [len(frames) for frames, _ in profile.stacks] == [1] * len(names)
    assert "\x1b" not in profile.text() and "two\\x0alines" in profile.text()
    assert ",'=cmd()," in profile.text("--view", "flat", "--format", "csv")


# ---- Folded stacks ----

def test_folded_recursion_counts_once():
    report = imported("main;f;f;f 10\nmain;g;f;g 5\n").report
    assert costs(report, "total") == {"main": 15, "f": 15, "g": 5}


def test_folded_names_have_spaces_and_marks_of_layers():
    report = sample("stacks.folded").report
    assert report["layers"] == {"native": 650, "kernel": 50}
    assert costs(report)["std::map<int, char>::at(int const&)"] == 250


def test_folded_fractions_are_exact():
    profile = imported("a;b 0.1\na;b 0,2\na 1e1\n")
    assert costs(profile.report) == {"a": 10, "b": 0.3}
    assert "count: 10.3" in profile.text()


def test_folded_lines_that_share_a_start_keep_their_own_frames():
    pick = random.Random(1)
    lines = [(";".join(pick.choices(["a", "ab", "a b", "#<C>"], k=pick.randint(1, 5))),
              pick.randint(1, 9)) for _ in range(300)]
    expected = Counter()
    for stack, value in lines:
        expected[stack] += value
    assert stacks(imported("".join(f"{stack} {value}\n" for stack, value in lines))) == expected


@pytest.mark.parametrize("name", ["calls.callgrind", "samples.perf"])
def test_a_title_above_a_text_changes_nothing(name):
    assert imported("Run 3 of 5\n\n" + (SAMPLES / name).read_text()).report == sample(name).report


def test_a_title_above_folded_stacks_is_left_out_with_a_warning():
    profile = imported("My profile\n\nmain;f 3\n")
    assert profile.report["total"] == 3 and "before line 3" in profile.warnings


@pytest.mark.parametrize("values, are_samples", [
    ([3, 7, 250], True),
    ([10_000, 70_000, 20_000], False),
    ([2_000_001, 3_000_002], False),
    ([100 + 7 * n for n in range(20)], False),
    ([4 * n for n in range(1, 21)], False),
])
def test_folded_weights_get_no_margin_of_error(values, are_samples):
    report = imported("".join(f"main;f{n} {value}\n" for n, value in enumerate(values))).report
    assert report["total"] == sum(values)
    assert report["samples"] == (sum(values) if are_samples else 0)


# ---- Austin ----

def test_a_line_of_austins_is_one_sample_with_its_time():
    profile = sample("samples.austin")
    assert profile.report["metric"] == {"name": "wall", "unit": "nanoseconds"}
    assert profile.report["samples"] == 4
    assert profile.report["layers"] == {"script": 40_000_000, "gc": 10_000_000}
    assert stacks(profile) == {"<module>;Cart.total": 20_000_000, "send": 20_000_000,
                               "<module>;Cart.total;(gc)": 10_000_000}
    assert [line["line"] for line in profile.function("Cart.total")["lines"]] == [3, 4]
    assert profile.function("send")["file"] == r"C:\lib\mail.py"
    assert [(row["pid"], row["tid"]) for row in view(profile, "threads")] == [(7, 7), (7, 8)]
    assert profile.json("--metric", "count")["total"] == 50_000


def test_austins_full_mode_has_waiting_and_memory():
    profile = imported("# austin: 3.4.0\n# mode: full\n"
                       "P1;T1;a.py:f:1 300,0,4096\nP1;T1;a.py:g:2 200,1,-1024\n")
    assert profile.report["layers"] == {"script": 300_000, "wait": 200_000}
    totals = [profile.json("--metric", name)["total"] for name in ("cpu", "allocated", "released")]
    assert totals == [300_000, 4096, 1024]


def test_austins_lines_without_their_heading_are_not_taken_for_counts_of_samples():
    assert imported("P1;T1;a.py:f:1 120\nP1;T1;a.py:g:2 97\n").report["samples"] == 0


@pytest.mark.parametrize("text, cause", [
    ("# mode: fast\n", 'line 2: the mode "fast" is not'),
    ("P1;T1;a.py:f:1 5\n", "line 2: a sample comes before any"),
    ("# mode: cpu\na.py:f:1 5\n", "line 3: a stack must start with its process and thread"),
    ("# mode: full\nP1;T1;a.py:f:1 5\n", "TIME,IDLE,MEMORY"),
])
def test_a_bad_file_of_austins_gets_its_cause(text, cause):
    Path("bad").write_text("# austin: 3.4.0\n" + text)
    assert cause in error_of("report", "bad")


# ---- callgrind ----

def test_callgrind_keeps_exact_totals_calls_and_lines():
    profile = sample("calls.callgrind")
    assert costs(profile.report) == {"hash": 600, "pay": 200, "browse": 150, "main": 50}
    assert costs(profile.report, "total") == {"hash": 600, "pay": 600, "browse": 350, "main": 1000}
    assert costs(profile.report, "calls") == {"hash": 12, "pay": 1, "browse": 2, "main": None}
    assert profile.function("hash")["module"] == "/lib/libhash.so"
    assert profile.function("browse")["lines"] == [
        {"file": "inline.h", "line": 5, "self": 50, "total": 50},
        {"line": 20, "self": 100, "total": 100}, {"line": 22, "self": 0, "total": 200}]
    callers = [(row["function"], row["line"], row["calls"], row["total"])
               for row in view(profile, "callers", "--function", "hash")
               if row["relation"] == "caller"]
    assert callers == [("pay", 33, 8, 400), ("browse", 22, 4, 200)]
    assert profile.warnings == "" and "stacks_are_estimated" not in profile.report
    assert profile.text().startswith("./shop --fast\nimported from callgrind; Ir: 1,000; other")


def test_callgrind_has_a_metric_for_each_event_and_formula():
    profile = sample("calls.callgrind")
    assert "it has Ir, Dr, Cost\n" in error_of("report", profile.path, "--metric", "samples")
    assert profile.json("--metric", "Dr")["total"] == 30
    assert costs(profile.json("--metric", "Cost"), "total")["pay"] == 800


def test_an_object_may_have_a_number_and_no_name():
    profile = imported("events: Ir\nfn=(1) main\n1 10\ncob=(8)\ncfn=(2) helper\ncalls=1 5\n1 20\n"
                       "ob=(8)\nfn=(2)\n5 20\n")
    assert costs(profile.report, "total") == {"main": 30, "helper": 20}


def test_the_tree_of_one_long_cycle_is_read_in_good_time():
    """Its estimated stacks are deep. To walk each from its root would outlast the harness."""
    size = 200_000
    text = "".join(f"fn=f{n}\n1 10\ncfn=f{(n + 1) % size}\ncalls=1 1\n1 {10 * (size - n)}\n"
                   f"cfn=f{(n * 7 + 3) % size}\ncalls=1 1\n1 5\n" for n in range(size))
    report = imported("events: Ir\n" + text).json("--view", "tree", "--top", 5)
    assert report["total"] == 10 * size and report["tree"][0]["function"] == "f0"


def test_inlined_lines_belong_to_the_enclosing_function():
    text = "events: Ir\nfl=a.c\nfn=f\n16 5\n* 1\nfi=x.h\n+2 3\nfe=a.c\n-1 1\n"
    assert costs(imported(text).report) == {"f": 10}


def test_callgrind_parts_add_up_in_the_declared_unit():
    profile = imported("part: 1\nthread: 1\nevents: Time_(10ns) Memory_(bytes)\nfn=(1) f\n1 5 7\n"
                       "part: 2\nthread: 2\nevents: Memory_(bytes) Time_(10ns)\nfn=(1)\n1 2000 3\n")
    assert profile.report["metric"] == {"name": "Time_(10ns)", "unit": "nanoseconds"}
    assert [row["total"] for row in view(profile, "threads")] == [50, 30]
    assert "2.01 kB" in profile.text("--metric", "Memory_(bytes)")


def test_xdebug_lists_each_call_and_may_not_name_the_callees_file():
    call = "fl=php:internal\nfn=php::strlen\n3 10 -8\n\n"
    profile = imported("==== NEW PROFILING FILE ====\nversion: 0.9.6\nevents: Time Memory\n\n"
                       + 3 * call + "fl=a.php\nfn={main}\n\nsummary: 99 0\n\n0 5 0\n"
                       + 3 * "cfn=php::strlen\ncalls=1 0 0\n3 10 0\n")
    assert costs(profile.report, "calls") == {"php::strlen": 3, "{main}": None}
    assert profile.report["layers"] == {"script": 5, "runtime": 30}


def test_direct_recursion_in_a_graph_counts_once():
    profile = imported("events: wall_time\nfl=a.rb\nfn=main\n1 1\n"
                       "cfl=a.rb\ncfn=f\ncalls=1 2\n1 30\n"
                       "fl=a.rb\nfn=f\n2 30\ncfl=a.rb\ncfn=f\ncalls=2 2\n3 30\n")
    assert costs(profile.report, "total") == {"main": 31, "f": 30}
    assert profile.function("f")["calls"] == 3 and profile.warnings == ""


def test_a_cycle_bounds_its_functions_totals_and_says_so():
    profile = imported("events: Ir\nfn=main\n1 50\ncfn=a\ncalls=1 1\n1 40\n"
                       "fn=a\n1 20\ncfn=b\ncalls=2 1\n1 40\nfn=b\n1 20\ncfn=a\ncalls=1 1\n1 20\n")
    assert costs(profile.report, "total") == {"main": 90, "a": 40, "b": 40}
    assert "upper bound" in profile.warnings
    assert stacks(profile) == {"main": 50, "main;a": 20, "main;a;b": 20}


def test_stacks_from_a_graph_are_labelled_an_estimate():
    profile = sample("calls.callgrind")
    assert stacks(profile) == {"main": 50, "main;browse": 150, "main;browse;hash": 200,
                               "main;pay": 200, "main;pay;hash": 400}
    assert "estimate" in profile.text("--view", "tree")
    assert "estimate" in seam("export", profile.path, "--format", "folded").stderr
    focused = profile.json("--focus", "pay")
    assert focused["total"] == 600 and focused["stacks_are_estimated"]


def test_an_estimate_stays_small_where_paths_multiply():
    levels = 40
    text = "events: Ir\n"
    for level in range(levels):
        for side in "ab":
            text += f"fn={side}{level}\n1 {2 ** 50 if level == levels - 1 else 0}\n"
            text += "".join(f"cfn={callee}{level + 1}\ncalls=1 1\n1 {2 ** 49}\n"
                            for callee in "ab" if level < levels - 1)
    report = imported(text).json("--focus", "a0", "--top", "1")
    assert report["total"] == 2 ** 50


def test_only_a_graph_needs_the_second_version_of_the_file():
    for name, version in ("stacks.folded", 1), ("calls.callgrind", 2):
        seam("export", SAMPLES / name, "--format", "seam", "-o", "saved.seam")
        assert struct.unpack_from("<I", Path("saved.seam").read_bytes(), 8) == (version,)


def test_a_stored_graph_of_the_second_version_opens():
    stored = Profile(TESTS / "profiles/version-2.seam")
    assert stored.report["total"] == 1000 and stored.function("hash")["calls"] == 12


@pytest.mark.parametrize("name, version", [("saved-2.seam", 2), ("version-1-code.seam", 1)])
def test_a_stored_file_keeps_its_generated_code_and_measures(name, version):
    stored = Profile(TESTS / "profiles" / name)
    assert struct.unpack_from("<I", stored.path.read_bytes(), 8) == (version,)
    assert stored.report["layers"] == {"jit": 31_856_000}
    assert [line["line"] for line in stored.function("spin")["lines"]] == [4]
    listing = seam("annotate", stored.path, "spin", "--level", "asm").stdout
    assert "baseline, 11 bytes" in listing and "dec rdi" in " ".join(listing.split())
    measures = stored.json("--view", "measures")["measures"]
    assert {row["name"]: row.get("total", row.get("last")) for row in measures} == {
        "collection": 2_000_000, "bailouts": 7, "heap bytes": 4096}


@pytest.mark.parametrize("size", [4096, 3 << 20])
def test_a_file_that_ends_where_a_page_does_is_read_to_its_last_digit(size):
    head, function = "creator: test\nevents: Ir\n", "fn=f\n" + "#" * 1000 + "\n1 2\n"
    count = size // len(function) - 1
    Path("whole").write_text(head + (function * count + "1 345").rjust(size - len(head), "\n"))
    assert Profile("whole").report["total"] == 2 * count + 345


def test_callgrinds_numbers_may_have_any_length():
    costs = [int("9081726354" * 2) // 10 ** digits for digits in range(2, 20)]
    lines = "".join(f"{line} {cost}\n*\t0x{cost:x} \n" for line, cost in enumerate(costs, 1))
    rows = imported("events: Ir\nfl=f.c\nfn=f\n" + lines).function("f")["lines"]
    assert {row["line"]: row["self"] for row in rows} == {
        line: 2 * cost for line, cost in enumerate(costs, 1)}


@pytest.mark.parametrize("seed", range(4))
def test_a_summary_is_the_same_whether_or_not_it_has_kept_every_line(seed):
    """Functions come again, in other threads too, and inlined lines collide in their last bits."""
    pick = random.Random(seed).randrange
    lines = ["positions: instr line", "events: Ir Dr"]
    for _ in range(400):
        lines += [f"fl=dir{pick(2)}/a.c", f"fn=f{pick(20 + 300 * seed)}"]
        for _ in range(pick(30)):
            lines += [[f"fi=dir{pick(9)}/a.c"], [f"thread: {pick(2)}"], [], [], [], [],
                      [f"cfn=f{pick(100)}", "calls=1 0x10 1"]][pick(7)]
            lines += [f"+{pick(9)} {pick(4) + 1024 * pick(2)} {pick(2 ** pick(30, 33))} {pick(9)}"]
    profile = imported("\n".join(lines))
    for options in [], ["--top", "3"], ["--view", "flat"]:
        assert profile.text(*options) == profile.text("--metric", "Ir", *options)


def test_a_name_may_be_made_of_the_numbers_of_others():
    names = "events: Ir\nfn=(1) main\nfn=(2) f\n"
    assert costs(imported(names + "fn=(3) (2)'2'(1)\n1 5\n").report) == {"f'2'main": 5}
    Path("bomb").write_text(names + "".join(f"fn=({n + 1}) ({n})'({n})\n" for n in range(2, 60)))
    assert "names expand to more than the limit of 256 MiB" in error_of("report", "bomb")


def test_text_above_json_is_named_as_the_fault():
    Path("titled").write_text("Done.\n" + (SAMPLES / "nodes.cpuprofile").read_text())
    assert "remove what comes before line 2" in error_of("report", "titled")


def test_an_imported_command_is_shown_as_its_file_gives_it():
    assert imported("cmd: lua -e f(1, 2)\nevents: Ir\n").text().startswith("lua -e f(1, 2)\n")


def test_an_error_among_plain_lines_of_costs_has_its_own_line_number():
    Path("bad").write_text("events: Ir\nfn=f\n" + "+1 5\n" * 7 + "+1 5 5\n+1 5\n")
    assert "at line 10: it has more costs than events" in error_of("report", "bad")


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
def test_valgrinds_own_output_adds_up_to_its_total():
    run("valgrind", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes",
        "--callgrind-out-file=out", "true")
    profile = Profile("out")
    assert profile.report["total"] == int(Path("out").read_text().split("totals:")[1])
    assert max(costs(profile.report, "total").values()) > 0.99 * profile.report["total"]


# ---- pprof ----

def test_pprof_has_inlining_labels_and_every_sample_type():
    profile = imported(gzip.compress(pprof()))
    assert profile.report["metric"] == {"name": "cpu", "unit": "nanoseconds"}
    assert profile.report["samples"] == 5
    assert stacks(profile) == {"main;outer;inlined": 30_000_000, "main;0x4010": 20_000_000}
    assert profile.function("inlined")["lines"][0]["line"] == 31
    assert [row["thread"] for row in view(profile, "threads")] == ["user=ann", "(no labels)"]
    assert profile.json("--metric", "samples", "--thread", "user=ann")["total"] == 3


def test_pprof_may_name_its_default_type():
    assert imported(pprof() + field(14, 1)).report["metric"]["name"] == "samples"


# ---- perf script ----

def test_perf_script_counts_every_sample_whatever_the_names():
    profile = sample("samples.perf")
    assert stacks(profile) == {"main": 1, "main;run(int, char (*)[2]);step;do_read": 1,
                               "[unknown];LWorker\\x3b.call": 1}
    assert profile.report["layers"] == {"native": 1, "kernel": 1, "jit": 1}
    assert profile.function("main")["module"] == "/opt/my app (old)/bin"
    assert profile.function("main")["lines"] == [
        {"file": "main.c", "line": 4, "self": 1, "total": 1}]
    assert [(row["thread"], row["pid"], row["tid"]) for row in view(profile, "threads")] == [
        ("Web Content", 11, 12), ("a [1] 2: b", 11, 13)]
    assert profile.json("--metric", "cpu", "--from", "1ms")["total"] == 500_000
    assert profile.json("--metric", "page-faults-period")["total"] == 7


@pytest.mark.parametrize("name", ["w: 1.5: x", "# 1", "+ 2.5: a", "7 8"])
def test_a_threads_name_may_look_like_any_part_of_a_line(name):
    profile = imported("".join(f"{command} 17904   760.00{n}000:    1001001 cpu-clock: \n"
                               "\t    1170 go+0x37 (/x/app)\n\n"
                               for n, command in enumerate([name, "worker", name])))
    assert stacks(profile) == {"go": 3} and "2.00 ms elapsed" in profile.text()


def test_perf_script_without_call_chains_or_times():
    flat = imported("   dd 5 1.5: 10 cycles:  ab f+0x1 (/bin/dd)\n"
                    "   dd 5 1.6: 30 cycles:  ac g (/bin/dd)")
    assert stacks(flat, "--metric", "cycles-period") == {"f": 10, "g": 30}
    assert "unequal periods" in flat.warnings
    assert stacks(imported("dd 5\n\tab f\n\tcd main\n\ndd 5\n\n")) == {"main;f": 1, "(no stack)": 1}


# ---- JSON ----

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


# ---- gperftools ----

@pytest.mark.parametrize("layout", ["<Q", "<I", ">Q", ">I"])
def test_gperftools_in_each_machines_words(layout):
    maps = "1000-2000 r-xp 0 0:0 7 /no/app"
    profile = imported(gperftools([(3, [0x1010, 0x1021])], maps, layout))
    assert stacks(profile) == {"0x1020;0x1010": 30_000_000}
    assert profile.function("0x1010")["module"] == "/no/app"


def test_addresses_are_named_only_from_the_very_file_that_was_profiled():
    program = Path(shutil.copy2(PROGRAMS / "answers", "app")).absolute()
    symbols = subprocess.check_output(["nm", program], text=True).splitlines()
    (main,) = (int(line.split()[0], 16) for line in symbols if line.endswith(" T main"))
    inode = program.stat().st_ino

    def names(number):
        maps = f"100000-200000 r-xp 0 0:0 {number} {program}"
        return list(stacks(imported(gperftools([(1, [0x100001 + main])], maps))))

    assert names(inode) == ["main"]
    assert names(inode + 1) == [hex(0x100001 + main)]
    os.utime(program, (2 ** 32, 2 ** 32))
    assert names(inode) == [hex(0x100001 + main)]


def test_a_window_needs_a_timeline():
    assert "has none" in error_of("report", SAMPLES / "stacks.folded", "--from", "1s")
