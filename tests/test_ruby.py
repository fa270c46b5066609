"""Ruby's names, lines, bytecode, fibers, threads, collections, JITs, calls and packages."""

import json
import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from harness import (MILLISECOND, TESTS, Between, Profile, about, instructions, line_of, record,
                     run, seam, time_in)
from runtimes import others
from test_attach import WITHOUT_PERF, attach, reads_memory, supported

CASES = TESTS / "ruby/cases.rb"
RUBIES = ["ruby", *others("ruby")]
RELEASES = r"3\.[1-4]|4\.0"
QUICKLY = "--disable-gems"


@pytest.fixture(scope="module", params=RUBIES)
def ruby(request):
    return supported(request.param, RELEASES)


@pytest.fixture(scope="module")
def newest():
    return supported(RUBIES[-1], RELEASES)


@pytest.fixture(scope="module")
def profile(ruby, tmp_path_factory):
    """One run of the cases that need no option."""
    folder = tmp_path_factory.mktemp("ruby")
    cases = "names rescuing extensions fibers deep compiling collecting counts forking".split()
    result = seam("record", "-q", "--hz", 2000, "--", ruby, QUICKLY, CASES, *cases, cwd=folder)
    return Profile(folder / "profile.seam", result)


@cache
def has_jit(ruby, name):
    script = f"print RubyVM::{name}.enabled?"
    return run(ruby, QUICKLY, f"--{name.lower()}", "-e", script, status=None).stdout == "true"


def paths(profile, root, *options):
    """The stacks under a function, from that function on."""
    return {";".join(frames[frames.index(root):]): value
            for frames, value in profile.folded(*options) if root in frames}


def callers_of_spin(profile, root):
    return {path.partition(";Object#spin")[0] for path in paths(profile, root)
            if ";Object#spin" in path}


# ---- Stacks ----


def test_methods_have_the_names_that_their_authors_know(profile):
    # The block's name has its place too if a sample meets the method's other block.
    found = {re.sub(r"^Object#names;(Array#each;block in Object#names[^;]*;)?", "", path)
             for path in callers_of_spin(profile, "Object#names")}
    assert found == {
        "Shop::Basket#total;Shop::Cart#total", "Shop::Taxed#tax", "Shop::Cart#größe",
        "Shop::Cart#lines;Array#each;block in Shop::Cart#lines;Array#each;"
        "block (2 levels) in Shop::Cart#lines",
        "Shop::Cart#matching", "Shop::Cart#original", "Shop::Cart#defined", "Shop::Cart.build",
        "nameless", "Kernel#eval;<eval>"}
    assert callers_of_spin(profile, "<module:Shop>") == {"<module:Shop>;<class:Cart>"}
    assert profile.function("Shop::Cart#total")["line"] == line_of(CASES, "def total = spin")


def test_a_rescue_clause_is_a_line_of_its_method(profile):
    assert callers_of_spin(profile, "Object#rescuing") == {"Object#rescuing"}
    hottest = max(profile.function("Object#rescuing")["lines"], key=lambda row: row["total"])
    assert hottest["line"] == line_of(CASES, "the rescue line")


def test_an_extension_is_between_its_caller_and_its_block(profile):
    assert profile.time("Object#extensions", "Zlib::Deflate.deflate", "deflate") > 20
    assert profile.whole_time("Object#extensions", "StringIO#each_line", "rb_yield",
                              "Object#spin") == about(40)


def test_a_fiber_is_under_those_that_resumed_it_and_a_transfer_starts_afresh(profile):
    assert profile.time("Object#fibers", "Fiber#resume", "Enumerator#next", "Enumerator#each",
                        "Object#spin") == about(30)
    transferred = [value for frames, value in profile.stacks
                   if frames[0].startswith("block in Object#fibers") and "Object#spin" in frames]
    assert sum(transferred) / MILLISECOND == about(30)


def test_a_forked_child_has_its_frames(profile):
    assert profile.time("Object#forking", "Kernel#fork", "Object#spin") == about(30)


def test_a_stack_that_is_too_deep_keeps_both_ends(profile):
    assert profile.time("<main>", "Object#deep", "(frames cut)", "Object#descend",
                        "Object#spin") == about(30)


def test_stacks_are_readable_and_there_is_no_warning(profile):
    # A forked child ends inside `fork`, and frees the frames that it is under.
    stacks = [stack for stack in profile.folded("--vm") if "ruby_stop" not in stack[0]]
    assert time_in(stacks, ["(unreadable frame)"]) + profile.time("(unknown caller)") < 5
    assert [text for text in profile.steady_warnings
            if not re.search("unknown caller|frames cut", text)] == []


