"""Cog's frames, bytecodes and VM report. The workloads are in cog/shop.st."""

import json
import os
import re
import shutil
import struct
import time
from pathlib import Path

import pytest

from cog.compiler import install
from cog.image import ARRAY, Image
from harness import MILLISECOND, TESTS, Between, Profile, instructions, record, run, seam, time_in
from runtimes import others
from test_attach import reads_memory, started
from test_vm_report import by_name, tree_of

# One or more VMs, and then an image.
*VMS, BASE_IMAGE = others("cog") or [None]
pytestmark = pytest.mark.skipif(not VMS, reason="SEAM_OTHER_COG is not set")

IMAGE = Path("shop.image")
UNREADABLE = "(unreadable frame)"
FAST = ["--hz", "10000"]
TIGHT = {"stack_pages": 8, "code_kilobytes": 64, "eden_bytes": 1 << 20}
# Indexes of the VM's parameters.
SWITCHES, DIVORCES, COMPACTIONS = 56, 61, 62
COUNTERS = {"full collection": 7, "scavenge": 9, "tenured objects": 11,
            "process switches": SWITCHES, "stack page overflows": 60,
            "stack page divorces": DIVORCES, "code compaction": COMPACTIONS}
both_sets = pytest.mark.parametrize("is_sista", [False, True], ids=["V3", "Sista"])


@pytest.fixture(params=VMS or [None])
def vm(request):
    return request.param


def fillers():
    """The method `fill`, which runs 400 others: about 200 kB of machine code."""
    def method(name, callees):
        return f"Shop >> {name} {'. '.join(f'self {callee}' for callee in callees)}\n"

    def twice(name):
        """Cog compiles a method when it is sent again."""
        return [f"{name}x{index}" for index in range(20) for _ in range(2)]

    groups = twice("fill")
    leaves = {leaf for group in groups for leaf in twice(group)}
    return "".join([method("fill", groups),
                    *(method(group, twice(group)) for group in sorted(set(groups))),
                    *(method(leaf, ["yourself"] * 20) for leaf in sorted(leaves))])


def build(main, second=None, is_sista=False, **sizes):
    image = Image(Path(BASE_IMAGE))
    install(image, (TESTS / "cog/shop.st").read_text() + fillers(), is_sista, main, second)
    image.save(IMAGE, **sizes)
    return image


def profile_of(vm, *options):
    return record(vm, "--headless", IMAGE, options=options)


def parameters():
    """What the image read from the VM just before it quit, by the index of each."""
    return struct.unpack("<64Q", Path("parameters").read_bytes())


def methods_of(frames):
    """Without native frames, and the numbers that tell blocks apart."""
    return [re.sub(r" \(#\d+\)$", "", frame) for frame in frames if ">>" in frame]


def is_possible(frames, roots, sends):
    """Whether it starts at a root, and each method's bytecodes send the selector of the next."""
    def can_call(caller, callee):
        selector = caller.split(">>")[1]
        sent = {*sends[selector], selector}
        if "with:executeMethod:" in sent:
            return True
        if callee.startswith("[] in "):
            return any(each.startswith("value") for each in sent)
        return callee.split(">>")[1] in sends[selector]

    methods = methods_of(frames)
    return methods[0] in roots and all(map(can_call, methods, methods[1:]))


def assert_stacks_are_true(profile, image, *roots):
    sends = image.sends()
    stacks = [stack for stack in profile.stacks if methods_of(stack[0]) or UNREADABLE in stack[0]]
    readable = [stack for stack in stacks if UNREADABLE not in stack[0]]
    wrong = [stack for stack in readable if not is_possible(stack[0], roots, sends)]
    total = time_in(stacks, [])
    assert time_in(wrong, []) < 0.005 * total, wrong
    in_compactions = time_in(stacks, [UNREADABLE, "(compiler)"])
    assert time_in(stacks, [UNREADABLE]) - in_compactions < 0.05 * total


