"""Names and lines, from each way of building a program."""

import http.server
import os
import re
import resource
import shutil
import threading
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, about, line_of, record, run

INLINED = TESTS / "programs/inlined.c"


def test_a_function_without_a_symbol_is_named_by_its_start():
    symbols = run("nm", PROGRAMS / "libalpha.so").stdout.splitlines()
    (start,) = (int(line.split()[0], 16) for line in symbols if line.endswith(" nameless"))
    run("strip", PROGRAMS / "libalpha.so", "-o", "stripped.so")
    profile = record(PROGRAMS / "answers", "load_in_turn", "./stripped.so", "alpha")
    assert profile.time("alpha", f"stripped.so+{start:#x}") == about(150)


@pytest.mark.parametrize("options", ["-O0", "-O2", "-O0 -g", "-O2 -g"])
def test_a_generated_wrapper_is_one_frame_with_the_function_that_it_wraps(options):
    run("gcc", "-D_GNU_SOURCE", *options.split(), TESTS / "programs/wrapped.c")
    profile = record("./a.out")
    for name, depth in (("geo.read_line", 1), ("tree.Node.visit", 2)):
        assert profile.time("main", name) == about(50)
        assert max(frames.count(name) for frames, _ in profile.stacks) == depth
        assert profile.function(name)["name"] == name
    closures = [row["total"] / 1e6 for row in profile.report["functions"]
                if row["name"] == "Main.fun"]
    assert sorted(closures) == [about(50), about(100)]


@pytest.mark.parametrize("build, overloads", [
    ("g++ -g", ["shapes::area (shapes.cc:{int})", "shapes::area (shapes.cc:{double})"]),
    ("clang++ -g", ["shapes::area (shapes.cc:{int})", "shapes::area (shapes.cc:{double})"]),
    ("g++", ["shapes::area(int) (a.out)", "shapes::area(double) (a.out)"]),
])
def test_cpp_names_are_demangled_and_overloads_stay_apart(build, overloads):
    source = TESTS / "programs/shapes.cc"
    lines = {kind: line_of(source, f"void area({kind}") for kind in ("int", "double")}
    run(*build.split(), "-O2", source)
    profile = record("./a.out")
    names = ["shapes::Box<int>::fill", *(name.format(**lines) for name in overloads)]
    assert [profile.time("main", name) for name in names] == [about(100)] * 3
    assert profile.time("shapes::(anonymous namespace)::fail") > 30


@pytest.mark.parametrize("build", [
    "clang -fuse-ld=lld -Wl,--icf=all", "clang -g -fuse-ld=lld -Wl,--icf=all",
    "clang++ -xc++ -g -fuse-ld=lld -Wl,--icf=all", "gcc -g -fuse-ld=gold -Wl,--icf=all",
    "gcc -g -DLINKAGE=static", "g++ -xc++ -DLINKAGE=static",
])
def test_merged_functions_say_so_and_aliases_do_not(build):
    run(*build.split(), "-O2", "-ffunction-sections", TESTS / "programs/twins.c")
    profile = record("./a.out")
    own = [row for row in profile.report["functions"] if "a.out" in (row.get("module") or "")]
    (shared,) = (row for row in own if "shared" in row["name"])
    names = re.fullmatch(r"(\w+) \(shared with (\w+), (\w+)\)", shared["name"]).groups()
    assert sorted(names) == ["checksum", "encrypt", "unpack"]
    assert profile.time(shared["name"]) == about(100)
    assert profile.function("copy")["total"] / 1e6 == about(100)


def test_the_aliases_in_libc_are_not_taken_for_merged_functions():
    script = "import os, time\nwhile time.process_time() < 0.3: os.listdir('/'); bytes(1 << 18)"
    functions = record("python3", "-c", script).json("--vm")["functions"]
    in_libc = [row["name"] for row in functions if "libc.so" in (row.get("module") or "")]
    assert len(in_libc) > 5 and not any("shared" in name for name in in_libc)


def test_a_profile_outlives_its_program_and_source():
    for name in ("inlined.c", "program.h"):
        shutil.copy(TESTS / "programs" / name, ".")
    run("gcc", "-g", "-O2", "inlined.c")
    profile = record("./a.out")
    before = profile.text()
    for name in ("inlined.c", "program.h", "a.out"):
        Path(name).write_text("rebuilt")
    assert profile.text() == before and "6364136223846793005U" in before


