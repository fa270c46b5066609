"""Perl's frames, names, lines, ops, packages, threads and waits."""

import os
import re
import shutil
from functools import cache
from pathlib import Path

import pytest

from harness import PROGRAMS, TESTS, Between, Profile, about, line_of, record, run, seam
from runtimes import others
from test_attach import attached, reads_memory, started

CASES = TESTS / "perl/cases.pl"
LIBRARY = TESTS / "perl/lib"
CART = LIBRARY / "Shop/Cart.pm"
HOST = PROGRAMS / "perl_host"
SPIN = 40  # milliseconds
TOP = "(top level)"
TOGETHER = "names loading compiling callbacks nested builtins lines loops forking ending".split()
# The conformance tests run the releases between the oldest and the newest.
PERLS = list(dict.fromkeys(["/usr/bin/perl", *others("perl")[:1], *others("perl")[-1:]]))
NEWER_SYNTAX = """use v5.38; use experimental qw(class defer try);
sub spin { my $n; $n++ while $n < 2e6 }
class Cart { method total { main::spin() } }
sub trying { try { die } catch ($error) { spin() } }
sub deferring { defer { spin() } 1 }
Cart->new->total; trying(); deferring()"""


@pytest.fixture(scope="module", params=PERLS)
def perl(request):
    return shutil.which(request.param) or pytest.skip(f"{request.param} is not installed")


def needs_threads(perl):
    if "define" not in run(perl, "-V:useithreads").stdout:
        pytest.skip("this Perl has no threads")


def record_cases(perl, *names, options=()):
    return record(perl, f"-I{LIBRARY}", CASES, *names, options=options)


@pytest.fixture(scope="module")
def recordings():
    """Each is made in the folder of the first test that asks for it."""
    return cache(lambda perl: record_cases(perl, *TOGETHER, options=["--hz", 4000]))


@pytest.fixture
def profile(perl, recordings):
    return recordings(perl)


def plain(frames):
    """Without the main package, the place that tells namesakes apart, and an XS sub's symbol."""
    return [re.sub(r"^main::|(?<=[\w)]) \(.*\)$", "", frame) for frame in frames
            if not frame.startswith("XS_")]


def time_under(profile, *frames):
    """Milliseconds in the stacks that start with exactly these frames."""
    return sum(value for stack, value in profile.stacks
               if plain(stack)[:len(frames)] == list(frames)) / 1e6


def spins(count=1):
    """The POSIX timer can move one tick of 10 ms to a neighbour."""
    return Between(count * SPIN - 15, about(count * SPIN).high)


def share_on_line(function, path, text):
    line = line_of(path, text)
    return sum(row["total"] for row in function["lines"] if row["line"] == line) / function["total"]


def test_subs_have_the_names_that_caller_gives(profile):
    for name in ("größe", "lexical", "__ANON__", "Named::later", "Missing::AUTOLOAD", "jumped",
                 "REPORT"):
        assert time_under(profile, TOP, "names", name, "spin") == spins(), name
    assert time_under(profile, TOP, "loading", "Shop::Cart::total", "spin") == spins()
    assert time_under(profile, "END", "spin") == spins()
    spin = profile.function("main::spin")
    assert (Path(spin["file"]).name, spin["line"]) == (CASES.name, line_of(CASES, "start of spin"))
    assert profile.time("(unreadable frame)") == 0
    assert profile.steady_warnings == []


def test_evals_of_one_text_are_one_function_that_has_that_text(profile):
    (label,) = {stack[2] for stack, _ in profile.stacks
                if plain(stack)[:4] == [TOP, "names", "(eval)", "spin"]}
    assert profile.time("main::names", label, "main::spin") == spins(2)
    assert re.search(r"% +(\d+ +)?2 +spin\(\)\n", seam("annotate", profile.path, label).stdout)


def test_a_module_loads_under_its_require_and_compiling_has_a_layer(profile):
    loading = (TOP, "loading", "(top level Shop::Cart)")
    assert time_under(profile, *loading, "spin") == spins()
    assert time_under(profile, *loading, "(compiler)", "Shop::Cart::BEGIN", "spin") == spins()
    assert share_on_line(profile.function("main::loading"), CASES, "# the require") > 0.4
    top_level = profile.function("(top level Shop::Cart)")
    assert share_on_line(top_level, CART, "runs first") > 0.2
    assert share_on_line(top_level, CART, "runs as it loads") > 0.2
    assert profile.layer_share("compiler", "--focus", "main::compiling") > 0.4
    assert profile.layer_share("script", "--focus", "main::spin") > 0.6


