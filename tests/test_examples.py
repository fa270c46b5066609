"""The examples give known answers, the guide's code compiles, and the installed library links."""

import csv
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, TESTS, Profile, line_of, record, run

ROOT = TESTS.resolve().parent
EXAMPLES = ROOT / "examples"
VM = BUILD / "examples/vm/vm"
HOST = BUILD / "examples/library/host"
PARSER = BUILD / "examples/parser/parser"
DEMO = EXAMPLES / "vm/demo.lisp"
DEMO_OUTPUT = "832040\n100000000\n"
REQUESTS = (EXAMPLES / "parser/requests.txt").read_text()
GUIDE = (ROOT / "docs/guide/embedding.md").read_text()
STRICT = ["-O2", "-Wall", "-Wextra", "-Wshadow", "-Werror"]
PAIR_BYTES = 16


def guide_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", GUIDE, re.MULTILINE | re.DOTALL)


def column(profile, field):
    """The field's value for each function that has one."""
    return {row["name"]: row[field] for row in profile.report["functions"] if row.get(field)}


# ---- The VM ----

@pytest.fixture(scope="module", params=["record", "environment"])
def demo(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("vm") / "demo.seam"
    if request.param == "record":
        return Profile(path, record(VM, DEMO, options=["-o", path]).result)
    return Profile(path, run(VM, DEMO, env=os.environ | {"SEAM_PROFILE": str(path)}))


def script_function(profile, name):
    (found,) = (row for row in profile.report["functions"]
                if row["name"] == name and row.get("file", "").endswith(DEMO.name))
    return found


def demo_heap():
    """How often the demo collects, and its last capacity, by the collector's own rules."""
    collections, count, capacity = 0, 0, 1 << 16
    for kept, length in [(0, 100_000), *[(100_000, 1000)] * 10_000]:
        made = 0
        while count + length - made > capacity:
            made += capacity - count
            collections, count = collections + 1, kept + made
            capacity *= 2 if count > capacity // 2 else 1
        count += length - made
    return collections, capacity


def test_vm_counts_every_call(demo):
    assert demo.result.stdout == DEMO_OUTPUT
    # fibonacci(n) makes 2 F(n + 1) - 1 calls.
    calls = {"main": 1, "fibonacci": 2 * 1346269 - 1, "range": 10_001, "measure": 1, "churn": 1}
    for name, count in calls.items():
        function = script_function(demo, name)
        assert (function["calls"], function["line"]) == (count, line_of(DEMO, f"define ({name}"))


def test_vm_charges_allocation_to_the_function_that_allocates(demo):
    assert script_function(demo, "range")["volume"] == (100_000 + 10_000 * 1000) * PAIR_BYTES
    assert not script_function(demo, "fibonacci").get("volume")


def test_vm_finds_the_slow_line_and_instruction(demo):
    measure = script_function(demo, "measure")
    line = max(measure["lines"], key=lambda row: row["self"])
    instruction = max(measure["bytecodes"], key=lambda row: row["self"])
    assert line["line"] == line_of(DEMO, "(length list)")
    # Before it: integer, store, drop; load, jump if zero; load, load.
    assert instruction["offset"] == 7
    assert instruction["self"] > 0.9 * measure["self"]
    assert measure["layer"] == "script"


def test_vm_shows_the_collector_under_the_function_that_allocates(demo):
    callers = {frames[frames.index("collect") - 1] for frames, _ in demo.stacks
               if "collect" in frames}
    assert callers == {"range"}
    assert demo.time("churn", "range", "collect") > 0
    # It may also fault in pages, which is the kernel's time.
    assert set(demo.function("collect")["layers"]) - {"kernel"} == {"gc"}


def test_vm_folds_its_own_functions_into_the_script(demo):
    assert demo.time("interpret") == 0
    assert any("interpret" in frames for frames, _ in demo.folded("--vm"))


def test_vm_reports_collections_and_heap_size(demo):
    collections, capacity = demo_heap()
    rows = csv.DictReader(demo.text("--view", "measures", "--format", "csv").splitlines())
    measures = {row["name"]: row for row in rows}
    assert int(measures["collect"]["count"]) == collections
    assert int(measures["heap bytes"]["last"]) == capacity * PAIR_BYTES


def test_vm_needs_at_most_40_lines_for_all_this():
    """The count is fair, because the VM works without those lines and without Seam's headers.

    The JIT and the listing are extras, and are left out.
    """
    added = [line for line in (EXAMPLES / "vm/profile.h").read_text().splitlines() if line]
    for source in (EXAMPLES / "vm").glob("*.[ch]"):
        if source.name not in ("profile.h", "listing.h", "jit.c", "cache.c"):
            lines = source.read_text().splitlines(keepends=True)
            ours = [line for line in lines if re.search("seam|profile", line, re.IGNORECASE)]
            added += ours + [line for line in lines if "volatile" in line]
            rest = "".join(line for line in lines if line not in ours and "listing" not in line)
            Path(source.name).write_text(rest.replace("volatile", ""))
    Path("no_jit.c").write_text("".join(f"int {name}(void) {{ return 0; }}\n" for name in
                                        ("jit_prepare", "jit_run", "cache_create")))
    run("gcc", *STRICT, *Path().glob("*.c"), "-o", "vm")
    assert run("./vm", DEMO).stdout == DEMO_OUTPUT
    assert len(added) <= 40
    assert f"{len(added)} lines" in GUIDE


@pytest.mark.parametrize("body, message", [
    ("(head 1)", "expected a pair"), ("(+ 1 (pair 1 2))", "expected an integer"),
    ("(main)", "calls are nested too deeply"), ("(other)", "no such function"),
    ("x", "no such variable"), ("(print 1 2)", "expected )"), ("(print", "expected a name")])
def test_vm_names_the_line_of_an_error(body, message):
    Path("bad.lisp").write_text(f"(define (main)\n  {body})")
    assert record(VM, "bad.lisp", status=1).result.stderr == f"bad.lisp:2: {message}\n"


# ---- The parser ----

@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_parser_gives_calls_and_volume(line_end):
    host, length, body = f"Host: example.org{line_end}", f"Content-Length: 5{line_end}", "hello"
    get = f"GET / HTTP/1.1{line_end}{host}{line_end}"
    post = f"POST /orders HTTP/1.1{line_end}{host}{length}{line_end}{body}"
    stream = 700 * get + 300 * post
    profile = record(PARSER, input=stream)
    assert profile.result.stdout == f"1000 requests, {len(stream)} bytes\n"
    assert column(profile, "calls") == {
        "http/request": 1000, "GET": 700, "POST": 300, "http/header": 1300, "http/body": 300,
        "http/token": 3 * 1000 + 2 * 1300}
    assert column(profile, "volume") == {
        "http/request": len(stream), "GET": 700 * len(get), "POST": 300 * len(post),
        "http/header": 1000 * len(host) + 300 * len(length), "http/body": 300 * len(body)}


def test_parser_keeps_its_counts_when_it_exits_inside_scopes():
    profile = record(PARSER, input=REQUESTS[:-10], status=1)
    assert "cut short" in profile.result.stderr
    assert column(profile, "calls")["http/request"] == 3


def test_parser_reports_only_when_asked():
    assert run(PARSER, input=REQUESTS).stderr == ""
    report = run(PARSER, input=REQUESTS, env=os.environ | {"SEAM_PROFILE": "1"}).stderr
    assert "http/header" in report and "POST" in report


# ---- The VM that is a library ----

@pytest.fixture(scope="module", params=["cpu", "wall"])
def hosted(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("library") / "host.seam"
    return Profile(path, record(HOST, options=["--clock", request.param, "-o", path]).result)


def test_generator_counts_once_however_often_it_is_resumed(hosted):
    assert column(hosted, "calls") == {"total": 1000, "numbers": 1000, "shuffle": 8000}


def test_walker_puts_each_frame_once_between_the_hosts_frames(hosted):
    paths = {tuple(frames[frames.index("total"):frames.index("shuffle_checksum")])
             for frames, _ in hosted.stacks if "shuffle_checksum" in frames}
    assert paths == {("total", "shuffle"), ("total", "numbers", "shuffle")}
    assert hosted.time("main", "total") == hosted.time("total")


def test_library_names_its_runtime(hosted):
    report = hosted.text("--view", "vm")
    assert "Steps 1.0" in report and "libsteps.so" in report


# ---- The VM and the parser, without the library ----

@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_examples_build_without_the_library_when_disabled(compiler, level):
    for name in ("vm", "parser"):
        run(compiler, *STRICT, level, "-DSEAM_DISABLE", f"-I{ROOT}/include",
            *(EXAMPLES / name).glob("*.c"), "-o", name)
    Path("sum.lisp").write_text("(define (main) (print (head (pair (+ 1 2) 0))))")
    assert run("./vm", "sum.lisp").stdout == "3\n"
    assert run("./parser", input=REQUESTS).stdout == f"3 requests, {len(REQUESTS)} bytes\n"


# ---- The guide ----

def is_excerpt(block):
    """Whether these are whole lines of an example, at any indentation."""
    def flush_left(text):
        return "\n" + "".join(line.lstrip(" ") for line in text.splitlines(keepends=True))

    return any(flush_left(block) in flush_left(source.read_text())
               for source in EXAMPLES.glob("*/*.[ch]"))


@pytest.mark.parametrize("block", guide_blocks("c"), ids=lambda block: block.split("\n")[0])
def test_guide_code_is_from_an_example_or_compiles(block):
    if not is_excerpt(block):
        run("gcc", *STRICT, f"-I{ROOT}/include", "-x", "c", "-c", "-", input=block)


def test_guide_has_no_block_that_goes_unchecked():
    assert set(re.findall("^```(.+)", GUIDE, re.MULTILINE)) == {"c", "cmake", "sh", "text"}


# ---- The guide's first program, against an installed tree ----

@pytest.fixture(scope="module")
def installed():
    """Installed in one place, and then moved to another."""
    with tempfile.TemporaryDirectory() as folder:
        run("cmake", "--install", BUILD, "--prefix", Path(folder, "first"))
        yield Path(folder, "first").rename(Path(folder, "moved"))


@pytest.fixture(params=["app.c", "app.cc"])
def source(request, monkeypatch):
    folder = tempfile.mkdtemp()
    monkeypatch.chdir(folder)
    Path(request.param).write_text(guide_blocks("c")[0])
    yield request.param
    shutil.rmtree(folder)


def check_program(program, installed, is_static):
    assert ("libseam" in run("readelf", "--dynamic", program).stdout) != is_static
    assert "1000 calls" in run(program).stdout
    saved = Profile("app.seam")
    recorded = record(program, prefix=[installed / "bin/seam"])
    for profile in (saved, recorded):
        assert column(profile, "calls") == {"greet": 1000}
        assert column(profile, "volume") == {"greet": 1000 * len("hello\n")}


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_installed_library_links_through_pkg_config(installed, source, is_static):
    (description,) = installed.rglob("seam.pc")

    def ask(*options):
        environment = os.environ | {"PKG_CONFIG_PATH": str(description.parent)}
        return shlex.split(run("pkg-config", *options, "seam", env=environment).stdout)

    if is_static:
        libraries = ["-Wl,-Bstatic", *ask("--static", "--libs"), "-Wl,-Bdynamic"]
    else:
        libraries = ask("--libs")
    compiler = "g++" if source.endswith(".cc") else "gcc"
    run(compiler, *STRICT, source, *ask("--cflags"), *libraries, "-o", "app")
    check_program("./app", installed, is_static)


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_installed_library_links_through_find_package(installed, source, is_static):
    (lines,) = guide_blocks("cmake")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\n"
        f"project(App {'CXX' if source.endswith('.cc') else 'C'})\n"
        f"add_executable(app {source})\n"
        + (lines.replace("Seam::seam", "Seam::seam_static") if is_static else lines))
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}")
    run("cmake", "--build", "build")
    check_program("build/app", installed, is_static)
