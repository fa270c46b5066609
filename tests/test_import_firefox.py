"""The Firefox Profiler's two formats, in the shapes that their versions have had."""

import json
import re
from pathlib import Path

import pytest

from harness import Profile, run, seam
from samples import SAMPLES, imported, sample, stacks

STACKS = {"main;parse;sys_read": 1, "main;parse": 2, "main;poll": 5}


def processed():
    return json.loads((SAMPLES / "threads.firefox.json").read_text())


def test_samples_have_weights_cpu_time_layers_and_lines():
    profile = sample("threads.firefox.json")
    assert stacks(profile) == STACKS
    assert stacks(profile, "--metric", "cpu") == {
        "main;parse;sys_read": 900_000, "main;parse": 1_600_000}
    assert profile.report["layers"] == {"script": 2, "kernel": 1, "wait": 5}
    parse = profile.function("parse")
    assert (parse["file"], parse["line"], parse["lines"][0]["line"]) == ("app.js", 7, 9)
    assert stacks(profile, "--from", "5ms") == {"main;parse": 1}


def test_the_newest_version_shares_its_tables_and_reads_the_same():
    data = processed()
    (thread,) = data["threads"]
    shared = {name: thread.pop(name) for name in list(thread) if re.search("Table|Array", name)}
    del shared["stackTable"]["prefix"], shared["funcTable"]["fileName"], thread["samples"]["time"]
    shared["stackTable"]["prefixOffset"] = [0, 1, 1, 3]
    shared["funcTable"]["source"] = [None, 0, None, None]
    shared["frameTable"]["lib"] = [0, -1, -1, 0]
    shared.update(sources={"filename": [2]}, resourceTable={})
    thread["samples"]["timeDeltas"] = [1, 1, 1, 5]
    data["meta"]["preprocessedProfileVersion"] = 70
    assert imported({**data, "shared": shared}).report == sample("threads.firefox.json").report


def test_geckos_format_has_names_in_strings_and_nested_processes():
    def process(start, name, **more):
        return {
            "meta": {"version": 30, "startTime": start, "categories": [{"name": "Idle"}]},
            "libs": [{"start": 4096, "end": 8192, "offset": 0, "path": "/lib/libc.so"}],
            "threads": [{
                "name": name,
                "stringTable": ["run (in libxul.so) + 4", "draw (https://a.test:80/b.js:12:3)[1]",
                                "Wait", "0x1010"],
                "frameTable": {"schema": {"location": 0, "category": 1},
                               "data": [[0], [1], [2, 0], [3]]},
                "stackTable": {"schema": {"prefix": 0, "frame": 1},
                               "data": [[None, 0], [0, 1], [0, 2], [2, 3]]},
                "samples": {"schema": {"stack": 0, "time": 1}, "data": [[1, 1.5], [3, 2.5]]}}],
            **more}

    profile = imported(process(1000, "parent", processes=[process(2000, "child")]))
    assert stacks(profile) == {"run;draw": 2, "run;Wait;0x1010": 2}
    assert profile.report["layers"] == {"script": 2, "wait": 2}
    draw = profile.function("draw")
    assert (draw["file"], draw["line"]) == ("https://a.test:80/b.js", 12)
    assert stacks(profile, "--from", "0.5s") == stacks(profile, "--thread", "child")


@pytest.mark.parametrize("options", [["-fuse-ld=lld", "-pie"], ["-no-pie"]], ids=" ".join)
def test_samplys_addresses_count_from_the_first_segment(options):
    Path("app.c").write_text("int hot(void) { return 1; }\nint main(void) { return hot(); }\n")
    run("gcc", "-fPIE", "-Wl,--build-id=0x1234abcd", *options, "app.c", "-o", "app")
    base = re.search(r"LOAD +\S+ (\S+)", run("readelf", "-lW", "app").stdout)[1]
    address = int(re.search(r"(\S+) T hot", run("nm", "app").stdout)[1], 16) - int(base, 16)
    data = processed()
    data["libs"] = [{"path": str(Path("app").absolute()), "codeId": "1234abcd"}]
    data["threads"][0]["stringArray"][4] = hex(address)
    data["threads"][0]["frameTable"]["address"] = [-1, -1, -1, address]
    assert stacks(imported(data))["main;hot"] == 5

    Path("app").rename("away")
    seam("export", "input", "-o", "saved.seam")
    Path("away").rename("app")
    assert stacks(Profile("saved.seam"))[f"main;{hex(address)}"] == 5
