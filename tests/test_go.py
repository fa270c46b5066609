"""Go has names and whole stacks, from each release and each way of linking."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from harness import MILLISECOND, TESTS, Between, about, record, run
from runtimes import others

SOURCES = TESTS / "go"
STRIPPED = "-ldflags=-s -w"


@pytest.fixture(params=["go", *others("go")])
def build(request):
    """Builds with each Go in turn."""
    if not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")

    def build(*words, cgo="0"):
        words = [SOURCES / word if word.endswith(".go") else word for word in words]
        run(request.param, "build", "-o", "program", *words,
            env=os.environ | {"CGO_ENABLED": cgo, "CC": "gcc"})
        return "./program"

    return build


def check_phases(profile):
    assert profile.time("runtime.goexit", "main.worker", "main.burn", "main.step") == about(200)
    assert profile.time("runtime.main", "main.main", "main.descend", "main.step") == about(100)
    assert profile.time("(unknown caller)") < 10
    assert profile.steady_warnings == []


@pytest.mark.parametrize("options", [[], [STRIPPED], [STRIPPED, "-buildmode=pie"]],
                         ids=["plain", "stripped", "pie"])
def test_go_has_names_and_whole_stacks_in_every_goroutine(perf, build, options):
    check_phases(record(build(*options, "phases.go")))


def test_go_needs_no_build_information(perf, build):
    """npm's esbuild is published like this."""
    program = Path(build(STRIPPED + " -buildid=", "phases.go"))
    program.write_bytes(program.read_bytes().replace(b".go.buildinfo\0", b".no.buildinfo\0"))
    check_phases(record(program.absolute()))


def test_go_needs_no_section_headers(perf, build):
    program = Path(build(STRIPPED, "phases.go"))
    contents = bytearray(program.read_bytes())
    struct.pack_into("<Q", contents, 40, 0)  # e_shoff
    struct.pack_into("<HH", contents, 60, 0, 0)  # e_shnum and e_shstrndx
    program.write_bytes(contents)
    check_phases(record(program.absolute()))


@pytest.mark.parametrize("through", [[], ["env"]])
def test_go_that_calls_c_is_counted_once(perf, build, through):
    profile = record(*through, build("calling.go", cgo="1"))
    assert profile.report["total"] / MILLISECOND == Between(280, 420)
    assert profile.time("main.main", "runtime.asmcgocall", "in_c") > 20
    assert profile.time("main.main", "main.inGo") == about(100)


@pytest.mark.parametrize("options", [[], [STRIPPED]], ids=["plain", "stripped"])
def test_a_go_library_has_names_and_whole_stacks_in_a_c_host(build, options):
    library = build("-buildmode=c-shared", *options, "library.go", "phases.go", cgo="1")
    run("gcc", "-O2", SOURCES / "host.c", "-o", "host")
    profile = record("./host", library)
    served = ("main", "call_library", "Serve", "main.Serve")
    assert profile.time(*served, "main.descend", "main.step") == about(100)
    assert profile.time(*served, "runtime.asmcgocall", "called_back") == about(100)
    assert profile.time("runtime.goexit", "main.worker", "main.step") == about(100)
    assert profile.time("(unknown caller)") < 10


def test_a_stack_that_is_deeper_than_the_kernels_copy_has_its_true_callers(perf, build):
    profile = record(build("deep.go"))
    assert profile.time("main.left", "main.right") == profile.time("main.right", "main.left") == 0
    for caller, deep in ("main.goLeft", "main.left"), ("main.goRight", "main.right"):
        whole = profile.time("runtime.main", caller, deep, "main.step")
        assert whole > 0 and whole >= 0.97 * profile.time(deep, "main.step")
