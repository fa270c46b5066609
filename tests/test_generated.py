"""Generated code gets the name that held at each sample's time, whoever announced it."""

import csv
import os
import shutil
import struct
from pathlib import Path

import pytest
from harness import BUILD, PROGRAMS, TESTS, Profile, about, record, run

GENERATOR = PROGRAMS / "generator"
VM = BUILD / "examples/vm/vm"
PHASES = TESTS.parent / "examples/vm/phases.lisp"


def generate(case, how, *more):
    """`alone` is the API in a program that profiles itself."""
    if how == "alone":
        environment = os.environ | {"SEAM_PROFILE": "own.seam"}
        return Profile("own.seam", run(GENERATOR, case, "api", *more, env=environment))
    profile = record(GENERATOR, case, how, *more)
    for path in profile.result.stdout.split():
        Path(path).unlink()
    return profile


def measures(profile):
    rows = csv.DictReader(profile.text("--view", "measures", "--format", "csv").splitlines())
    return {row["name"]: row for row in rows}


@pytest.mark.parametrize("how", ["api", "alone", "map", "dump"])
def test_code_that_reuses_an_address_has_its_own_samples(how):
    profile = generate("reuse", how)
    assert profile.time("main", "spin", "first tenant") == about(100)
    assert profile.time("main", "spin", "second tenant") == about(200)
    assert profile.layer_share("jit") > 0.8
    assert "cut short" not in profile.warnings


@pytest.mark.parametrize("how", ["api", "alone", "dump"])
def test_moved_code_takes_its_name_and_lines_along(how):
    profile = generate("moving", how)
    assert profile.time("stayer") == about(100)
    assert profile.time("mover") == about(200)
    assert profile.time("(generated code)") == about(100)
    mover = profile.function("mover")
    lines = {row["line"]: row["self"] for row in mover["lines"]}
    assert mover["file"] == "made.src" and lines[7] > 0.9 * mover["self"]


def test_code_that_nothing_has_named_keeps_its_addresses():
    def times(function):
        rows = profile.json("--view", "addresses", "--bucket", "1", "--function", function)
        return {row["address"]: row["self"] / 1e6 for row in rows["addresses"]}

    profile = generate("moving", "api")
    unnamed = times("(generated code)")
    assert sum(unnamed.values()) == about(100)
    # The same bytes ran there under a name before they moved.
    assert max(unnamed, key=unnamed.get) in times("mover")


@pytest.mark.parametrize("how", ["api", "map", "dump"])
def test_a_forked_child_keeps_the_code_that_its_parent_had(how):
    profile = generate("forking", how)
    assert profile.time("inherited") == about(200)
    assert profile.time("parents own") == about(100)


def test_late_code_takes_earlier_samples_and_shows_what_it_inlined():
    profile = generate("inlining", "api")
    assert profile.time("spin", "outer", "inner") == about(200)
    assert profile.time("(generated code)") == about(100)
    assert [row["offset"] for row in profile.function("inner")["bytecodes"]] == [2]
    assert max(profile.function("outer")["lines"], key=lambda row: row["total"])["line"] == 3


def test_a_runtimes_unwinder_gets_through_code_without_a_frame_pointer():
    assert generate("own_unwinder", "api").time("main", "spin", "frameless", "leaf") == about(200)


@pytest.mark.parametrize("how, damage, goes_on, message", [
    ("map", b"7f00 2", False, "is cut short in line 2"),
    ("map", b"\r\n\nnonsense\n-5 10 x\n", True, "on line 4"),
    ("dump", b"\0\0\0", False, "is cut short in the record at offset"),
    ("dump", struct.pack("IIQ", 0, 1 << 30, 0), False, "is cut short"),
    ("dump", struct.pack("IIQ", 0, 0, 0), False, "is malformed from offset"),
    ("dump", struct.pack("IIQ", 0, 64, 0) + b"x" * 48, True, "has a malformed record at offset"),
])
def test_a_damaged_file_gives_what_is_whole_and_a_warning(how, damage, goes_on, message):
    profile = generate("damaged", how, damage.hex(), *["more"] * goes_on)
    assert message in profile.warnings
    assert profile.time("before") == about(100)
    assert profile.time("after") == (about(100) if goes_on else 0)


def test_many_functions_are_all_found():
    profile = generate("many", "dump", "20000")
    names = {row["name"] for row in profile.report["functions"] if row["layer"] == "jit"}
    assert len(names) >= 20 and names <= {f"function_{i * 400}" for i in range(50)}


@pytest.mark.parametrize("how", ["api", "alone"])
def test_measures_that_are_sent_one_by_one_add_up(how):
    rows = measures(generate("measures", how))
    assert [rows["sweep"][key] for key in ("count", "total", "largest")] == ["3", "6000", "3000"]
    assert rows["bailouts"]["count"] == "6"
    assert (rows["heap bytes"]["largest"], rows["heap bytes"]["last"]) == ("900", "300")


def test_the_example_jit_keeps_its_names_through_compactions():
    profile = record(VM, "--jit", "400", PHASES)
    assert profile.result.stdout == run(VM, PHASES).stdout
    assert int(measures(profile)["code compaction"]["count"]) >= 40
    assert profile.layer_share("jit") > 0.2 and profile.time("(generated code)") == 0
    times = [profile.function(name)["total"] for name in ("once", "twice", "thrice")]
    assert [6 * time / sum(times) for time in times] == pytest.approx([1, 2, 3], abs=0.45)
    assert [profile.function(name)["calls"] for name in ("once", "twice")] == [2000, 4000]


@pytest.mark.parametrize("name, is_mapped, warning", [
    ("beam.smp", False, "Erlang's functions have no names. Set ERL_FLAGS="),
    ("beam.smp", True, ""),
    ("libR.so", True, "R has native stacks only"),
    ("libRmath.so", True, "")])
def test_a_runtime_that_has_no_adapter_is_named_with_what_to_do(name, is_mapped, warning):
    shutil.copy(GENERATOR, name)
    profile = record(f"./{name}", "reuse", "map" if is_mapped else "nothing")
    for path in profile.result.stdout.split():
        Path(path).unlink()
    assert warning in profile.warnings
    assert ("stacks only" in profile.warnings or "no names" in profile.warnings) == bool(warning)
