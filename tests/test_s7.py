"""The s7 adapter, through the example host."""

import os
import random
import re
import shutil
import time
from pathlib import Path

import pytest

from harness import BUILD, MILLISECOND, SCRIPTS, TESTS, Profile, about, line_of, record, run
from runtimes import others
from test_attach import WITHOUT_PERF, attach, reads_memory, waiting
from test_dump import dump

HOST = BUILD / "examples/s7-host"
START = "(set! (*s7* 'profile) 1)\n"
FIB = "(define (fib n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2)))))\n"
SHOW = "(set! (profile-port) *stdout*) (show-profile)\n"


@pytest.fixture(autouse=True, params=["s7-host", *others("s7")])
def each_host(request, monkeypatch):
    path = BUILD / "examples" / request.param
    if not path.is_file():
        pytest.skip(f"{request.param} is not installed")
    monkeypatch.setitem(globals(), "HOST", path)


def script(text):
    Path("script.scm").write_text(text)
    return "script.scm"


def output_of(text):
    return run(HOST, script(text)).stdout


def record_calls(path):
    return record(HOST, path, options=["--calls"])


def shown_calls(text):
    return {name: int(calls) for name, calls in re.findall(r"^  (\S+): +calls (\d+)", text, re.M)}


def test_every_kind_of_function_has_its_exact_count():
    profile = record_calls(SCRIPTS / "counts.scm")
    expected = dict(map(str.split, profile.result.stdout.splitlines()))
    assert len(expected) > 40
    assert {name: str(profile.function(name)["calls"]) for name in expected} == expected


@pytest.mark.parametrize("options", [[], ["--calls"]], ids=["sampled", "counted"])
def test_times_agree_with_the_programs_own(options):
    profile = record(HOST, SCRIPTS / "calls.scm", options=options)
    for name, milliseconds in map(str.split, profile.result.stdout.splitlines()):
        assert profile.time("measure", name) == about(int(milliseconds))
    assert profile.layer_share("script") + profile.layer_share("runtime") > 0.5


def test_a_function_has_its_file_and_line():
    path = SCRIPTS / "calls.scm"
    profile = record_calls(path)
    for name in ("fib", "escaping"):
        function = profile.function(name)
        assert (function["file"], function["line"]) == (str(path), line_of(path, f"define ({name}"))


def test_lambdas_without_names_are_told_apart_by_line():
    profile = record_calls(script("(define (use)\n"
                                  "  (for-each (lambda (x) x) (make-list 3 0))\n"
                                  "  (map (lambda (x) x) (make-list 5 0)))\n"
                                  "(use) (gc) (use)"))
    rows = (row for row in profile.report["functions"] if row["name"] == "(anonymous)")
    assert {row["line"]: row["calls"] for row in rows} == {2: 6, 3: 10}


@pytest.mark.parametrize("options", [[], ["--calls"]], ids=["sampled", "counted"])
def test_call_paths_are_right_after_every_kind_of_jump(options):
    profile = record(HOST, SCRIPTS / "paths.scm", options=options)
    scheme = {row["label"] for row in profile.report["functions"]
              if row.get("file", "").endswith(".scm") or row["name"].startswith("at-")}
    paths = set()
    for frames, _ in profile.stacks:
        if "spin" in frames:
            callers = [frame for frame in frames[:frames.index("spin")] if frame in scheme]
            paths.add(" ".join(callers[1:]))
    assert paths == {"at-tail", "looper loop at-loop", "at-exit", "at-jump", "wound at-unwind",
                     "at-handler", "at-catch", "at-throw", "at-values", "at-compare",
                     "generator at-resume"}


def test_a_resumed_call_is_not_counted_again():
    assert record_calls(SCRIPTS / "paths.scm").function("generator")["calls"] == 1


