"""The manual's links lead somewhere, and the README leads to every page."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links_of(page):
    """Each link or image within the repository, as a path and perhaps a heading's anchor."""
    for block in tokens_of(page):
        for token in block.children or ():
            address = token.attrGet("href") or token.attrGet("src")
            if address and "://" not in address:
                path, _, anchor = address.partition("#")
                yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    tokens = tokens_of(page)
    titles = (tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_no_link_is_dead():
    dead = [
        f"{page.name}: {path.name}#{anchor}"
        for page in PAGES
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ]
    assert dead == []


def test_the_readme_lists_every_page_and_every_image_is_shown():
    assert set(ROOT.glob("docs/*.md")) <= {path for path, _ in links_of(ROOT / "README.md")}
    assert set(ROOT.glob("docs/images/*")) <= {path for page in PAGES for path, _ in links_of(page)}
