"""AArch64 programs under qemu-user, read by this machine's `seam`. scripts/test-aarch64 runs it."""

import json
import re
from collections import Counter

import pytest

from harness import BUILD, MILLISECOND, Between, Profile, record, run, seam

CROSS = BUILD / "aarch64"
SYSROOT = "/usr/aarch64-linux-gnu"
# Every extension, with a quick way to sign pointers; and a first-generation core that has none.
NEWEST, OLDEST = "max,pauth-impdef=on", "cortex-a53"


def about(milliseconds):
    """Only the kernel's tick samples here, and on a busy machine it can miss for a while."""
    return Between(0.3 * milliseconds, 1.25 * milliseconds + 120)


def emulated(program, *arguments, cpu=NEWEST, options=()):
    """The library path makes libc's name one that `seam` can open too."""
    return ["qemu-aarch64", "-L", SYSROOT, "-E", f"LD_LIBRARY_PATH={SYSROOT}/lib", "-cpu", cpu,
            *options, CROSS / program, *arguments]


def alone(program, *arguments, **keywords):
    """What libseam saves."""
    run(*emulated(program, *arguments, options=["-E", "SEAM_PROFILE=run.seam"], **keywords))
    return Profile("run.seam")


def preloaded(program, *arguments, **keywords):
    """What `seam record` collects. Another spelling of the recording keeps its own out of qemu."""
    options = ["-E", f"LD_PRELOAD={CROSS}/libseam-preload.so"]
    respell = 'exec env "SEAM_RECORDING=/$(grep -om1 "/dev/shm/seam-.*" /proc/$$/maps)" "$@"'
    return record("sh", "-c", respell, "sh",
                  *emulated(program, *arguments, options=options, **keywords),
                  options=["--timer", "posix", "--clock", "cpu"])


def steps(library, function="usual_frames", **keywords):
    """For each instruction, a verdict and the stack."""
    words = emulated("stepping", "step", CROSS / f"lib{library}.so", function, **keywords)
    return [line.partition(" ")[::2] for line in run(*words).stdout.splitlines()]


@pytest.mark.parametrize("library", ["signed", "frameless"])
def test_every_instruction_unwinds_as_in_libgcc_with_unwind_entries_or_without(library):
    described, bare = steps(library), steps(f"{library}_bare")
    verdicts = Counter(verdict for verdict, _ in described)
    assert verdicts["right"] > 800 and verdicts["binding"] > 200 and verdicts["plt"] > 20
    assert verdicts["wrong"] == verdicts["unjudged"] == 0
    assert verdicts["unbound"] <= 2  # the first and last instructions of lazy binding
    assert len(bare) == len(described)
    assert [pair for pair in zip(described, bare)
            if pair[0][0] != "unbound" and pair[0][1] != pair[1][1]] == []
    assert "wrong" not in dict(bare)


def test_a_blocked_thread_lacks_at_most_the_frame_in_its_link_register():
    verdicts = {verdict for verdict, _ in steps("signed", cpu=OLDEST)}
    assert {"blocked-right", "blocked-short"} < verdicts
    assert not {"wrong", "blocked-wrong"} & verdicts


def test_huge_frames_and_those_that_hold_sve_vectors_unwind():
    assert {verdict for verdict, _ in steps("frameless", "rare_frames")} <= {
        "right", "binding", "unbound", "plt"}


@pytest.mark.parametrize("case", ["guarded_reads", "wild_registers"])
def test_bad_addresses_are_survived(case):
    run(*emulated("stepping", case))


@pytest.mark.parametrize("profile_of", [alone, preloaded])
def test_time_goes_to_whole_stacks(profile_of):
    profile = profile_of("shares")
    assert profile.whole_time("__libc_start_main", "main", "in_libc") == about(100)
    assert profile.time("main", "raise", "(signal)", "in_handler") == about(100)
    assert profile.time("main", "under_generated_code", "generated", "in_leaf") == about(100)
    assert profile.time("main", "in_leaf", "leaf") == about(200)
    assert profile.time("in_fiber") == about(100)
    assert profile.time("in_thread", "joined") == about(100)
    assert profile.time("(unknown caller)") < 30  # as in swapcontext, halfway between two stacks


def test_a_library_that_is_loaded_late_is_recorded():
    profile = preloaded("answers", "load_in_turn", CROSS / "libalpha.so", "alpha", cpu=OLDEST)
    assert profile.time("main", "load_in_turn", "alpha", "nameless") == about(150)


def test_scopes_are_counted_timed_and_placed_among_the_c_frames():
    profile = alone("scopes", "nested")
    assert {";".join(frames): count for frames, count in profile.folded("--metric", "calls")} == {
        "http/message": 1, "http/message;http/header": 2, "http/message;http/body": 1,
        "http/message;http/header;lexer/next": 2000, "minor GC": 1}
    assert profile.time("main", "parse_message", "http/message", "parse_header", "http/header",
                        "crunch") == profile.time("http/header", "crunch")
    assert profile.time("main", "parse_message", "http/message", "crunch") == about(300)


@pytest.mark.parametrize("case", ["recursion", "jumps", "tail_calls", "threads", "fibers"])
def test_programs_find_their_own_figures_right(case):
    alone("scopes", case)


def test_the_counter_keeps_time():
    """The program compares its scopes with the kernel's clocks."""
    run(*emulated("scopes", "read_and_save"))
    rows = Profile("run.seam").json("--view", "scopes")["scopes"]
    scopes = {row["function"]: row for row in rows}
    assert 190 * MILLISECOND <= scopes["http/header"]["time"] < scopes["(whole run)"]["time"]


def test_machine_code_is_listed_as_objdump_has_it():
    alone("shares")
    result = seam("annotate", "run.seam", "in_libc", "--level", "asm", "--format", "json")
    (listing,) = json.loads(result.stdout)["listings"]
    dump = run("aarch64-linux-gnu-objdump", "--disassemble=in_libc", CROSS / "shares").stdout
    pattern = r"^ +(\w+):\t\w+ \t(?:bl\t\w+ <(\w+))?"
    expected = {int(address, 16): callee or None
                for address, callee in re.findall(pattern, dump, re.MULTILINE)}
    assert {int(row["address"], 16): row.get("target") for row in listing["rows"]} == expected
    assert "qsort" in expected.values()
