"""GCL's compiled, interpreted and built-in functions, its collector, and seam.lisp."""

import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD, SCRIPTS, about, record, run

pytestmark = pytest.mark.skipif(not shutil.which("gcl"), reason="gcl is not installed")

USER = "COMMON-LISP-USER::"
CONTROL = f'(load "{BUILD}/seam.lisp")'
# GCL otherwise takes half of the machine's memory before it collects.
CLTL1 = {**os.environ, "GCL_ANSI": "", "GCL_PROF": "", "GCL_MEM_MULTIPLE": "0.05"}
ANSI = {**CLTL1, "GCL_ANSI": "1"}


def script(*forms, image="gcl"):
    """The command that runs these forms, each read after the last has run."""
    Path("main.lisp").write_text("\n".join(forms))
    return image, "-batch", "-load", "main.lisp"


def lisp(*forms, image="gcl", env=CLTL1):
    return record(*script(*forms, image=image), env=env)


def compile_shop(folder, env):
    run("gcl", "-batch", "-eval",
        f'(compile-file "{SCRIPTS}/shop.lisp" :output-file "{folder}/shop.o")', env=env)
    return f'(load "{folder}/shop.o")'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return compile_shop(tmp_path_factory.mktemp("shop"), CLTL1)


def table_of(output):
    """The self and total seconds and the kind of each function that seam:display has printed."""
    rows = (line.split(None, 7) for line in output.splitlines() if line.count("%") == 2)
    return {row[7]: (float(row[1]), float(row[4]), row[6]) for row in rows}


@pytest.mark.parametrize("env", [CLTL1, ANSI], ids=["cltl1", "ansi"])
def test_every_kind_of_compiled_function_has_its_name_and_callers(env, shop):
    profile = lisp(compile_shop(Path.cwd(), env) if env is ANSI else shop, "(shop::every-kind)",
                   env=env)
    paths = [["PLAIN"], ["PROCLAIMED"], ["UNBOXED"], ["EXPANDING"], ["CLOSED"], ["PRICE/RULE"],
             ["CLOSING", "CLOSING/lambda"], ["CONSTANT", "CONSTANT/lambda"],
             ["NESTING", "NESTING/local"]]
    for path in paths:
        names = [f"SHOP::{name}" for name in ["EVERY-KIND", *path]]
        assert profile.whole_time("__libc_start_main", "COMMON-LISP::LOAD", *names) >= 15, path
    assert profile.time("SHOP::CLOSING", "COMMON-LISP::MAPHASH", "SHOP::CLOSING/lambda") >= 15
    if env is ANSI:
        assert profile.time("SHOP::EVERY-KIND", "PCL::(FAST-METHOD SHOP::AREA (INTEGER))") >= 15
    plain = profile.function("SHOP::PLAIN")
    assert (plain["prefix"], plain["name"]) == ("SHOP", "PLAIN")
    assert profile.layer_share("jit", "--focus", "SHOP::EVERY-KIND") > 0.5


def test_interpreted_and_compiled_frames_interleave(shop):
    profile = lisp(shop, """
        (defun inner () (shop::descend 300))
        (defun outer () (flet ((local () (shop::call 'inner))) (catch 'out (local))))
        (outer)""")
    path = [f"{USER}OUTER", f"{USER}LOCAL", "SHOP::CALL", f"{USER}INNER", *["SHOP::DESCEND"] * 100,
            "SHOP::PLAIN"]
    assert profile.whole_time("__libc_start_main", *path) == profile.time("SHOP::PLAIN") > 0


def test_the_evaluator_is_in_the_script_layer_and_c_functions_have_names():
    profile = lisp("(defun counting () (dotimes (i 1500000) (if (< i 0) (print i))))", "(counting)")
    assert profile.layer_share("script", "--focus", f"{USER}COUNTING") > 0.2
    assert {"eval", "Fif"} <= {row["name"] for row in profile.json("--vm")["functions"]}
    assert "eval" not in {row["name"] for row in profile.report["functions"]}


def test_stacks_are_whole_in_the_assembly_of_bignums():
    profile = lisp("(defun big (x) (dotimes (i 40000) (* x x)))", "(big (expt 7 3000))")
    in_gmp = sum(value for frames, value in profile.stacks if frames[-1].startswith("__gmpn"))
    under_big = sum(value for frames, value in profile.stacks
                    if frames[-1].startswith("__gmpn") and f"{USER}BIG" in frames)
    assert under_big > 0.8 * in_gmp > 0


