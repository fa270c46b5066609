"""Files of callgrind and Xdebug, against answers worked out from the format's specification."""

import random
import shutil
import struct
from pathlib import Path

import pytest

from harness import TESTS, Profile, error_of, run, seam
from samples import SAMPLES, costs, imported, sample, stacks, view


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
