"""Each adapter's offsets and constants are those of the runtime's own headers or binary."""

import os
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import TESTS, run
from runtimes import others
from test_node import major_of

ROOT = TESTS.parent
ADAPTERS = ROOT / "adapters"
PYTHONS = ["/usr/bin/python3", *others("python")]
needs_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64",
                                  reason="the adapter is only for x86-64")


def offsets(action, file, *options, status=None):
    return run(sys.executable, ADAPTERS / "kit/offsets.py", action, ADAPTERS / file, *options,
               status=status)


def check(file, *options):
    result = offsets("check", file, *options)
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.fullmatch(r"([1-9]\d+) of \1 facts agree\n", result.stdout)


def installed(command):
    return Path(shutil.which(command) or pytest.skip(f"{command} is not installed")).resolve()


def folder_of(header):
    if not header.is_file():
        pytest.skip(f"there is no {header}")
    return header.parent


def python_include(python):
    script = "import sysconfig; print(sysconfig.get_path('include'))"
    return f"-I{folder_of(Path(run(installed(python), '-c', script).stdout.strip(), 'Python.h'))}"


@pytest.mark.parametrize("python", PYTHONS)
def test_cpython_agrees_with_its_headers(python):
    check("python/cpython.offsets", python_include(python))


@pytest.mark.parametrize("python", PYTHONS)
def test_a_row_of_cpythons_table_is_what_the_generator_prints(python):
    row = offsets("row", "python/cpython.offsets", python_include(python), status=0).stdout
    assert row.startswith("{.minor = ")
    assert row in (ADAPTERS / "python/layouts.inc").read_text()


@pytest.mark.parametrize("series", ["5.1", "5.2", "5.3", "5.4"])
def test_lua_agrees_with_its_source(series):
    check("lua/lua.offsets", f"-I{folder_of(ROOT / f'build/lua{series}/lstate.h')}")


@needs_x86_64
def test_luajit_agrees_with_its_source():
    check("luajit/luajit.offsets", f"-I{folder_of(ROOT / 'build/luajit/lj_obj.h')}")


@pytest.mark.parametrize("bash", ["/usr/bin/bash", *others("bash")])
def test_bash_agrees_with_its_headers(bash):
    folder = folder_of(installed(bash).parent.parent / "include/bash/shell.h")
    check("shell/bash.offsets", f"-I{folder}", f"-I{folder}/include")


def test_zsh_agrees_with_its_headers():
    """Only the system's zsh: conda-forge's comes without headers."""
    folder_of(Path("/usr/include/zsh/zsh.mdh"))
    check("shell/zsh.offsets")


@pytest.mark.parametrize("perl", ["/usr/bin/perl", *others("perl")])
def test_perl_agrees_with_its_headers(perl):
    home = run(installed(perl), "-MConfig", "-e", "print $Config{archlibexp}").stdout
    Path("xlocale.h").touch()  # the glibc that conda-forge's older builds were made on had it
    check("perl/perl.offsets", f"-I{folder_of(Path(home, 'CORE/perl.h'))}", f"-I{Path.cwd()}",
          "-D_GNU_SOURCE")


@pytest.mark.parametrize("php", ["php", *others("php")])
def test_php_agrees_with_its_headers(php):
    includes = run(installed(f"{php}-config"), "--includes").stdout
    check("php/php.offsets", *includes.split())


@needs_x86_64
@pytest.mark.parametrize("gcl", ["gcl", *others("gcl")])
def test_gcl_agrees_with_its_header(gcl):
    home = run(installed(gcl), "-batch", "-eval", "(princ si::*lib-directory*)").stdout
    check("gcl/gcl.offsets", f"-I{folder_of(Path(home.strip(), 'h/cmpinclude.h'))}")


@needs_x86_64
def test_ruby_agrees_with_the_header_of_its_jit():
    """Only the system's Ruby: from 3.3 on, none installs its private headers."""
    script = "puts RUBY_VERSION, RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir')"
    version, public, own = run(installed("ruby"), "-e", script).stdout.splitlines()
    header = Path(own, f"rb_mjit_min_header-{version}.h")
    check("ruby/ruby.offsets", f'-DMJIT_HEADER="{header}"', f"-I{folder_of(header)}", f"-I{public}",
          "-w", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")


@needs_x86_64
@pytest.mark.parametrize("node", ["node", *others("node")])
def test_node_agrees_with_what_v8_publishes(node):
    major_of(node)  # skips a release that Seam does not read
    program = installed(node)
    library = re.search(r"libnode\S* => (\S+)", run("ldd", program).stdout)
    check("node/v8.offsets", "--symbols", library[1] if library else program,
          r"v8dbg_\w+|_ZN2v8\w+Version\w+")


@pytest.mark.parametrize("go", ["go", *others("go")])
def test_go_agrees_with_its_debug_information(go):
    installed(go), installed("llvm-dwarfdump")
    Path("empty.go").write_text("package main\nfunc main() {}\n")
    run(go, "build", "empty.go", env=os.environ | {"CGO_ENABLED": "0"})
    check("go/go.offsets", "--dwarf", "empty", "runtime.(moduledata|pcHeader|_func)|.*uncFlag.+")


# ---- The check can fail ----

@pytest.mark.parametrize("file, old, new, complaint", [
    ("layouts.h", "TYPE_NAME = 24", "TYPE_NAME = 32",
     "layouts.c: TYPE_NAME is 32, but the runtime has 24"),
    ("layouts.inc", ".frame_slots = ", ".frame_slots = 1", "frame_slots is 1"),
    ("layouts.inc", ".minor = ", ".minor = 9", "layouts.c: minor is -1"),
    ("api.h", "int kind;", "long kind;",
     "calls.c: sizeof(((PyModuleSlot *)0)->kind) is 8, but the runtime has 4"),
], ids=["constant", "column", "missing row", "size of a field"])
def test_a_wrong_value_in_an_adapter_is_named(file, old, new, complaint):
    copy = Path(shutil.copytree(ADAPTERS / "python", "python")).resolve()
    (copy / file).write_text((copy / file).read_text().replace(old, new))
    result = offsets("check", copy / "cpython.offsets", python_include(PYTHONS[0]), status=1)
    assert complaint in result.stdout