@pytest.mark.parametrize("definitions", [
    "(define (go n) (if (= n 0) (*s7* 'stack-top) (go (- n 1))))",
    "(define (go n) (if (= n 0) (*s7* 'stack-top) (other n))) (define (other n) (go (- n 1)))",
    "(define (go n) (let loop ((i 0)) (cond ((= n 0) (*s7* 'stack-top))"
    " ((< i 2) (loop (+ i 1))) (else (go (- n 1))))))",
    "(define (go n) (if (= n 0) (*s7* 'stack-top) (call (lambda () (go (- n 1))))))"
    " (define (call next) (next))",
], ids=["self", "mutual", "named-let", "continuation-passing"])
def test_tail_calls_take_constant_space(definitions):
    profile = record_calls(script(f"{definitions} (display (- (go 500000) (go 10)))"))
    assert profile.result.stdout == "0"
    assert profile.function("go")["calls"] == 500001 + 11
    assert max(frames.count("go") for frames, _ in profile.stacks) == 1


def test_deep_recursion_is_counted():
    text = "(define (depth n) (if (= n 0) 0 (+ 1 (depth (- n 1))))) (display (depth 100000))"
    profile = record_calls(script(text))
    assert (profile.result.stdout, profile.function("depth")["calls"]) == ("100000", 100001)


@pytest.mark.parametrize("options", [[], ["--calls"]], ids=["sampled", "counted"])
def test_a_program_does_what_it_does_unprofiled(options):
    bare = run(HOST, SCRIPTS / "unchanged.scm").stdout
    assert bare.startswith('(lambda (x) "Adds one." (+ x 1))')
    assert record(HOST, SCRIPTS / "unchanged.scm", options=options).result.stdout == bare


def test_cells_are_charged_to_the_function_that_makes_them():
    profile = record_calls(script("(define (greedy) (make-list 1000 0))\n"
                                  "(define (frugal) (greedy) #t)\n"
                                  "(do ((i 0 (+ i 1))) ((= i 1000)) (frugal))"))
    assert 1_000_000 <= profile.function("greedy")["volume"] < 1_010_000
    assert profile.function("frugal").get("volume", 0) < 10_000


def test_collections_are_counted_and_lie_under_the_function_that_caused_them():
    profile = record_calls(script("""
        (define (collect) (do ((end (+ (*s7* 'cpu-time) 0.2))) ((> (*s7* 'cpu-time) end)) (gc)))
        (collect)
        (display (car (*s7* 'gc-info)))"""))
    assert profile.function("s7/gc")["calls"] == int(profile.result.stdout)
    assert profile.time("collect", "s7/gc") > 100
    assert profile.report["layers"]["gc"] > 100 * MILLISECOND


def test_the_environment_starts_a_profile():
    run(HOST, script(FIB + "(fib 20)"), env={**os.environ, "SEAM_PROFILE": "own.seam"})
    assert Profile("own.seam").function("fib")["calls"] == 21891


@pytest.mark.parametrize("library", ["", "(require profile.scm)", '(load "profile.scm")'])
def test_a_script_for_s7s_own_profiler_needs_no_file_of_s7s(library):
    lines = output_of(library + START + FIB + "(fib 20)" + SHOW).splitlines()
    assert lines[0] == "info:"
    assert re.fullmatch(r"  fib: calls 21891, time \d+\.\d{4}  \d+\.\d{4}", lines[1])
    assert re.fullmatch(r"  cells allocated: [\d.]+[kM], GC calls: \d+, GC time: [\d.]+ seconds",
                        lines[2])


@pytest.mark.parametrize("level", [1, 2])
def test_show_profile_gives_the_slowest_with_inclusive_and_exclusive_time(level):
    shown = output_of(f"""(set! (*s7* 'profile) {level})
        (define (inner) (do ((end (+ (*s7* 'cpu-time) 0.2))) ((> (*s7* 'cpu-time) end))))
        (define (outer) (inner) #t)
        (define (idle) #t)
        (idle) (outer)
        (set! (profile-port) *stdout*)
        (show-profile 2)""")
    times = {name: (float(inclusive), float(exclusive))
             for name, inclusive, exclusive in re.findall(r"(\w+): .* time (\S+)  (\S+)", shown)}
    assert list(times) == ["outer", "inner"] and "the rest (1 entries)" in shown
    assert times["inner"][1] > 0.05 and times["outer"][1] < times["inner"][1] <= times["outer"][0]


