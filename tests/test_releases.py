"""What a release promised still holds: its symbols, programs, profiles, flags and JSON fields.

Each folder in releases/ has what that release's own build gave, and never changes.
"""

import json
import re
import struct
from pathlib import Path

import pytest

from harness import BUILD, PROGRAMS, TESTS, Profile, error_of, record, run, seam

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


@pytest.fixture(scope="module")
def first_program(tmp_path_factory):
    """Linked as it was then, to a library whose symbols had no versions, but run with today's."""
    folder = tmp_path_factory.mktemp("first")
    run("gcc", "-shared", "-Wl,-soname,libseam.so.0", "-Wl,--whole-archive", BUILD / "libseam.a",
        "-Wl,--no-whole-archive", "-o", folder / "libseam.so")
    run("gcc", PROGRAMS / "libfirst_program.a", f"-L{folder}", "-lseam",
        f"-Wl,-rpath,{BUILD}", "-o", folder / "program")
    assert "SEAM_" not in run("readelf", "--version-info", folder / "program").stdout
    return folder / "program"


@pytest.mark.parametrize("is_recorded", [False, True], ids=["alone", "recorded"])
def test_a_program_built_for_the_first_release_works(first_program, is_recorded):
    profile = record(first_program) if is_recorded else Profile("saved.seam", run(first_program))
    assert profile.result.stdout == "1000 calls, volume 3000\n"
    assert "lexer/next" in profile.result.stderr and "the rest (3)" in profile.result.stderr
    assert profile.function("collect")["calls"] == 1 and profile.report["layers"]["gc"] > 0
    for function, line in ("Old.watched", 12), ("Old.walked", 21):
        assert line in [row["line"] for row in profile.function(function)["lines"]]
    measures = profile.json("--view", "measures")["measures"]
    assert {row["name"] for row in measures} >= {"bytes", "depth", "flush", "version"}


def as_far_as(new, old):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict):
        return {key: as_far_as(new[key], old[key]) for key in old if key in new}
    if isinstance(old, list):
        return [as_far_as(*pair) for pair in zip(new, old)] + new[len(old):]
    return new


@pytest.mark.parametrize("answers", sorted(TESTS.glob("releases/*/*.json")),
                         ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_released_profile_gives_the_json_that_it_gave_then(answers):
    report = {}
    for view in "tree", "callers", "lines", "threads", "scopes", "measures":
        report |= Profile(answers.with_suffix(".seam")).json("--top", 4, "--view", view)
    expected = json.loads(answers.read_text())
    for scope in expected["scopes"]:
        if scope.get("clock") == "sampled":  # these were wrongly shares of the elapsed time
            del scope["total_percent"], scope["average_percent"]
    assert as_far_as(report, expected) == expected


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
