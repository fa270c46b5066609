"""Small files in other tools' formats."""

import json
import struct
from pathlib import Path

from harness import TESTS, Profile

SAMPLES = TESTS / "samples"


def sample(name):
    return Profile(SAMPLES / name)


def imported(contents):
    """A profile from bytes, text or a JSON value, under a name that does not tell its format."""
    if not isinstance(contents, (bytes, str)):
        contents = json.dumps(contents)
    Path("input").write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return Profile("input")


def costs(report, key="self"):
    return {row["label"]: row.get(key) for row in report["functions"]}


def stacks(profile, *options):
    return {";".join(frames): value for frames, value in profile.folded(*options)}


def view(profile, name, *options):
    return profile.json("--view", name, *options)[name]


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    """Of a protocol buffer: an integer, or else bytes."""
    if isinstance(parts[0], int):
        return varint(number << 3) + varint(parts[0] % 2 ** 64)
    return varint(number << 3 | 2) + varint(len(b"".join(parts))) + b"".join(parts)


def pprof():
    strings = ["", "samples", "count", "cpu", "milliseconds", "main", "outer", "inlined", "app.go",
               "user", "ann"]
    far = 2 ** 40
    return b"".join([
        field(1, field(1, 1), field(2, 2)), field(1, field(1, 3), field(2, 4)),
        field(2, field(1, varint(far), varint(1)), field(2, varint(3), varint(30)),
              field(3, field(1, 9), field(2, 10))),
        field(2, field(1, 3), field(1, 1), field(2, 2), field(2, 20)),
        field(4, field(1, 1), field(4, field(1, 5), field(2, 11))),
        field(4, field(1, far), field(4, field(1, 7), field(2, 31)),
              field(4, field(1, 6), field(2, 21))),
        field(4, field(1, 3), field(3, 0x4010)),
        *(field(5, field(1, name), field(2, name), field(4, 8)) for name in (5, 6, 7)),
        *(field(6, text.encode()) for text in strings)])


def gperftools(stacks, maps="", layout="<Q"):
    """Each stack is its samples and its addresses."""
    words = [0, 3, 0, 10_000, 0]
    for count, addresses in [*stacks, (0, [0])]:
        words += [count, len(addresses), *addresses]
    return b"".join(struct.pack(layout, word) for word in words) + maps.encode()
