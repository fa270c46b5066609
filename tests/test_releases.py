"""What a release promised still holds: its symbols, programs, profiles, flags and JSON fields.

Each folder in releases/ has what that release's own build gave, and never changes.
docs/internals/testing.md says how to add one.
"""

import gzip
import json
import re
import struct
from itertools import product
from pathlib import Path

import pytest

from harness import (BUILD, MILLISECOND, PROGRAMS, SEAM, TESTS, Profile, about, error_of, record,
                     run, seam)
from releases.headers import Header, assertions
from releases.options import words_of_help
from test_wall import waited

ROOT = TESTS.parent
RELEASES = sorted(TESTS.glob("releases/[0-9]*"))
FIRST = TESTS / "releases/0.1"


def defined(library, option="--dynamic"):
    """Each symbol, and its version if it has one."""
    rows = re.findall(r"^\w+ [^A] ([^@\s]+)(?:@@(\S+))?$",
                      run("nm", option, "--defined-only", library).stdout, re.MULTILINE)
    return dict(rows)


def listed():
    script = (ROOT / "src/recorder/library/seam.map").read_text()
    return {name: version for version, names in re.findall(r"(SEAM_[\d.]+) \{(.*?)\}", script, re.S)
            for name in re.findall(r"(seam_\w+);", names)}


def test_the_list_of_symbols_is_what_the_headers_declare():
    headers = "".join(path.read_text() for path in (ROOT / "include/seam").glob("*.h"))
    declared = re.findall(r"^(?:extern )?SEAM_API [^;(]*\b(seam_\w+)", headers, re.MULTILINE)
    assert sorted(declared) == sorted(listed()), "src/recorder/library/seam.map must list them"


def test_the_shared_library_exports_the_list_and_no_more():
    assert defined(BUILD / "libseam.so") == listed()
    assert "soname: [libseam.so.0]" in run("readelf", "--dynamic", BUILD / "libseam.so").stdout


def test_the_static_library_has_the_list_and_no_name_that_could_clash():
    names = set(defined(BUILD / "libseam.a", "--extern-only"))
    assert names >= set(listed()) and [name for name in names if not name.startswith("seam_")] == []


@pytest.mark.parametrize("recorder", ["libseam-preload.so", "libseam-preload-alloc.so"])
def test_the_recorder_can_stand_in_for_every_symbol(recorder):
    assert set(defined(BUILD / recorder)) >= set(listed())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_released_list_of_symbols_has_not_changed(release):
    version = f"SEAM_{release.name}"
    added = [name for name, its_version in listed().items() if its_version == version]
    assert sorted(added) == sorted((release / "symbols.txt").read_text().split())


# ---- Source code ----


@pytest.mark.parametrize("defines", [[], ["-DSEAM_DISABLE"]], ids=["enabled", "disabled"])
@pytest.mark.parametrize("path", sorted(TESTS.glob("releases/*/seam/*.h")),
                         ids=lambda path: f"{path.parts[-3]}-{path.name}")
def test_a_released_headers_names_types_and_layouts_hold(path, defines):
    old = Header(path.parent.parent, path.name, defines)
    new = Header(ROOT / "include", path.name, defines)
    assert {"SeamOptions", "SeamFigures"} <= set(old.structs)
    assert {name: new.macros.get(name) for name in old.macros} == old.macros
    run("gcc", "-fsyntax-only", "-Werror", f"-I{ROOT}/include", *defines, "-xc", "-",
        input=assertions(old, new))


# ---- Programs ----


def link_without_versions(archive, folder):
    """The first release's library had no versions of symbols."""
    run("gcc", "-shared", "-Wl,-soname,libseam.so.0", "-Wl,--whole-archive", BUILD / "libseam.a",
        "-Wl,--no-whole-archive", "-o", folder / "libseam.so")
    return [archive, f"-L{folder}", "-lseam"]


class Program:
    """A release's program with today's library, and what program.json expects of it."""

    def __init__(self, release, linking, folder):
        self.path = folder / "program"
        self.expected = json.loads((release / "program.json").read_text())
        archive = PROGRAMS / f"librelease_{release.name}.a"
        if linking == "unversioned":
            inputs = link_without_versions(archive, folder)
        elif linking == "recompiled":
            inputs = ["-O2", "-g", "-Wall", "-Werror", f"-I{ROOT}/include", release / "program.c",
                      BUILD / "libseam.so"]
        else:
            inputs = [archive, BUILD / ("libseam.a" if linking == "static" else "libseam.so")]
        run("gcc", *inputs, f"-Wl,-rpath,{BUILD}", "-o", self.path)
        has_versions = "SEAM_" in run("readelf", "--version-info", self.path).stdout
        assert has_versions == (linking in ("shared", "recompiled"))

    def check(self, profile):
        expected = self.expected
        assert profile.result.stdout == expected["output"]
        assert [row for row in expected["table"] if row not in profile.result.stderr] == []
        report = profile.json("--metric", "cpu", "--view", "measures")
        functions = {row["label"]: row for row in report["functions"]}
        assert set(report["layers"]) >= set(expected["layers"])
        for function, calls in expected["calls"].items():
            assert functions[function]["calls"] == calls
        for function, line in expected["lines"].items():
            assert line in [row["line"] for row in functions[function]["lines"]]
        assert {row["name"] for row in report["measures"]} >= set(expected["measures"])
        for stack, milliseconds in expected["milliseconds"]["cpu"].items():
            assert amount(profile, "cpu", stack) / MILLISECOND == about(milliseconds), stack


