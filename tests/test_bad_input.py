"""A file that cannot be read gets its name, the place and the cause."""

import gzip
import marshal
import os
import pty
import subprocess
import zlib

import pytest

from harness import SEAM, error_of
from samples import SAMPLES, field, gperftools, imported, pprof

CALLGRIND = (SAMPLES / "calls.callgrind").read_text()
PERF = (SAMPLES / "samples.perf").read_text()
TOO_DEEP = 16385
FRAME = {"functionName": "f"}
HEAPTRACK = b"v 10400 3\nX ./app\nI 1000 5e2931\n"
FIREFOX = (SAMPLES / "threads.firefox.json").read_text()
STACKPROF = (SAMPLES / "graph.stackprof.json").read_text()
PSTATS = marshal.dumps({("a.py", 1, "f"): (1, 1, 0.5, 0.5, {})})


def zstd_frame(contents):
    """With its size, and one last block that is not compressed."""
    block = (len(contents) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(contents)]) + block + contents


def evented(*events):
    return {"shared": {"frames": [{"name": "a"}, {"name": "b"}]},
            "profiles": [{"events": [dict(zip(("type", "frame", "at"), each)) for each in events]}]}


CASES = [
    (b"", "is empty"),
    ("Dear reader,\nthis is no profile.\n", "is not a profile that Seam reads"),
    (bytes(range(256)), "is not a profile that Seam reads"),
    (b"PERFILE2\0\0", "perf script -i"),
    ("a;b 1\n".encode("utf-16"), "is UTF-16"),
    ("a;b 1\ra;c 2\r", "end in CR alone"),
    (b"FLR\0\0\2\0\1" + bytes(60), "is a Java Flight Recorder file"),
    (b"gmon\1" + bytes(60), "is gprof's gmon.out"),
    (b"MOJ\3\1austin\0", "mojo2austin"),
    (b"\4\10{\15:\14versionf\0101.2:\11mode:\10cpu", "stackprof --json"),
    ("desc: (none)\ncmd: ./app\ntime_unit: i\n#---\nsnapshot=0\n", "is from Valgrind's massif"),
    (HEAPTRACK, "heaptrack_print -f"),
    (gzip.compress(HEAPTRACK), "is heaptrack's data"),
    (zstd_frame(HEAPTRACK), "is heaptrack's data: convert"),
    (zstd_frame(b"a;b 1\n"), "is packed with zstd"),
    ({"snapshot": {"meta": {"node_fields": []}}, "nodes": []}, "is V8's heap snapshot"),
    ({"name": "package", "version": 1}, "is JSON, but not a profile"),
    (gzip.compress(b"a;b 1\n")[:-5], "is cut short at offset 21"),
    (gzip.compress(b"a;b 1\n")[:-8] + bytes(8), "damaged at offset 22: gzip finds incorrect data"),
    (gzip.compress(b"a;b 1\n") + b"more", "offset 26: stray bytes"),

    ("a;b 1\na;c\na 2\n", "(folded stacks) is malformed at line 2: a stack must be followed by"),
    ("a;b 1\na;c", "cut short, or malformed, at line 2"),
    ("a;b 1\na -2\n", "line 2: a cost is negative"),
    (f"a;b {2 ** 63}\n", "line 1: 9223372036854775808 is larger than the limit"),
    (f"a;b {2 ** 62}\na {2 ** 62}\n", "line 2: the costs add up to more than the limit"),
    ("f;" * TOO_DEEP + "g 1\n", "line 1: a stack is deeper than the limit of 16384"),

    (CALLGRIND[:CALLGRIND.index("fn=(3)\n0x3")], "cut short at line 39: it ends before its \"tot"),
    ("events: Ir\nfn=f\ncfn=g\ncalls=1 1\n", "cut short at line 4: a line of costs must follow"),
    ("events: Ir\nfn=(7)\n1 1\n", "line 2: the name (7) has not been defined"),
    ("events: Ir\n1 1\n", 'line 2: a cost comes before any "fn="'),
    ("fl=a.c\nfn=f\n1 1\n", 'line 3: a cost comes before any "events:"'),
    ("events: Ir\nfn=f\n1 2 3\n", "line 3: it has more costs than events"),
    ("events: Ir\nfn=f\n1 2x\n", 'line 3: expected a cost below 2^63, not "2x"'),
    ("events: Ir\nfn=f\ncalls=1 1\n1 1\n", 'line 3: "calls=" comes before any "cfn="'),
    ("version: 2\nevents: Ir\n", "line 1: it has version 2"),
    ("event: S = Ir + Dr\nevents: Ir\n", 'the event S: "Dr" is no multiple of an event'),
    ("events: " + " ".join(f"e{i}" for i in range(65)) + "\n", "more metrics than the limit of 64"),

    (PERF[:PERF.index("perf-11.map")], "line 9: a frame has no module"),
    (PERF + "what is this\n", 'line 18: expected a sample\'s header or a frame, not "what is'),

    (pprof()[:20], "(pprof) is cut short at offset 12"),
    (pprof()[:12], "cut short at offset 12: it has no strings"),
    (pprof() + field(2, field(1, 99), field(2, b"\1\1")), "it has no location 99"),
    (pprof() + field(2, field(2, 1)), f"offset {len(pprof())}: a sample has 1 values, for 2 types"),
    (pprof() + field(2, field(2, 1), field(2, -1)), "a cost is negative"),
    (pprof() + field(5, field(1, 9), field(2, 99)), "it has no string 99"),
    (pprof() + field(4, b"\x0f"), "a location cannot be decoded"),

    (gperftools([(1, [1, 2])])[:-8], "cut short at offset 72: it has no trailer"),
    (gperftools([(1, [1] * TOO_DEEP)]), "offset 40: a stack is deeper than the limit"),

    ('{"traceEvents": [\n{"ph": "X", "ts"', "cut short at line 2, column 17"),
    ('{"traceEvents": [\n  {"ph": X}]}', "malformed at line 2, column 10: JSON lexical error"),
    ('[{"ph": "X", "ts": 1},\n {"ph": "B"}]', 'line 2, column 2: an event has no valid "ts"'),
    ('{"traceEvents": ' + "[" * 40_000, "nested deeper than the limit"),
    ([{"ph": "X", "ts": 1, "dur": 1}] * TOO_DEEP, "a stack is deeper than the limit"),
    ({"nodes": [{"id": 1, "callFrame": FRAME}], "samples": [2]}, 'there is no node "2"'),
    ({"nodes": [{"id": 1, "callFrame": FRAME, "children": [1]}]}, "a node is its own ancestor"),
    ({"nodes": [{"id": 1, "callFrame": FRAME}], "samples": [1, 1], "timeDeltas": [1]},
     "a sample has no valid time"),
    (evented(("O", 0, 1), ("C", 1, 2)), "must open a frame, or close the innermost"),
    (evented(("O", 2, 1)), 'there is no frame "2"'),
    (evented(("O", 0, 1)), "leave a frame open"),
    ({"head": {"selfSize": -1}}, "column 10: a cost is negative"),

    (FIREFOX.replace('Version": 49', 'Version": 999'), "has version 999 of the processed format"),
    (FIREFOX.replace("[null, 0, 1, 0]", "[null, 2, 1, 0]"), "prefix does not come before it"),
    (FIREFOX.replace('"frame": [0, 1,', '"frame": [0, 9,'), "a stack has no frame"),
    (FIREFOX.replace('"func": [0, 1,', '"func": [0, 9,'), "a frame has no function"),
    (FIREFOX.replace('"stack": [2,', '"stack": [9,'), "there is no stack 9"),
    (FIREFOX.replace('"weight": [1,', '"weight": [0.5,'), 'a sample has the weight "0.5"'),
    ({"meta": {"preprocessedProfileVersion": 50}, "shared": {}}, "has no samples"),

    (STACKPROF.replace('"edges": {"20"', '"edges": {"99"'), 'there is no frame "99"'),
    (STACKPROF.replace('"frames"', '"raw": [3, 10, 20, 1], "frames"'), "ends within a stack"),

    (PSTATS[:-1], f"(cProfile) is cut short at offset {len(PSTATS) - 1}"),
    (marshal.dumps({("a.py", 1, "f"): (1, 1, -0.5, 0.5, {})}), "expected a number from 0"),
    (marshal.dumps({("a.py", 1, "f"): (1, 1)}), "expected a function's calls, times and callers"),
    (marshal.dumps({("a.py", 1, compile("", "", "exec")): 1}), "it holds compiled code"),
]


