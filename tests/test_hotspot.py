"""Java's frames, names, lines and collections, on each JDK that is installed."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import (MILLISECOND, TESTS, Profile, about, instructions, line_of, record, run, seam,
                     time_in)
from runtimes import others
from test_attach import attached, reads_memory, waiting
from truth import check_truth

SOURCES = TESTS / "java"
KNOWN_RELEASES = {11, 17, *range(21, 28)}


def release_of(jdk):
    return int(re.search(r'"(\d+)', run(jdk / "bin/java", "-fullversion").stderr)[1])


def find_jdks():
    """The oldest and the newest that are installed, and those of SEAM_OTHER_JAVA."""
    compilers = [*Path("/usr/lib/jvm").glob("*/bin/javac"), *filter(None, [shutil.which("javac")])]
    jdks = {Path(path).resolve().parent.parent for path in compilers}
    known = sorted((jdk for jdk in jdks
                    if (jdk / "lib/server").exists() and release_of(jdk) in KNOWN_RELEASES),
                   key=release_of)
    further = [Path(shutil.which(java)).resolve().parent.parent for java in others("java")]
    return list(dict.fromkeys(known[:1] + known[-1:] + further))


JDKS = find_jdks()
pytestmark = pytest.mark.skipif(not JDKS, reason="no JDK is installed")
each_jdk = pytest.mark.parametrize("jdk", JDKS, ids=lambda jdk: str(release_of(jdk)))


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    run(min(JDKS, key=release_of) / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8",
        "-d", folder, *SOURCES.rglob("*.java"))
    return folder


@pytest.fixture
def java(classes):
    """Records a class. `commands` are for the compilers."""
    def record_class(jdk, *arguments, commands=(), **keywords):
        flags = [f"-XX:CompileCommand={command}" for command in ("quiet", *commands)]
        return record(jdk / "bin/java", *flags, "-cp", classes, *arguments, **keywords)

    return record_class


def measures(profile):
    return {row["name"]: row for row in profile.json("--view", "measures")["measures"]}


def share_of_whole_stacks(profile):
    return 1 - profile.time("(unknown caller)") / profile.time()


@each_jdk
def test_time_lines_and_layers_agree_with_the_programs_own_clock(java, jdk, perf):
    profile = java(jdk, "-Xbatch", "Layers", commands=["exclude,Layers::interpreted"])
    check_truth(profile, points=3, phases=4)
    assert profile.user_layer_share("script", "Layers.interpreted") > 0.8
    assert profile.layer_share("jit", "--focus", "Layers.dividing") > 0.7
    assert profile.time("Layers.deflating", "java.util.zip.Deflater.deflateBytesBytes",
                        "Java_java_util_zip_Deflater_deflateBytesBytes") == about(140)
    assert share_of_whole_stacks(profile) > 0.99
    assert any("_arraycopy" in frames[-1] for frames, _ in profile.folded("--vm"))
    assert profile.time("(compiler)", "C2Compiler::compile_method") > 0

    # From javap: line 25 has the offsets from 23 to 92, and `divide` divides at 11 and 18.
    rows = profile.function("Layers.interpreted")["bytecodes"]
    hot = {row["offset"]: row["self"] for row in rows}
    assert sum(time for offset, time in hot.items() if 23 <= offset <= 92) > 0.7 * sum(hot.values())
    assert {row["offset"] for row in profile.function("Layers.divide")["bytecodes"]} & {11, 18}


@each_jdk
@pytest.mark.parametrize("compiler", ["-XX:TieredStopAtLevel=1", "-XX:-TieredCompilation"])
def test_stacks_are_whole_while_frames_are_built_and_left(java, jdk, compiler, perf):
    profile = java(jdk, compiler, "Chain", 250, options=["--hz", 5000], commands=[
        "dontinline,Chain::step*", *(f"exclude,Chain::step{odd}" for odd in (3, 7, 9))])
    right = wrong = 0
    for frames, count in profile.folded("--metric", "samples"):
        steps = [int(frame[-1]) for frame in frames if frame.startswith("Chain.step")]
        if steps == list(range(1, len(steps) + 1)) and "Chain.main" in frames:
            right += count
        elif steps:
            wrong += count
    assert wrong < 0.01 * right and profile.time("Chain.step9") > 0
    assert share_of_whole_stacks(profile) > 0.99


@each_jdk
def test_a_frame_that_awaits_deoptimization_keeps_its_inlined_methods(java, jdk):
    profile = java(jdk, "-Xbatch", "-XX:-TieredCompilation", "Doomed",
                   commands=["exclude,Doomed::pause", "exclude,Doomed::main"])
    assert profile.time("Doomed.outer", "Doomed.inlined", "Doomed.pause") >= 70
    counts = measures(profile)
    assert counts["deoptimizations"]["count"] >= 1 and counts["compilations"]["count"] >= 1


@each_jdk
def test_the_bytecode_is_what_javap_lists(java, classes, jdk):
    listed = run(jdk / "bin/javap", "-J-XX:TieredStopAtLevel=1", "-c", "-cp", classes, "Opcodes")
    code = listed.stdout.split("mixture(")[1].split("\n\n")[0].replace("iinc_w", "wide")
    profile = java(jdk, "Opcodes")
    (listing,) = json.loads(seam("annotate", profile.path, "Opcodes.mixture", "--level", "bytecode",
                                 "--format", "json").stdout)["listings"]
    assert [(str(row["offset"]), row["opcode"]) for row in instructions(listing)] == re.findall(
        r"^ +(\d+): ([a-z]\w+)", code, re.MULTILINE)
    assert {f"{row['opcode']} {row.get('operands')}" for row in instructions(listing)} >= {
        "getfield Opcodes.count", "putfield Opcodes.count", "ldc 100000", "ldc2_w 5000000000",
        "ldc Opcodes", "bipush 100", "sipush 3000", "tableswitch 3 cases", "lookupswitch 2 cases",
        "instanceof java.lang.String", "invokeinterface java.lang.CharSequence.length",
        "invokevirtual java.lang.String.length", "invokedynamic run", "newarray byte",
        "multianewarray [[I", "wide iinc 5, -1000"}
    assert instructions(listing)[-1]["line"] == line_of(SOURCES / "Opcodes.java", "return sum")


def test_compilations_are_counted_as_the_vm_prints_them(java):
    profile = java(JDKS[-1], "-Xbatch", "-XX:+PrintCompilation", "shop.Till")
    printed = [line for line in profile.result.stdout.splitlines()
               if not re.search(r"made not entrant|made zombie|\(native\)|SKIPPED", line)]
    # One that is given up, or is under way at the exit, has been printed all the same.
    assert measures(profile)["compilations"]["count"] == pytest.approx(len(printed), abs=3)


@each_jdk
@pytest.mark.parametrize("collector", ["Serial", "Parallel", "G1", "Z", "Shenandoah"])
def test_every_collector_is_in_the_gc_layer_with_its_pauses(java, jdk, collector):
    flags = ["-XX:+UnlockExperimentalVMOptions", f"-XX:+Use{collector}GC", "-Xmx128m"]
    profile = java(jdk, *flags, "-Xlog:gc*:gc.log", "Garbage", status=None)
    printed = profile.result.stdout + profile.result.stderr
    if re.search("Unrecognized VM option|not supported", printed):
        pytest.skip("this JDK was built without it")
    assert profile.result.returncode == 0, printed
    layers = profile.json("--focus", "thread_native_entry")["layers"]
    assert layers["gc"] > 2 * layers.get("runtime", 0)
    found = measures(profile)
    pauses = {name: row["count"] for name, row in found.items() if row["kind"] == "phase"}
    logged = len(re.findall(r"Pause .*\dms$", Path("gc.log").read_text(), re.MULTILINE))
    assert 0.5 * logged <= sum(pauses.values()) <= logged + 1  # one pause can log two
    if collector in ("Serial", "Parallel", "G1"):
        assert sum(count for name, count in pauses.items()
                   if re.search("full|MSC|Compact", name)) >= 2
    assert 8e6 < found["heap used bytes"]["largest"] <= 128 << 20


@each_jdk
def test_methods_have_their_names_and_the_source_of_their_project(classes, jdk):
    shutil.copytree(classes, "project/target/classes")
    shutil.copytree(SOURCES / "shop", "project/src/main/java/shop")
    profile = record(jdk / "bin/java", "-cp", "project/target/classes", "shop.Till")
    callers = {frames[frames.index("shop.Till.spin") - 1].split(" (")[0]
               for frames, _ in profile.stacks if "shop.Till.spin" in frames}
    assert callers == {"shop.Till$Drawer.<init>", "shop.Till.add", "shop.Till.größe𝒳",
                       "shop.Till.lambda$main$0"}
    assert sum(row["name"] == "add" and row["prefix"] == "shop.Till"
               for row in profile.report["functions"]) == 2
    spin = profile.function("shop.Till.spin")
    assert spin["file"] == "project/src/main/java/shop/Till.java"
    line = profile.json("--view", "lines", "--function", "shop.Till.spin")["lines"][0]
    assert line["line"] == line_of(SOURCES / "shop/Till.java", "sink / i")
    assert "sink / i" in line["source"]


@each_jdk
def test_generated_classes_have_the_same_names_in_every_run(java, jdk):
    def names(earlier_classes):
        profile = java(jdk, "Generated", earlier_classes)
        return {frame.split(" (")[0] for frames, _ in profile.folded("--vm")
                if "Generated.spin" in frames for frame in frames
                if re.search(r"\$\$Lambda|Proxy|GeneratedMethod", frame)}

    expected = {"Generated$$Lambda.run", "Generated$$Lambda.invoke", "$Proxy.perform",
                "Generated$Proxy2.run",
                "com.sun.proxy.$Proxy.run" if release_of(jdk) == 11 else "jdk.proxy.$Proxy.run"}
    if release_of(jdk) <= 17:
        expected.add("jdk.internal.reflect.GeneratedMethodAccessor.invoke")
    assert names("none") == names("some") == expected


def test_javac_under_a_script_writes_what_it_would_and_nothing_else():
    Path("Broken.java").write_text("class Broken { int x = y; }")
    script = f"{JDKS[-1]}/bin/javac -J-XX:TieredStopAtLevel=1 Broken.java; echo $?"
    bare = run("bash", "-c", script)
    profile = record("bash", "-c", script, options=["--clock", "cpu"])
    assert (profile.result.stdout, profile.result.stderr) == (bare.stdout, bare.stderr)
    assert sorted(os.listdir()) == ["Broken.java", "profile.seam"]
    assert profile.time("com.sun.tools.javac.Main.main") > 50
    assert share_of_whole_stacks(profile) > 0.99 and not profile.steady_warnings


def test_the_doctor_tries_java():
    verdicts = seam("doctor", env={"PATH": f"{JDKS[-1]}/bin"}, status=None).stdout
    assert re.search(r"ok +Java: \S+ gives script frames", verdicts), verdicts


@each_jdk
def test_objects_are_counted_by_line_and_stay_live_until_they_are_collected(java, jdk):
    profile = java(jdk, "Allocations", 40, options=["--alloc"])
    truth = json.loads(profile.result.stdout)
    alloc, live = ({row["name"]: row["total"] for row in
                    profile.json("--metric", metric)["functions"]} for metric in ("alloc", "live"))
    if release_of(jdk) == 11:
        assert "samples large objects too often" in profile.warnings
        del truth["large"]
    else:
        assert "objects" not in profile.warnings
    assert {name: alloc[name] for name in truth} == pytest.approx(truth, rel=0.15)
    assert live["leak"] > 0.95 * alloc["leak"]
    first = profile.json("--metric", "live", "--view", "mine")["mine"][0]
    assert first["line"] == line_of(SOURCES / "Allocations.java", "the leak")


WITH_VIRTUAL_THREADS = [jdk for jdk in JDKS if release_of(jdk) >= 21]


def work_under(stacks, outer):
    """The CPU time of the work that is under these frames and no others."""
    return sum(time for frames, time in stacks
               if frames[1:] == [*outer, "Parking.query", "Parking.work"])


def check_parking(profile, printed):
    """Returns the share of the work that has all its callers."""
    truth = json.loads(printed)
    stacks = profile.folded("--layer", "jit")  # a stall of the machine passes for kernel time
    whole = {caller: work_under(stacks, ["Parking.serve", f"Parking.{caller}",
                                         *["Parking.descend"] * depth])
             for caller, depth in [("checkout", 41), ("search", 1)]}
    assert whole["search"] / sum(whole.values()) == pytest.approx(
        truth["search"] / sum(truth.values()), abs=0.02)
    return sum(whole.values()) / MILLISECOND / time_in(stacks, ["Parking.query", "Parking.work"])


@pytest.mark.parametrize("jdk, flag", [
    *((jdk, "-XX:+UseG1GC") for jdk in WITH_VIRTUAL_THREADS),
    *((jdk, "-XX:CompileCommand=exclude,Parking::descend") for jdk in WITH_VIRTUAL_THREADS[-1:]),
], ids=lambda value: str(release_of(value) if isinstance(value, Path) else value))
def test_a_virtual_thread_has_all_its_callers_and_its_name(java, jdk, flag, perf):
    profile = java(jdk, flag, "Parking", 18, options=["--hz", 4000])
    assert check_parking(profile, profile.result.stdout) > 0.98
    line = line_of(SOURCES / "Parking.java", "the long call")
    assert [row["line"] for row in profile.function("Parking.checkout")["lines"]] == [line]
    for name, function in [("checkout", "checkout"), ("søk → 𝑥", "search"),
                           ("VirtualThread", "warmUp")]:
        own = time_in(profile.folded("--thread", name), [f"Parking.{function}", "Parking.work"])
        assert own > 0.97 * profile.time(f"Parking.{function}", "Parking.work")


@reads_memory
@pytest.mark.parametrize("jdk", WITH_VIRTUAL_THREADS[-1:], ids=lambda jdk: str(release_of(jdk)))
def test_a_virtual_thread_has_its_callers_when_seam_attaches(classes, jdk, perf):
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", "-cp", classes]
    with waiting(jdk / "bin/java", *flags, "Parking", 42, "wait") as process:
        with attached(process, "--hz", 2000) as recording:
            process.communicate(timeout=120)
            recording.wait(120)
    stacks = Profile("profile.seam").folded("--layer", "jit")
    checkout = work_under(stacks, ["Parking.serve", "Parking.checkout", *["Parking.descend"] * 41])
    search = work_under(stacks, ["Parking.serve", "Parking.search", "Parking.descend"])
    # The busier the machine, the more samples Seam comes to late. Each of those must say so.
    late = time_in(stacks, ["(parked frames)", "Parking.query", "Parking.work"])
    assert checkout > 0 and search > 0
    assert (checkout + search) / MILLISECOND + late > 0.98 * time_in(
        stacks, ["Parking.query", "Parking.work"])


@pytest.mark.parametrize("jdk", dict.fromkeys(WITH_VIRTUAL_THREADS[:1] + WITH_VIRTUAL_THREADS[-1:]),
                         ids=lambda jdk: str(release_of(jdk)))
def test_callers_are_found_after_z_has_moved_them(java, jdk, perf):
    profile = java(jdk, "-XX:+UseZGC", "Parking", 24, "collect", options=["--hz", 4000])
    assert check_parking(profile, profile.result.stdout) > 0.98
