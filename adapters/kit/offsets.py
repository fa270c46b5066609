"""Evaluates an adapter's NAME.offsets file against a runtime's own headers or binary.

  print  shows each fact, with the runtime's value
  row    shows the release's row, for the adapter's table
  check  shows each fact for which the adapter has another value, and fails if there is one

Further options, such as -I, go to the C compiler. See docs/internals/offsets.md.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

KIT = Path(__file__).resolve().parent
# An adapter's .c file calls much that is not linked here. The linker drops those functions.
ADAPTER_OPTIONS = ["-std=gnu17", "-D_GNU_SOURCE", "-DSEAM_IS_PROGRAM=1", f"-I{KIT.parent}",
                   f"-I{KIT.parent.parent}/include", "-ffunction-sections", "-fdata-sections",
                   "-Wl,--gc-sections"]


class Fact(NamedTuple):
    file: str  # of the adapter
    ours: str  # a C expression in that file
    value: int  # the runtime's
    column: str = ""


def output_of(*command: str | Path, text: str = "") -> str:
    result = subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True,
                            errors="replace")
    if result.returncode != 0:
        sys.exit(f"offsets.py: {command[0]} ended with status {result.returncode}")
    return result.stdout


def run_c(source: str, options: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        output_of(os.environ.get("CC", "cc"), *options, "-o", program, "-x", "c", "-", text=source)
        return output_of(program)


def exported_integers(binary: str, pattern: str) -> Iterator[tuple[str, int]]:
    """The 32-bit variables whose names match, as the file initializes them."""
    segments = [[int(number, 16) for number in found] for found in re.findall(
        r"LOAD +(\w+) (\w+) \w+ (\w+)", output_of("readelf", "-lW", binary))]
    symbols = re.findall(rf"^(\w+) 0*4 [BDR] ({pattern})$",
                         output_of("nm", "-D", "-S", "--no-sort", binary), re.MULTILINE)
    with open(binary, "rb") as file:
        for digits, name, *_ in symbols:
            address = int(digits, 16)
            places = (offset + address - start for offset, start, size in segments
                      if start <= address < start + size)
            place = next(places, None)  # a variable of .bss is in no part of the file
            data = b"" if place is None else os.pread(file.fileno(), 4, place)
            yield name, int.from_bytes(data, "little", signed=True)


def described_integers(binary: str, pattern: str) -> Iterator[tuple[str, int]]:
    """From DWARF, the constants whose names match, and the offsets in the structs whose do."""
    text = output_of("llvm-dwarfdump", "--regex", f"--name=^({pattern})$", "--show-children",
                     binary)
    struct = ""
    for tag, name, rest in re.findall(r'DW_TAG_(\w+)\s+DW_AT_name\s+\("(.*)"\)((?:\n.+)*)', text):
        number = re.search(r"DW_AT_(?:data_member_location|const_value)\s+\((\w+)\)", rest)
        if tag == "structure_type":
            struct = name
        elif number:
            whole_name = f"{struct}_{name}" if tag == "member" else name
            yield re.sub(r"\W", "_", whole_name), int(number[1], 0)


def runtime_facts(path: Path, macros: dict[str, int], options: list[str]) -> list[Fact]:
    lines = [f"#define {name} ({value})" for name, value in macros.items()]
    lines += [f'#include "{path}"']
    facts = []
    file = row = ""
    for line in run_c("\n".join(lines), [f"-I{KIT.parent}", *options]).splitlines():
        match line.split("\t"):
            case ["in", name]:
                file = name
            case ["row", expression]:
                row = expression
            case ["fact", ours, value]:
                facts.append(Fact(file, ours, int(value)))
            case ["column", name, value]:
                # A release that has no row differs in every column.
                facts.append(Fact(file, f"{row} ? (long long){row}->{name} : -1", int(value), name))
    return facts


def adapter_values(file: Path, facts: list[Fact]) -> list[int]:
    prints = "".join(f'printf("%lld\\n", (long long)({fact.ours}));\n' for fact in facts)
    source = f'#include "{file}"\n#include <stdio.h>\nint main(void) {{\n{prints}}}\n'
    return [int(line) for line in run_c(source, ADAPTER_OPTIONS).splitlines()]


def differences(folder: Path, facts: list[Fact]) -> Iterator[str]:
    for file in dict.fromkeys(fact.file for fact in facts):
        its_facts = [fact for fact in facts if fact.file == file]
        for fact, value in zip(its_facts, adapter_values(folder / file, its_facts), strict=True):
            if value != fact.value:
                yield (f"{file}: {fact.column or fact.ours} is {value}, "
                       f"but the runtime has {fact.value}")


def format_row(facts: list[Fact]) -> str:
    fields = [f".{fact.column}={fact.value}" for fact in facts if fact.column and fact.value]
    lines = textwrap.wrap("{" + ", ".join(fields) + "},", 88, subsequent_indent=" ")
    return "\n".join(lines).replace("=", " = ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["print", "row", "check"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--symbols", nargs=2, metavar=("BINARY", "PATTERN"),
                        help="make a macro of each exported integer whose name matches")
    parser.add_argument("--dwarf", nargs=2, metavar=("BINARY", "PATTERN"),
                        help="make a macro of each constant, and STRUCT_MEMBER, that matches")
    arguments, options = parser.parse_known_args()
    macros: dict[str, int] = {}
    if arguments.symbols:
        macros.update(exported_integers(*arguments.symbols))
    if arguments.dwarf:
        macros.update(described_integers(*arguments.dwarf))
    path = arguments.file.resolve()
    facts = runtime_facts(path, macros, options)
    if arguments.action == "print":
        print("\n".join(f"{fact.column or fact.ours} = {fact.value}" for fact in facts))
    elif arguments.action == "row":
        print(format_row(facts))
    else:
        wrong = list(differences(path.parent, facts))
        print(*wrong, f"{len(facts) - len(wrong)} of {len(facts)} facts agree", sep="\n")
        sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
