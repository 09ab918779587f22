"""Known mistakes and permitted styles, each as a whole submission. docs/reference.md has the format."""

import ast
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.tasks import Task
from gradekit.grading.settings import read_toml
from gradekit.model.errors import UsageError

_MISTAKE_KEYS = ("title", "hint", "swap", "before", "body", "argued")


@dataclass(frozen=True)
class Mistake:
    """A known way to get one task wrong. A result that matches its results earns its hint."""

    id: str
    task: str
    title: str  # completes "14 students ...", as in "left out co-parents"
    hint: str
    source: str  # the solution, with this mistake and no other
    argued: str = ""  # why it is surely caught, where measuring that would take too long


def mistake_files(assignment: Assignment) -> list[Path]:
    place = assignment.mistakes
    return [] if place is None else sorted(place.glob("*.toml")) if place.is_dir() else [place]


def read_mistakes(assignment: Assignment, only_of: str = "") -> tuple[list[Mistake], list[str]]:
    """Those of all tasks or of one that can be made, and what is wrong with each of the others."""
    answers = assignment.answers()
    mistakes, problems = [], []
    for path in mistake_files(assignment):
        try:
            tables = read_toml(path) if only_of.encode() in path.read_bytes() else {}
        except (UsageError, OSError) as error:
            problems.append(str(error))
            continue
        for task_id, entries in tables.items():
            if only_of and task_id != only_of:
                continue
            for name, entry in entries.items() if isinstance(entries, dict) else [("", None)]:
                try:
                    mistakes.append(_mistake(assignment.tasks, answers, task_id, name, entry))
                except UsageError as error:
                    problems.append(f"{path}: the mistake {task_id}.{name}: {error}")
    return mistakes, problems


def mistakes_of(assignment: Assignment) -> list[Mistake]:
    """All of them. To release or audit, none may be out of date."""
    mistakes, problems = read_mistakes(assignment)
    if problems:
        raise UsageError("\n".join(problems))
    return mistakes


def styles_of(assignment: Assignment) -> dict[str, str]:
    sources = {"the solution": assignment.answers()[0]}
    for name, entry in read_toml(assignment.styles).items() if assignment.styles else ():
        base = entry.get("extends", "the solution") if isinstance(entry, dict) else None
        if base not in sources or not isinstance(entry.get("code"), str):
            raise UsageError(f"{assignment.styles}: {name} needs code, and may extend only an earlier style")
        sources[name] = f"{sources[base]}\n\n{entry['code']}"
    return sources


def _mistake(tasks: Sequence[Task], answers: Sequence[str], task_id: str, name: str, entry: Any) -> Mistake:
    task = next((task for task in tasks if task.id == task_id), None)
    if task is None or not isinstance(entry, dict):
        raise UsageError("its heading has to be [task.name], with the id of a task")
    if unknown := [key for key in entry if key not in _MISTAKE_KEYS]:
        raise UsageError(f"{unknown[0]} is not one of {', '.join(_MISTAKE_KEYS)}")
    swaps = entry.get("swap", [])
    texts = [entry.get("title"), entry.get("hint"), entry.get("before", ""), entry.get("body", "")]
    if not isinstance(swaps, list) or len(swaps) % 2 or not all(isinstance(t, str) for t in texts + swaps):
        raise UsageError("it needs a title and a hint, and any swap lists old and new text in turn")
    if not (swaps or entry.get("before") or entry.get("body")):
        raise UsageError("it needs a swap, a before or a body")

    # A second task on one function is about its improved version.
    is_first = task is next(other for other in tasks if other.function == task.function)
    source = _changed(answers[0] if is_first else "\n\n".join(answers), task, entry)
    return Mistake(
        f"{task_id}.{name}", task_id, entry["title"], entry["hint"], source, entry.get("argued", "")
    )


def _changed(source: str, task: Task, entry: dict[str, Any]) -> str:
    function = _functions(source).get((task.owner, task.function))
    if function is None:
        raise UsageError(f"the solution has no def {task.function}")
    first = function.body[1 if ast.get_docstring(function) and function.body[1:] else 0]
    lines = source.splitlines(keepends=True)
    start, end = first.lineno - 1, function.end_lineno
    body = textwrap.dedent(entry.get("body") or "".join(lines[start:end]))
    swaps = entry.get("swap", [])
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        if body.count(old) != 1:
            raise UsageError(
                f"it swaps {old!r}, which has to occur exactly once in the solution's {task.function}"
            )
        body = body.replace(old, new)
    body = "".join(f"{part.rstrip()}\n" for part in (textwrap.dedent(entry.get("before", "")), body) if part)
    try:
        ast.parse(body)
    except SyntaxError as error:
        raise UsageError(
            f"the changed code is not Python: {error.msg}: {(error.text or '').strip()}"
        ) from None
    return "".join([*lines[:start], textwrap.indent(body, " " * first.col_offset), *lines[end:]])


@lru_cache(maxsize=2)
def _functions(source: str) -> dict[tuple[str, str], ast.FunctionDef]:
    """By class and name. A later definition wins."""
    module = ast.parse(source)
    scopes = [
        ("", module.body),
        *((node.name, node.body) for node in module.body if isinstance(node, ast.ClassDef)),
    ]
    return {
        (owner, node.name): node
        for owner, body in scopes
        for node in body
        if isinstance(node, ast.FunctionDef)
    }