def test_past_the_limit_on_paths_a_function_keeps_its_own_time():
    shown = output_of(START + """
        (define (value d) (when (> d 0) (a (- d 1)) (b (- d 1)) (c (- d 1))) #t)
        (define (a d) (value d) #t) (define (b d) (value d) #t) (define (c d) (value d) #t)
        (define (trailer) (do ((end (+ (*s7* 'cpu-time) 0.3))) ((> (*s7* 'cpu-time) end))))
        (define (document) (value 10) (trailer) #t)
        (document)""" + SHOW)
    own = {name: float(time) for name, time in re.findall(r"(\w+): .* time \S+  (\S+)", shown)}
    assert shown_calls(shown)["a"] == (3 ** 10 - 1) // 2
    assert 1000 * own["trailer"] >= 240 and own["document"] < own["trailer"] / 4
    assert "warning: A thread has too many call paths" in shown


def test_only_calls_made_while_on_and_since_a_clear_are_shown():
    shown = output_of(START + FIB + """(fib 5) (clear-profile) (fib 2)
        (let-temporarily (((*s7* 'profile) 0)) (fib 9))
        (fib 2)""" + SHOW)
    assert shown_calls(shown) == {"fib": 6}
    assert output_of(START + FIB + "(fib 5) (clear-profile)" + SHOW) == "no profiling data!\n"
    assert output_of(FIB + "(fib 5)" + SHOW) == "no profiling data!\n"


@pytest.mark.parametrize("options", [[], ["--calls"]])
def test_a_recording_does_not_change_what_a_script_sees_of_its_own_profile(options):
    text = "(define (early) #t) (early)" + START + FIB + """(early) (fib 2)
        (let-temporarily (((*s7* 'profile) 0)) (fib 9))""" + SHOW
    recorded = record(HOST, script(text), options=options).result.stdout
    assert shown_calls(recorded) == shown_calls(output_of(text)) == {"fib": 3}


def test_a_script_cannot_stop_a_recording():
    profile = record_calls(script(START + FIB + "(set! (*s7* 'profile) 0) (fib 20)"))
    assert profile.function("fib")["calls"] == 21891


def test_the_prefix_tells_namesakes_apart():
    text = START + """(set! (*s7* 'profile-prefix) 'module)
        (let ((module 'left)) (define (work) 1) (work))
        (let ((module 'right)) (define (work) 2) (work) (work))""" + SHOW
    shown = output_of(text)
    assert shown_calls(shown) == {"left/work": 1, "right/work": 2} and "script.scm[4]" in shown
    function = record_calls(script(text)).function("right/work")
    assert (function["prefix"], function["name"], function["calls"]) == ("right", "work", 2)


def test_profile_info_has_s7s_layout():
    assert output_of(START + FIB + """(fib 20)
        (let ((info (*s7* 'profile-info)))
          (write (list (info 0) ((info 1) 0) (length (info 1)) (list-tail info 2))))""") == (
        '(#(fib) 21891 5 (1000000000 #(#f) #("script.scm") #i(2) ()))')


@pytest.mark.parametrize("value", ["3", "#t", '"file"', "*stdin*"])
def test_profile_port_refuses_what_is_no_output_port(value):
    assert output_of(f"""
        (catch #t (lambda () (set! (profile-port) {value})) (lambda (type info) (display type)))
        (display (eq? (profile-port) *stderr*))""") == "wrong-type-arg#t"


