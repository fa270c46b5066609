"""PHP's frames, names, layers, generated code, counts and packages, and php-fpm."""

import json
import os
import platform
import shutil
import signal
import socket
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import SEAM, TESTS, Profile, about, instructions, line_of, record, run, seam
from runtimes import others
from test_attach import UNREADABLE, attach, attached, installed, reads_memory, started
from test_conformance import program_under
from truth import check_truth

SCRIPTS = TESTS / "php"
CONTROL = SCRIPTS / "control.php"
PHPS = ["php", *others("php")]

on_every_version = pytest.mark.parametrize("php", PHPS, indirect=True)
needs_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64",
                                  reason="Seam reads opcache's code only on x86-64")


@pytest.fixture(params=dict.fromkeys([PHPS[0], PHPS[-1]]))
def php(request):
    """The system's and the newest, without their configuration files."""
    return [installed(request.param), "-n"]


def with_jit(php, mode):
    has_opcache = "OPcache" in run(*php, "-m").stdout
    settings = [*([] if has_opcache else ["zend_extension=opcache"]), "opcache.enable_cli=1",
                "opcache.file_update_protection=0", "opcache.jit_buffer_size=16M",
                f"opcache.jit={mode}"]
    return [*php, *(f"-d{setting}" for setting in settings)]


def hottest(profile):
    return max(profile.stacks, key=lambda stack: stack[1])[0]


def hottest_line(profile, function):
    return max(profile.function(function)["lines"], key=lambda row: row["total"])["line"]


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


# ---- Names and stacks ----


@on_every_version
def test_functions_have_the_names_of_phps_own_stack_traces(php):
    profile = record(*php, SCRIPTS / "names.php")
    callers = {frames[frames.index("spin") - 1] for frames, _ in profile.stacks if "spin" in frames}
    assert callers == {
        r"Shop\Cart::__construct", r"Shop\Cart::total", r"Shop\Cart::{closure}",
        r"Shop\Cart::audit", r"Shop\Basket::inherited", r"Shop\Cart::__call", r"Shop\Cart::load",
        r"Shop\checkout", "class@anonymous::run", "{eval}"}
    total = profile.function(r"Shop\Cart::total")
    assert (total["prefix"], total["name"]) == (r"Shop\Cart", "total")
    assert line_of(SCRIPTS / "names.php", "// in total") in {row["line"] for row in total["lines"]}


STACKS = {
    "delegation": ["outer", "middle", "inner"],
    "fibers": ["Fiber::start", "scheduler", "Fiber::resume", "task", "array_map"],
    "destructor": ["holding", "Lock::__destruct"],
    "finalizer": ["gc_collect_cycles", "(gc)", "Lock::__destruct"],
    "handler": ["trigger_error", "{closure}"],
}


@on_every_version
@pytest.mark.parametrize("case", STACKS)
def test_the_whole_stack_is_as_the_script_runs_it(php, case):
    profile = record(*php, CONTROL, case)
    assert hottest(profile)[1:] == [case, *STACKS[case], "spin"]
    assert profile.time(case, *STACKS[case], "spin") == about(100)
    if case == "delegation":
        assert hottest_line(profile, "middle") == line_of(CONTROL, "// delegates")


@reads_memory
@pytest.mark.parametrize("case", ["delegation", "fibers"])
def test_generators_and_fibers_are_read_from_outside(php, case, perf, monkeypatch):
    monkeypatch.setenv("WAITS", "1")
    profile = attach(*php, CONTROL, case)
    assert profile.time(case, *STACKS[case], "spin") > 0
    assert profile.time(case, *STACKS[case], "spin") + profile.time(UNREADABLE) == about(100)


def test_phases_get_the_time_they_measured(php, perf):
    check_truth(record(*php, SCRIPTS / "layers.php"), points=4)


def test_deep_recursion_keeps_both_ends(php):
    profile = record(*php, CONTROL, "deep")
    assert profile.time("deep", "descend", "(frames cut)", "descend", "spin") == about(200)


def test_a_freed_script_does_not_pass_its_name_on(php):
    profile = record(*php, CONTROL, "reloading")
    times = [profile.time(f"{{main {name}}}", "spin") for name in ("first", "other", "third")]
    assert times == [about(80)] * 3


