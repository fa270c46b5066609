"""Packages, the guess of which code is the user's, and the views mine and packages."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import Profile, error_of, record, run, seam
from speedscope import profile_of

BURN = """
import time
def burn(milliseconds):
    end = time.process_time() + milliseconds / 1000
    while time.process_time() < end:
        sum(range(2000))
"""
APP = """import templates
from shop import prices
from vendor import tiny
def main():
    templates.burn({templates})
    prices.total()
    tiny.burn(100)
main()
"""


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def record_project(output="profile.seam", app=APP.format(templates=400), options=()):
    """Its environment and vendored code lie inside the project."""
    packages = Path("env/lib/python3.11/site-packages").absolute()
    write(packages / "templates/__init__.py", BURN)
    write("vendor/tiny.py", BURN)
    write("shop/prices.py", BURN + "def total():\n    burn(200)\n")
    write("app.py", app)
    record(sys.executable, "-B", "app.py", options=["-o", output, *options],
           env={**os.environ, "PYTHONPATH": str(packages)})
    return Profile(output)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("project"))
        return record_project()


def places(rows):
    return [(Path(row["file"]).name, row["line"]) for row in rows]


def imported(*files):
    """Each file's package and whether that is the user's, for a stack that goes through all."""
    report = profile_of([(f"f{index}", file, 1) for index, file in enumerate(files)]).json(
        "--view", "packages")
    is_mine = {row["name"]: row["is_mine"] for row in report["packages"]}
    rows = sorted(report["functions"], key=lambda row: row["name"])
    return [(row["package"], is_mine[row["package"]]) for row in rows]


def test_a_librarys_cost_goes_to_the_line_that_calls_it(project):
    report = project.json("--view", "mine")
    first = report["mine"][0]
    assert places([first]) == [("app.py", 5)]
    assert (first["function"], first["mostly_in"]) == ("main", "burn (templates)")
    assert {name for name, _ in places(report["mine"])} == {"app.py", "prices.py"}
    assert ("app.py", 7) in places(report["mine"][:4])
    owns = [row["own"] for row in report["mine"]]
    assert owns == sorted(owns, reverse=True)
    assert sum(owns) + report["your_code"]["outside"] == report["total"]


def test_the_guess_is_stated(project):
    assert "Guessed that your code is app.py and shop/ (--mine" in project.text()


def test_packages_add_up(project):
    report = project.json("--view", "packages")
    packages = {row["name"]: row for row in report["packages"]}
    assert {name for name, row in packages.items() if row["is_mine"]} == {"app", "shop"}
    assert packages["templates"]["total"] > packages["shop"]["total"] > packages["tiny"]["total"]
    assert sum(row["self"] for row in report["packages"]) == report["total"]
    assert all(row["package"] for row in report["functions"])


def test_a_path_shows_its_package(project):
    assert "templates/__init__.py:3" in project.text("--view", "flat")


@pytest.mark.parametrize("pattern", ["templates", "site-packages/temp", "env/", "./env"])
def test_mine_replaces_the_guess(project, pattern):
    report = project.json("--view", "mine", "--mine", pattern)
    assert {name for name, _ in places(report["mine"])} == {"__init__.py"}
    assert report["your_code"]["basis"] == "given"


@pytest.mark.parametrize("option, pattern", [
    ("--package", "shop"), ("--package", "^sh"), ("--file", "prices.py"), ("--file", "shop/pr")])
def test_file_and_package_list_functions(project, option, pattern):
    report = project.json(option, pattern)
    assert {"burn", "total"} <= {row["name"] for row in report["functions"]}
    assert {row["package"] for row in report["functions"]} == {"shop"}
    assert report["total"] == project.report["total"]
    assert all({"total", "<module shop.prices>"} & set(frames)
               for frames, _ in project.folded(option, pattern))


@pytest.mark.parametrize("option, noun", [
    ("--mine", "file"), ("--file", "file"), ("--package", "package")])
def test_a_pattern_that_matches_nothing_is_an_error(project, option, noun):
    assert f'no {noun} in the profile matches "absent"' in error_of(
        "report", project.path, option, "absent")


def test_it_works_on_allocations():
    write("app.py", "import json\nrows = json.loads('[' + '[1, 2.5],' * 300000 + '0]')\n")
    profile = record(sys.executable, "app.py", options=["--alloc"])
    for metric in "alloc", "live", "peak":
        report = profile.json("--view", "mine", "--metric", metric)
        assert places(report["mine"])[0] == ("app.py", 2)


@pytest.mark.parametrize("file, package", [
    ("/usr/lib/python3.11/difflib.py", "difflib"),
    ("/opt/conda/lib/python3.12/json/decoder.py", "json"),
    ("/srv/app/.venv/lib64/python3.12/site-packages/jinja2/nodes.py", "jinja2"),
    ("/usr/lib/python3/dist-packages/six.py", "six"),
    ("<frozen os.path>", "os"),
    ("/srv/app/node_modules/express/lib/router/index.js", "express"),
    ("/srv/app/node_modules/.pnpm/qs@6.1.0/node_modules/qs/lib/parse.js", "qs"),
    ("/srv/app/node_modules/@babel/parser/lib/index.js", "@babel/parser"),
    ("node:fs", "node:fs"),
    ("/usr/share/lua/5.4/pl/utils.lua", "pl"),
    ("/srv/app/third_party/inspect.lua", "inspect"),
    ("/home/me/.cargo/registry/src/index/serde-1.0.1/src/de.rs", "serde"),
    ("/usr/share/zsh/functions/compinit", "zsh"),
    ("/elsewhere/helper.py", "helper")])
def test_a_path_tells_its_package(file, package):
    assert imported("/srv/app/main.py", file) == [("main", True), (package, False)]


def test_a_version_managers_scripts_are_not_the_users():
    assert [is_mine for _, is_mine in imported(
        "/home/me/.pyenv/shims/python3", "/home/me/.pyenv/libexec/pyenv", "/srv/app/main.py")] == [
            False, False, True]


def test_a_project_reaches_beyond_its_bin():
    assert imported("/srv/app/bin/run.py", "/srv/app/src/shop/db.py")[1] == ("shop", True)


def test_an_environments_script_is_not_the_users_and_its_package_stands_in():
    assert imported("/srv/env/bin/lint", "/srv/env/lib/python3.12/site-packages/linter/main.py",
                    "/usr/lib/python3.12/ast.py") == [
                        ("lint", False), ("linter", True), ("ast", False)]
    assert "linter stands in for your code" in Profile("stacks.json").text()


def test_nothing_stands_in_for_a_script_that_mainly_waits():
    app = """import templates, threading
