"""Costs beside source, bytecode and machine code, checked against luac and objdump."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import (BUILD, SCRIPTS, TESTS, Profile, about, error_of, instructions, line_of, record,
                     run, seam)

SAVED = Profile(TESTS / "profiles/version-1.seam")
INLINED = TESTS / "programs/inlined.c"


def listings(profile, function, *options):
    result = seam("annotate", profile.path, function, "--format", "json", *options)
    return json.loads(result.stdout)["listings"]


def hottest(listing):
    return max(listing["rows"], key=lambda row: row["self"])


def build(*flags, source=INLINED):
    run("gcc", "-O2", "-D_GNU_SOURCE", f"-I{INLINED.parent}", *flags, source)
    return "./a.out"


def objdump(function):
    """The addresses of its instructions, and the names that they call."""
    text = run("objdump", f"--disassemble={function}", "--no-show-raw-insn", "a.out").stdout
    rows = re.findall(r"^ +([0-9a-f]+):\t(?:call .*<(\w+)[@>])?", text, re.M)
    return {int(address, 16): callee or None for address, callee in rows}


def test_source_has_the_whole_function_and_the_reports_costs():
    (listing,) = listings(SAVED, "hot_line")
    function = SAVED.function("hot_line")
    assert [row["line"] for row in listing["rows"]] == list(range(9, 16))
    assert listing["rows"][3]["source"] == "    abs(i)"
    assert (listing["self"], listing["total"]) == (function["self"], function["total"])
    assert [{key: row[key] for key in ("line", "self", "total")}
            for row in listing["rows"] if row["total"]] == function["lines"]


def test_text_marks_only_the_lines_that_cost():
    text = seam("annotate", SAVED.path, "hot_line", env={**os.environ, "COLUMNS": "70"}).stdout
    assert re.search(r"^16\.3% +16\.3% +317 +13      x = \(\(\(", text, re.M)
    assert re.search(r"^ +9  local function hot_line\(\)$", text, re.M)
    assert max(map(len, text.splitlines())) <= 70


def test_filters_patterns_and_csv_work_as_in_a_report():
    shutil.copy(SAVED.path, "profile.seam")
    text = seam("annotate", "^(fib|before)$", "--to", "1s", "--format", "csv").stdout
    rows = list(csv.DictReader(text.splitlines()))
    for function in SAVED.json("--to", "1s", "--function", "^(fib|before)$")["functions"]:
        assert function["self"] == sum(int(row["self"]) for row in rows
                                       if row["function"] == function["label"])


def test_bytecode_without_a_listing_has_the_sampled_offsets():
    (listing,) = listings(SAVED, "fib", "--level", "bytecode")
    assert [{"offset": row["offset"], "self": row["self"]}
            for row in listing["rows"] if row["self"]] == SAVED.function("fib")["bytecodes"]


def test_luas_listing_is_the_one_that_luac_gives():
    if not shutil.which("luac5.4"):
        pytest.skip("luac5.4 is not installed")
    script = SCRIPTS / "opcodes.lua"
    (listing,) = listings(record("lua5.4", script), "varied", "--level", "bytecode")
    text = run("luac5.4", "-l", "-p", script).stdout.split("\nfunction <")[1]
    expected = re.findall(r"^\t(\d+)\t\[(\d+)\]\t(\w+) *\t([^\t\n]*)(?:\t; (.*))?", text, re.M)
    assert len({row[2] for row in expected}) > 65
    rows = instructions(listing)
    for row, (number, line, opcode, operands, note) in zip(rows, expected, strict=True):
        ours, _, our_note = row.get("operands", "").partition(" ; ")
        assert (row["offset"], row["line"], row["opcode"], ours) == \
            (int(number) - 1, int(line), opcode, operands.strip())
        if our_note.startswith("to "):
            assert int(our_note.split()[-1]) == int(note.split()[-1]) - 1
        elif our_note and opcode != "MMBINK":
            assert our_note == re.sub(r'"([^"]{32})[^"]+"', r'"\1..."', note).replace("e+", "e")
    assert not any(row["total"] for row in rows if row["opcode"] == "EXTRAARG")


def test_lua_arithmetic_gives_no_time_to_the_metamethod_calls_that_it_skips():
    loop = "local s = 0 repeat for i = 1, 1e6 do s = s + i * 3 - 1 end until os.clock() > 0.3"
    (listing,) = listings(record("lua5.4", "-e", loop), "(main chunk)", "--level", "bytecode")
    times = {row["opcode"]: row["self"] for row in instructions(listing) if row["self"]}
    assert {"ADD", "MULK"} & set(times)
    assert sum(times[name] for name in times if "MMBIN" in name) < 0.02 * sum(times.values())


def test_a_huge_lua_function_is_listed_around_its_samples():
    loop = "local stop = os.clock() + 0.1 repeat for i = 1, 1e5 do end until os.clock() > stop\n"
    Path("huge.lua").write_text("local t = {}\n" + "t.x = 1\n" * 5000 + loop)
    (listing,) = listings(record("lua5.4", "huge.lua"), "(main chunk)", "--level", "bytecode")
    assert hottest(listing)["opcode"] == "FORLOOP" and len(listing["rows"]) < 1000


@pytest.mark.parametrize("flags", ["-g", "-g -no-pie -fno-plt", "-g -fcf-protection -Wl,-z,ibtplt"])
def test_machine_code_is_objdumps_after_the_program_is_gone(flags):
    profile = record(build(*flags.split()))
    expected = objdump("outer")
    Path("a.out").unlink()
    (listing,) = listings(profile, "outer", "--level", "asm")
    assert {int(row["address"], 16): row.get("target") for row in listing["rows"]} == expected
    assert "clock_gettime" in expected.values()
    assert sum(row["self"] for row in listing["rows"]) / 1e6 == about(200)
    loop = line_of(INLINED.with_name("program.h"), "i < 50000")
    assert hottest(listing)["line"] in (loop, loop + 1)
    (inlined,) = listings(profile, "inner", "--level", "asm")
    assert inlined["code"] == listing["code"]


def test_a_callers_cost_is_on_its_call():
    profile = record(build("-g"))
    (listing,) = listings(profile, "main", "--level", "asm")
    (call,) = (row for row in listing["rows"] if row.get("target") == "outer")
    assert call["total"] == profile.function("outer")["total"] and call["self"] == 0


def test_a_stripped_function_has_its_true_bounds():
    build()
    expected = objdump("outer")
    run("strip", "a.out")
    (listing,) = listings(record("./a.out"), f"a.out+{min(expected):#x}")
    assert [int(row["address"], 16) for row in listing["rows"]] == list(expected)


def test_of_a_huge_function_the_hot_stretch_is_kept_and_the_rest_is_named():
    Path("huge.c").write_text("""#include "program.h"
        int main(void) {
            __asm__ volatile(".rept 100000; xchg %ax, %ax; nop; .endr");
            burn(150);
            __asm__ volatile(".rept 100000; xchg %ax, %ax; nop; .endr");
        }""")
    profile = record(build(source="huge.c"))
    (listing,) = listings(profile, "main", "--level", "asm")
    rows = listing["rows"]
    assert sum(row["size"] for row in rows) == listing["code"]["size"] > 600_000
    assert sum(row["size"] for row in rows if "opcode" in row) < 20_000
    assert sum(row["self"] for row in rows if "opcode" in row) / 1e6 == about(150)
    assert {int(row["address"], 16) for row in rows} <= set(objdump("main"))
    assert "bytes not in the profile" in seam("annotate", "main", "--context", "all").stdout


def test_each_compilation_is_apart_with_its_bytecodes_and_calls():
    script = TESTS.parent / "examples/vm/phases.lisp"
    profile = record(BUILD / "examples/vm/vm", "--jit", "400", script)
    compilations = listings(profile, "thrice", "--level", "asm")
    assert len({listing["code"]["id"] for listing in compilations}) == len(compilations) > 1
    assert {listing["code"]["tier"] for listing in compilations} == {"template"}
    rows = compilations[0]["rows"]
    assert (rows[0]["opcode"], rows[-1]["opcode"]) == ("push", "ret")
    assert "interpret_one" in {row.get("target") for row in rows}
    (bytecode,) = listings(profile, "thrice", "--level", "bytecode")
    assert {(row["bytecode"], row["line"]) for row in rows if "bytecode" in row} == \
        {(row["offset"], row["line"]) for row in bytecode["rows"] if "opcode" in row}
    assert re.search(r"; bytecode \d+  subtract", seam("annotate", "thrice", "--level=asm").stdout)


def test_the_vms_own_functions_need_no_option():
    profile = record("lua5.4", SCRIPTS / "opcodes.lua")
    rows = profile.json("--view", "addresses", "--layer", "script")["addresses"]
    (listing,) = listings(profile, rows[0]["function"], "--level", "asm")
    assert listing["self"] >= profile.report["layers"]["script"]
    assert "it was interpreted" in error_of("annotate", "varied", "--level", "asm")


def test_no_source_keeps_no_machine_code_or_constants():
    profile = record("lua5.4", SCRIPTS / "opcodes.lua", options=["--no-source"])
    (listing,) = listings(profile, "varied", "--level", "bytecode")
    assert listing["rows"][0]["opcode"] == "VARARGPREP"
    assert not any("operands" in row or "source" in row for row in listing["rows"])
    assert "no machine code" in error_of("annotate", ".", "--vm", "--level", "asm")


@pytest.mark.parametrize("arguments, cause", [
    ([], "name one function"),
    ([SAVED.path, "nobody"], 'no function in the profile matches "nobody"'),
    ([SAVED.path, "table.sort", "--level", "source"], "builtins have none"),
    ([SAVED.path, "free", "--level", "bytecode"], "has no bytecode offsets"),
    ([SAVED.path, "fib", "--focus", "sorting"], "is in none of the selected samples"),
    ([SAVED.path, "fib", "--level", "ir"], "it can be source, bytecode, asm"),
])
def test_what_cannot_be_shown_gets_its_cause(arguments, cause):
    assert cause in error_of("annotate", *arguments)


@pytest.mark.parametrize("is_stripped", [False, True])
def test_assembly_without_a_size_is_one_function_only_where_that_is_sure(is_stripped):
    Path("bare.c").write_text(r"""#include "program.h"
        __asm__(".pushsection .text; .globl bare; .type bare, @function\n"
                "bare: mov $100000, %ecx; 1: imul %eax, %eax; dec %ecx; jnz 1b; ret\n"
                ".globl after; .type after, @function; after: ret; .popsection");
        void bare(void);
        int main(void) { while (cpu_now() < 150000000) bare(); }""")
    profile = record(build("-rdynamic", *["-s"] * is_stripped, source="bare.c"))
    assert (profile.time("bare") > 100) != is_stripped


def test_a_profile_without_samples_has_no_column_for_them():
    Path("a.c").write_text("int main() {\n}\n")
    Path("exact.out").write_text("events: Ir\nfl=a.c\nfn=main\n1 30\n2 10\n")
    text = seam("annotate", "exact.out", "main").stdout
    assert "75.0%" in text
    assert "samples" not in text
