"""Filling in handout.md, which is Markdown and Jinja, from course.toml."""

import base64
import mimetypes
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import jinja2
import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.isolation.environment import PYTHON
from gradekit.model.course import Course
from gradekit.model.errors import UsageError
from gradekit.runtime.program.loader import LOAD_SECONDS

TEMPLATES = Path(__file__).with_name("templates")

_MATHS = re.compile(r"\$\$[^$]+\$\$|\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)")
_CODE_OR_COMMENT = re.compile(r"(`+).+?\1|<!--.*?-->", re.DOTALL)
# Other ways to write maths, each with the form that both the page and a notebook draw.
_SPELLINGS = {
    r"(?s)\\\((.+?)\\\)": "${}$",
    r"(?ms)^\\\[(.+?)\\\]$": "$${}$$",
    r"(?<![$\w\\])\$ ([^$\n]+) \$(?![$\d])": "${}$",
    r"(?s)(?:\A|(?<=\n\n))(\\begin\{([a-z*]+)\}.+?\\end\{\2\})(?=\n\n|\s*\Z)": "$${}$$",
}
_PICTURE = re.compile(r"(!\[[^\]]*\]\()(?![a-z]+:)([^)\s]+)")


def handout_path(assignment: Assignment) -> Path:
    return assignment.handout or TEMPLATES / "default.md"


def worth(course: Course, tasks: Collection[str]) -> str:
    regular = sum(course.points.get(task, 0) + course.manual.get(task, 0) for task in tasks)
    extra = sum(course.extra_credit.get(task, 0) for task in tasks)
    amounts = [_points(regular)] if regular else []
    if extra:
        amounts.append(f"{_points(extra)} of extra credit")
    return " and ".join(amounts) or "not graded this term"


def _on_written_work(course: Course) -> str:
    return "\n\n".join(
        f"**Written work.** The staff mark `{task}` ({_points(points)}). Write your answer in a markdown "
        "cell "
        f'under the heading `# {task}`, or in your code as `{task} = """..."""`, or hand in `{task}.md` too.'
        for task, points in course.manual.items()
        if points
    )


def _points(amount: float) -> str:
    return f"{amount:g} point{'' if amount == 1 else 's'}"


def markdown(assignment: Assignment) -> str:
    """The handout, with this course's points and limits filled in and its pictures inside it."""
    course, path, ids = assignment.course(), handout_path(assignment), [task.id for task in assignment.tasks]

    every = [*ids, *(task for task, points in course.manual.items() if points)]

    def known(tasks: Sequence[str]) -> Sequence[str]:
        if unknown := [task for task in tasks if task not in (*ids, *course.manual)]:
            raise UsageError(f"{path}: the assignment has no task {unknown[0]}")
        return tasks

    def worth_of(*tasks: str, part: int | None = None) -> str:
        in_part = [task.id for task in assignment.tasks if task.part == part]
        return worth(course, known(tasks) or (every if part is None else in_part))

    rows = [f"| `{task}` | {worth(course, [task])} |" for task in every]
    # The course itself is kept from the template, as it holds the seed.
    values = {
        "title": course.title,
        "total": worth_of(),
        "points_table": "\n".join(["| task | worth |", "| --- | --- |", *rows, f"| in all | {worth_of()} |"]),
        "tasks": ids,
        "worth": worth_of,
        "checks": lambda *tasks: "\n\n".join(f"```python check\n{task}\n```" for task in known(tasks)),
        "libraries": ", ".join(assignment.imports.modules),
        "late_policy": course.late.in_words(),
        "manual": [task for task in every if task not in ids],
        "written_work": _on_written_work(course),
        "limits": course.limits,
        "odds": f"{1 / course.false_failure_budget:,.12g}",
        "python": PYTHON,
        "numpy": np.__version__,
        "load_seconds": LOAD_SECONDS,
    }
    text = _prepared(path.read_text("utf-8-sig", errors="replace"))
    try:
        filled = jinja2.Environment(undefined=jinja2.StrictUndefined).from_string(text).render(values)
    except jinja2.TemplateSyntaxError as error:
        raise UsageError(f"{path}, line {error.lineno}: {error.message}") from None
    except jinja2.UndefinedError as error:
        raise UsageError(f"{path}: {error.message}") from None
    return _PICTURE.sub(lambda found: found[1] + _data_address(path.parent / found[2]), filled)


def _prepared(text: str) -> str:
    """Without comments, which are notes for staff, and with maths in one form. Code is left as it is."""
    parts, done = [], 0
    for found in _CODE_OR_COMMENT.finditer(text):
        parts += [_with_dollars(text[done : found.start()]), found[0] if found[1] else ""]
        done = found.end()
    return "".join([*parts, _with_dollars(text[done:])])


def _with_dollars(prose: str) -> str:
    for spelling, form in _SPELLINGS.items():
        prose = re.sub(spelling, lambda found, form=form: form.format(found[1].strip()), prose)  # type: ignore[misc]
    return _MATHS.sub(_as_written, prose)


def _as_written(maths: re.Match[str]) -> str:
    """LaTeX may hold {{ or {#, which Jinja would take for its own."""
    return re.sub(r"\{(?=[{#%])", "{{ '{' }}", maths[0])


def _data_address(picture: Path) -> str:
    return f"data:{mimetypes.guess_type(picture)[0]};base64,{base64.b64encode(picture.read_bytes()).decode()}"