@pytest.mark.parametrize("contents, cause", CASES, ids=[cause for _, cause in CASES])
def test_the_error_has_the_name_the_place_and_the_cause(contents, cause):
    imported(contents)
    message = error_of("report", "input")
    assert message.startswith("seam: input ") and cause in message


def test_a_file_past_the_size_limit_is_refused_unread():
    with open("huge", "wb") as huge:
        huge.truncate(2 ** 30 + 1)
    assert "larger than the limit of 1024 MiB" in error_of("report", "huge")


def test_a_file_that_unpacks_past_the_limit_is_refused():
    packer = zlib.compressobj(wbits=-15)
    mebibyte = packer.compress(bytes(2 ** 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    header, size = gzip.compress(b"")[:10], (1025 * 2 ** 20).to_bytes(4, "little")
    imported(header + 1025 * mebibyte + packer.flush() + bytes(4) + size)
    assert "unpacks to more than the limit of 1024 MiB" in error_of("report", "input")


def test_a_total_that_disagrees_with_the_lines_is_a_warning():
    profile = imported(CALLGRIND.replace("totals: 1000", "totals: 1200"))
    assert "total as 1200, but its lines add up to 1000" in profile.warnings


def test_long_work_shows_progress_on_a_terminal_and_erases_it():
    ours, theirs = pty.openpty()
    with subprocess.Popen([SEAM, "report", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=theirs) as process:
        shown = b""
        while b"seam: loading (" not in shown:
            shown += os.read(ours, 1000)
        report, _ = process.communicate(b"main;work 1\n")
    os.write(theirs, b"end")
    while not shown.endswith(b"end"):
        shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert b"work" in report and shown.endswith(b"\r\x1b[Kend")
