"""Reading handout.md: Markdown, filled in by Jinja, in which some fenced blocks are notebook cells.

The word after `python` on a fence says what the block is:

    setup       runs in the notebook; the page leaves it out
    figure      runs in the notebook; the page shows its result
    example     runs in the notebook; the page shows its code and its result
    experiment  runs in the notebook, on the student's functions; the page shows its code
    starter     names a definition to cut from the starter, or `imports` for what comes before the first

Any other fenced block is part of the prose.
"""

from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np
from markdown_it import MarkdownIt

from bayeslab_staff.paths import HANDOUT
from gradekit.isolation.environment import PYTHON
from gradekit.model.course import Course
from gradekit.model.errors import UsageError
from gradekit.runtime.program.loader import LOAD_SECONDS

TEMPLATES = Path(__file__).with_name("templates")
_CELL_KINDS = ("setup", "figure", "example", "experiment", "starter")


@dataclass(frozen=True)
class Block:
    kind: str  # "prose", or one of the cell kinds
    text: str


def kit_readme() -> str:
    return (TEMPLATES / "kit_readme.md").read_text("utf-8")


def markdown(course: Course) -> str:
    """The handout, with this course's points and limits filled in."""

    def worth(*tasks: str) -> str:
        if unknown := [task for task in tasks if task not in {*course.points, *course.extra_credit}]:
            raise UsageError(f"{HANDOUT}: course.toml has no task {unknown[0]}")
        regular = sum(course.points.get(task, 0) for task in tasks)
        extra = sum(course.extra_credit.get(task, 0) for task in tasks)
        amounts = [_points(regular)] * bool(regular) + [f"{_points(extra)} of extra credit"] * bool(extra)
        return " and ".join(amounts) or "not graded this term"

    def checks(*tasks: str) -> str:
        return "\n\n".join(f'```python setup\ncheck("{task}")\n```' for task in tasks if course.worth(task))

    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    try:
        # The course itself is kept from the template, as it holds the seed.
        return environment.from_string(HANDOUT.read_text("utf-8")).render(
            title=course.title,
            tasks=[*course.points, *course.extra_credit],
            limits=course.limits,
            odds=f"{1 / course.false_failure_budget:,.12g}",
            python=PYTHON,
            numpy=np.__version__,
            load_seconds=LOAD_SECONDS,
            worth=worth,
            checks=checks,
        )
    except jinja2.TemplateSyntaxError as error:
        raise UsageError(f"{HANDOUT}, line {error.lineno}: {error.message}") from None
    except jinja2.UndefinedError as error:
        raise UsageError(f"{HANDOUT}: {error.message}") from None


def _points(amount: float) -> str:
    return f"{amount:g} point{'' if amount == 1 else 's'}"


def blocks(course: Course) -> list[Block]:
    """The handout in order. Each heading starts a new block of prose."""
    text = markdown(course)
    lines = text.split("\n")
    found, done = [], 0
    for token in MarkdownIt().parse(text):
        if token.level or token.map is None:
            continue
        start, stop = token.map
        language, _, kind = token.info.partition(" ")
        is_cell = token.type == "fence" and language == "python" and bool(kind)
        if is_cell or token.type == "heading_open":
            found.append(Block("prose", "\n".join(lines[done:start]).strip()))
            done = start
        if is_cell:
            if kind not in _CELL_KINDS:
                raise UsageError(f"{HANDOUT}: a cell is one of {', '.join(_CELL_KINDS)}, not {kind!r}")
            found.append(Block(kind, token.content.strip()))
            done = stop
    found.append(Block("prose", "\n".join(lines[done:]).strip()))
    return [block for block in found if block.text]
