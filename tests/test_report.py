"""Views, filters and exports of one saved profile, so nothing here depends on timing."""

import csv
import io
import os
import pty
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from harness import SEAM, TESTS, Profile, error_of, record, run, seam

# `seam record -- lua5.4 layers.lua`, as format version 1 saved it. It must open in every release.
SAVED = Profile(TESTS / "profiles/version-1.seam")
VIEWS = ["mine", "packages", "summary", "flat", "tree", "callers", "lines", "layers", "threads"]


def csv_rows(*options):
    return list(csv.DictReader(io.StringIO(SAVED.text("--format", "csv", *options))))


def folded_totals():
    totals = Counter()
    for frames, value in SAVED.stacks:
        totals.update(dict.fromkeys(frames, value))
    return totals


@pytest.mark.parametrize("view", VIEWS)
def test_text_is_as_it_was_reviewed(view):
    """Set SEAM_UPDATE=1 to write the expected files anew."""
    shutil.copy(SAVED.path, "profile.seam")  # so that the summary names no path
    expected = TESTS / f"profiles/{view}.txt"
    text = Profile("profile.seam").text("--view", view, env={**os.environ, "COLUMNS": "100"})
    if os.environ.get("SEAM_UPDATE"):
        expected.write_text(text, encoding="utf-8")
    assert text == expected.read_text(encoding="utf-8")


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("width", [30, 60, 80])
def test_text_fits_the_terminal(view, width):
    text = SAVED.text("--view", view, "--vm", env={**os.environ, "COLUMNS": str(width)})
    assert max(len(line) for line in text.splitlines()) <= width


@pytest.mark.parametrize("variables, is_colored", [
    ({}, True), ({"NO_COLOR": "1"}, False), ({"NO_COLOR": ""}, True), ({"TERM": "dumb"}, False)])
def test_a_terminal_gets_colour_unless_it_is_unwanted(variables, is_colored):
    ours, theirs = pty.openpty()
    subprocess.run([SEAM, "report", SAVED.path, "--view", "layers"], stdout=theirs, check=True,
                   env={**os.environ, "TERM": "xterm", **variables})
    assert (b"\033[" in os.read(ours, 65536)) == is_colored
    os.close(ours)
    os.close(theirs)


def test_json_agrees_with_the_folded_stacks():
    report = SAVED.report
    assert report["metric"] == {"name": "cpu", "unit": "nanoseconds"}
    assert {row["label"]: row["total"] for row in report["functions"]} == folded_totals()
    assert report["total"] == sum(report["layers"].values())
    assert report["total"] == sum(row["self"] for row in report["functions"])
    assert report["total"] == sum(value for _, value in SAVED.stacks)
    fib = SAVED.function("fib")
    assert (fib["file"], fib["line"], fib["layer"]) == ("layers.lua", 2, "script")
    assert fib["self"] == sum(row["self"] for row in fib["lines"])
    assert fib["self"] == sum(row["self"] for row in fib["bytecodes"])
    assert "calls" not in fib and "file" not in SAVED.function("table.sort")


def test_the_rest_makes_up_the_whole():
    *top, rest = csv_rows("--view", "flat", "--top", 3)
    assert len(top) == 3
    assert rest["function"] == f"the rest ({len(SAVED.report['functions']) - 3} functions)"
    assert sum(int(row["self"]) for row in [*top, rest]) == SAVED.report["total"]
    assert rest["cumulative_percent"] == "100.00"
    assert len(SAVED.json("--top", 3)["functions"]) == 3


def test_the_margin_of_error_is_the_binomial_one_for_equal_weights():
    count = SAVED.report["samples"]
    row = csv_rows("--view", "flat", "--metric", "samples")[0]
    share = int(row["self"]) / count
    assert float(row["margin_percent"]) == pytest.approx(
        196 * (share * (1 - share) / count) ** 0.5, abs=0.006)


@pytest.mark.parametrize("key, order", [
    ("self", lambda row: -int(row["self"])),
    ("total", lambda row: -int(row["total"])),
    ("name", lambda row: row["function"]),
])
def test_sorting(key, order):
    keys = [order(row) for row in csv_rows("--view", "flat", "--sort", key)]
    assert keys == sorted(keys)


def test_each_node_of_the_tree_is_its_self_and_its_children():
    owed = [SAVED.report["total"]]
    for row in SAVED.json("--view", "tree")["tree"]:
        assert not any(owed[row["depth"] + 1:])
        owed[row["depth"]:] = [owed[row["depth"]] - row["total"], row["total"] - row["self"]]
    assert not any(owed)


