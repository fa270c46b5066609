"""Node.js's lines, names and text, where what runs is not what was written."""

import base64
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from harness import TESTS, line_of, record, run
from test_node import major_of, node  # noqa: F401

CART = TESTS / "node/cart.ts"
HOT_LINE = line_of(CART, "for (let turn")
LOOP = ("for (const end = process.cpuUsage().user + 6e4; process.cpuUsage().user < end; ) "
        "for (let i = 0; i < 1e5; i++);")
# Its one line is line 3 of its source, and its function is called "original" there.
GENERATED = f"function f() {{ {LOOP} }} f();\n"
MAP = {"version": 3, "sources": ["../src/a b.ts"], "names": ["original"],
       "sourcesContent": ["// one\n// two\nthe third line\n"], "mappings": "AAEA,SAAAA"}


@pytest.fixture
def tools():
    if not os.environ.get("SEAM_TYPESCRIPT"):
        pytest.skip("SEAM_TYPESCRIPT is not set")
    Path("node_modules").symlink_to(Path(os.environ["SEAM_TYPESCRIPT"], "node_modules"))
    shutil.copy(CART, "cart.ts")
    return Path("node_modules/.bin").absolute()


def check_cart(profile, function="totalOf"):
    first = profile.json("--view", "mine")["mine"][0]
    assert (Path(first["file"]).name, first["line"]) == ("cart.ts", HOT_LINE)
    assert first["function"] == function and "for (let turn" in first["source"]
    assert "source map" not in profile.warnings


def test_a_loaders_inline_map(node, tools):  # noqa: F811
    check_cart(record(node, "--import", "tsx", "cart.ts"))


def test_a_loader_that_leaves_wide_letters(tools):
    Path("tsconfig.json").write_text('{"compilerOptions": {"module": "commonjs"}}')
    check_cart(record("node", "-r", "ts-node/register/transpile-only", "cart.ts"))


@pytest.mark.parametrize("option", ["--sourceMap", "--inlineSourceMap"])
def test_a_compilers_map(tools, option):
    run(tools / "tsc", option, "--noCheck", "--target", "es2020", "--outDir", "dist", "cart.ts")
    check_cart(record("node", "dist/cart.js"))


def test_a_minified_bundle_has_the_original_names_and_text(node, tools):  # noqa: F811
    run(tools / "esbuild", "cart.ts", "--bundle", "--minify", "--sourcemap", "--outfile=dist/a.js")
    Path("cart.ts").unlink()
    check_cart(record(node, "dist/a.js"))


def test_nodes_own_typescript(node):  # noqa: F811
    if major_of(node) < 22:
        pytest.skip("Node.js runs TypeScript from version 22")
    shutil.copy(CART, "cart.ts")
    if major_of(node) < 26:  # which has dropped it
        check_cart(record(node, "--experimental-transform-types", "cart.ts"))
    Path("cart.ts").write_text(CART.read_text().replace("enum Currency {\n  Euro,", "const "
                                                        "Currency = {\n  Euro: 0,"))
    check_cart(record(node, "--experimental-strip-types", "cart.ts"))


def record_with_maps(*maps):
    """Runs a script for each map, and gives the function that each one has."""
    major_of("node")
    Path("dist").mkdir()
    for index, text in enumerate(maps):
        Path(f"dist/{index}.js").write_text(f"{GENERATED}//# sourceMappingURL={index}.js.map\r\n")
        if text is not None:
            Path(f"dist/{index}.js.map").write_bytes(text)
    return record("node", "-e", f"for (let i = 0; i < {len(maps)}; i++) require(`./dist/${{i}}`)")


def places(profile, name):
    return {(Path(row["file"]).name, row["line"])
            for row in profile.report["functions"] if row["name"] == name}


