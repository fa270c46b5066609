"""The manual's links lead somewhere, and its index lists every page."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
INDEX = ROOT / "docs/README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def prose(page):
    """The page without its blocks of code, in which `#` starts no heading."""
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them: lower case, no punctuation, and a number after a repeated one."""
    names = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
             for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)]
    return {f"{name}-{names[:place].count(name)}" if name in names[:place] else name
            for place, name in enumerate(names)}


def links(page):
    """Each relative link as it is written, with the file and the anchor that it names."""
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"\w+:", link):
            path, _, anchor = link.partition("#")
            yield link, (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES],
                         ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [link for link, target, anchor in links(page)
            if not target.exists() or (anchor and anchor not in anchors(target))] == []


def test_the_index_lists_every_page():
    listed = {target for _, target, _ in links(INDEX)}
    assert [page for page in PAGES if page not in listed] == [INDEX]
