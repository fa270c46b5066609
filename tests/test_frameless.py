"""Stacks go through generated code that keeps no frame pointer."""

import platform
import re
from collections import Counter

import pytest

from harness import PROGRAMS, TESTS, record, run

PYTHON = "/usr/bin/python3"
CASES = TESTS / "python/generated.py"

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the code is x86-64's")


def jit_time(profile, *options):
    return profile.json(*options)["layers"]["jit"] / 1e6


def test_numbas_code_is_in_the_jit_layer_under_its_caller():
    profile = record(PYTHON, CASES, "compiled")
    generated = profile.whole_time("_start", "compiled", "repeat", "(generated code)")
    assert generated > 0.85 * float(profile.result.stdout)
    assert generated > 0.97 * profile.time("(generated code)")
    assert profile.time("repeat", "(generated code)", "hypot") > 0
    assert jit_time(profile, "--focus", "repeat") > 0.2 * generated
    assert profile.layer_share("script", "--focus", "repeat") < 0.05
    assert profile.steady_warnings == []


def test_a_callback_is_under_the_generated_code_that_calls_it():
    run("cc", "-O2", "-c", "-fomit-frame-pointer", "-fno-stack-protector", "-fno-toplevel-reorder",
        TESTS / "python/frameless.c")
    run("objcopy", "-O", "binary", "-j", ".text", "frameless.o", "code.bin")
    profile = record(PYTHON, CASES, "frameless")
    above = ["_start", "frameless", "repeat", "ffi_call", "(generated code)", "(generated code)"]
    in_callback = profile.whole_time(*above, "called_back", "spin")
    in_loop = profile.whole_time(*above, "(generated code)")
    assert min(in_callback, in_loop) > 20
    assert in_callback + in_loop > 0.85 * float(profile.result.stdout)
    assert profile.time("(unknown caller)") < 5


def test_code_that_cannot_be_unwound_is_still_under_the_script():
    profile = record(PYTHON, CASES, "opaque")
    took = float(profile.result.stdout)
    assert profile.time("(unknown caller)", "opaque", "repeat", "(generated code)") > 0.8 * took
    assert jit_time(profile) > 0.8 * took


def test_instructions_have_the_lengths_that_objdump_gives():
    libc = run("cc", "-print-file-name=libc.so.6").stdout.strip()
    listing = run("objdump", "-d", "--insn-width=15", "-j", ".text", libc).stdout
    # objdump shows fwait as one instruction with the next.
    rows = {code: name for code, name in re.findall(r":\t([0-9a-f ]+?) *\t(\S+)", listing)
            if not code.startswith("9b")}
    lengths = run(PROGRAMS / "decode", input="".join(f"{code}\n" for code in rows)).stdout.split()
    wrong = Counter(name for (code, name), length in zip(rows.items(), lengths, strict=True)
                    if int(length) != len(code.split()))
    assert len(rows) > 50000
    assert set(wrong) <= {"hlt", "ud2", "int3"}, wrong