def test_a_map_is_read_however_it_was_saved():
    text = json.dumps(MAP, indent=1)
    profile = record_with_maps(text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"),
                               b")]}'\n" + text.encode())
    assert places(profile, "original") == {("a b.ts", 3)} and not places(profile, "f")
    assert "the third line" in profile.text() and "source map" not in profile.warnings


def index_map(*sections):
    return {"version": 3, "sections": [{"offset": {"line": line, "column": column}, "map": inner}
                                       for line, column, inner in sections]}


@pytest.mark.parametrize("sort_keys", [False, True], ids=["offset-first", "map-first"])
def test_each_section_of_an_index_map_has_its_own_sources_and_names(sort_keys):
    major_of("node")

    def part(name, **fields):
        return {**MAP, "sources": [f"{name}.ts"], "names": [name], **fields}

    Path("lib").mkdir()
    Path("lib/first.ts").write_text("\n\non the disk\n")
    f, g, h = (f"function {name}() {{ {LOOP} }} {name}();" for name in "fgh")
    Path("a.js").write_text(f"{f}\n\n{g}{h}\n//# sourceMappingURL=a.map\n")
    Path("a.map").write_text(json.dumps(index_map(
        (0, 0, part("first", sourceRoot="lib", sourcesContent=[])),
        (1, 5, index_map((1, 0, part("second")), (1, len(g), part("third")))),
    ), sort_keys=sort_keys))
    profile = record("node", "a.js")
    for name in "first", "second", "third":
        assert places(profile, name) == {(f"{name}.ts", 3)}
    assert "on the disk" in profile.text() and "source map" not in profile.warnings


@pytest.mark.parametrize("text, cause", [
    (b"<html>", "it is not JSON"), (b"[" * 100_000, "it is not JSON"),
    (json.dumps({**MAP, "mappings": "AA!"}).encode(), "damaged"),
    (json.dumps({**MAP, "mappings": "ACAA"}).encode(), "damaged"),
    (json.dumps(index_map((-1, 0, MAP))).encode(), "damaged"),
    (json.dumps({"sections": [{"offset": {}, "url": "1.js.map"}]}).encode(), "damaged"),
    (b'{"sections": [{"map": ' * 1000, "damaged"),
], ids=["html", "nested", "digit", "source", "offset", "no-section-map", "nested-sections"])
def test_a_malformed_map_gives_a_warning_and_the_lines_that_ran(text, cause):
    profile = record_with_maps(text)
    assert "0.js has a source map that cannot be used" in profile.warnings
    assert cause in profile.warnings and places(profile, "f") == {("0.js", 1)}


def test_a_map_that_was_not_shipped_is_no_fault():
    profile = record_with_maps(None)
    assert places(profile, "f") == {("0.js", 1)} and "source map" not in profile.warnings


def test_damaged_maps_do_no_harm():
    chance = random.Random(17)
    maps = [MAP, index_map((0, 0, MAP), (1, 0, index_map((0, 0, MAP))))] * 10
    texts = [bytearray(json.dumps(each).encode()) for each in maps]
    for text in texts:
        text[chance.randrange(len(text))] = chance.choice(b'g/,;"[]{}0')
    assert record_with_maps(*texts).time() > 20 * 60 / 4


def test_a_text_that_is_not_the_files_is_shown_as_it_ran(node):  # noqa: F811
    Path("a.js").write_text("// what is in the file\n")
    inline = base64.b64encode(json.dumps(MAP).encode()).decode()
    profile = record(node, "-e", f"""const run = (text) => require("vm").runInThisContext(
        text, {{ filename: require("path").resolve("a.js") }});
        run("\\n\\nfunction ran() {{ {LOOP} /* é */ }} ran();");
        run({json.dumps(GENERATED)} + "//# sourceMappingURL=data:application/json;base64,{inline}");
        """)
    assert places(profile, "ran") == {("a.js (as it ran)", 3)}
    assert places(profile, "original") == {("a b.ts", 3)}
    assert "/* é */" in profile.text("--view", "lines", "--function", "ran", "--format", "csv")