def test_bytecode_and_lines_are_those_of_rubys_disassembler(ruby):
    """The method is long enough to need each part of the index of its lines."""
    body = "".join(f"  x = (x * {number} + 1) % 1009\n" for number in range(2, 90))
    Path("long.rb").write_text(
        f"def long(x)\n{body}end\n"
        "long(1) while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < 0.1\n"
        "puts RubyVM::InstructionSequence.disasm(method(:long))\n")
    printed = record(ruby, QUICKLY, "long.rb").result.stdout
    expected, line = [], None
    for offset, opcode, rest in re.findall(r"^(\d{4}) (\w+)(.*)", printed, re.MULTILINE):
        line = int(found[1]) if (found := re.search(r"\( *(\d+)\)", rest)) else line
        expected.append((int(offset), opcode, line))
    (listing,) = json.loads(seam("annotate", "Object#long", "--level", "bytecode",
                                 "--format", "json").stdout)["listings"]
    assert len(expected) > 600
    rows = instructions(listing)
    assert [(row["offset"], row["opcode"], row["line"]) for row in rows] == expected


@pytest.mark.parametrize("command", dict.fromkeys([RUBIES[0], RUBIES[-1]]))
def test_shares_are_within_two_points_of_the_programs_own_clock(command, perf):
    profile = record(supported(command, RELEASES), QUICKLY, CASES, "timing")
    true = {name: float(time) for name, time in map(str.split, profile.result.stdout.splitlines())}
    # On a busy machine, the kernel's time for switches is placed in lumps, and late.
    stacks = [(frames, value) for frames, value in profile.folded("--vm")
              if "(kernel)" not in frames and "Object#warm_up" not in frames]
    found = {name: time_in(stacks, [name]) for name in true}
    assert len(true) == 3
    for name in true:
        assert found[name] / sum(found.values()) == pytest.approx(
            true[name] / sum(true.values()), abs=0.02)


# ---- Layers ----


def test_the_compiler_and_the_collector_have_their_layers(profile):
    assert profile.time("GC.start", "(gc)") > 0.8 * profile.time("GC.start") > 0
    layers = profile.json("--focus", "RubyVM::InstructionSequence.compile")["layers"]
    assert layers["compiler"] > 3 * layers.get("runtime", 0), layers


@reads_memory
def test_a_stripped_rubys_collector_has_the_time_that_ruby_measures_even_from_outside():
    profile = attach(supported("ruby", RELEASES), QUICKLY, CASES, "waiting",
                     "collecting_by_its_clock", options=["--hz", 1000], prefix=WITHOUT_PERF)
    true = int(profile.result.stdout) / MILLISECOND
    unsampled = profile.time("(unsampled)")
    assert profile.time("(gc)") == Between(max(0.6 * true - unsampled, 0.2 * true), 1.5 * true + 20)


def test_collections_are_counted_as_ruby_counts_them(profile):
    rows = profile.json("--view", "vm")["vm"]["collections"]
    counts = {row["name"]: row["count"] for row in rows}
    minor, major = map(int, profile.result.stdout.split())
    # The script prints them before its last case.
    assert counts["minor"] == Between(minor, minor + 1) and minor > 0
    assert counts["major"] == Between(major, major + 1) and major >= 15


def test_rubys_own_profiler_of_collections_causes_a_warning(newest):
    script = "GC::Profiler.enable; 3.times { GC.start }"
    is_affected = run(newest, QUICKLY, "-e", "print RUBY_VERSION").stdout >= "3.3"
    assert ("GC::Profiler" in record(newest, QUICKLY, "-e", script).warnings) == is_affected


def assert_compiled(profile, tier):
    stacks = paths(profile, "Object#compiled")
    right = profile.time("<main>", "Object#compiled", "Object#mapping", "Array#map",
                         "Object#fibonacci")
    assert right > 0.6 * sum(stacks.values()) / MILLISECOND > 50
    assert profile.time("(unknown caller)") + profile.time("(generated code)") < 5
    assert profile.layer_share("jit", "--focus", "Object#fibonacci") > 0.5
    assert tier in profile.text("--view", "vm")
    assert profile.whole_time(f"({tier} code)", "Object#mapping", "Array#map") > 0.3 * right


def with_jit(ruby, name):
    if not has_jit(ruby, name):
        pytest.skip("this Ruby was built without that JIT")
    return ruby, QUICKLY, f"--{name.lower()}", CASES


def test_yjits_code_is_in_the_jit_layer_with_whole_stacks(ruby):
    assert_compiled(record(*with_jit(ruby, "YJIT"), "compiled"), "YJIT")


