"""What Seam exports, it reads back the same. The profiles are random, from fixed seeds."""

import json
import random
from pathlib import Path

import pytest

from harness import TESTS, Profile, seam

NAMES = [
    "main", "f", "g", "operator<<", "a b", "ns::T<int>::run", "日本語", 'say "hi"', "[x]", "(gc)", "1"
]
SEEDS = range(6)
STACK_FORMATS = ["folded", "pprof", "speedscope", "trace", "firefox", "seam"]


def write_samples(generator):
    """Timed stacks on several threads, some recursive, as speedscope has them."""
    def thread(number):
        stacks = [generator.choices(range(len(NAMES)), k=generator.randint(1, 7)) for _ in range(8)]
        samples = generator.choices(stacks, k=generator.randint(1, 60))
        weights = [generator.randint(1, 10**generator.randint(0, 10)) for _ in samples]
        return {
            "type": "sampled",
            "name": f"worker {number}",
            "unit": "nanoseconds",
            "startValue": 0,
            "endValue": sum(weights),
            "samples": samples,
            "weights": weights
        }

    Path("in").write_text(
        json.dumps({
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": {
                "frames": [{
                    "name": name
                } for name in NAMES]
            },
            "profiles": [thread(number) for number in range(generator.randint(1, 3))]
        }))
    return Profile("in")


def write_graph(generator):
    """Costs and calls, with cycles, and with lines in other files."""
    def place(number):
        return f"fl=f{number % 3}.c\nfn={NAMES[number]}"

    lines = ["events: Ir"]
    for number in range(9):
        lines += [place(number), f"1 {generator.randint(1, 2 ** 54)}"]
        for _ in range(generator.randint(0, 4)):
            callee = generator.randrange(9)
            lines += [
                f"fi={generator.choice([f'f{number % 3}.c', 'x.h'])}",
                f"{generator.randint(2, 5)} {generator.randint(1, 999)}",
                f"cfl=f{callee % 3}.c\ncfn={NAMES[callee]}\ncalls={generator.randint(1, 99)} 1",
                f"{generator.randint(2, 5)} {generator.randint(1, 999)}"
            ]
    Path("in").write_text("\n".join(lines) + "\n")
    return Profile("in")


def exported(profile, format):
    seam("export", profile.path, "--format", format, "-o", "out")
    return Profile("out")


def figures(profile, *keys):
    return {row["label"]: [row.get(key) for key in keys] for row in profile.report["functions"]}


def calls(profile):
    rows = profile.json("--view", "callers")["callers"]
    return sorted(json.dumps(row) for row in rows)


@pytest.mark.parametrize("seed", SEEDS)
def test_stacks_come_back_the_same(seed):
    profile = write_samples(random.Random(seed))
    for format in STACK_FORMATS:
        assert exported(profile, format).stacks == profile.stacks, format


@pytest.mark.parametrize("format", ["pprof", "speedscope", "trace", "firefox"])
def test_threads_come_back_the_same(format):
    def threads(profile):
        return sorted(
            (row["thread"], row["total"]) for row in profile.json("--view", "threads")["threads"])

    profile = write_samples(random.Random(5))
    assert len(threads(profile)) > 1 and threads(exported(profile, format)) == threads(profile)


@pytest.mark.parametrize("seed", SEEDS)
def test_self_costs_come_back_from_callgrind(seed):
    profile = write_samples(random.Random(seed))
    assert figures(exported(profile, "callgrind"), "self") == figures(profile, "self")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_call_graph_comes_back_with_every_edge(seed):
    profile = write_graph(random.Random(seed))
    for format in ("callgrind", "seam"):
        back = exported(profile, format)
        assert figures(back, "self", "total", "calls") == figures(profile, "self", "total", "calls")
        assert calls(back) == calls(profile)


def test_a_recording_comes_back_from_pprof_with_lines_layers_and_samples():
    profile = Profile(TESTS / "profiles/version-1.seam")
    back = exported(profile, "pprof")
    assert back.stacks == profile.stacks
    assert figures(back, "samples", "layers") == figures(profile, "samples", "layers")
    assert back.function("hot_line")["lines"] == profile.function("hot_line")["lines"]


def test_a_recording_comes_back_from_firefox_with_lines_and_layers():
    profile = Profile(TESTS / "profiles/version-1.seam")
    back = exported(profile, "firefox")
    assert back.stacks == profile.stacks and back.report["layers"] == profile.report["layers"]
    assert ([(line["line"], line["self"]) for line in back.function("hot_line")["lines"]] ==
            [(line["line"], line["self"]) for line in profile.function("hot_line")["lines"]])


@pytest.mark.parametrize("format", ["folded", "speedscope"])
def test_fractions_come_back(format):
    Path("in").write_text("a 31.23\nb 2\nc 0.005\n")
    assert seam("export",
                exported(Profile("in"), format).path, "--format",
                "folded").stdout == Path("in").read_text()


@pytest.mark.parametrize("format", ["folded", "callgrind"])
def test_names_with_outer_spaces_come_back_apart(format):
    events = [{"ph": "X", "name": name, "ts": 9 * n, "dur": n + 1}
              for n, name in enumerate([" ", "  ", "f", " f", "f "])]
    Path("in").write_text(json.dumps(events))
    back = exported(Profile("in"), format)
    assert sorted(figures(back, "self").values()) == [[1000 * n] for n in range(1, 6)]