@pytest.mark.parametrize("case, builtin", [("sorting", "sort"), ("matching", "preg_match")])
def test_a_builtin_has_its_time_under_its_caller(php, case, builtin):
    profile = record(*php, CONTROL, case)
    assert profile.time(case, "{closure}", builtin) > 0.6 * profile.time(case) > 0
    assert profile.time("(unknown caller)") < 0.05 * profile.time()


def test_forked_workers_keep_the_stack_of_their_parent(php):
    assert record(*php, CONTROL, "forking").time("forking", "worker", "spin") == about(200)


def test_a_fiber_that_waits_is_on_the_wall_clock(php):
    profile = record(*php, CONTROL, "sleeping", options=["--clock", "wall"])
    assert profile.time("sleeping", "Fiber::start", "{closure}", "usleep") > 160


# ---- The VM ----


@on_every_version
def test_the_vm_report_has_each_collection(php):
    profile = record(*php, CONTROL, "garbage")
    assert profile.time("garbage", "{closure}", "(gc)") > 0.1 * profile.time("garbage")
    (cycles,) = profile.json("--view", "vm")["vm"]["collections"]
    assert (cycles["name"], cycles["count"]) == ("cycles", int(profile.result.stdout))


def test_compiling_has_its_own_layer(php):
    profile = record(*php, CONTROL, "compiling")
    assert profile.time("compiling", "{closure}", "(compiler)") > 0.6 * profile.time("compiling")


@on_every_version
def test_annotate_lists_the_opcodes_that_opcache_dumps(php):
    script = ["-r", f"require '{SCRIPTS}/spin.php'; spin();"]
    dump = run(*with_jit(php, "off"), "-dopcache.opt_debug_level=0x10000", *script).stderr
    lines = dump.split("\nspin:\n")[1].split("\n\n")[0].splitlines()
    opcodes = [line.split(" = ")[-1].removeprefix(line[:5]).split()[0]
               for line in lines if line[:4].isdigit()]
    record(*php, *script)
    annotated = seam("annotate", "spin", "--level", "bytecode", "--format", "json").stdout
    (listing,) = json.loads(annotated)["listings"]
    assert [row["opcode"] for row in instructions(listing)] == opcodes
    remainder = next(row for row in instructions(listing) if row["opcode"] == "MOD")
    assert remainder["line"] == line_of(SCRIPTS / "spin.php", "// the loop")
    assert ", 1009 -> T" in remainder["operands"] and remainder["self"] > 0


@needs_x86_64
@on_every_version
@pytest.mark.parametrize("mode", ["tracing", "function"])
def test_opcaches_code_is_in_the_jit_layer_with_its_callers(php, mode):
    profile = record(*with_jit(php, mode), CONTROL, "fibers")
    assert profile.time("fibers", *STACKS["fibers"], "spin") == about(100)
    assert profile.user_layer_share("jit", "spin") > 0.8


@needs_x86_64
def test_a_regular_expressions_code_is_not_taken_for_opcaches(php):
    profile = record(*with_jit(php, "tracing"), CONTROL, "matching")
    assert profile.time("matching", "{closure}", "preg_match") > 0.9 * profile.time("matching") > 0


def test_an_unknown_release_gets_native_stacks_and_a_message():
    program = Path(shutil.which(installed("php"))).resolve()
    api = int(Path(run(program, "-n", "-r", "echo PHP_EXTENSION_DIR;").stdout).name[-8:])
    Path("php9").write_bytes(program.read_bytes().replace(struct.pack("I", api),
                                                          struct.pack("I", 20991231)))
    Path("php9").chmod(0o755)
    profile = record("./php9", "-n", CONTROL, "handler")
    assert "has native stacks only: Seam reads PHP 8." in profile.warnings
    assert profile.time("spin") == 0 and profile.time("execute_ex") > 80


# ---- Harm ----


def test_a_script_sees_no_extension_or_setting_of_seams(php):
    command = [*php, CONTROL, "surroundings"]
    assert record(*command, options=["--calls"]).result.stdout == run(*command).stdout


def test_phps_own_time_limit_still_ends_a_script():
    profile = record(installed("php"), "-n", CONTROL, "limited", status=255)
    assert "Maximum execution time of 1 second exceeded" in profile.result.stdout


# ---- Counts ----


