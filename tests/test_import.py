"""What holds for all of other tools' formats, and the small ones, each by its specification."""

import csv
import gzip
import json
import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, Profile, error_of, seam
from samples import SAMPLES, costs, field, gperftools, imported, pprof, sample, stacks, view

CORPUS = os.environ.get("SEAM_CORPUS")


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