def bytecodes_of(profile, function):
    result = seam("annotate", profile.path, function, "--level", "bytecode", "--format", "json")
    (listing,) = (each for each in json.loads(result.stdout)["listings"]
                  if not each["label"].startswith("[] in "))
    rows = instructions(listing)
    assert sum(row["total"] for row in rows) > 0.95 * listing["total"]
    return rows


def share_of(rows, is_chosen):
    return sum(row["total"] for row in rows if is_chosen(row)) / sum(row["total"] for row in rows)


def changed_copy(vm, old, new):
    """A copy of the VM's program or library, and an environment in which that is the one used."""
    libraries = re.findall(r"=> (\S+)", run("ldd", vm).stdout)
    (core,) = (Path(each) for each in [vm, *libraries]
               if " interpret\n" in run("nm", "-D", "--defined-only", each).stdout)
    shutil.copy(vm, ".")
    copy = Path(shutil.copy(core, "."))
    copy.write_bytes(core.read_bytes().replace(old, new))
    return copy, {**os.environ, "LD_LIBRARY_PATH": "."}


# ---- Stacks ----


@both_sets
def test_compiled_and_interpreted_methods_and_blocks_have_their_names_and_layers(vm, is_sista):
    image = build("kinds", is_sista=is_sista)
    profile = profile_of(vm, *FAST)
    stacks = {";".join(methods_of(frames)).replace("Shop>>", "") for frames, _ in profile.stacks}
    assert stacks >= {"kinds;heavy;churn",
                      "kinds;Shop class>>stock:;churn",
                      "kinds;slowCaller;churn",
                      "kinds;slowCaller;slowly",
                      "kinds;blocks;visit:;[] in blocks;churn",
                      "kinds;blocks;visit:;[] in blocks;visit:;[] in blocks;light;churn",
                      "kinds;slowBlock;visit:;[] in slowBlock;slowly"}
    assert profile.layer_share("jit", "--focus", "Shop>>churn") > 0.9
    assert profile.layer_share("jit", "--focus", "Shop>>slowly") == 0
    assert profile.layer_share("script", "--focus", "Shop>>slowly") > 0.5
    assert_stacks_are_true(profile, image, "Shop>>kinds")
    assert profile.steady_warnings == []


def test_twice_the_work_has_twice_the_time(vm):
    build("shares")
    profile = profile_of(vm, *FAST)
    assert profile.time("Shop>>heavy") / profile.time("Shop>>light") == Between(1.6, 2.5)


def test_a_stack_is_whole_across_stack_pages_and_contexts_on_the_heap(vm):
    build("deep", **TIGHT)
    profile = profile_of(vm, *FAST)
    pairs = ["Shop>>descend:", "Shop>>slowDescend:"] * 200
    whole = ["Shop>>deep", *pairs, "Shop>>descend:", "Shop>>churn"]
    at_bottom = [stack for stack in profile.stacks if "Shop>>churn" in stack[0]]
    exact = [stack for stack in at_bottom if stack[0][:len(whole)] == whole]
    assert time_in(exact, []) > 0.99 * time_in(at_bottom, []) > 0
    assert parameters()[DIVORCES] > 0


def test_a_primitives_c_is_under_its_method_whichever_tier_calls_it(vm):
    build("primitives")
    profile = profile_of(vm, *FAST)
    total = profile.time("Shop>>primitives")
    for caller in ("Shop>>hashing:", "Shop>>slowHashing:"):
        assert profile.time(caller, "Shop>>hash:from:", "primitiveStringHash") > 0.25 * total


def test_the_collector_is_under_the_whole_stack_that_set_it_off(vm):
    image = build("garbage")
    profile = profile_of(vm, *FAST)
    asked = ["Shop>>garbage", *["Shop>>collectAt:"] * 101, "Shop>>collectGarbage", "(gc)"]
    assert profile.time(*asked) > 0.9 * profile.time("primitiveFullGC") > 0
    assert profile.time("Shop>>garbage", "Shop>>allocate:", "(gc)") > 0
    assert_stacks_are_true(profile, image, "Shop>>garbage")