def test_code_that_takes_the_place_of_freed_code_has_its_own_name():
    Path("one.lisp").write_text(
        "(defun work () (let ((x 1)) (declare (fixnum x))"
        "  (dotimes (i 40000000 x) (setq x (logand (the fixnum (+ x i)) 4095)))))")
    names = [f"F{number}" for number in range(6)]
    # The file's data is text, so copies of it can define other names with the same code.
    run("gcl", "-batch", "-eval", '(let ((compiler::*fasd-data* nil)) (compile-file "one.lisp"))',
        env=CLTL1)
    for name in names:
        Path(f"{name}.o").write_bytes(
            Path("one.o").read_bytes().replace(b"::work", f"::{name}  ".encode()))
    profile = lisp(*(f"""(load "{name}.o") (print (si::function-start #'{name})) ({name})
                         (fmakunbound '{name}) (si::gbc t) (si::gbc t)""" for name in names))
    starts = profile.result.stdout.split()
    assert len(set(starts)) < len(starts) == len(names)
    times = [profile.time(USER + name) for name in names]
    assert min(times) > 0.3 * sum(times) / len(times) > 0


def test_collections_are_counted_and_their_time_is_in_the_gc_layer():
    profile = lisp("(defvar *kept* (make-list 1000000))",
                   "(defun tidy () (dotimes (i 3) (si::gbc t)) (si::gbc 1) (si::gbc nil))",
                   "(tidy)")
    measures = {row["name"]: row for row in profile.json("--view", "measures")["measures"]}
    assert measures["contiguous collection"]["count"] == 3
    assert measures["relocatable collection"]["count"] >= 1
    assert measures["cell collection"]["count"] >= 1
    assert 16e6 < measures["heap bytes"]["last"] < 64e6
    assert profile.time(f"{USER}TIDY", "(gc)") > 0.8 * profile.time(f"{USER}TIDY") > 0


def test_output_and_status_are_unchanged_through_errors_and_write_barriers(shop):
    command = script(shop, """
        (si::sgc-on t)
        (defvar *table* (make-hash-table))
        (dotimes (i 30000) (setf (gethash (mod i 999) *table*) (make-list 20 :initial-element i)))
        (si::gbc t)
        (defun endless (n) (1+ (endless n)))
        (print (list (hash-table-count *table*) (expt 3 200)))
        (endless 1)""")
    bare = run(*command, env=CLTL1, status=None)
    recorded = record(*command, env=CLTL1, status=bare.returncode).result
    assert "stack overflow" in (bare.stdout + bare.stderr).lower()
    assert (recorded.stdout, recorded.stderr) == (bare.stdout, bare.stderr)


def test_an_image_saved_under_seam_runs_alone_and_profiles(shop):
    lisp(CONTROL, shop, "(seam:start) (shop::plain) (si::gbc t)", '(si::save-system "saved")')
    forms = "(seam:start) (shop::plain 10) (si::gbc t) (seam:display)"
    alone = run(*script(forms, image="./saved"), env=CLTL1)
    assert alone.stdout.strip() == "no profiling data: run this Lisp under `seam record`"
    profile = lisp(forms, image="./saved")
    assert profile.whole_time("__libc_start_main", "SHOP::PLAIN") == about(100)
    assert "SHOP::PLAIN" in table_of(profile.result.stdout)


def test_lisp_starts_stops_clears_and_displays_its_own_table(shop):
    profile = lisp(CONTROL, shop, """
        (defun next () (format t "~&next~%"))
        (defun outer () (shop::plain 10) (si::gbc t))
        (shop::closed) (seam:display) (next)
        (seam:start) (outer) (seam:stop) (shop::proclaimed 1) (seam:display :top nil :by :total)
        (next) (seam:start) (seam:display :top 0) (shop::plain 10) (seam:display :top 1) (next)
        (seam:clear) (shop::closed) (seam:display)""")
    before, stopped, resumed, cleared = profile.result.stdout.split("next\n")
    assert before.strip().startswith("no profiling data")
    table = table_of(stopped)
    assert 1000 * table["SHOP::PLAIN"][1] == about(100)
    assert table[f"{USER}OUTER"][1] > table["SHOP::PLAIN"][1]
    assert [table[name][2] for name in ("SHOP::PLAIN", f"{USER}OUTER", "SYSTEM::GBC", "GBC")] == [
        "compiled", "interpreted", "built-in", "C"]
    assert not {"SHOP::CLOSED", "SHOP::PROCLAIMED"} & set(table)
    assert list(table_of(resumed)) == ["SHOP::PLAIN"]
    assert 1000 * table_of(resumed)["SHOP::PLAIN"][1] == about(200)
    assert "SHOP::CLOSED" in table_of(cleared) and "SHOP::PLAIN" not in table_of(cleared)
    assert profile.time("SHOP::PROCLAIMED") > 0


def test_an_unknown_version_gets_native_stacks_and_a_warning(shop):
    run(*script("(setq si::*gcl-minor-version* 7)", '(si::save-system "later")'), env=CLTL1)
    profile = lisp(shop, "(shop::plain)", image="./later")
    assert "GCL 2.7.14 has native stacks only" in profile.warnings
    assert not [row for row in profile.report["functions"] if "::" in row["label"]]


def test_its_own_malloc_still_serves_it_under_alloc(shop):
    command = script(shop, "(dotimes (i 20) (make-list 100000))", "(si::gbc t)", '(princ "whole")')
    result = record(*command, options=["--alloc"], env=CLTL1).result
    assert result.stdout.endswith("whole") and result.stderr == ""