def test_so_is_zjits(newest):
    assert_compiled(record(*with_jit(newest, "ZJIT"), "compiled"), "ZJIT")


@reads_memory
def test_so_is_yjits_from_outside(newest):
    assert_compiled(attach(*with_jit(newest, "YJIT"), "waiting", "compiled",
                           options=["--hz", 1000], prefix=WITHOUT_PERF), "YJIT")


# ---- Threads ----


def assert_threads(profile):
    """Two threads take turns of 100 ms, so each waits for at least one turn of the other."""
    assert profile.time("Object#working", "(waiting for the GVL)") > 150
    assert profile.time("Object#sleeping", "Kernel#sleep") > 200
    assert profile.time("Object#sleeping", "(waiting for the GVL)") < 0.2 * profile.time(
        "Object#sleeping")
    assert profile.time("vm_exec_core") == 0 and "no script frames" not in profile.warnings
    names = {row["thread"] for row in profile.json("--view", "threads")["threads"]}
    assert {"a worker with a long name 0", "a worker with a long name 1"} <= names


def test_threads_have_their_names_and_their_waits_for_the_lock(ruby):
    assert_threads(record(ruby, QUICKLY, CASES, "threads", options=["--clock", "wall"]))


@reads_memory
def test_so_they_have_from_outside(newest):
    assert_threads(attach(newest, QUICKLY, CASES, "waiting", "threads",
                          options=["--clock", "wall"]))


def test_each_ractor_has_its_frames(newest):
    assert record(newest, QUICKLY, CASES, "ractors").time("Object#in_ractor") == about(120)


# ---- Calls ----


def test_calls_are_counted_under_their_callers(ruby):
    profile = record(ruby, QUICKLY, CASES, "calling", options=["--calls"])
    expected = {"Object#attempt": 100, "Object#failing": 100, "Object#by_block": 30,
                "Object#leaf": 155, "Object#calling": 1}
    assert {name: profile.function(name)["calls"] for name in expected} == expected
    assert paths(profile, "Object#attempt", "--metric", "calls") == {
        "Object#attempt": 100, "Object#attempt;Object#failing": 100,
        "Object#attempt;Object#leaf": 100}
    assert "Ractor" not in profile.warnings


def test_a_second_ractor_causes_a_warning(ruby):
    profile = record(ruby, QUICKLY, CASES, "ractors", options=["--calls"])
    assert "counted only in the main Ractor" in profile.warnings


# ---- Packages and versions ----


def test_gems_and_the_standard_library_are_packages_and_require_folds():
    gem = Path("home/ruby/3.1.0/gems/slow-gem-1.2.0/lib").absolute()
    gem.mkdir(parents=True)
    (gem / "slow.rb").write_text("spin(30)\n")
    Path("gems/mine").mkdir(parents=True)
    Path("gems/mine/own.rb").write_text("spin(30)\n")
    Path("app.rb").write_text(
        f"require '{CASES}'\nrequire 'slow'\nrequire './gems/mine/own'\nrequire 'shellwords'\n"
        "repeat(50) { Shellwords.split('a b \"c d\" ' * 50) }\n")
    profile = record(supported("ruby", RELEASES), "-I", gem, "app.rb")
    packages = {row["name"]: row for row in profile.json("--view", "packages")["packages"]}
    assert not packages["slow-gem"]["is_mine"] and not packages["shellwords"]["is_mine"]
    assert packages[profile.function("<top gems/mine/own>")["package"]]["is_mine"]
    assert any(re.fullmatch(r"<main>;<top .*slow>", path)
               for path in callers_of_spin(profile, "<main>"))


def test_a_pre_release_gets_native_stacks_and_a_warning():
    """Its library has the patch level -1. Constants are at their addresses in the file."""
    ruby = shutil.which(supported("ruby", RELEASES))
    name, path = re.search(r"(libruby\S+) => (\S+)", run("ldd", ruby).stdout).groups()
    address = int(re.search(r"(\w+) R ruby_patchlevel", run("nm", "-D", path).stdout)[1], 16)
    library = bytearray(Path(path).read_bytes())
    library[address:address + 4] = b"\xff" * 4
    Path(name).write_bytes(library)
    profile = record(ruby, QUICKLY, CASES, "rescuing",
                     env=os.environ | {"LD_LIBRARY_PATH": os.getcwd()})
    assert "has native stacks only: Seam reads the releases of Ruby 3.1 to 4.0" in profile.warnings
    assert profile.time("Object#spin") == 0 and profile.whole_time("ruby_run_node") > 20
