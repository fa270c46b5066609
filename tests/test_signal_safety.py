"""Code that runs in the signal handler calls nothing but these functions, and fits its stack."""

import platform
import re

import pytest

from call_graph import deepest_stack, paths_from, read_call_graph
from harness import BUILD, TESTS, run

# POSIX lists these as async-signal-safe, or they are as plain. glibc documents _dl_find_object so.
SAFE = set("""memcmp bcmp memcpy memmove mempcpy memset stpcpy strchr strcpy strcmp strcspn strlen
              strncmp strnlen strpbrk strrchr strspn __sigaction stat __errno_location
              __memcpy_chk __memmove_chk __mempcpy_chk __memset_chk
              _dl_find_object __stack_chk_fail""".split())
DATA = {"_GLOBAL_OFFSET_TABLE_", "__libc_stack_end", "_r_debug"}
# These run only as a process or thread starts. None of them calls malloc there.
AT_START = {
    "modules.c.o": {"getauxval"},
    "imports.c.o": {"getauxval"},
    "sample.c.o": {"makecontext"},
    "walker_thread.c.o": {"clone"},  # also in a handler: it is the bare system call and a jump
    "recorder.c.o": {"pthread_atfork", "pthread_key_create", "pthread_setspecific"},
    "paths.c.o": {"pthread_atfork", "pthread_key_create", "pthread_setspecific", "pthread_once"},
}
# The library's own calls, which the program makes and the handler never does.
CALLED_BY_THE_PROGRAM = {f"{name}.c.o" for name in
                         ("control", "fibers", "report", "save", "snapshot", "totals")}
HANDLERS = {"thread_handle_tick", "thread_handle_overflow", "dispatch"}
LIBRARIES = ["src/common/libseam_arch.a", "src/common/libseam_syscall.a",
             "src/common/libseam_walk.a", "src/recorder/libseam_record.a",
             "src/recorder/libseam_scopes.a"]
ADAPTERS = [path for part in (BUILD / "adapters/objects").glob("*.shared")
            for path in part.read_text().split(";")]


def symbols(option):
    """Pairs of an object file and a symbol."""
    lines = run("nm", "-A", option, *LIBRARIES, *ADAPTERS, cwd=BUILD).stdout.splitlines()
    return {(found[1], line.split()[-1]) for line in lines
            if (found := re.search(r"(\w+\.\w\.o):.", line))}


def test_handler_code_calls_only_what_is_allowed():
    allowed = SAFE | DATA | {name for _, name in symbols("--defined-only")}
    undefined = symbols("--undefined-only")
    assert ("link_maps.c.o", "_dl_find_object") in undefined
    assert {(file, name) for file, name in undefined
            if file not in CALLED_BY_THE_PROGRAM
            and name not in allowed | AT_START.get(file, set())} == set()


@pytest.fixture(scope="module")
def graph():
    if platform.machine() != "x86_64":
        pytest.skip("the call graph is read from x86-64 code")
    return read_call_graph(BUILD / "libseam-preload-alloc.so")


@pytest.fixture(scope="module")
def walkers(graph):
    """The functions with a walker's or an unwinder's parameters, but for seam_walk_here's own."""
    signature = r"(\w+)\((?:SeamWalk \*\w+,|const SeamWalk \*\w+,\s+SeamCaller \*\w+,)\s+void \*"
    sources = [*TESTS.parent.glob("adapters/**/*.c"),
               *TESTS.parent.glob("src/recorder/scopes/*.c")]
    text = "".join(path.read_text() for path in sources)
    names = set(re.findall(signature, text)) - set(re.findall(r"seam_walk_here\((\w+)", text))
    found = [node for node in graph if node.name in names]
    assert {"python_walk", "lua_walk", "luajit_unwind", "calls_walk"} <= {
        node.name for node in found}
    return found


def test_nothing_that_a_handler_can_reach_calls_more(graph, walkers):
    """Unlike the test of object files, this follows calls into those that it exempts."""
    handlers = [node for node in graph if node.name in HANDLERS]
    assert len(handlers) >= len(HANDLERS)
    imports = [path for root in handlers + walkers
               for node, path in paths_from(root).items() if node.is_import]
    assert any(path[-1] == "_dl_find_object" for path in imports)
    assert [path for path in imports if path[-1] not in SAFE | DATA | {"clone"}] == []


def test_each_walker_fits_in_the_stack_that_it_is_promised(walkers):
    depths = [deepest_stack(walker) for walker in walkers]
    assert max(depths)[0] > 1 << 10
    assert [depth for depth in depths if depth[0] > 8 << 10] == []


def test_the_recorder_needs_libc_alone_and_binds_it_at_once():
    dynamic = run("readelf", "-d", BUILD / "libseam-preload.so").stdout
    needed = {line.split("[")[1].split(".")[0] for line in dynamic.splitlines() if "NEEDED" in line}
    assert needed - {"ld-linux-x86-64"} == {"libc"} and "BIND_NOW" in dynamic
