"""pprof files within a store's limits, and sending them to a stand-in for Pyroscope."""

import base64
import os
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import PROGRAMS, SEAM, TESTS, Profile, error_of, record, seam
from upload.pprof_file import PprofFile
from upload.store import Store

SAVED = Profile(TESTS / "profiles/version-1.seam")
CPU = "process_cpu:cpu:nanoseconds:cpu:nanoseconds"
BUSY = ["lua5.4", "-e", "while os.clock() < 0.1 do end"]


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Store() as server:
        yield server
        server.is_open.set()
        server.shutdown()


def exported(path, *options):
    seam("export", path, "-o", "out.pprof", *options)
    return PprofFile(Path("out.pprof").read_bytes())


def write_stacks(count, depth):
    generator = random.Random(1)
    names = [f"function_{number}" for number in range(300)]
    lines = [f"main;{';'.join(generator.choices(names, k=depth))} {generator.randint(1, 9)}\n"
             for _ in range(count)]
    Path("stacks").write_text("".join(lines) + "main;hot 5000\n")
    return Profile("stacks").json("--top", "1")["total"]


def test_no_two_samples_are_alike():
    samples = exported(SAVED.path).samples
    assert len({(frames, tuple(labels.items())) for frames, labels, _ in samples}) == len(samples)


def test_only_the_metric_that_was_asked_for_is_written():
    counted = TESTS / "profiles/saved-1.seam"
    assert len(exported(counted).types) > 1
    assert exported(counted, "--metric", "calls").types == ["calls:count"]
    assert exported(SAVED.path, "--metric", "cpu").types == ["cpu:nanoseconds"]


@pytest.mark.parametrize("limit", [8, 30, 100])
def test_a_limit_keeps_the_total_of_each_layer_and_adds_to_no_functions_own(limit):
    own, layers = Counter(), Counter()
    samples = exported(SAVED.path, "--max-samples", limit).samples
    for frames, labels, values in samples:
        own[frames[-1][0]] += values[-1]
        layers[labels["layer"]] += values[-1]
    assert len(samples) <= limit and layers == SAVED.report["layers"]
    del own["(smaller calls)"]
    assert own and all(value <= SAVED.function(name)["self"] for name, value in own.items())


def test_a_limit_joins_the_smallest_calls_and_no_more_than_it_must():
    total = write_stacks(3000, 3)
    file = exported("stacks", "--max-samples", 1000)
    assert 800 < len(file.samples) <= 1000 and file.total == total
    assert [values[-1] for frames, _, values in file.samples if frames[-1][0] == "hot"] == [5000]
    for limit, is_joined in (1000, True), (4000, False):
        said = seam("export", "stacks", "-o", "out.pprof", "--max-samples", limit).stderr
        assert ("total may be too low" in said) == is_joined
    assert "only for pprof" in error_of("export", "stacks", "-o", "a.svg", "--max-samples", 1000)


@pytest.mark.parametrize("count, depth", [(20_000, 3), (5000, 250)], ids=["many", "deep"])
def test_a_profile_past_the_stores_limits_is_fitted_to_them(store, count, depth):
    total = write_stacks(count, depth)
    seam("upload", "stacks", "--url", store.url)
    assert list(store.totals().values()) == [[total]] and len(store.attempts) == 1


def test_each_metric_has_its_own_name_and_the_recordings_labels(store):
    options = ["--alloc", "--clock", "wall", "--label", "env=staging", "--upload", store.url + "/"]
    profile = record(PROGRAMS / "allocating", "family", options=options)
    totals = store.totals()
    for metric, name in [("cpu", CPU), ("wall", "wall:wall:nanoseconds:wall:nanoseconds"),
                         ("alloc", "memory:alloc_space:bytes:space:bytes"),
                         ("alloc_objects", "memory:alloc_objects:count:space:bytes")]:
        assert totals[name] == [profile.json("--metric", metric)["total"]]
    assert {(labels["service_name"], labels["env"], labels["__delta__"])
            for labels, _ in store.accepted} == {("allocating", "staging", "false")}