def test_each_smalltalk_process_has_its_own_stack(vm):
    image = build("ping", "pong")
    profile = profile_of(vm, *FAST)
    assert profile.time("Shop>>pong", "Shop>>heavy") > profile.time("Shop>>ping", "Shop>>light") > 0
    assert_stacks_are_true(profile, image, "Shop>>ping", "Shop>>pong")


def test_the_images_own_methods_have_true_stacks(vm):
    image = build("library")
    profile = profile_of(vm, *FAST)
    selectors = {method.split(">>")[1] for frames, _ in profile.stacks
                 for method in methods_of(frames)}
    assert not any("(no class)" in frame for frames, _ in profile.stacks for frame in frames)
    assert selectors >= {"benchmark", "benchFib", "sort:", "printString", "at:put:"}
    assert_stacks_are_true(profile, image, "Shop>>library")
    for function in ("Integer>>benchmark", "Integer>>benchFib"):
        assert share_of(bytecodes_of(profile, function), lambda row: row["opcode"] == "send") > 0.3


# ---- Bytecodes ----


@both_sets
def test_hot_bytecodes_stay_right_through_compactions_of_code(vm, is_sista):
    build("compacting", is_sista=is_sista, **TIGHT)
    profile = profile_of(vm, *FAST)
    assert parameters()[COMPACTIONS] > 40
    rows = bytecodes_of(profile, "Shop>>twoLoops")
    (between,) = (row["offset"] for row in rows if row["operands"] == "yourself")
    assert share_of(rows, lambda row: row["offset"] > between) == Between(0.65, 0.85)
    generated = tree_of(profile, "--details")["parts"]["generated"]["functions"]
    (function,) = (each for each in generated if each["label"] == "Shop>>twoLoops")
    second_loop = [each for each in function["ranges"] if each.get("first_offset", 0) > between]
    assert sum(each["function_percent"] for each in second_loop) == Between(65, 85)
    assert len(second_loop) > 1


@both_sets
def test_an_early_return_is_not_charged_to_the_send_after_it(vm, is_sista):
    build("guarded", is_sista=is_sista)
    rows = bytecodes_of(profile_of(vm, *FAST), "Shop>>guard:")
    assert share_of(rows, lambda row: row["opcode"] == "return") > 0
    assert share_of(rows, lambda row: row["operands"] == "neverSent") == 0


# ---- The VM report ----


@both_sets
def test_a_storm_is_unharmed_and_its_report_has_the_vms_own_figures(vm, is_sista):
    image = build("storm", "otherStorm", is_sista, **TIGHT)
    plain = run(vm, "--headless", IMAGE)
    switches = parameters()[SWITCHES]
    profile = profile_of(vm, *FAST)
    own, tree = parameters(), tree_of(profile)
    assert (profile.result.stdout, own[SWITCHES]) == (plain.stdout, switches)
    assert_stacks_are_true(profile, image, "Shop>>storm", "Shop>>otherStorm")

    counted = by_name(tree["collections"] + tree["compactions"] + tree["events"])
    for name, index in COUNTERS.items():
        # Reading the parameters and writing them out may add a few.
        assert counted[name]["count"] == Between(max(own[index], 1), 1.01 * own[index] + 2), name
    for name, index in [("scavenge", 10), ("full collection", 8), ("code compaction", 63)]:
        assert counted[name]["total"] / MILLISECOND > own[index] - 1
    memory = by_name(tree["memory"])
    assert 0 < memory["old space used bytes"]["largest"] < memory["old space bytes"]["largest"]
    facts = by_name(tree["general"]["facts"])
    assert [facts[name]["value"] for name in ("stack pages", "eden bytes", "code zone bytes")] == [
        own[42], own[44], own[46]]
    assert tree["general"]["runtimes"][0]["name"] == "Cog"
    assert tree["parts"]["generated"]["layers"]["jit"] > 0
    assert {"script", "runtime", "gc", "compiler"} <= set(tree["parts"]["own_code"]["layers"])
    assert tree["parts"]["no_function"]["samples"] < 0.01 * tree["in_vm"]["samples"]


