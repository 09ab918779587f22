"""Known mistakes and permitted styles, each as a whole submission.

mistakes/ has a table for each mistake, `[task.name]`, which changes that task's function in plain_loops.py:
`swap` lists pieces of its text, each followed by its replacement, and `body` replaces it all.
styles.toml has a table for each style, whose `code` is added at the end, where later definitions win.
"""

import ast
import textwrap
from functools import cache
from pathlib import Path
from typing import Any

import tomli

from gradekit.authoring.assignment import Mistake
from gradekit.model.errors import UsageError

_HERE = Path(__file__).parent


@cache
def plain_loops() -> str:
    return (_HERE / "plain_loops.py").read_text("utf-8")


@cache
def mistakes() -> list[Mistake]:
    functions = {n.name: n for n in ast.walk(ast.parse(plain_loops())) if isinstance(n, ast.FunctionDef)}
    return [
        Mistake(f"{task}.{name}", task, entry["title"], entry["hint"], _changed(functions[task], name, entry))
        for path in sorted((_HERE / "mistakes").glob("*.toml"))
        for task, entries in tomli.loads(path.read_text("utf-8")).items()
        for name, entry in entries.items()
    ]


def styles() -> dict[str, str]:
    entries = tomli.loads((_HERE / "styles.toml").read_text("utf-8"))
    return {name: f"{plain_loops()}\n\n{entry['code']}" for name, entry in entries.items()}


def _changed(function: ast.FunctionDef, name: str, entry: dict[str, Any]) -> str:
    lines = plain_loops().splitlines(keepends=True)
    start, end = function.body[0].lineno - 1, function.end_lineno
    body = entry.get("body") or textwrap.dedent("".join(lines[start:end]))
    swaps = entry.get("swap", [])
    for old, new in zip(swaps[::2], swaps[1::2], strict=True):
        if body.count(old) != 1:
            raise UsageError(
                f"the mistake {function.name}.{name} swaps {old!r}, which must occur exactly once"
            )
        body = body.replace(old, new)
    return "".join([*lines[:start], textwrap.indent(body, " " * function.body[0].col_offset), *lines[end:]])
