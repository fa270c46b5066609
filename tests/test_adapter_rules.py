"""What every adapter keeps to, read from its object files."""

import graphlib
import re
from pathlib import Path

import pytest

from harness import BUILD, TESTS, run

ROOT = TESTS.parent
PARTS = BUILD / "adapters/objects"
ADAPTERS = sorted(path.stem for path in PARTS.glob("*.program")
                  if (ROOT / "adapters" / path.stem).is_dir())


def objects(name, *parts):
    return [Path(path) for part in parts
            for path in (PARTS / f"{name}.{part}").read_text().split(";")]


def symbols(path, *options):
    """Without those that a sanitizer adds."""
    names = run("nm", "--extern-only", "--format=just-symbols", *options, path).stdout.split()
    return {name for name in names if not name.startswith("__")}


def test_the_adapters_are_found():
    assert {"go", "lua", "python", "shell"} <= set(ADAPTERS)


@pytest.mark.parametrize("name", ADAPTERS)
def test_each_symbol_has_its_adapters_prefix(name):
    defined = {symbol for path in objects(name, "shared", "program", "command")
               for symbol in symbols(path, "--defined-only")}
    assert f"{name}_adapter" in defined
    assert {symbol for symbol in defined if not symbol.startswith(f"{name}_")} == set()


@pytest.mark.parametrize("name", ADAPTERS)
def test_its_files_call_each_other_without_a_cycle(name):
    paths = objects(name, "shared", "program", "command")
    owners = {symbol: path.name for path in paths for symbol in symbols(path, "--defined-only")}
    uses = {path.name: {owners[symbol] for symbol in symbols(path, "--undefined-only")
                        if symbol in owners} for path in paths}
    assert len(list(graphlib.TopologicalSorter(uses).static_order())) > 2


@pytest.mark.parametrize("name", [*ADAPTERS, "kit"])
def test_code_that_runs_on_both_sides_keeps_no_state_outside_its_context(name):
    """The command reads many processes. A sanitizer's variables have no names of their own."""
    sections = [section for path in objects(name, "shared")
                for section in run("size", "-A", path).stdout.split()]
    assert any(section.startswith(".text") for section in sections)
    variable = re.compile(r"\.(bss|data(\.rel(\.local)?)?)\.(?!rel\b|ro\b|local\b|\.L)")
    assert list(filter(variable.match, sections)) == []


def functions_under(header, *titles):
    sections = re.split(r"/\* ---- ", (ROOT / "include/seam" / header).read_text())
    chosen = [text for title in titles for text in sections if text.startswith(title)]
    assert len(chosen) == len(titles)
    return set(re.findall(r"^SEAM_API [^;(]*\b(seam_\w+)\(", "".join(chosen), re.MULTILINE))


@pytest.fixture(scope="module")
def promised():
    """What the top of adapter.h says that an adapter may call from outside."""
    return (functions_under("runtime.h", "Functions", "Threads", "Walking", "Generated code",
                            "Measures")
            | functions_under("adapter.h", "Modules and names") | {"seam_code_mark", "seam_warn"})


def test_the_command_has_every_function_that_is_promised_from_outside(promised):
    library = BUILD / "src/command/libseam_remote.a"
    assert {name for name in symbols(library, "--defined-only")
            if name.startswith("seam_")} == promised


@pytest.mark.parametrize("name", [*ADAPTERS, "kit"])
def test_code_that_runs_on_both_sides_calls_no_other(name, promised):
    assert {symbol for path in objects(name, "shared")
            for symbol in symbols(path, "--undefined-only")
            if symbol.startswith("seam_")} <= promised
