"""Seam as others get it: as a Debian package, and as a part of their CMake project."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, TESTS, Profile, record, run

ROOT = TESTS.resolve().parent


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


# ---- The Debian package ----

@pytest.fixture(scope="module")
def package(tmp_path_factory):
    need("cpack", "dpkg-shlibdeps", "file")
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder,
        "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none", cwd=folder, umask=0o077)
    (path,) = folder.glob("seam_*.deb")
    run("dpkg-deb", "--extract", path, folder / "root")
    return path


def test_the_package_depends_on_the_libraries_and_on_no_runtime(package):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    names = [entry.split()[0] for entry in depends.split(",")]
    assert {"libc6", "libzstd1"} <= set(names)
    assert [name for name in names if not re.match("z?lib", name) or "lua" in name] == []


def test_the_package_has_each_file_where_debian_looks_and_all_can_read_it(package):
    rows = [line.split() for line in run("dpkg-deb", "--contents", package).stdout.splitlines()]
    assert {row[0] for row in rows} == {"drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"}
    assert {row[5].removeprefix("./usr/") for row in rows} >= {
        "include/seam/seam.h", "share/seam/seam.lisp", "share/seam/s7/seam_s7.c",
        "share/man/man1/seam-record.1.gz", "share/bash-completion/completions/seam",
        "share/zsh/vendor-completions/_seam", "share/doc/seam/copyright"}


def test_the_packaged_command_profiles_and_shows_a_script(package):
    seam = package.parent / "root/usr/bin/seam"
    profile = record("lua5.4", "-e", "require('spin')()", prefix=[seam], options=["--alloc"])
    assert "spin.lua:6" in profile.text("--metric", "cpu", "--view", "lines")
    assert profile.json("--metric", "alloc")["total"] > 0
    assert run(seam, "view", "-o", "-").stdout.startswith("<")


# ---- FetchContent ----

# Nothing that it asks of its own code may reach Seam's, and nothing of Seam's may reach it.
PARENT = """cmake_minimum_required(VERSION 3.20)
project(App CXX)
set(CMAKE_C_FLAGS "-Werror -Wpedantic -finstrument-functions")
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD ON)
add_compile_options(-Werror -Wconversion -flto)
add_executable(app app.cc)
{lines}
add_subdirectory(plain)
install(TARGETS app)
file(WRITE settings "${{CMAKE_BUILD_TYPE}}|${{CMAKE_C_FLAGS}}|${{CMAKE_INSTALL_LIBDIR}}")
"""

PLAIN = """enable_language(C)
set(CMAKE_C_FLAGS "")
add_executable(plain app.c)
target_link_libraries(plain PRIVATE Seam::seam_static)
"""


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    """A C++ project with a C program in it too, built with the lines that the manual gives."""
    need("git")
    origin, project = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("a project")
    for folder in "cmake", "include", "src":
        shutil.copytree(ROOT / folder, origin / folder)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    alone = {"PATH": os.environ["PATH"], "PKG_CONFIG_LIBDIR": os.devnull}
    for words in ["init", "-b", "main"], ["add", "."], ["commit", "-m", "Seam"]:
        run("git", "-c", "user.name=Test", "-c", "user.email=", *words, cwd=origin, env=alone)

    (lines,) = blocks("guide/installing.md", "cmake")
    lines = lines.replace("URL", origin.as_uri()).replace("COMMIT", "main")
    (project / "plain").mkdir()
    (project / "CMakeLists.txt").write_text(PARENT.format(lines=lines))
    (project / "plain/CMakeLists.txt").write_text(PLAIN)
    for source in "app.cc", "plain/app.c":
        (project / source).write_text(blocks("guide/embedding.md", "c")[0])
    run("cmake", "-B", "build", cwd=project, env=alone)
    run("cmake", "--build", "build", cwd=project, env=alone)
    return project


@pytest.mark.parametrize("program", ["app", "plain/plain"], ids=["c++-shared", "c-static"])
def test_a_program_that_fetches_seam_is_profiled_alone_and_recorded(parent, program):
    assert "1000 calls" in run(parent / "build" / program).stdout
    for profile in Profile("app.seam"), record(parent / "build" / program):
        assert profile.function("greet")["calls"] == 1000


def test_fetching_seam_adds_only_the_library_to_the_parent(parent):
    assert (parent / "settings").read_text() == "|-Werror -Wpedantic -finstrument-functions|"
    built = parent / "build/_deps/seam-build"
    assert {path.name.split(".so")[0] for path in built.glob("*seam*")} == {"libseam", "libseam.a"}
    assert not (parent / "build/compile_commands.json").exists()
    run("cmake", "--install", parent / "build", "--prefix", Path("prefix").absolute())
    assert [path.name for path in Path("prefix").rglob("*")] == ["bin", "app"]
