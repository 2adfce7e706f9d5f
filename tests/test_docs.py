"""The manual's links lead somewhere, and its guides use flags that exist."""

import os
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.program.runner import PROGRAM, ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
GUIDES = [ROOT / "README.md", *sorted(DOCS.glob("guides/*.md"))]
COMMANDS = ("compare", "accuracy", "optimize", "tune", "suite", "show", "history")
FLAG = r"(?<![\w-])--[a-z][a-z0-9-]*"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def tokens_of(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    headings = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link or image that stays in the repository."""
    addresses = []
    for token in tokens_of(page):
        addresses += [token.attrs[key] for key in ("href", "src") if key in token.attrs]
        if token.type.startswith("html"):
            addresses += re.findall(r'(?:href|src)="([^"]*)"', token.content)
    return [
        (
            Path(os.path.normpath(page.parent / unquote(url.path))) if url.path else page,
            url.fragment,
        )
        for url in map(urlsplit, addresses)
        if not url.scheme
    ]


def broken(links):
    return [
        f"{os.path.relpath(file, ROOT)}#{anchor}"
        for file, anchor in links
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_link_and_anchor_resolves(page):
    assert broken(links_of(page)) == []


def test_the_index_links_to_every_page():
    index = DOCS / "README.md"
    linked = {file for file, _ in links_of(index)}
    assert set(DOCS.rglob("*.md")) - linked == {index}


def test_every_page_that_the_source_names_exists():
    sources = [*ROOT.glob("src/**/*.[ch]pp"), *ROOT.glob("python/**/*.py")]
    text = "\n".join(source.read_text(encoding="utf-8") for source in sources)
    named = re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", text)
    assert named
    assert broken((ROOT / path, anchor) for path, anchor in named) == []


@cache
def flags_in_help(*command):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    text = subprocess.check_output([*command, "--help"], env=environment, text=True)
    return set(re.findall(rf"^  (?:-\w, ?)?({FLAG})", text, re.MULTILINE))


def flags_for(code):
    """What a piece of code may use: the flags of its command, or any if it is only flags."""
    words = code.split()
    commands = [word for word in words[:4] if word in COMMANDS][:1]
    of_device = flags_in_help(sys.executable, "-m", "ort_device", "run")
    if code.startswith("--"):
        return of_device.union(
            flags_in_help(PROGRAM), *(flags_in_help(PROGRAM, c) for c in COMMANDS)
        )
    own = flags_in_help(PROGRAM, *commands)
    return own if words[0] == "ort_runner" else own | of_device


def uses_of_the_program(page):
    """Its commands in code blocks and in the text, and flags that the text names alone."""
    for token in tokens_of(page):
        if token.type == "code_inline" and token.content.startswith("--"):
            yield token.content
        elif token.type in ("code_inline", "fence"):
            joined = token.content.replace("\\\n", " ")
            yield from re.findall(
                r"^[ $]*((?:ort_runner|ort_device|\./dev run) .*)", joined, re.MULTILINE
            )


def test_every_flag_in_a_guide_is_in_the_help():
    used = [
        (page, code, flag)
        for page in GUIDES
        for code in uses_of_the_program(page)
        for flag in re.findall(FLAG, code)
    ]
    assert used
    assert [(name_of(page), flag) for page, code, flag in used if flag not in flags_for(code)] == []
