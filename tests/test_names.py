"""Start-up frames and plumbing fold, top levels have names, and long names stay readable."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from harness import Profile, record, run

BURN = "import time\nend = time.process_time() + 0.2\nwhile time.process_time() < end: pass\n"


def stacks_with(profile, name, *options):
    """Without places, and up to the frame of that name."""
    stacks = ([frame.split(" (")[0] for frame in frames] for frames, _ in profile.folded(*options))
    return {tuple(frames[:frames.index(name) + 1]) for frames in stacks if name in frames}


def test_a_python_tree_reads_as_one_of_imports():
    Path("shop").mkdir()
    Path("shop/__init__.py").write_text("from . import tables")
    Path("shop/tables.py").write_text(BURN)
    Path("app.py").write_text("import shop")
    profile = record(sys.executable, "app.py")
    assert stacks_with(profile, "<module shop.tables>") == {
        ("<module>", "<module shop>", "<module shop.tables>")}
    (whole,) = stacks_with(profile, "<module shop.tables>", "--vm")
    assert {"_start", "_find_and_load", "exec"} <= set(whole)
    assert profile.json("--vm")["total"] == profile.report["total"]


def test_counted_calls_stay_in_a_tree_whose_plumbing_has_folded():
    Path("tables.py").write_text("def fill():\n    sum(range(3000000))\nfor _ in range(5): fill()")
    profile = record(sys.executable, "-c", "import tables", options=["--calls"])
    assert [row["calls"] for row in profile.json("--view", "tree")["tree"]
            if row["function"] == "fill"] == [5]


@pytest.mark.parametrize("extension, main", [
    ("cjs", "require('./slow.cjs')"), ("mjs", "import './slow.mjs'")])
def test_nodes_loaders_fold(extension, main):
    Path(f"slow.{extension}").write_text("while (process.cpuUsage().user < 4e5);")
    Path(f"app.{extension}").write_text(main)
    stacks = stacks_with(record("node", f"app.{extension}"), "(top level slow)")
    assert stacks and stacks <= {("(top level)", "(top level slow)"), ("(top level slow)",)}


def test_a_lua_module_is_named():
    Path("slow.lua").write_text("repeat until os.clock() > 0.2")
    Path("app.lua").write_text("require 'slow'")
    assert stacks_with(record("lua5.4", "app.lua"), "(main chunk slow)") == {
        ("(main chunk)", "require", "(main chunk slow)")}


@pytest.mark.skipif(not shutil.which("javac"), reason="there is no JDK")
def test_javas_reflection_and_lambdas_fold():
    Path("A.java").write_text("""public class A {
    static volatile long sink;
    public static void work() { for (int i = 0; i < 100000000; i++) sink += i; }
    public static void call() { Runnable task = A::work; task.run(); }
    public static void main(String[] none) throws Exception {
        A.class.getMethod("call").invoke(null);
    }
}""")
    run("javac", "A.java")
    profile = record("java", "A")
    assert stacks_with(profile, "A.work") == {("A.main", "A.call", "A.work")}
    assert "java.lang.reflect.Method.invoke" in stacks_with(profile, "A.work", "--vm").pop()


def test_a_c_stack_starts_at_main_and_inlined_functions_can_fold():
    Path("main.c").write_text("""#include <pthread.h>
static inline __attribute__((always_inline)) void spin(void) {
    for (volatile int i = 0; i < 100000000; i++) {}
}
static void *worker(void *none) { spin(); return none; }
int main(void) { pthread_t t; pthread_create(&t, 0, worker, 0); spin(); return pthread_join(t, 0); }
""")
    run("cc", "-g", "-O1", "main.c")
    profile = record("./a.out")
    assert stacks_with(profile, "spin") == {("main", "spin"), ("worker", "spin")}
    assert stacks_with(profile, "spin", "--no-inline") == set()
    assert profile.json("--no-inline")["functions"][0]["name"] in ("main", "worker")


def shown(name, columns):
    Path("stacks.folded").write_text(f"{name} 900")
    text = Profile("stacks.folded").text("--view", "tree",
                                         env={**os.environ, "COLUMNS": str(columns)})
    return text.split("function\n")[1].splitlines()[0].rpartition("%  ")[2]


LONG = "std::map<std::string, std::vector<std::pair<long, double>>, std::less<void>>"


@pytest.mark.parametrize("name, columns, expected", [
    (f"json::lexer<{LONG}, {LONG}>::scan", 50, "json::lexer<…>::scan"),
    (f"json::lexer<{LONG}>::operator<<", 50, "json::lexer<…>::operator<<"),
    (f"<Wrap<{LONG}> as Iterator>::next", 50, "<Wrap<…> as Iterator>::next"),
    ("lexer<char>::scan", 50, "lexer<char>::scan"),
    ("outer.<locals>." + "x" * 60 + ".inner", 50, "outer.<lo…" + "x" * 13 + ".inner")])
def test_a_long_name_keeps_its_function(name, columns, expected):
    assert shown(name, columns) == expected


def test_a_deep_tree_shows_who_calls_what():
    depth = 60
    Path("stacks.folded").write_text("\n".join(
        ";".join([*(f"deep{i}" for i in range(level + 1)), f"side{level}"]) + " 10"
        for level in range(depth)))
    text = Profile("stacks.folded").text("--view", "tree", env={**os.environ, "COLUMNS": "80"})
    columns = {}
    for row in text.splitlines():
        if found := re.search(r"[├└] (\w+)$", row):
            columns[found.group(1)] = found.start()
    assert len(columns) == 2 * depth - 2 and "…" not in text
    assert all(columns[f"deep{level + 1}"] == columns[f"side{level}"] for level in range(depth - 1))
    assert all(f"(continued at [{number}])" in text
               for number in re.findall(r"\[(\d+)\] deep", text))
    assert len(set(columns.values())) > 7
