"""The handout as blocks: prose, and the cells of the notebook. docs/reference.md lists the kinds."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import jinja2
from markdown_it import MarkdownIt

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.handout.definitions import IMPORTS, pieces
from gradekit.authoring.handout.filling import TEMPLATES, markdown, worth
from gradekit.isolation.libraries import installed_versions
from gradekit.model.errors import UsageError

_CELL_KINDS = ("setup", "figure", "example", "experiment", "starter", "check")


@dataclass(frozen=True)
class Block:
    kind: str  # "prose", or one of the cell kinds
    text: str


def blocks(assignment: Assignment, solved: bool = False) -> list[Block]:
    """With all that the author left out added. `solved` puts the solution in place of the stubs."""
    solution, *improvements = assignment.answers()
    starter = assignment.starter()
    code = pieces(starter, solution if solved else starter)
    outline = _with_checks(assignment, _with_definitions(assignment, _parsed(assignment), code))
    if solved:
        end = max(position for position, block in enumerate(outline) if block.kind == "starter") + 1
        outline[end:end] = [Block("setup", text.strip()) for text in improvements]

    first_cell = next(position for position, block in enumerate(outline) if block.kind != "prose")
    colab = jinja2.Template((TEMPLATES / "colab.py.txt").read_text("utf-8"))
    outline[first_cell:first_cell] = [
        Block("check", colab.render(libraries=list(installed_versions(assignment.libraries)))),
        Block("check", "from gradekit.runtime.checking import check, check_file, replay"),
    ]
    outline.append(Block("prose", (TEMPLATES / "handing_in.md").read_text("utf-8").strip()))
    outline.append(Block("check", 'check_file("submission.ipynb")'))
    filled = (
        replace(block, text=code[block.text]) if block.kind == "starter" else block for block in outline
    )
    return [block for block in filled if block.text]


def _parsed(assignment: Assignment) -> list[Block]:
    """Each heading starts a new block of prose."""
    text = markdown(assignment)
    lines = text.split("\n")
    found, done = [], 0
    for token in MarkdownIt().parse(text):
        if token.level or token.map is None:
            continue
        start, stop = token.map
        language, _, kind = " ".join(token.info.split()).partition(" ")
        is_cell = token.type == "fence" and language == "python" and bool(kind)
        if is_cell or token.type == "heading_open":
            found.append(Block("prose", "\n".join(lines[done:start]).strip()))
            done = start
        if is_cell:
            if kind not in _CELL_KINDS:
                raise UsageError(
                    f"{assignment.handout}: a cell is one of {', '.join(_CELL_KINDS)}, not {kind!r}"
                )
            found.append(Block(kind, token.content.strip()))
            done = stop
    found.append(Block("prose", "\n".join(lines[done:]).strip()))
    return [block for block in found if block.text]


def _with_definitions(assignment: Assignment, outline: list[Block], names: Collection[str]) -> list[Block]:
    """The imports go before the first cell, and any other definition without a place gets a section."""
    placed = [block.text for block in outline if block.kind == "starter"]
    if odd := [name for name in placed if name not in names or placed.count(name) > 1]:
        raise UsageError(
            f"{assignment.handout}: {odd[0]!r} is not a definition of the starter, or has two blocks"
        )
    outline, course = outline.copy(), assignment.course()
    for name in (name for name in names if name not in (*placed, IMPORTS)):
        tasks = [task.id for task in assignment.tasks if name == (task.owner or task.function)]
        heading = f"## `{name}` ({worth(course, tasks) if tasks else 'given'})"
        outline += [Block("prose", heading), Block("starter", name)]
    if IMPORTS not in placed:
        first_cell = next(position for position, block in enumerate(outline) if block.kind != "prose")
        outline.insert(first_cell, Block("starter", IMPORTS))
    return outline


def _with_checks(assignment: Assignment, outline: list[Block]) -> list[Block]:
    """A task's check follows its definition, unless the author placed it. A dropped task has none."""
    course, placed = assignment.course(), [block.text for block in outline if block.kind == "check"]
    complete = []
    for block in outline:
        tasks = [block.text] if block.kind == "check" else []
        if block.kind != "check":
            complete.append(block)
        if block.kind == "starter":
            tasks = [
                t.id for t in assignment.tasks if block.text == (t.owner or t.function) and t.id not in placed
            ]
        complete += [Block("check", f'check("{task}")') for task in tasks if course.worth(task)]
    return complete