def test_a_module_is_one_function_while_its_begin_blocks_are_freed(perl):
    Path("Blocks.pm").write_text("BEGIN { my $x = 1; $x += $x for 1, 2 }\n" * 20000 + "1")
    rows = record(perl, "-I.", "-e", "require Blocks", options=["--hz", 10000]).report["functions"]
    assert [row.get("file") for row in rows if row["name"] == "(top level Blocks)"] == ["Blocks.pm"]


def test_callbacks_are_under_what_calls_them(profile):
    for frames in (["CORE::sort", "(sort block)"], ["CORE::sort", "by_name"],
                   ["List::Util::first", "__ANON__"], ["Tied::FETCH"], ["Money::add"],
                   ["Money::DESTROY"], ["CORE::kill", "handler"]):
        assert time_under(profile, TOP, "callbacks", *frames, "spin") == spins(), frames
    # The code in a replacement or a pattern is a part of its sub.
    assert time_under(profile, TOP, "callbacks", "spin") == spins(2)
    assert share_on_line(profile.function("main::callbacks"), CASES, "# the pattern") > 0.05
    assert share_on_line(profile.function("(sort block)"), CASES, "# the sort") > 0.99


def test_a_loop_that_an_eval_starts_does_not_shift_the_frames(profile):
    assert time_under(profile, TOP, "nested", "List::Util::first", "__ANON__", "middle",
                      "List::Util::any", "__ANON__", "inner", "spin") == spins()


def test_a_loop_that_is_starting_is_no_sort_block(profile):
    """Perl gives both contexts the same type at first."""
    assert profile.time("main::loops") > SPIN / 2
    assert profile.time("main::loops", "(sort block)") == 0


def test_methods_and_the_blocks_of_try_and_defer_have_their_frames():
    if run(PERLS[-1], "-e", "use v5.38", status=None).returncode != 0:
        pytest.skip("there is no Perl 5.38 or later")
    profile = record(PERLS[-1], "-e", NEWER_SYNTAX)
    for name in ("Cart::total", "trying", "deferring"):
        assert time_under(profile, TOP, name, "spin") > 0.1 * profile.time("main::spin"), name


@pytest.mark.skipif(not HOST.exists(), reason="Perl's library is not installed")
def test_a_host_that_embeds_perl_has_its_frames_above_the_subs_that_it_calls():
    profile = record(HOST, "-e", "sub spin { my $n; $n++ while $n < 2e6 } sub handle { spin }")
    for caller in ("main::handle", "(eval)"):
        assert profile.time("main", "serve", caller, "main::spin") > 0.2 * profile.time(), caller


def test_slow_ops_and_xs_subs_have_frames(profile):
    """One C function serves both `min` and `max`."""
    for name in ("CORE::sort", "CORE::match", "Digest::SHA::add", "List::Util::max"):
        assert time_under(profile, TOP, "builtins", "repeat", "__ANON__", name) > SPIN / 8, name
    assert profile.time("List::Util::min") == 0
    assert profile.user_layer_share("native", "Digest::SHA::add") > 0.8


def test_lines_are_true_where_perls_own_are_not(profile):
    assert share_on_line(profile.function("main::spin"), CASES, "# the hot line") > 0.9
    assert share_on_line(profile.function("main::turns"), CASES, "# the condition") > 0.95
    for branch in ("first", "second", "third"):
        assert share_on_line(profile.function("main::branch"), CASES, f"the {branch} branch") > 0.1


def test_annotate_lists_ops_with_their_samples(profile):
    listing = seam("annotate", profile.path, "main::spin", "--level", "bytecode").stdout
    hot = listing[listing.index("# the hot line"):]
    assert re.findall(r"multiply|\badd\b|modulo", hot)[:4] == ["multiply", "add", "modulo"]
    assert re.search(r"%.* modulo +; modulus", hot)


def test_a_forked_child_has_its_frames(profile):
    assert time_under(profile, TOP, "forking", "left", "spin") == spins()
    assert time_under(profile, TOP, "forking", "right", "spin") == spins()


def test_packages_are_named_as_modules_are(profile):
    assert profile.function("Digest::SHA::add")["package"] == "Digest::SHA"
    assert profile.function("List::Util::max")["package"] == "List::Util"
    yours = profile.json("--view", "mine")
    assert "the hot line" in str(yours) and "List/Util.pm" not in profile.text("--view", "mine")


