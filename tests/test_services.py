"""A profile a period: nothing is lost or repeated at a boundary, and old files go."""

import os
from collections import Counter
from pathlib import Path

import pytest

from harness import MILLISECOND, SEAM, Between, Profile, error_of, record, seam

# A busy machine stretches periods, so programs wait for a number of them, and not for a time.
LINGER = "rm -f handed; cat later"
RELEASE = 'f() { echo "$1" >> handed; [ "$(cat handed | wc -l)" -lt 4 ] || : <> later; }; f'


def rotate(*command, options=(), **keywords):
    os.mkfifo("later")
    options = ["--rotate", "100ms", "--on-profile", RELEASE, *options]
    result = record(*command, options=options, **keywords).result
    return [Profile(path, result) for path in sorted(Path().glob("profile-*.seam"))]


@pytest.mark.parametrize("clock", ["cpu", "wall"])
def test_the_periods_add_up_to_the_cpu_time_that_the_program_measured(clock, timer):
    script = """repeat require 'spin'(0.4) until io.open('handed')
        print(io.open('/proc/thread-self/schedstat'):read('n'))"""
    periods = rotate("lua5.4", "-e", script, options=["--clock", clock, *timer])
    total = sum(period.json("--metric", "cpu")["total"] for period in periods) / MILLISECOND
    measured = int(periods[0].result.stdout) / MILLISECOND
    assert len(periods) > 1 and total == Between(0.85 * measured, 1.1 * measured)


def test_the_start_of_a_program_is_charged_once():
    periods = rotate("cat", "later")
    starts = [any("(startup)" in frames for frames, _ in period.stacks) for period in periods]
    assert len(periods) > 1 and starts.count(True) == 1


def test_each_period_starts_where_the_last_ended_and_only_the_last_has_a_status():
    periods = rotate("sh", "-c", f"{LINGER}; exit 3", status=3)
    recordings = [period.report["recording"] for period in periods]
    for one, following in zip(recordings, recordings[1:]):
        assert "exit_code" not in one
        assert abs(one["start_time"] + one["duration"] - following["start_time"]) < 50 * MILLISECOND
    assert recordings[-1]["exit_code"] == 3
    for period, recording in zip(periods[1:3], recordings[1:]):
        assert abs(period.report["total"] - recording["duration"]) < MILLISECOND


def test_a_long_wait_keeps_its_place_under_those_that_started_it():
    Path("outer.sh").write_text("serve() { bash inner.sh; true; }\nserve\n")
    Path("inner.sh").write_text(f"idle() {{ {LINGER}; true; }}\nidle\n")
    periods = rotate("bash", "outer.sh")
    places = {tuple(frames) for period in periods for frames, _ in period.folded("--vm")
              if frames[-1] == "wait:openat" and "cat" in frames and "_start" in frames}
    assert len(places) == 1 and {"serve", "idle"} <= set(places.pop())
    assert any(period.whole_time("serve", "idle", "cat", "_start", "wait:openat") ==
               period.report["total"] / MILLISECOND > 0 for period in periods[2:])


def test_short_processes_are_forgotten_and_the_service_keeps_its_names():
    Path("service.lua").write_text(f"""local spin = require 'spin'
        local function hire() os.execute('exec true') end
        local function work() spin(0.1) end
        work()
        for _ = 1, 40 do hire() end
        os.execute('{LINGER}')
        work()""")
    periods = rotate("lua5.4", "service.lua")
    assert sum(period.time("work", "spin") for period in periods) == Between(160, 300)
    assert not any("unreadable" in period.text("--view", "flat") for period in periods[-3:])
    assert periods[-1].time("true") == 0
    assert len(periods[-1].json("--view", "processes")["processes"]) <= 4


def test_each_period_has_the_calls_that_were_made_in_it():
    Path("service.lua").write_text(f"""local function early() end
        local function late() end
        local function both() end
        for _ = 1, 300 do early() both() end
        os.execute('{LINGER}')
        for _ = 1, 70 do late() both() end""")
    periods = rotate("lua5.4", "service.lua", options=["--calls"])
    calls = [Counter({row["name"]: row.get("calls", 0) for row in period.report["functions"]})
             for period in periods]
    whole = sum(calls, Counter())
    assert (whole["early"], whole["late"], whole["both"]) == (300, 70, 370)
    assert all(each["early"] == 0 for each in calls if each["late"])
    first = next(index for index, each in enumerate(calls) if each["early"])
    seam("merge", *(period.path for period in periods[first:]), "-o", "sum.seam")
    assert Profile("sum.seam").function("both")["calls"] == 370


def test_a_service_that_keeps_making_functions_keeps_the_names_of_its_old_ones():
    Path("service.lua").write_text("""local spin = require 'spin'
        local function rare() spin(0.05) end
        rare()
        for number = 1, 8000 do
            load('local s = 0 for i = 1, 20000 do s = s + i end', '@made ' .. number)()
        end
        os.execute('%s')
        rare()""" % LINGER)
    periods = rotate("lua5.4", "service.lua", options=["--hz", "10000"])
    assert sum(period.time("rare", "spin") for period in periods) == Between(80, 190)
    assert not any("unreadable" in period.text("--view", "flat") for period in periods[-3:])
    last = next(period for period in reversed(periods) if period.time("rare"))
    assert "spin(0.05)" in seam("annotate", last.path, "rare").stdout


def test_only_the_newest_are_kept_and_they_are_handed_on_in_order():
    Path("profile-older.txt").touch()
    periods = rotate("cat", "later", options=["--keep", "3"])
    handed = Path("handed").read_text().split()
    assert len(handed) >= 4 and handed == sorted(set(handed))
    assert [period.path.name for period in periods] == handed[-3:]
    assert Path("profile-older.txt").exists()


def test_a_path_reaches_the_command_as_one_argument_and_is_never_run():
    name = "-a $(touch ran) 'b'; c.seam"
    result = seam("record", "-q", f"--output={name}", "--on-profile", "printf '<%s>'", "true")
    assert (result.stdout, result.stderr) == ("", f"<./{name}>") and not Path("ran").exists()


def test_a_failing_or_slow_command_is_reported_and_does_not_hold_up_the_recording():
    slow = "f() { until [ -e done ]; do sleep 0.05; done; return 7; }; f"
    program = "until grep -q turn errors; do sleep 0.05; done; touch done"
    (last, ) = rotate("sh", "-c", program, options=["--keep", "1", "--on-profile", slow],
                      prefix=["sh", "-c", 'exec "$@" 2> errors', "sh", SEAM])
    errors = Path("errors").read_text()
    assert f"--on-profile failed for {last.path.name}: status 7" in errors
    assert "before its turn" in errors


def test_every_period_has_the_labels():
    for period in rotate("cat", "later", options=["--label", "app=web", "--label", "q=a=b"]):
        assert period.report["recording"]["labels"] == ["app=web", "q=a=b"]


@pytest.mark.parametrize("options, message", [
    (["--keep", "2"], "--keep needs --rotate"),
    (["--rotate", "1ms"], "under 100ms"),
    (["--label", "web"], "is not KEY=VALUE"),
    (["--label", "a=1", "--label", "a=2"], '"a" is given twice'),
    (["--on-profile", " "], "the command is empty"),
])
def test_a_bad_option_is_refused_before_the_program_runs(options, message):
    assert message in error_of("record", *options, "touch", "ran") and not Path("ran").exists()