def amount(profile, metric, stack):
    """The metric's sum over the stacks that have these frames in this order."""
    def holds(frames):
        rest = iter(frames)
        return all(name in rest for name in stack.split(";"))

    return sum(value for frames, value in profile.folded("--metric", metric) if holds(frames))


@pytest.fixture(scope="module", ids=lambda case: f"{case[0].name}-{case[1]}",
                params=product(RELEASES, ["shared", "static", "unversioned", "recompiled"]))
def program(request, tmp_path_factory):
    return Program(*request.param, tmp_path_factory.mktemp("release"))


def test_a_released_program_works_alone(program):
    program.check(Profile("saved.seam", run(program.path)))


def test_a_released_program_works_on_the_wall_clock(program):
    profile = record(program.path, options=["--clock", "wall"])
    program.check(profile)
    for stack, milliseconds in program.expected["milliseconds"]["wall"].items():
        assert amount(profile, "wall", stack) / MILLISECOND == waited(milliseconds), stack


def test_a_released_program_works_on_the_cpu_clock_with_its_allocations(program):
    sizes = program.expected["bytes"]
    profile = record(program.path, options=["--alloc", "--hz", 1000] if sizes else [])
    program.check(profile)
    for metric, stacks in sizes.items():
        for stack, size in stacks.items():
            assert amount(profile, metric, stack) == pytest.approx(size, rel=0.3), stack


# ---- Profiles, JSON and options ----


def as_far_as(new, old):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict):
        return {key: as_far_as(new[key], old[key]) for key in old if key in new}
    if isinstance(old, list):
        return [as_far_as(*pair) for pair in zip(new, old)] + new[len(old):]
    return new


def assert_same(answer, expected, question):
    for scope in expected.get("scopes", []):
        if scope.get("clock") == "sampled":  # until 0.2, wrongly shares of the elapsed time
            del scope["total_percent"], scope["average_percent"]
    assert as_far_as(answer, expected) == expected, question


@pytest.mark.parametrize("answers", sorted(TESTS.glob("releases/*/*.jsonl.gz")),
                         ids=lambda path: f"{path.parent.name}-{path.name.split('.')[0]}")
def test_a_released_profile_gives_the_answers_that_it_gave_then(answers):
    """Each line has the arguments of a command, and the JSON or the stacks that it printed."""
    questions = [json.loads(line) for line in gzip.decompress(answers.read_bytes()).splitlines()]
    assert questions
    for arguments, expected in questions:
        text = seam(*arguments, cwd=answers.parent).stdout
        if isinstance(expected, str):
            assert sorted(text.splitlines()) == sorted(expected.splitlines()), arguments
        else:
            answer = json.loads(text)
            # Warnings are sentences for people, so only the field is promised.
            if expected.pop("warnings", None) is not None:
                assert isinstance(answer["warnings"], list)
            assert_same(answer, expected, arguments)


@pytest.mark.parametrize("options", sorted(TESTS.glob("releases/*/options.txt")),
                         ids=lambda path: path.parent.name)
def test_a_releases_commands_options_views_and_formats_remain(options):
    assert set(options.read_text().splitlines()) <= set(words_of_help(SEAM))


@pytest.mark.parametrize("path", sorted(FIRST.glob("*.seam")), ids=lambda path: path.stem)
def test_the_first_releases_profiles_give_the_json_that_they_gave_then(path):
    report = {}
    for view in "tree", "callers", "lines", "threads", "scopes", "measures":
        report |= Profile(path).json("--top", 4, "--view", view)
    assert_same(report, json.loads(path.with_suffix(".json").read_text()), path.name)


def test_the_first_releases_options_for_recording_work():
    seam("record", "-q", "--quiet", "-o", "a", "--output", "b", "--hz", 10000, "--calls", "--clock",
         "cpu", "--timer", "perf", "--timer", "auto", "--timer", "posix", "--no-source",
         "--debuginfod", "--buffer", 65536, "--", "/bin/true", env={})
    recording = Profile("b").report["recording"]
    assert (recording["timer"], recording["requested_rate"]) == ("posix", 10000)


def each(option, values):
    """The last one counts, but all must parse."""
    return [word for value in values.split() for word in (option, value)]


@pytest.mark.parametrize("arguments, start", [
    (["report", *each("--view", "summary tree callers lines layers threads scopes measures flat"),
      *each("--sort", "total name file calls volume self"), *each("--format", "text json csv"),
      "--top", 1], "self"),
    (["export", *each("--format", "seam callgrind folded"), "-o", "-", "--output", "-"], "_start"),
], ids=["report", "export"])
def test_the_first_releases_options_for_reading_work(arguments, start):
    text = seam(*arguments, FIRST / "scopes.seam", "--metric", "samples", "--vm", "--focus", "burn",
                "--exclude", "Old.walked", "--thread", "program", "--from", "1ms", "--to", "2m",
                "--layer", "script,jit,runtime,gc,compiler,native,kernel,wait").stdout
    assert text.startswith(start) and "burn" in text and "walked" not in text


@pytest.mark.parametrize("kind", ["version", "saved"])
def test_a_file_of_every_format_version_is_kept_and_opens(kind):
    def with_version(data, number):
        return data[:8] + struct.pack("<I", number) + data[12:]

    kept = [TESTS / f"profiles/{kind}-{number}.seam"
            for number in range(1, 1 + len(list(TESTS.glob(f"profiles/{kind}-?.seam"))))]
    for number, path in enumerate(kept, 1):
        assert path.read_bytes() == with_version(path.read_bytes(), number)
        assert Profile(path).report["total"] > 0
    Path("next.seam").write_bytes(with_version(kept[-1].read_bytes(), len(kept) + 1))
    assert "newer" in error_of("report", "next.seam")
