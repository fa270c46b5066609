"""The list of skipped tests that ends `make test`, from real runs of pytest and CTest."""

import sys
from pathlib import Path

import pytest

from harness import TESTS, run


@pytest.fixture(autouse=True)
def results(scratch_directory):
    Path("test_some.py").write_text("import pytest\n"
                                    "def test_runs(): pass\n"
                                    "def test_left(): pytest.skip('no Forth')\n")
    run(sys.executable, "-m", "pytest", "--junitxml", "results/test_some.xml", "test_some.py")
    Path("CTestTestfile.cmake").write_text(
        'add_test(page sh -c "echo no browser; exit 77")\n'
        "set_tests_properties(page PROPERTIES SKIP_RETURN_CODE 77)\n")
    run("ctest", "--output-junit", "results/ctest.xml")


def listing(expected, *options, status=0):
    Path("expected.txt").write_text(expected)
    return run(sys.executable, TESTS / "skips.py", "results", "--expected", "expected.txt",
               *options, status=status).stdout.splitlines()[2:]


def test_every_skip_is_listed_with_its_reason():
    assert listing("page no browser\n") == ["  page: no browser",
                                            "  UNEXPECTED test_some::test_left: no Forth"]


def test_a_strict_run_needs_both_the_name_and_the_reason_on_the_list():
    listing("page no browser\ntest_some::* no Forth\n", "--strict", status=0)
    listing("page no browser\ntest_some::* no Cobol\n", "--strict", status=1)
    listing("page no browser\ntest_other::* no Forth\n", "--strict", status=1)
