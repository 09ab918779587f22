"""Finding one's way in the handout's page: anchors, the contents, and links to tasks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from urllib.parse import unquote

from markdown_it.token import Token

from gradekit.authoring.handout.outline import Block
from gradekit.authoring.tasks import Task

Prose = Mapping[int, Sequence[Token]]  # each block of prose, parsed, by its position in the outline


@dataclass(frozen=True)
class Heading:
    position: int  # of its block in the outline
    level: int
    anchor: str
    words: Sequence[Token]


@dataclass(frozen=True)
class Entry:
    heading: Heading
    below: list[Heading] = field(default_factory=list)


def anchor_headings(prose: Prose) -> list[Heading]:
    """Gives each heading an id. It leaves out a closing "(4 points)", which may change."""
    headings: list[Heading] = []
    for position, tokens in prose.items():
        for opening, inline in pairwise(tokens):
            if opening.type != "heading_open":
                continue
            words = [word for word in inline.children or () if word.type not in ("link_open", "link_close")]
            text = "".join(word.content for word in words if word.type != "html_inline")
            anchor = stem = _slug(re.sub(r" \([^()]*\)$", "", text)) or "section"
            repeats = 1
            while any(heading.anchor == anchor for heading in headings):
                repeats += 1
                anchor = f"{stem}-{repeats}"
            opening.attrSet("id", anchor)
            headings.append(Heading(position, int(opening.tag[1]), anchor, words))
    return headings


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-")


def contents(headings: Sequence[Heading]) -> list[Entry]:
    """Two levels of headings, without the title."""
    if headings and headings[0].level == 1:
        headings = headings[1:]
    entries: list[Entry] = []
    for heading in headings:
        if not entries or heading.level <= entries[-1].heading.level:
            entries.append(Entry(heading))
        elif heading.level == entries[-1].heading.level + 1:
            entries[-1].below.append(heading)
    return entries


def task_anchors(
    tasks: Sequence[Task], outline: Sequence[Block], headings: Sequence[Heading]
) -> dict[str, str]:
    """A task's section is the first whose heading has its id as code, or else the one that holds its stub."""
    anchors = {}
    for task in tasks:
        definition = re.compile(rf"(?m)^(def|class) {re.escape(task.owner or task.function)}\b")
        named = [
            h for h in headings if any(w.type == "code_inline" and w.content == task.id for w in h.words)
        ]
        holding = [
            _section_at(position, headings)
            for position, block in enumerate(outline)
            if block.kind == "starter" and definition.search(block.text)
        ]
        if anchor := named[0].anchor if named else next(iter(holding), ""):
            anchors[task.id] = anchor
    return anchors


def _section_at(position: int, headings: Sequence[Heading]) -> str:
    return next((heading.anchor for heading in reversed(headings) if heading.position <= position), "")


def add_links(prose: Prose, headings: Sequence[Heading], tasks: Mapping[str, str]) -> None:
    """Links each heading to itself, and each mention of a task to its section, from outside that section."""
    anchors = {heading.anchor for heading in headings}
    for position, tokens in prose.items():
        section = _section_at(position, headings)
        elsewhere = {task: anchor for task, anchor in tasks.items() if anchor != section}
        for opening, inline in pairwise(tokens):
            if inline.children is None:
                continue
            _respell_links(inline.children, anchors)
            if opening.type == "heading_open":
                own = {"class": "anchor", "aria-label": "Link to this section"}
                inline.children += _link(str(opening.attrs["id"]), [], own)
            else:
                inline.children = list(_with_tasks_linked(inline.children, elsewhere))


def _respell_links(words: Sequence[Token], anchors: set[str]) -> None:
    """So that a link written for Jupyter, such as #Part-1:-Tables, works on the page too."""
    for word in words:
        address = str(word.attrs.get("href", ""))
        if address.startswith("#") and (anchor := _slug(unquote(address))) in anchors:
            word.attrSet("href", f"#{anchor}")


def _with_tasks_linked(words: Sequence[Token], tasks: Mapping[str, str]) -> Iterator[Token]:
    in_link = False
    for word in words:
        if word.type in ("link_open", "link_close"):
            in_link = word.type == "link_open"
        if word.type == "code_inline" and word.content in tasks and not in_link:
            yield from _link(tasks[word.content], [word], {})
        else:
            yield word


def _link(anchor: str, words: Sequence[Token], attributes: Mapping[str, str]) -> list[Token]:
    opening = Token("link_open", "a", 1, attrs={"href": f"#{anchor}", **attributes})
    return [opening, *words, Token("link_close", "a", -1)]
