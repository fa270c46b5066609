"""Prints the columns of build.c for a release that hides its sizes: bytecode_sizes.py BINARY

The binary must have its symbol table.
"""

import os
import re
import subprocess
import sys
import textwrap

TABLE = "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE"
OPERAND_SCALES = 3


def read_table(binary: str) -> bytes:
    symbols = subprocess.check_output(["nm", "-S", "--no-sort", binary], text=True)
    found = re.search(rf"^(\w+) (\w+) \w {TABLE}$", symbols, re.MULTILINE)
    if not found:
        sys.exit(f"bytecode_sizes.py: {binary} has no symbol {TABLE}")
    address, size = int(found[1], 16), int(found[2], 16)
    segments = subprocess.check_output(["readelf", "-lW", binary], text=True)
    offset, start = max(((int(offset, 16), int(start, 16))
                         for offset, start in re.findall(r"LOAD +(\w+) (\w+)", segments)
                         if int(start, 16) <= address), key=lambda segment: segment[1])
    with open(binary, "rb") as file:
        return os.pread(file.fileno(), size, offset + address - start)


def print_column(name: str, numbers: list[int]) -> None:
    lines = textwrap.wrap("".join(map(str, numbers)), 72)
    print(f".{name} = " + "\n".join(f'"{line}"' for line in lines) + ",")


table = read_table(sys.argv[1])
count = len(table) // OPERAND_SCALES
print(f".bytecode_count = {count},")
print_column("plain_sizes", list(table[:count]))
print_column("scalable_operands", [table[count + i] - table[i] for i in range(count)])
