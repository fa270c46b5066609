"""Node.js: frames in every tier, names, lines, layers and measures."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import TESTS, line_of, record, run, time_in
from runtimes import others
from truth import check_truth

SCRIPTS = TESTS / "node"
LINES = SCRIPTS / "lines.js"
SPIN = f"require({json.dumps(str(SCRIPTS / 'work.js'))}).spin"
NODES = ["node", *others("node")]


def major_of(node):
    if not shutil.which(node):
        pytest.skip("Node.js is not installed")
    major = int(run(node, "--version").stdout.lstrip("v").split(".")[0])
    if major not in (18, 20, 22, 24, 25, 26):
        pytest.skip(f"Seam does not read Node.js {major}")
    return major


@pytest.fixture(params=NODES)
def node(request):
    major_of(request.param)
    return request.param


def callers_of_spin(profile):
    return {frames[frames.index("spin") - 1] for frames, _ in profile.stacks if "spin" in frames}


def share_of_line(function, line, cost):
    return sum(row[cost] for row in function["lines"] if row["line"] == line) / function[cost]


def measures_of(profile):
    groups = profile.json("--view", "vm")["vm"].values()
    return {row["name"]: row for group in groups if isinstance(group, list) for row in group}


def test_the_profile_agrees_with_what_the_program_measured(node, perf):
    # The collector's work is then mostly in the thread that causes it.
    # A heap that stays small spares page faults, whose time is placed less exactly.
    flags = ["--single-threaded", "--max-semi-space-size=1"]
    check_truth(record(node, *flags, SCRIPTS / "tiers.js"), points=5)


@pytest.mark.parametrize("tier, flags", [
    ("Ignition", ["--jitless"]),
    ("Sparkplug", ["--always-sparkplug", "--no-opt"]),
    ("TurboFan", ["--no-concurrent-recompilation"]),
])
def test_each_tier_gives_functions_and_lines(node, perf, tier, flags):
    if major_of(node) >= 24:
        flags = [*flags, "--no-maglev"]
    profile = record(node, *flags, LINES)
    inner, outer = profile.function("inner"), profile.function("outer")
    assert (inner["line"], Path(inner["file"]).name) == (2, "lines.js")
    assert profile.time("outer", "inner") >= 0.95 * profile.time("inner") > 50
    assert share_of_line(inner, line_of(LINES, "// hot"), "total") > 0.6
    assert share_of_line(outer, line_of(LINES, "// call"), "total") > 0.7
    assert profile.time(f"({tier} code)") == profile.time("(generated code)") == 0
    if tier == "Ignition":
        assert profile.layer_share("script") > 0.3 and profile.layer_share("jit") == 0
    else:
        assert any(f"({tier} code)" in frames for frames, _ in profile.folded("--vm"))
    if tier != "TurboFan":
        assert len(inner["bytecodes"]) > 5


@pytest.mark.parametrize("node", [node for node in others("node") if "nodejs18" in node])
def test_a_call_that_is_moving_to_sparkplug_keeps_its_callers(node, perf):
    """It needs a Node.js that makes this move, and has the names of its builtins."""
    code = """const body = "s = (s * 3 + 1) % 1000;".repeat(150);
      for (let i = 0; i < 2000; i++) {
        new Function(`let s = ${i}; ${body} for (let i = 0; i < 600; i++) s += i;`)();
      }"""
    profile = record(node, "--no-opt", "-e", code, options=["--hz", "10000"])
    builtin = "Builtins_InterpreterOnStackReplacement_ToBaseline"
    callers = {frames[frames.index(builtin) - 1]
               for frames, _ in profile.folded("--vm") if builtin in frames[:-1]}
    assert callers and "(generated code)" not in callers


@pytest.mark.parametrize("tier", ["Maglev", "TurboFan"])
def test_inlined_callers_keep_their_frames_and_lines(node, tier):
    if tier == "Maglev" and major_of(node) < 24:
        pytest.skip("Maglev is on from Node.js 24")
    script = SCRIPTS / "inlined.js"
    flags = ["--no-turbofan" if tier == "Maglev" else "--no-maglev"] * (major_of(node) >= 24)
    profile = record(node, *flags, "--no-concurrent-recompilation", script)
    whole = profile.time("outer", "middle", "small", "JSON.stringify")
    assert whole >= 0.95 * profile.time("JSON.stringify") > 0
    assert any(f"({tier} code)" in frames for frames, _ in profile.folded("--vm"))
    for name, mark in [("outer", "// middle"), ("middle", "// small"), ("small", "// builtin")]:
        assert share_of_line(profile.function(name), line_of(script, mark), "total") > 0.8


@pytest.mark.parametrize("save", [
    lambda text: "#!/usr/bin/env node\n" + "// padding\n" * 2000 + text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
], ids=["shebang-and-long", "bom-and-crlf"])
def test_functions_have_the_names_and_lines_that_their_authors_gave_them(node, save):
    shutil.copy(SCRIPTS / "work.js", ".")
    Path("names.js").write_bytes(save((SCRIPTS / "names.js").read_text()).encode())
    profile = record(node, "names.js")
    assert {label.split(" (")[0] for label in callers_of_spin(profile)} == {
        "plain", "arrow", "Parser.parse", "Account", "deposit", "größe𝑥", "(anonymous)", "resumed"}
    method = profile.function("deposit")
    assert method["line"] == line_of(Path("names.js"), "deposit() {")
    assert [row["line"] for row in method["lines"]] == [method["line"]]
    (runtime,) = profile.json("--view", "vm")["vm"]["general"]["runtimes"]
    assert f"v{runtime['version']}".startswith(run(node, "--version").stdout.strip() + " (V8 ")
    if b"Builtins_ArrayForEach\0" in Path(runtime["path"]).read_bytes():  # it is not stripped
        assert profile.time("Array.forEach", "spin") > 0


def test_a_module_goes_by_its_path_and_evaluated_text_is_its_own_source(node):
    Path("a b.mjs").write_text(
        f"import {{ spin }} from {json.dumps(str(SCRIPTS / 'work.js'))};\n"
        "function imported() { eval('(function evaluated() {\\nspin(); })')(); }\nimported();\n")
    profile = record(node, "a b.mjs")
    assert Path(profile.function("imported")["file"]).resolve() == Path("a b.mjs").resolve()
    lines = profile.json("--view", "lines", "--function", "evaluated")["lines"]
    assert [(row["line"], row["source"]) for row in lines] == [(2, "spin(); })")]


def test_workers_and_child_processes_are_read_too(node):
    Path("app.js").write_text(f"""
        const {{ Worker, isMainThread }} = require("worker_threads");
        function inWorker() {{ {SPIN}(); }}
        function inChild() {{ {SPIN}(); }}
        if (!isMainThread) inWorker();
        else if (process.argv[2]) inChild();
        else new Worker(__filename).on("exit", () => new Worker(__filename).on("exit", () =>
            require("child_process").fork(__filename, ["child"])));""")
    profile = record(node, "app.js")
    assert callers_of_spin(profile) == {"inWorker", "inChild"}
    assert profile.time("inWorker") > 50


def test_a_callback_is_under_the_event_loop(node):
    profile = record(node, "-e", f"setTimeout(function later() {{ {SPIN}(0.1); }})")
    assert profile.whole_time("uv_run", "later", "spin") >= 0.95 * profile.time("spin") > 0
    assert profile.time("(unknown caller)") < 0.02 * profile.time()


def test_overflow_webassembly_and_moving_objects_leave_every_frame_readable(node):
    profile = record(node, "--expose-gc", "--stress-compaction", SCRIPTS / "rough.js")
    assert profile.result.stdout == "20 traps\n"
    assert profile.time("overflowing", "deep") > 0 and profile.time("churning", "(gc)") > 0
    assert {Path(row["file"]).name for row in profile.report["functions"]
            if row["name"] == "churning"} == {"rough.js"}
    assert profile.time("assembled", "f") > 0
    assert profile.time("(unreadable frame)") < 0.01 * profile.time()


def test_the_program_sees_its_own_flags(node):
    script = """console.log(process.execArgv.length, process.env.NODE_OPTIONS,
                            require("v8").cachedDataVersionTag())"""
    options = {"env": {**os.environ, "NODE_OPTIONS": "--no-warnings"}}
    profile = record(node, "-e", script, **options)
    bare = run(node, "-e", script, **options)
    assert (profile.result.stdout, profile.result.stderr) == (bare.stdout, bare.stderr)


def test_the_programs_own_jitdump_doubles_no_frame(node):
    profile = record(node, "--perf-prof", "--interpreted-frames-native-stack", LINES)
    below = {tuple(frames[frames.index("outer"):]) for frames, _ in profile.stacks
             if "outer" in frames and "(compiler)" not in frames}
    assert ("outer", "inner") in below
    assert all(frames[:3].count("outer") == 1 for frames in below)
    shown = {frame for frames, _ in profile.stacks for frame in frames}
    assert not {frame for frame in shown if frame.startswith(("JS:", "Builtin:", "LazyCompile:"))}


def test_collections_are_counted_as_v8_traces_them(node):
    script = "let kept; for (let i = 0; i < 40; i++) kept = Array.from({length: 1e4}, Object); gc()"
    profile = record(node, "--expose-gc", "--trace-gc", "-e", script)
    measures = measures_of(profile)
    traced = profile.result.stdout
    assert measures["mark-compact"]["count"] == traced.count("ms: Mark-") > 0
    assert 0 <= traced.count("ms: Scavenge") - measures["scavenge"]["count"] <= 1
    assert {"heap bytes", "used heap bytes", "code space bytes"} <= set(measures)
    assert profile.layer_share("gc") > 0


def test_compilations_and_deoptimizations_are_counted(node):
    script = """function add(a) { return a + a; }
        for (const value of [1, "s"]) {
            %PrepareFunctionForOptimization(add); add(value); add(value);
            %OptimizeFunctionOnNextCall(add); add(value);
            if (value === 1) add("s");
        }"""
    measures = measures_of(record(node, "--allow-natives-syntax", "-e", script))
    assert measures["TurboFan compilations"]["count"] == 2
    if major_of(node) <= 20:
        assert measures["deoptimizations"]["count"] == 1


def test_a_resumed_async_function_is_under_those_that_await_it(node, perf):
    awaits = SCRIPTS / "awaits.js"
    profile = record(node, "--single-threaded", awaits)
    works = {caller: f"for{caller[0].upper()}{caller[1:]}"
             for caller in ("direct", "inAll", "afterThen", "byReturn", "inLoop")}
    for caller, work in works.items():
        awaited = profile.time("request", caller, "query", work, "spin")
        assert awaited > 0.95 * profile.time(work, "spin")
    assert profile.time("query", "forNobody", "spin") > 0 == profile.time("request", "forNobody")
    assert sum(map(profile.time, [*works.values(), "forNobody"])) > 0.98 * profile.time("spin")
    # Time in the kernel is placed less exactly.
    stacks = [row for row in profile.folded("--vm") if "(kernel)" not in row[0]]
    # A promise that is being fulfilled no longer lists those that await it. In a stripped Node,
    # any unnamed builtin may be the one that does that.
    stacks = [row for row in stacks
              if not re.search(r"Builtins_FulfillPromise|;step;.*\+0x", ";".join(row[0]))]
    assert time_in(stacks, ["request", "often", "step"]) > 0.9 * time_in(stacks, ["step"])
    assert not profile.time("request", "request")
    line = line_of(awaits, "awaits directly")
    assert share_of_line(profile.function("direct"), line, "total") > 0.9


@pytest.mark.parametrize("tier", ["--liftoff-only", "--no-liftoff"])
def test_webassembly_has_its_names_under_its_callers(node, perf, tier):
    flags = [tier, *["--no-wasm-inlining"] * (major_of(node) >= 24)]
    profile = record(node, "--single-threaded", *flags, SCRIPTS / "wasm.js")
    took = json.loads(profile.result.stdout)
    seen = {name: profile.time("caller", name, callee) for name, callee in [
        ("first", "count_down"), ("second", "wasm-function[2]"), ("third", "back")]}
    assert {name: time / sum(seen.values()) for name, time in seen.items()} == pytest.approx(
        {name: time / sum(took.values()) for name, time in took.items()}, abs=0.05)
    assert sum(seen.values()) > 0.85 * sum(took.values()) / 1000
    assert profile.function("count_down")["file"] == "wasm://counter"
    assert profile.time("(generated code)") + profile.time("(unknown caller)") < 10


ALLOCATING = ["--expose-gc", SCRIPTS / "allocations.js"]


def bytes_by_function(profile, metric):
    return {row["name"]: row["total"] for row in profile.json("--metric", metric)["functions"]}


def test_objects_are_counted_by_line_and_stay_live_until_they_are_collected(node):
    profile = record(node, *ALLOCATING, 30, options=["--alloc"])
    truth = {"small": 30 * 16e6, "large": 30 * 8e6}
    alloc, live = (bytes_by_function(profile, metric) for metric in ("alloc", "live"))
    assert {name: alloc[name] for name in truth} == pytest.approx(truth, rel=0.15)
    assert live["leak"] > 0.8 * alloc["leak"] and live.get("small", 0) < 0.01 * alloc["small"]
    first = profile.json("--metric", "live", "--view", "mine")["mine"][0]
    assert first["line"] == line_of(SCRIPTS / "allocations.js", "the leak")
    assert "objects" not in profile.warnings


def test_the_program_keeps_its_own_heap_profiler(node):
    profile = record(node, "--heap-prof", "--heap-prof-name=own.json", *ALLOCATING, 10,
                     options=["--alloc"])
    assert sum(row["size"] for row in json.loads(Path("own.json").read_text())["samples"]) > 10e6
    assert bytes_by_function(profile, "live")["leak"] > 10e6


def test_counting_objects_does_not_stop_a_snapshot(node):
    Path("start.js").write_text("globalThis.kept = Array.from({ length: 1e5 }, (_, i) => [i]);")
    profile = record(node, "--build-snapshot", "start.js", options=["--alloc"])
    assert Path("snapshot.blob").exists() and "objects are not counted" in profile.warnings


def test_a_workers_objects_end_with_it(node):
    script = f"new worker_threads.Worker({json.dumps(str(ALLOCATING[-1]))}, {{ argv: [10] }})"
    profile = record(node, "-e", script, options=["--alloc"])
    assert bytes_by_function(profile, "alloc")["leak"] > 10e6
    assert bytes_by_function(profile, "live").get("leak", 0) == 0


def test_a_script_from_the_command_line_is_the_root(node):
    profile = record(node, "-e", f"{SPIN}()")
    assert {frames[0] for frames, _ in profile.stacks if "spin" in frames} == {"(top level)"}