@pytest.mark.parametrize("identity", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_program_that_is_replaced_during_the_run_never_lends_its_names(identity):
    run("gcc", "-g", "-O2", identity, INLINED, "-o", "old")
    run("gcc", "-g", "-O2", identity, INLINED, "-o", "new", "-Douter=other")
    profile = record("sh", "-c", "cp old run && ./run && sleep 0.3 && cp new run && ./run",
                     options=["--clock", "cpu"])
    assert [profile.time("outer"), profile.time("other")] == [about(200)] * 2


@pytest.mark.parametrize("identity", ["-Wl,--build-id", "-Wl,--build-id=none"])
@pytest.mark.parametrize("change", ["unlink", "overwrite"])
def test_a_library_that_changes_before_its_first_sample_lends_no_names(identity, change):
    for name in ("alpha", "omega"):
        run("gcc", "-O2", "-shared", "-fPIC", identity, f"-DNAME={name}", "-o", f"{name}.so",
            TESTS / "programs/plugin.c")
    # Seam hears of the library, and is stopped so that it reads the file only after the change.
    profile = record("python3", "-c", f"""if True:
        import ctypes, os, signal, time
        library = ctypes.CDLL("./alpha.so")
        time.sleep(0.5)
        os.kill(os.getppid(), signal.SIGSTOP)
        library.alpha()
        if {change == "overwrite"}:
            os.write(os.open("alpha.so", os.O_WRONLY), open("omega.so", "rb").read())
        os.unlink("alpha.so")
        os.kill(os.getppid(), signal.SIGCONT)
        os._exit(0)""", options=["--clock", "cpu"])
    assert profile.time("omega") == 0
    assert ("was replaced" in profile.warnings) == (change == "overwrite")
    assert change == "overwrite" or profile.time("alpha", "nameless") == about(150)


@pytest.mark.parametrize("identity", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_a_library_that_is_rebuilt_and_loaded_again_has_its_new_names(identity):
    for name in ("alpha", "omega"):
        run("gcc", "-O2", "-shared", "-fPIC", identity, f"-DNAME={name}", "-o", f"{name}.so",
            TESTS / "programs/plugin.c")
    profile = record("python3", "-c", """if True:
        import _ctypes, ctypes, os, time
        while time.process_time() < 0.1:  # the first ticks move a page of the recorder's
            pass
        for name in ("alpha", "omega"):
            os.rename(name + ".so", "plugin.so")
            library = ctypes.CDLL("./plugin.so")
            print(ctypes.cast(library[name], ctypes.c_void_p).value)
            time.sleep(0.5)
            library[name]()
            _ctypes.dlclose(library._handle)""", options=["--clock", "cpu"])
    first_address, second_address = profile.result.stdout.split()
    assert first_address == second_address
    assert [profile.time(name, "nameless") for name in ("alpha", "omega")] == [about(150)] * 2


def test_more_binaries_than_descriptors_all_have_names():
    count, limit = 160, 64
    Path("main.c").write_text('#include "program.h"\nOPAQUE void work_000(void) { burn(10); }\n'
                              "int main(void) { work_000(); return 0; }")
    run("gcc", "-O2", "-Wl,--build-id=0x" + b"work_000".hex(), "-I", TESTS / "programs", "main.c")
    for number in range(count):
        program = Path(f"program{number}")
        program.write_bytes(Path("a.out").read_bytes().replace(b"work_000", b"work_%03d" % number))
        program.chmod(0o755)
    profile = record(
        "bash", "-c", "for program in program*; do ./$program; done; ulimit -n; ulimit -Hn",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit // 2, limit)))
    names = {row["name"] for row in profile.report["functions"]}
    assert not any(name.startswith("program") and "+0x" in name for name in names)
    # On a busy machine, so short a program may end before its first sample.
    assert sum(name.startswith("work_") for name in names) > limit
    assert "function names" not in profile.warnings
    assert profile.result.stdout.split() == [str(limit // 2), str(limit)]


def test_no_source_leaves_the_text_out_and_keeps_the_lines():
    run("gcc", "-g", "-O2", INLINED)
    profile = record("./a.out", options=["--no-source"])
    assert profile.function("inner")["line"] == line_of(INLINED, "inner starts")
    assert not any("source" in row for row in profile.json("--view", "lines")["lines"])


def test_a_debug_server_is_asked_only_on_request():
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    run("gcc", "-s", "-O2", INLINED)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        environment = {**os.environ, "DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": "cache",
                       "no_proxy": "127.0.0.1"}
        quiet = record("sh", "-c", "./a.out; echo $DEBUGINFOD_URLS", env=environment)
        assert requests == [] and quiet.result.stdout.strip() == url
        record("./a.out", options=["--debuginfod"], env=environment)
        server.shutdown()
    build_id = run("readelf", "-n", "a.out").stdout.split("Build ID:")[1].split()[0]
    assert f"/buildid/{build_id}/debuginfo" in requests