# ---- Other ways to record ----


@reads_memory
def test_a_wait_on_the_wall_clock_is_under_its_method(vm):
    build("napping")
    profile = profile_of(vm, "--clock", "wall")
    waits = [stack for stack in profile.stacks if "wait:clock_nanosleep" in stack[0]
             and methods_of(stack[0])]
    assert time_in(waits, []) > 400
    assert {tuple(frames[:3]) for frames, _ in waits} == {
        ("Shop>>napping", "Shop>>nap", "Shop>>sleep:")}


@reads_memory
def test_a_running_vm_is_read_from_outside(vm):
    image = build("forever")
    with started(vm, "--headless", IMAGE) as process:
        while not Path("parameters").exists():
            assert process.poll() is None
            time.sleep(0.01)
        seam("record", "--pid", process.pid, "--clock", "cpu", "--duration", 2)
        assert process.poll() is None
    profile = Profile("profile.seam")
    assert profile.time("Shop>>forever", "Shop>>heavy", "Shop>>churn") > 0
    assert profile.time("Shop>>forever", "Shop>>slowCaller") > 0
    assert profile.layer_share("jit", "--focus", "Shop>>churn") > 0.8
    assert_stacks_are_true(profile, image, "Shop>>forever")


def test_calls_are_said_not_to_be_counted(vm):
    build("primitives")
    assert "calls are not counted" in profile_of(vm, "--calls").warnings


# ---- Other VMs and images ----


def record_copy(vm, environment):
    return record(f"./{Path(vm).name}", "--headless", IMAGE, options=FAST, env=environment)


def test_a_stripped_vm_has_its_methods_and_a_warning_in_place_of_its_counters(vm):
    image = build("kinds")
    copy, environment = changed_copy(vm, b"", b"")
    run("strip", copy)
    profile = record_copy(vm, environment)
    assert "Use a VM that is not stripped" in profile.warnings
    assert "collections" not in tree_of(profile)
    assert_stacks_are_true(profile, image, "Shop>>kinds")


def test_a_vm_that_lacks_an_export_gets_native_stacks_and_a_message(vm):
    build("primitives")
    # Both names have the same hash, and the VM's references to the first are renamed too.
    _, environment = changed_copy(vm, b"newMethodAddress\0", b"newMethodAddretR\0")
    profile = record_copy(vm, environment)
    assert "native stacks only: it does not export newMethodAddress" in profile.warnings
    assert profile.time("primitiveStringHash") > 0
    assert not any(methods_of(frames) for frames, _ in profile.stacks)


def test_a_vm_whose_frames_are_elsewhere_gets_native_stacks_and_a_message(vm):
    build("kinds")
    exports = {name: struct.pack("<QQ", int(address, 16), 8) for address, name in
               re.findall(r"(\w+) \w (\w+)", run("nm", "-D", "--defined-only", vm).stdout)}
    if "CStackPointer" not in exports:
        pytest.skip("a library uses its own exports, so they cannot be changed")
    _, environment = changed_copy(vm, exports["CStackPointer"], exports["cmEntryOffset"])
    profile = record_copy(vm, environment)
    assert "native stacks only: its frames or its methods are not laid out" in profile.warnings
    # Only the first samples, which show the fault, have any Smalltalk.
    assert profile.time(UNREADABLE) < 0.2 * profile.time()
    assert all(UNREADABLE in frames for frames, _ in profile.stacks if methods_of(frames))


def test_an_image_whose_classes_have_no_names_gets_native_stacks_and_a_message(vm):
    image = build("primitives")
    image.put(image.special(ARRAY), image.name_slot, image.nil)
    image.save(IMAGE)
    profile = profile_of(vm, *FAST)
    assert "native stacks only: Seam cannot find the names" in profile.warnings
    assert profile.time("primitiveStringHash") > 0
    assert not any(methods_of(frames) for frames, _ in profile.stacks)
