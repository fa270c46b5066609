"""The recorder finds modules where glibc has no _dl_find_object, as before version 2.35."""

import shutil

import pytest

from harness import BUILD, PROGRAMS, SEAM, TESTS, about, record, run

ALPHA = PROGRAMS / "libalpha.so"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has a seam whose recorder asks for that function by a name that nothing defines."""
    folder = tmp_path_factory.mktemp("old")
    shutil.copy(SEAM, folder)
    recorder = (BUILD / "libseam-preload.so").read_bytes()
    assert b"\0_dl_find_object\0" in recorder
    (folder / "libseam-preload.so").write_bytes(
        recorder.replace(b"\0_dl_find_object\0", b"\0_dl_lost_object\0"))
    return folder


# The second base puts the library between two segments of link_maps_fixed.
@pytest.mark.parametrize("program", ["link_maps", "link_maps_fixed"])
@pytest.mark.parametrize("base", ["0", "0x500000"])
def test_each_segment_is_in_the_module_that_libc_says(folder, program, base):
    run("gcc", "-shared", "-fPIC", "-DNAME=alpha", f"-Wl,-Ttext-segment={base}",
        TESTS / "programs/plugin.c", "-o", "plugin.so")
    record(PROGRAMS / program, "agree_with_libc", "./plugin.so", prefix=[folder / "seam"])


def test_a_library_has_whole_stacks_while_others_come_and_go(folder):
    others = [shutil.copy(PROGRAMS / "libomega.so", f"./{name}.so") for name in ("one", "two")]
    profile = record(PROGRAMS / "link_maps", "run_among_loads", ALPHA, *others,
                     prefix=[folder / "seam"], options=["--hz", 10000])
    assert profile.time("main", "run_among_loads", "alpha", "nameless") == about(150)
