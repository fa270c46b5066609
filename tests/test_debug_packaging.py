"""Lines and inlined frames from each packaging of DWARF, or a warning with the cause and cure."""

import random
from pathlib import Path

import pytest

from harness import TESTS, about, line_of, record, run

INLINED = TESTS / "programs/inlined.c"
SEPARATE = ("objcopy --only-keep-debug {} a.out a.debug && "
            "objcopy --strip-all --add-gnu-debuglink=a.debug a.out")
ZSTD = "--compress-debug-sections=zstd"


def build(script):
    """In the script, `cc` is gcc and `cl` is clang, with the program and a second unit."""
    Path("other.c").write_text("struct other { int a, b; }; int other(struct other *o) "
                               "{ return o->a + o->b; }")
    run("sh", "-ec", f'cc() {{ gcc -O2 -g other.c "{INLINED}" "$@"; }}\n'
                     f'cl() {{ clang -O2 -g -c other.c "{INLINED}" "$@"\n'
                     f'       clang other.o inlined.o; }}\n{script}')


def check_lines(profile):
    assert profile.time("main", "outer", "inner", "burn") == about(200)
    for name in ("outer", "inner"):
        function = profile.function(name)
        hottest = max(function["lines"], key=lambda row: row["total"])
        assert Path(function["file"]).name == "inlined.c"
        assert function["line"] == line_of(INLINED, f"{name} starts")
        assert hottest["line"] == line_of(INLINED, f"{name} calls")
    assert profile.steady_warnings == []


PACKAGINGS = {
    "gcc": "cc",
    "gcc DWARF 4": "cc -gdwarf-4",
    "gcc DWARF 3": "cc -gdwarf-3",
    "64-bit DWARF": "cl -gdwarf64",
    "dropped code": "cc -ffunction-sections -Wl,--gc-sections",
    "no .debug_aranges": "cc; objcopy -R .debug_aranges a.out",
    "units of two compilers": f'gcc -O2 -g -c other.c; clang -O2 -g other.o "{INLINED}"',
    "no PIE": "cc -no-pie",
    "LTO": "cc -flto",
    "no build id": "cc -Wl,--build-id=none",
    "clang": "cl",
    "clang DWARF 4": "cl -gdwarf-4",
    "clang sections": "cl -ffunction-sections",
    "zlib": "cc -gz",
    "zlib-gnu": "cc -Wl,--compress-debug-sections=zlib-gnu",
    "zstd": f"cc -Wl,{ZSTD}",
    "separate": "cc; " + SEPARATE.format(""),
    "separate zstd": "cc; " + SEPARATE.format(ZSTD),
    "separate by checksum": "cc -Wl,--build-id=none; " + SEPARATE.format(""),
    "separate in .debug": "cc; " + SEPARATE.format("") + "; mkdir .debug; mv a.debug .debug",
    "dwo": "cc -gsplit-dwarf",
    "dwo DWARF 4": "cc -gsplit-dwarf -gdwarf-4",
    "dwo clang": "cl -gsplit-dwarf",
    "dwo zstd": f"cc -gsplit-dwarf -Wl,{ZSTD}; objcopy {ZSTD} a-inlined.dwo",
    "dwo moved": "mkdir b; cp other.c b; (cd b; cc -gsplit-dwarf); mv b/a* .",
    "dwp DWARF 4": "cc -gsplit-dwarf -gdwarf-4; dwp -e a.out; rm *.dwo",
    "dwp clang": "cl -gsplit-dwarf; llvm-dwp other.dwo inlined.dwo -o a.out.dwp; rm *.dwo",
    "dwz": "cc; cp a.out b.out; dwz -m shared a.out b.out",
    "dwz DWARF 5": "cc; cp a.out b.out; dwz -5 -m shared a.out b.out",
    "dwz separate zstd": f"cc; cp a.out b.out; dwz -m shared a.out b.out; objcopy {ZSTD} shared; "
                         + SEPARATE.format(ZSTD),
}


@pytest.mark.parametrize("packaging", PACKAGINGS)
def test_inlined_frames_have_their_files_and_lines(packaging):
    build(PACKAGINGS[packaging])
    check_lines(record("./a.out"))


@pytest.mark.parametrize("packaging, spoiling, words", [
    ("dwo", "rm *.dwo", "Put the .dwo files"),
    ("dwo", "cp a.out kept; cc -gsplit-dwarf -Dinner=renamed; mv kept a.out", "another build"),
    ("dwp DWARF 4", "truncate -s 500 a.out.dwp", "Put the .dwo files"),
    ("dwz", "rm shared", "dwz has moved"),
    ("gcc", "objcopy --only-keep-debug a.out a.debug; cc -Dinner=renamed; "
            "objcopy --strip-debug --add-gnu-debuglink=a.debug a.out", "another build"),
], ids=["no dwo", "stale dwo", "cut dwp", "no supplement", "stale separate file"])
def test_missing_debug_information_has_a_warning_and_lends_no_names(packaging, spoiling, words):
    build(f"{PACKAGINGS[packaging]}; {spoiling}")
    profile = record("./a.out")
    assert profile.time("main", "outer") == about(200)
    assert profile.time("inner") == profile.time("renamed") == 0
    assert words in profile.warnings and "a.out has no" in profile.warnings


def test_a_damaged_compressed_section_has_a_warning():
    build(PACKAGINGS["zstd"])
    frame_magic = bytes.fromhex("28b52ffd")
    Path("a.out").write_bytes(Path("a.out").read_bytes().replace(frame_magic, bytes(4)))
    profile = record("./a.out")
    assert profile.time("main", "outer") == about(200) and "damaged" in profile.warnings


def replace_section(name, change):
    run("objcopy", "--dump-section", f"{name}=section", "a.out")
    Path("section").write_bytes(change(Path("section").read_bytes()))
    run("objcopy", "--update-section", f"{name}=section", "a.out", "changed")


def test_a_damaged_line_table_has_a_warning_and_leaves_the_inlined_functions():
    build("cc")
    replace_section(".debug_line", lambda contents: b"\xee" * len(contents))
    profile = record("./changed")
    assert profile.time("main", "outer", "inner") == about(200)
    assert "a line table is damaged" in profile.warnings


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("section", [".debug_line", ".debug_aranges"])
def test_random_damage_to_lines_or_ranges_leaves_the_symbols(section, version):
    def damage(contents):
        return bytes(chance.randrange(256) if chance.random() < 0.03 else old for old in contents)

    build(f"cc -gdwarf-{version}")
    for seed in range(5):
        chance = random.Random(seed)
        replace_section(section, damage)
        assert record("./changed").time("main", "outer") > 0


def test_a_stripped_program_has_the_names_in_its_gnu_debugdata():
    build("cc; objcopy --only-keep-debug a.out mini; objcopy --strip-debug mini; xz mini; "
          "objcopy --strip-all --add-section .gnu_debugdata=mini.xz a.out")
    profile = record("./a.out")
    assert profile.time("main", "outer") == about(200) and profile.steady_warnings == []


def test_a_warning_about_many_files_is_said_once():
    build("for n in 1 2 3; do cc -gsplit-dwarf -Dother=other$n -o program$n; done; rm *.dwo")
    profile = record("sh", "-c", "./program1 & ./program2 & ./program3; wait")
    (warning,) = (text for text in profile.report["warnings"] if ".dwo" in text)
    assert warning.startswith("Each of 3 files")
