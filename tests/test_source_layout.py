"""The folders of src/ depend on each other as their CMake targets say, and name no runtime."""

import graphlib
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent.parent / "src"
FILES = sorted(path for path in SOURCE.rglob("*") if path.suffix in (".c", ".h", ".S"))
SIDES = ("common", "recorder", "command")

# The folders whose targets are not named for them, as seam_part would name them.
OTHER_TARGETS = {"recorder/preload": "seam_wrappers", "recorder/alloc": "seam_preload_alloc",
                 "recorder/library": "seam_library_start", "command/manual": "seam_write_manual"}

# These folders serve every runtime alike.
CORE = ["common", "recorder", *(f"command/{name}" for name in (
    "system capture remote attach naming excerpts assemble session model packages analysis table "
    "report annotate diff").split())]
RUNTIMES = {"python", "cpython", "lua", "luajit", "nodejs", "v8", "javascript", "java", "jvm",
            "hotspot", "gcl", "lisp", "s7", "bash", "zsh", "golang"}
# Trees have nodes, so this name counts only in a string.
NODE = re.compile(r'"node"|node\.js|libnode', re.IGNORECASE)

LOOP = re.compile(r"foreach\((\w+) ([^)]*)\)(.*?)endforeach", re.DOTALL)
COMMENT_OR_LITERAL = re.compile(r'/\*.*?\*/|//[^\n]*|("(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\')',
                                re.DOTALL)


def code_of(path):
    """Without comments, but with the same line numbers."""
    return COMMENT_OR_LITERAL.sub(lambda found: found[1] or "\n" * found[0].count("\n"),
                                  path.read_text())


def folder_of(path):
    """A processor's files belong to the folder above them."""
    folder = path.parent.parent if path.parent.parent.name == "arch" else path.parent
    return folder.relative_to(SOURCE)


def included_by(path):
    """Looks on every side, so that it finds what the compiler would refuse."""
    own_side = folder_of(path).parts[0]
    roots = [path.parent, *(SOURCE / side for side in (own_side, *SIDES))]
    for name in re.findall(r'^\s*#\s*include ["<](.+)[">]', code_of(path), re.MULTILINE):
        if header := next((root / name for root in roots if (root / name).is_file()), None):
            yield Path(header).resolve()


@pytest.fixture(scope="module")
def includes():
    """Each file, its folder, and another folder that it includes."""
    found = {(str(path.relative_to(SOURCE)), folder_of(path), folder_of(header))
             for path in FILES for header in included_by(path)}
    assert found
    return sorted(row for row in found if row[1] != row[2])


def target_of(folder):
    return OTHER_TARGETS.get(str(folder), "_".join(["seam", *folder.parts[1:]]))


def declared_uses():
    """The words after each target of seam_part or target_link_libraries."""
    uses = {}
    for path in SOURCE.rglob("CMakeLists.txt"):
        text = re.sub(r"#.*", "", path.read_text())
        for name, values, body in LOOP.findall(text):
            text += "".join(body.replace(f"${{{name}}}", value) for value in values.split())
        # libseam is joined from the archives that this variable lists.
        text = text.replace("set(parts ", "target_link_libraries(seam_library_start ")
        text += "".join(text.replace("${recorder}", name)
                        for name in re.findall(r"^seam_recorder\((\w+)", text, re.MULTILINE))
        for folder, words in re.findall(r"seam_part\((\S+)([^)]*)\)", text):
            uses[target_of((path.parent / folder).relative_to(SOURCE))] = words.split()
        for target, words in re.findall(r"target_link_libraries\((\w+)([^)]*)\)", text):
            uses.setdefault(target, []).extend(words.split())
    return uses


def reached_from(target):
    reached = [target]
    for user in reached:  # which grows
        reached += [used for used in USES.get(user, []) if used not in reached]
    return reached


def test_folders_have_no_cycle(includes):
    order = graphlib.TopologicalSorter()
    for _, folder, included in includes:
        order.add(folder, included)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        pytest.fail(" is included by ".join(map(str, error.args[1])))


def test_a_side_includes_only_itself_and_what_is_common(includes):
    assert {folder_of(path).parts[0] for path in FILES} == set(SIDES)
    assert [f"{file} includes {included}" for file, folder, included in includes
            if included.parts[0] not in (folder.parts[0], "common")] == []


USES = declared_uses()
# A folder of headers alone has nothing to link.
COMPILED = {folder_of(path) for path in FILES if path.suffix != ".h"}


@pytest.mark.parametrize("folder", sorted(COMPILED), ids=str)
def test_a_folder_includes_only_what_its_target_uses(folder, includes):
    assert target_of(folder) in USES
    reached = reached_from(target_of(folder))
    assert [f"{file} includes {included}" for file, its_folder, included in includes
            if its_folder == folder and included in COMPILED
            and target_of(included) not in reached] == []


def names_a_runtime(line):
    words = re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", re.sub(r"\\.", " ", line))
    spellings = {spelling for word in map(str.lower, words + re.findall(r"[^\W_]+", line))
                 for spelling in (word, word.rstrip("0123456789"))}
    return spellings & RUNTIMES or NODE.search(line)


@pytest.mark.parametrize("folder", CORE)
def test_the_core_names_no_runtime(folder):
    files = [path for path in FILES if path.is_relative_to(SOURCE / folder)]
    assert files
    assert [f"{path.relative_to(SOURCE)}:{number}: {line.strip()}" for path in files
            for number, line in enumerate(code_of(path).splitlines(), 1)
            if names_a_runtime(line)] == []


def test_each_header_opens_by_saying_what_it_is_for():
    assert [str(path) for path in FILES
            if path.suffix == ".h" and not path.read_text().startswith("/*")] == []