def test_callers_name_the_calling_line():
    rows = SAVED.json("--view", "callers", "--function", "table.sort")["callers"]
    relations = {(row["relation"], row.get("function"), row.get("line")) for row in rows}
    assert {("caller", "sorting", 22), ("callee", "before", 17)} <= relations


def test_filters_split_the_whole():
    def total(*options):
        return SAVED.json(*options)["total"]

    assert total("--focus", "sorting") == folded_totals()["sorting"]
    pattern = "^(sort|match)ing$"
    assert total("--focus", pattern) + total("--exclude", pattern) == total()
    assert total("--layer", "gc,kernel") == sum(SAVED.report["layers"][x] for x in ("gc", "kernel"))
    assert 0 < total("--to", "0.5") == total() - total("--from", "500ms") < total()
    (thread,) = SAVED.json("--view", "threads")["threads"]
    assert total("--thread", thread["tid"]) == total("--thread", "lua5.4") == total()


def test_function_lists_only_matches_and_keeps_the_shares():
    report = SAVED.json("--function", r"^(string|table)\.(gsub|sort)")
    assert {row["name"] for row in report["functions"]} == {"gsub", "sort"}
    assert report["total"] == SAVED.report["total"]
    assert SAVED.json("--view", "tree", "--function", "sorting")["tree"][0]["function"] == "sorting"


def test_few_samples_get_a_warning():
    assert "too few to trust" in SAVED.text("--to", "80ms")
    assert "warning" not in SAVED.text()


def annotate(*options):
    seam("export", SAVED.path, "--format", "callgrind", "-o", "callgrind.out")
    result = run("callgrind_annotate", "--threshold=100", *options, "callgrind.out")
    assert result.stderr == ""
    return result.stdout


@pytest.mark.parametrize("option, field",
                         [("--inclusive=no", "self"), ("--inclusive=yes", "total")])
def test_callgrind_annotate_finds_the_same_costs(option, field):
    rows = re.findall(r"^ *([\d,]+) \(.*?%\)  [^:\n]*:(.*?)(?: \[.*\])?$",
                      annotate("--auto=no", option), re.MULTILINE)
    assert {name: int(cost.replace(",", "")) for cost, name in rows} == \
        {row["label"]: row[field] for row in SAVED.report["functions"] if row[field]}


def test_callgrind_annotate_finds_the_same_lines():
    Path("layers.lua").write_text((TESTS / "scripts/layers.lua").read_text())
    (line,) = (row for row in SAVED.function("hot_line")["lines"] if row["line"] == 13)
    assert re.search(rf"{line['self']:,} \(.*%\) +x = \(\(\(", annotate("--auto=yes"))


@pytest.mark.parametrize("damage, cause", [
    (lambda data: b"", "is empty"),
    (lambda data: data[:5], "is cut short"),
    (lambda data: data[:len(data) // 2], "cut short"),
    (lambda data: data[:2000] + bytes([data[2000] ^ 1]) + data[2001:], "is damaged"),
    (lambda data: data + b"more", "stray bytes"),
    (lambda data: data[:8] + b"\x7f" + data[9:], "from a newer Seam"),
    (lambda data: b"hello\n", "not a profile"),
])
def test_a_bad_profile_gets_its_cause(damage, cause):
    Path("bad.seam").write_bytes(damage(SAVED.path.read_bytes()))
    message = error_of("report", "bad.seam")
    assert message.startswith("seam: bad.seam ") and cause in message


def test_a_file_past_the_limit_is_refused_unread():
    with open("huge.seam", "wb") as file:
        file.truncate(2 << 30)
    assert "limit of 1024 MiB" in error_of("report", "huge.seam")


def test_the_tree_of_a_script_passes_over_its_commands_frames_without_source():
    profile = record("bash", "-c", "sleep 0.3; true")
    # On a busy machine, other stacks would be large enough to branch off and break the stretch.
    tree = ["--view", "tree", "--focus", "wait:clock_nanosleep"]
    text = profile.text(*tree)
    assert re.search(r"\(\d+ frames without source\)", text)
    assert "wait:clock_nanosleep" in text
    assert "frames without source" not in profile.text(*tree, "--top", "0")


def test_counted_calls_have_their_wall_time_where_that_is_the_metric():
    Path("naps.sh").write_text("nap() { sleep 0.1; }\nnap\nnap\n")
    profile = record("bash", "naps.sh", options=["--calls"])
    (nap,) = [row for row in profile.json("--view", "scopes")["scopes"] if row["count"] == 2]
    assert nap["time"] > 140e6