worker = threading.Thread(target=templates.burn, args=[600])
worker.start()
worker.join()
"""
    record_project(app=app, options=["--clock", "wall"])
    assert Profile("profile.seam").json("--view", "mine")["your_code"]["basis"] == "project"


def test_a_script_that_only_starts_the_users_program_is_left_out():
    write("app.py", BURN + "burn(300)")
    write("start.sh", f"{sys.executable} app.py; true")
    assert record("bash", "start.sh").json("--view", "mine")["your_code"]["description"] == "app.py"


def test_a_project_may_lie_in_a_vendor_folder(monkeypatch):
    write("vendor/acme/app.py", BURN + "burn(50)")
    monkeypatch.chdir("vendor/acme")
    report = record(sys.executable, "app.py").json("--view", "mine")
    assert report["your_code"]["basis"] == "project"


def test_a_c_programs_lines_get_the_cost_of_its_libraries():
    write("main.c", """#include <time.h>
#include <zlib.h>
int main(void) {
    static unsigned char text[1 << 16], packed[1 << 17];
    while (clock() < CLOCKS_PER_SEC / 5) {
        compress(packed, &(uLongf){sizeof packed}, text, sizeof text);
    }
}""")
    run("cc", "-g", "-o", "pack", "main.c", "-lz")
    profile = record("./pack")
    first = profile.json("--view", "mine")["mine"][0]
    assert places([first]) == [("main.c", 6)] and "libz" in first["mostly_in"]
    assert profile.json("--view", "packages")["packages"][0]["name"] == "libz"


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no JDK")
@pytest.mark.parametrize("options, basis", [([], "project"), (["--no-source"], "stand_in")])
def test_java_has_its_packages(options, basis):
    write("com/acme/cli/Main.java", """package com.acme.cli;
public class Main {
    public static void main(String[] arguments) {
        for (int i = 0; i < 60000; i++) java.util.regex.Pattern.compile("(a|b" + i + ")*c+");
    }
}""")
    run("javac", "-d", "out", "com/acme/cli/Main.java")
    profile = record("java", "-cp", "out", "com.acme.cli.Main", options=options)
    report = profile.json("--view", "mine")
    assert places(report["mine"])[0] == ("Main.java", 4)
    assert report["your_code"]["basis"] == basis
    assert {"com.acme.cli", "java.util.regex"} <= {row["package"] for row in report["functions"]}


def test_diff_follows_a_line_that_has_moved_and_been_edited():
    record_project("base.seam", APP.format(templates=100))
    record_project("new.seam", "# Two lines\n# more\n" + APP.format(templates=700))

    def diff(view):
        return json.loads(seam("diff", "base.seam", "new.seam", "--view", view, "--format",
                               "json").stdout)[view]

    lines = diff("mine")
    assert (lines[0]["base_line"], lines[0]["line"]) == (5, 7)
    assert lines[0]["own"]["verdict"] == "increase"
    assert [row["base_line"] for row in lines if row.get("source") == "tiny.burn(100)"] == [7]
    packages = {row["name"]: row for row in diff("packages")}
    assert packages["templates"]["total"]["verdict"] == "increase"
    assert packages["shop"]["is_mine"] and not packages["templates"]["is_mine"]
    assert "templates.burn(700)" in seam("diff", "base.seam", "new.seam", "--view", "mine").stdout


def test_the_lines_that_call_a_package_are_listed(project):
    (row,) = project.json("--view", "mine", "--package", "templates")["mine"]
    assert row["mostly_in"] == project.json("--view", "mine")["mine"][0]["mostly_in"]


def test_a_path_that_leaves_the_project_is_not_the_users(monkeypatch):
    write("library/slow.py", "def spin():\n    for _ in range(5_000_000): pass\n")
    write("project/app.py", "import sys\nsys.path += ['../library']\nimport slow\nslow.spin()\n")
    monkeypatch.chdir("project")
    assert "your code is app.py (" in record(sys.executable, "app.py").text()


def test_a_package_that_is_run_has_its_name_from_any_folder():
    assert imported("/srv/shop/__main__.py", "/srv/shop/cart.py") == [("shop", True)] * 2
