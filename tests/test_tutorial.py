"""The tutorial's commands run, and show what it says that they show."""

import os
import re
import shutil

from harness import BUILD, TESTS, line_of, run

PAGE = (TESTS.parent / "docs/guide/tutorial.md").read_text()
PROGRAM = TESTS.parent / "examples/tutorial/orders.py"


def test_its_commands_find_the_slow_line_and_confirm_the_fix():
    shutil.copytree(PROGRAM.parent, "examples/tutorial")
    environment = {**os.environ, "PATH": f"{BUILD}:{os.defpath}", "COLUMNS": "100"}
    record, mine, tree, _, again, diff, view = (
        run("sh", "-ec", block, env=environment)
        for block in re.findall(r"^```sh\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
    place = f"orders.py:{line_of(PROGRAM, 'get_close_matches')}"
    assert place in PAGE
    assert re.search(f"{place}, in find_product, takes .* get_close_matches", record.stderr)
    assert place in mine.stdout.split("source\n")[1].splitlines()[0]
    assert "SequenceMatcher.ratio" in tree.stdout
    assert again.stdout == record.stdout
    assert re.search(r"Your lines\n.*\nfaster .* return difflib", diff.stdout)
    assert view.returncode == 0 and os.path.getsize("orders.html") > 0