def test_each_thread_has_its_own_interpreters_frames(perl):
    needs_threads(perl)
    profile = record_cases(perl, "threaded")
    assert time_under(profile, "left", "spin") == spins()
    assert time_under(profile, "right", "spin") == spins()
    assert profile.time(TOP, "main::spin") == 0


def test_a_very_deep_stack_keeps_both_ends(perl):
    profile = record_cases(perl, "deep")
    assert profile.time("main::deep", "main::descend", "(frames cut)", "main::descend",
                        "main::spin") == spins()


@reads_memory
def test_waits_are_under_the_op_or_the_xs_that_waits(perl):
    profile = record_cases(perl, "waiting", options=["--clock", "wall"])
    for name in ("CORE::sselect", "Time::HiRes::sleep", "CORE::system"):
        assert time_under(profile, TOP, "waiting", name) > 50, name
    assert "gives no script frames" not in profile.warnings


@reads_memory
def test_dump_shows_where_a_running_perl_is(perl):
    script = "$| = 1; sub Cart::wait { print qq(ready\\n); <STDIN> } Cart::wait()"
    with started(perl, "-e", script, stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        assert re.search(r"Cart::wait +-e:1", seam("dump", "--pid", process.pid).stdout)


@reads_memory
def test_attaching_finds_threads_forks_and_the_op_that_waits(perl):
    needs_threads(perl)
    with started(perl, CASES, "listening", "threaded", "forking", "waiting",
                 stdin=-1, stdout=-1) as process:
        process.stdout.readline()
        with attached(process, "--clock", "wall"):
            process.communicate("\n", timeout=120)
    profile = Profile("profile.seam")
    for frames in (["left", "spin"], ["right", "spin"], [TOP, "forking", "right", "spin"],
                   [TOP, "waiting", "CORE::sselect"], [TOP, "waiting", "Time::HiRes::sleep"]):
        assert time_under(profile, *frames) > 0, frames


def test_a_script_with_a_relative_path_is_found_after_it_has_changed_folder():
    Path("lib").mkdir()
    Path("lib/Moved.pm").write_text("sub count { my $n; $n++ while $n < 3e6; } # its line\n1;\n")
    profile = record("perl", "-Ilib", "-MMoved", "-e", "chdir '/'; count()")
    assert "# its line" in seam("annotate", profile.path, "main::count").stdout


def test_allocations_have_perls_frames():
    script = "sub Cart::fill { push @kept, 'x' x $_[0] for 1 .. 200 } Cart::fill(100_000)"
    profile = record("perl", "-e", script, options=["--alloc"])
    live = sum(value for frames, value in profile.folded("--metric", "live")
               if "Cart::fill" in frames)
    assert live == pytest.approx(2e7, rel=0.5)


def test_counting_calls_gives_a_warning():
    profile = record("perl", "-e", "1", options=["--calls"])
    assert "Perl's calls are not counted" in profile.warnings


def changed_copy(change):
    """Debian's command has the whole interpreter, and file offsets that equal its addresses."""
    data = bytearray(Path("/usr/bin/perl").read_bytes())
    symbols = run("nm", "-D", "--defined-only", "/usr/bin/perl").stdout
    found = re.search(r"^(\w+) R PL_version$", symbols, re.MULTILINE)
    change(data, int((found or pytest.skip("this perl is linked to a library"))[1], 16))
    Path("perl").write_bytes(data)
    os.chmod("perl", 0o755)
    return "./perl"


def set_version(data, address):
    data[address] = 99


def set_option(data, _):
    start = data.index(b" USE_LARGE_FILES USE_LOCALE")
    data[start:start + len(b" USE_LONG_DOUBLE")] = b" USE_LONG_DOUBLE"


@pytest.mark.parametrize("change, cause", [(set_version, "Seam reads the stable releases"),
                                           (set_option, "it was built with an option")])
def test_an_unknown_perl_gets_native_stacks_and_one_message(change, cause):
    profile = record(changed_copy(change), "-e", "sub count { $n++ while $n < 3e6 } count()")
    (warning,) = (text for text in profile.report["warnings"] if "Perl" in text)
    assert re.match(rf"Perl 5\.\d+\.\d has native stacks only: {cause}", warning)
    assert profile.time("main::count") == 0 and profile.whole_time("Perl_runops_standard") > 0
