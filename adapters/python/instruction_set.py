"""Prints the running Python's instruction set, to add a new version to instruction_sets.c."""

import dis
import opcode
import sys
import textwrap

# These tables are private, so the type stubs lack them.
NUMBERS: dict[str, int] = vars(dis).get("_all_opmap", opcode.opmap)
CACHES: dict[str, int] | list[int] = vars(opcode).get("_inline_cache_entries", {})
SPECIALIZATIONS: dict[str, list[str]] = vars(opcode).get("_specializations", {})
# How many low bits of the argument are flags, and no part of a name's index.
FLAG_BITS = {"LOAD_GLOBAL": int(sys.version_info >= (3, 11)), "LOAD_SUPER_ATTR": 2,
             "LOAD_ATTR": int(sys.version_info >= (3, 12)),
             "IMPORT_NAME": 2 * (sys.version_info >= (3, 15))}


def operand(name: str, number: int) -> str:
    if number in opcode.hasname:
        return "nop"[FLAG_BITS.get(name, 0)]
    cells = opcode.hasfree if sys.version_info >= (3, 11) else []  # before, they count apart
    if number in opcode.haslocal + cells and name.count("FAST") < 2:
        return "v"
    if number in opcode.hasjabs:
        return "a"
    if number in opcode.hasjrel:
        return "b" if "BACKWARD" in name or name == "END_ASYNC_FOR" else "f"
    has_argument = number in opcode.hasarg if hasattr(opcode, "hasarg") else (
        number >= opcode.HAVE_ARGUMENT)
    return "i" if has_argument else "x"


def describe(name: str, number: int) -> str:
    forms = [name, *SPECIALIZATIONS.get(name, ()), f"INSTRUMENTED_{name}"]
    caches = CACHES[number] if isinstance(CACHES, list) else CACHES.get(name, 0)
    numbers = " ".join(str(NUMBERS[form]) for form in forms if form in NUMBERS)
    return f"{name}:{operand(name, number)}{caches or ''} {numbers}"


families = [describe(name, number) for name, number in sorted(opcode.opmap.items())
            if number < 256 and not name.startswith(("INSTRUMENTED", "ENTER_EXECUTOR"))]
print("\n".join(f'    "{line} "' for line in textwrap.wrap(" ".join(families), 92)))
