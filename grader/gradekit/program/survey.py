"""Reading a submission without running it."""

import base64
import difflib
import marshal
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gradekit.intake.source import Source
from gradekit.program.repair import Problem, compile_cell
from gradekit.program.statements import (
    Statement,
    needed,
    placeholder,
    reach,
    statements_of,
    without_late_stubs,
)

Owners = Mapping[str, str]  # each graded function, and the class that holds it or ""


@dataclass(frozen=True)
class Survey:
    program: str  # the needed statements, compiled; only `loader.load` looks inside
    attempted: Sequence[str]  # the graded functions that are more than a stub
    reaches: Mapping[str, Sequence[str]]  # for each graded function, the names that it may depend on
    problems: Sequence[Problem]
    advice: Mapping[str, str]  # for a function that is missing or a stub, where it seems to have gone
    lines: Mapping[str, str]  # where each graded function is defined


def survey(source: Source, owners: Owners) -> Survey:
    statements: list[Statement] = []
    problems: list[Problem] = []
    for cell in source.code:
        compiled, cell_problems = compile_cell(textwrap.dedent(cell.text), cell.place)
        statements += statements_of(compiled, owners)
        problems += cell_problems
    statements = without_late_stubs(statements)
    kept = needed(statements, {*owners, *owners.values()})

    defined = {f.name: (f, s.code.co_filename) for s in statements for f in s.functions}
    lines = {name: f"{place}, line {function.lineno}" for name, (function, place) in defined.items()}
    assigned = {name for s in kept if not s.is_definition for name in s.uses}
    attempted = [
        name
        for name in owners
        if (placeholder(defined[name][0]) != "NotImplementedError" if name in defined else name in assigned)
    ]
    return Survey(
        base64.b64encode(marshal.dumps([(s.code, s.node.lineno, s.binds) for s in kept])).decode(),
        attempted,
        {name: sorted(reach([owner or name], kept)) for name, owner in owners.items()},
        problems,
        {name: _advice(name, source, lines, owners) for name in owners if name not in attempted},
        {name: lines[name] for name in owners if name in lines},
    )


def _advice(name: str, source: Source, lines: Mapping[str, str], owners: Owners) -> str:
    for cell in source.prose:
        if re.search(rf"^\s*def\s+{name}\s*\(", cell.text, re.MULTILINE):
            return f"It is in {cell.place}, a markdown or raw cell, which is not run. Make that a code cell."
    others = {other.lower(): other for other in lines if other not in owners}
    if name not in lines and (close := difflib.get_close_matches(name.lower(), others, 1, 0.7)):
        return f"Is it {others[close[0]]} ({lines[others[close[0]]]})? The name must be exactly {name}."
    return ""