@pytest.mark.parametrize("settings, authorization", [
    ({"BASIC_AUTH_USER": "ann", "BASIC_AUTH_PASSWORD": 'a "b\\ $c'},
     "Basic " + base64.b64encode(b'ann:a "b\\ $c').decode()),
    ({"AUTH_TOKEN": "abc"}, "Bearer abc")])
def test_the_tenant_and_credentials_come_from_the_environment(store, settings, authorization):
    store.required_headers = {"X-Scope-OrgID": "shop", "Authorization": authorization}
    record(*BUSY)
    assert "answered 401" in error_of("upload", "profile.seam", "--url", store.url)
    settings = {f"PYROSCOPE_{key}": value for key, value in settings.items()}
    settings["PYROSCOPE_TENANT_ID"] = "shop"
    seam("upload", "profile.seam", "--url", store.url, env=os.environ | settings)
    assert list(store.totals()) == [CPU]


def test_a_busy_store_is_tried_again_after_longer_waits_but_a_refusal_is_not(store):
    store.failures = ["unavailable", "resource_exhausted"]
    record(*BUSY, options=["--upload", store.url])
    first, second, third = store.attempts
    assert len(store.accepted) == 1 and second - first >= 0.9 and third - second >= 1.9
    assert "outside of ingestion window" in error_of("upload", SAVED.path, "--url", store.url)
    assert len(store.attempts) == 4


def test_a_store_that_does_not_answer_does_not_hold_up_the_periods(store):
    store.is_open.clear()
    with subprocess.Popen([SEAM, "record", "-q", "--rotate", "100ms", "--upload", store.url,
                           "--clock", "wall", "--on-profile", "echo >> handed", "--", "cat"],
                          stdin=subprocess.PIPE) as recording:
        deadline = time.monotonic() + 25
        while len(list(Path().glob("profile-*.seam"))) < 5 and time.monotonic() < deadline:
            time.sleep(0.02)
        assert len(list(Path().glob("profile-*.seam"))) >= 5 and not store.accepted
        store.is_open.set()
    paths = sorted(Path().glob("profile-*.seam"))
    assert recording.returncode == 0 and len(Path("handed").read_text().splitlines()) == len(paths)
    totals = [Profile(path).json("--metric", "wall")["total"] for path in paths]
    assert store.totals()["wall:wall:nanoseconds:wall:nanoseconds"] == [*filter(None, totals)]


@pytest.mark.parametrize("labels, cause", [
    (["team-name=a"], "only letters, digits"), (["1st=a"], "no digit first"),
    (["__name__=a"], "reserved"), (["a.b=1", "a_b=2"], "the same key"),
    (["a=" + "b" * 2049], "1 to 2048"), (["a=\udcff"], "not UTF-8"),
    ([f"key{number}=a" for number in range(27)], "room for 26 labels")])
def test_a_label_that_the_store_would_refuse_stops_the_program_from_starting(store, labels, cause):
    options = [f"--label={label}" for label in labels]
    assert cause in error_of("record", "--upload", store.url, *options, "--", "touch", "ran")
    assert list(Path().iterdir()) == []


def test_the_most_labels_that_seam_allows_are_accepted(store):
    labels = [f"--label=key.{number}=a" for number in range(26)]
    record(*BUSY, options=["--upload", store.url, "--label=service_name=web", *labels])
    assert [labels["service_name"] for labels, _ in store.accepted] == ["web"]


def test_a_bad_address_or_no_curl_stops_the_program_from_starting(store):
    assert "is not an address" in error_of("record", "--upload", "localhost:4040", "--", "true")
    assert "needs the program curl" in error_of("record", "--upload", store.url, "--", "/bin/true",
                                                env=os.environ | {"PATH": os.getcwd()})