def test_profile_port_says_where_the_profile_goes():
    result = run(HOST, script("""(show-profile)
        (set! (profile-port) #f) (show-profile)
        (set! (profile-port) (open-output-string)) (gc) (show-profile)
        (write (get-output-string (profile-port)))"""))
    assert (result.stderr, result.stdout) == ("no profiling data!\n", '"no profiling data!\n"')


def test_an_uncaught_error_fails_the_host_and_keeps_the_profile():
    profile = record(HOST, script("(define (fail) (car 1)) (fail)"), options=["--calls"], status=1)
    assert "car argument" in profile.result.stderr
    assert profile.function("fail")["calls"] == 1


def test_an_unknown_version_of_s7_is_refused():
    Path("s7.h").write_text("#include <stdbool.h>\ntypedef struct s7_scheme s7_scheme;\n"
                            "#define S7_MAJOR_VERSION 11\n#define S7_MINOR_VERSION 0\n")
    result = run("cc", "-I.", "-c", TESTS.parent / "adapters/s7/seam_s7.c", status=1)
    assert result.stderr.count("error:") == 1 and "s7 10.5 and 11.4 only" in result.stderr


def test_the_vm_report_has_the_version_collections_and_heap():
    profile = record(HOST, script("""
        (define kept (make-list 1000000 0))
        (do ((i 0 (+ i 1))) ((= i 3000)) (make-list 1000 i))
        (gc)
        (format #t "~A ~A ~A" (*s7* 'version) (*s7* 'heap-size) (car (*s7* 'gc-info)))"""))
    _, version, _, cells, collections = profile.result.stdout.replace(",", "").split()
    tree = profile.json("--view", "vm")["vm"]
    assert tree["general"]["runtimes"] == [{"name": "s7", "version": version, "path": str(HOST)}]
    assert [row["count"] for row in tree["collections"]] == [int(collections)]
    heap, live, _ = tree["memory"]
    assert heap["growth"] > 0 and heap["last"] % int(cells) == 0
    assert 1000000 < live["last"] / (heap["last"] // int(cells)) < 1100000


# ---- From outside ----

WAIT = '(define (wait) (format #t "ready~%") (flush-output-port) (read-line *stdin*) #f)\n'


def dump_when_blocked(*command):
    with waiting(*command) as process:
        while any(path.read_text().rpartition(") ")[2][0] != "S"
                  for path in Path(f"/proc/{process.pid}/task").glob("*/stat")):
            time.sleep(0.01)
        result = dump(process)
        assert process.poll() is None
    return result


def scheme_frames(thread):
    """Outermost first. Native frames have a module."""
    return [frame for frame in reversed(thread["frames"]) if "module" not in frame]


def blocked_in(text, host=None):
    (thread,) = dump_when_blocked(host or HOST, script(WAIT + text))["threads"]
    return [frame["name"] for frame in scheme_frames(thread)]


@reads_memory
@pytest.mark.parametrize("text, expected", [
    ("(define (down n) (if (= n 0) (wait) (down (- n 1))) #f) (down 2)", ["down"] * 3),
    ("(define (f) (let ((a (let* ((b 1) (c (wait))) c))) a)) (f)", ["f"]),
    ("(define (g) (wait) #f) (define (f) (g)) (f)", ["g"]),
    ("(define (f) (define (inner) (wait) #f) (inner) #f) (f)", ["f", "inner"]),
    ("(define (f) (for-each (lambda (x) (wait) #f) '(1)) #f) (f)", ["f"]),
    ("(define* (f (a 1)) (catch #t (lambda () (error 'e)) (lambda e (wait) #f)) #f) (f)", ["f"]),
    ("(define (f) (call-with-exit (lambda (k) (k 1))) (wait) #f) (f)", ["f"]),
    ("(define-macro (m) (wait) #f) (define (f) (m) #f) (f)", ["f", "m"]),
    ("(define (g) (wait) #f) (define (f) (eval-string \"(g)\") #f) (f)", ["f", "g"]),
    (START + "(define (g) (wait) #f) (define (f) (g) #f) (f)", ["f", "g"])],
    ids="recursion lets tail-call inner lambda handler exit macro eval probed".split())
def test_a_plainly_started_host_has_one_frame_for_each_call(text, expected):
    assert blocked_in(text) == [*expected, "wait"]


@reads_memory
def test_a_stripped_host_has_its_functions_with_their_files():
    run("strip", "-o", "host", HOST)
    file = script(WAIT + "(define (f x) (wait) x)\n(f 1)")
    (thread,) = dump_when_blocked("./host", file)["threads"]
    assert [(frame["name"], Path(frame["file"]).name) for frame in scheme_frames(thread)] == [
        ("f", "script.scm"), ("wait", "script.scm")]


@reads_memory
def test_a_very_deep_stack_has_both_its_ends():
    names = blocked_in("(define (down n) (if (= n 0) (begin (wait) 0) (+ 1 (down (- n 1)))))"
                       "(define (top) (down 200000) #f) (top)")
    assert names[:2] == ["top", "down"] and names[-2:] == ["down", "wait"]


@reads_memory
def test_each_thread_has_the_frames_of_its_own_interpreter():
    for name in "abc":
        Path(name).write_text(f"(define (in-{name}) (hold) #f) (define (top) (in-{name}) #f) (top)")
    threads = dump_when_blocked(f"{HOST}-threads", *"abc")["threads"]
    assert sorted([frame["name"] for frame in scheme_frames(thread)] for thread in threads) == [
        [], ["top", "in-a"], ["top", "in-b"], ["top", "in-c"]]


@reads_memory
def test_a_comparison_that_s7_runs_without_eval_is_under_the_sort():
    profile = attach(HOST, script(WAIT + """
        (define (less a b) (< (modulo (* a 7919) 10007) (modulo (* b 7919) 10007)))
        (define numbers (do ((i 0 (+ i 1)) (all () (cons i all))) ((= i 50000) all)))
        (define (shuffle) (sort! (apply vector numbers) less) #f)
        (wait)
        (do ((stop (+ (*s7* 'cpu-time) 0.4))) ((> (*s7* 'cpu-time) stop)) (shuffle))"""),
                     options=["--hz", 1000], prefix=WITHOUT_PERF)
    stacks = [frames for frames, _ in profile.folded() if "less" in frames]
    assert stacks and all("qsort_r" in frames[frames.index("shuffle"):frames.index("less")]
                          for frames in stacks)


def host_with_layout(change):
    """A copy whose layout `change` has edited. The loader still fills in its addresses."""
    start, size = (int(number, 16) for number in re.search(
        r"\.seam_s7 +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", HOST).stdout).groups())
    with open(shutil.copy(HOST, "host"), "r+b") as file:
        file.seek(start)
        layout = bytearray(file.read(size))
        change(layout)
        file.seek(start)
        file.write(layout)
    return "./host"


@reads_memory
def test_another_format_of_the_layout_gets_native_stacks_and_a_message():
    def raise_format(layout):
        layout[0] += 1

    result = dump_when_blocked(host_with_layout(raise_format), script(WAIT + "(wait)"))
    assert scheme_frames(result["threads"][0]) == []
    assert "has native stacks only: its host has the adapter of another" in result["warnings"][0]


@reads_memory
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_layout_does_not_stop_the_dump(seed):
    def damage(layout):
        """Offsets follow the format, the version, and eight words."""
        choices = random.Random(seed)
        for place in choices.sample(range(80, len(layout), 4), 6):
            layout[place] = choices.randrange(0, 256, 8)

    (thread,) = dump_when_blocked(host_with_layout(damage), script(WAIT + "(wait)"))["threads"]
    assert thread["state"] == "waiting in read" and thread["frames"][-1]["name"] == "main"