COUNTS = {"round100;fail": 100, "round100;leaf": 100, "round100;produce": 100,
          "round100;produce;leaf": 1000, "round100;array_map;leaf": 300,
          "round100;Fiber::start;task": 100, "round100;Fiber::start;abandoned": 100,
          "round100;Fiber::resume;task;leaf": 100, "quit": 1}


def assert_counted(command):
    profile = record(*command, SCRIPTS / "counted.php", options=["--calls"])
    assert profile.result.stdout == "6765\n"
    assert [profile.function(name)["calls"] for name in ("fib", "leaf")] == [21891, 1501]
    return profile


@on_every_version
def test_calls_are_counted_exactly(php):
    assert_counted(php)


def test_calls_are_counted_under_their_callers(php):
    stacks = assert_counted(php).folded("--metric", "calls")
    paths = {";".join(frames[1:]): value for frames, value in stacks}
    assert {path: paths.get(path) for path in COUNTS} == COUNTS


def test_calls_are_counted_in_generated_code(php):
    assert_counted([*with_jit(php, "tracing"), "-dopcache.optimization_level=0"])


# ---- Packages ----


def test_what_composer_installs_is_a_package_and_not_the_users():
    write("vendor/acme/tax/src/Rates.php",
          "<?php function rates() { for ($i = 0; $i < 2e7; $i++); }")
    write("index.php", "<?php require 'vendor/acme/tax/src/Rates.php';\nrates();\n")
    profile = record(installed("php"), "-n", "index.php")
    assert profile.json("--view", "packages")["packages"][0]["name"] == "acme/tax"
    mine = profile.json("--view", "mine")["mine"][0]
    assert (Path(mine["file"]).name, mine["line"]) == ("index.php", 2)


# ---- php-fpm ----


def request(script):
    """Speaks just enough FastCGI."""
    begin, parameters, body, responder = 1, 4, 5, 1
    pairs = {b"SCRIPT_FILENAME": bytes(Path(script).absolute()), b"REQUEST_METHOD": b"GET"}
    encoded = b"".join(struct.pack(">BI", len(name), len(value) | 1 << 31) + name + value
                       for name, value in pairs.items())
    records = [(begin, struct.pack(">H6x", responder)), (parameters, encoded), (parameters, b""),
               (body, b"")]
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(60)
        connection.connect("socket")
        connection.sendall(b"".join(struct.pack(">BBHH2x", 1, kind, 1, len(content)) + content
                                    for kind, content in records))
        return connection.makefile("rb").read()


@contextmanager
def serving(*launcher):
    """Each worker is replaced after two requests."""
    version = run(installed("php"), "-r", "echo PHP_VERSION;").stdout.rsplit(".", 1)[0]
    write("fpm.conf", "[global]\nerror_log = /dev/stderr\n[shop]\nlisten = socket\n"
                      "pm = static\npm.max_children = 2\npm.max_requests = 2\n")
    for page in ("cart", "help"):
        write(f"{page}.php", f"<?php require '{SCRIPTS}/spin.php';\n"
                             f"function {page}() {{ spin(40); echo 'served'; }}\n{page}();")
    with started(*launcher, installed(f"/usr/sbin/php-fpm{version}"), "-n", "-F", "-R", "-O", "-p",
                 Path.cwd(), "-y", "fpm.conf", stderr=subprocess.PIPE) as server:
        assert any("ready to handle connections" in line for line in server.stderr)
        yield server


def load_and_stop(pid):
    try:
        for page in ("cart", "help", "cart") * 2:
            assert b"served" in request(f"{page}.php")
    finally:
        os.kill(int(pid), signal.SIGQUIT)


def test_php_fpm_has_each_workers_requests():
    with serving(SEAM, "record", "-q", "--") as server:
        load_and_stop(program_under(server))
        assert server.wait(60) == 0
    profile = Profile("profile.seam")
    assert [profile.time(page, "spin") for page in ("cart", "help")] == [about(160), about(80)]


@reads_memory
def test_attaching_to_php_fpm_covers_its_workers(perf):
    with serving() as server, attached(server):
        load_and_stop(server.pid)
    profile = Profile("profile.seam")
    cart, help = (profile.time(page, "spin") for page in ("cart", "help"))
    assert cart > 0 and help > 0 and cart + help + profile.time(UNREADABLE) == about(240)
