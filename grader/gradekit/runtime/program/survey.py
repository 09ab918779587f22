"""Reading a submission without running it."""

import ast
import base64
import difflib
import marshal
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from gradekit.model.source import Source
from gradekit.runtime.program.dependencies import Dependencies
from gradekit.runtime.program.loader import Step
from gradekit.runtime.program.newer import newer_names
from gradekit.runtime.program.repair import Problem, compile_cell
from gradekit.runtime.program.statements import (
    Function,
    Statement,
    callees,
    modules_imported,
    placeholder,
    statements_of,
)
from gradekit.runtime.reading.helpers import module_name

Owners = Mapping[str, str]  # each graded function, and the class that holds it or ""


@dataclass(frozen=True)
class Outline:
    """What readings.py has to know of the top-level statements, each by its position."""

    optional: Sequence[int] = ()  # those that may be scratch work
    needed: Mapping[str, Sequence[int]] = field(default_factory=dict)  # of these, for each graded function
    doubtful: Mapping[str, Sequence[int]] = field(default_factory=dict)  # and those that it may need
    late_stubs: Sequence[int] = ()
    can_be_tidied: bool = False  # whether a tidy reading may differ from Python's own
    asks_its_name: bool = False


@dataclass(frozen=True)
class Survey:
    program: str = ""  # every statement, compiled; only `loader.load` looks inside
    outline: Outline = Outline()
    attempted: Sequence[str] = ()  # the graded functions that are more than a stub
    # For each graded function: the names that it may depend on, and the student's functions that it calls,
    # itself or through helpers.
    reaches: Mapping[str, Sequence[str]] = field(default_factory=dict)
    helpers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    builds_on: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the graded ones among those
    problems: Sequence[Problem] = ()  # what did not compile
    rebindings: Sequence[Problem] = ()  # where a variable that functions use gets a second value
    imports: Mapping[str, str] = field(default_factory=dict)  # each package, and where it is first imported
    newer: Sequence[str] = ()  # what it imports that this Python lacks and a later one has
    advice: Mapping[str, str] = field(default_factory=dict)  # where a missing function seems to have gone
    lines: Mapping[str, str] = field(default_factory=dict)  # where each function is defined


def survey(source: Source, owners: Owners) -> Survey:
    statements: list[Statement] = []
    problems: list[Problem] = []
    for module, cell in [*source.helpers.items(), *(("", cell) for cell in source.code)]:
        compiled, cell_problems = compile_cell(cell.text, cell.place)
        statements += statements_of(module, compiled)
        problems += [problem for problem in cell_problems if problem not in problems[-50:]]
    found = Dependencies(statements, {*owners, *filter(None, owners.values())})

    defined = {f.name: (f, s) for s in statements if s not in found.late_stubs for f in s.functions}
    lines = {name: f"{s.code.co_filename}, line {function.lineno}" for name, (function, s) in defined.items()}
    attempted = [name for name in owners if any(_writes(s, name) for s in found.providers.get(name, ()))]
    calls = {name: callees(function) & defined.keys() for name, (function, _) in defined.items()}
    return Survey(
        program=_program(source, statements, found),
        outline=_outline(source, statements, found, owners),
        attempted=attempted,
        reaches={name: sorted(found.may_call(name)) for name in owners},
        helpers={name: helpers_of(name, calls, owners) for name in owners},
        builds_on={name: graded_callees(name, calls, owners) for name in owners},
        problems=problems,
        rebindings=[
            Problem(s.code.co_filename, s.node.lineno, f"gives {name} a new value", (name,))
            for s, rebinding in found.rebindings.items()
            for name in sorted(rebinding.variables)
        ],
        imports={
            package: f"{s.code.co_filename}, line {getattr(part, 'lineno', 0)}"
            for s in reversed(statements)
            for part in s.parts
            for package in modules_imported(part)
        },
        newer=newer_names(statements),
        advice={name: _advice(name, source, lines, owners) for name in owners if name not in attempted},
        lines=lines,
    )


def _program(source: Source, statements: Sequence[Statement], found: Dependencies) -> str:
    def steps() -> Iterator[Step]:
        postponing = set()  # the modules that have imported `annotations` from __future__
        for s in statements:
            if isinstance(s.node, ast.ImportFrom) and s.node.module == "__future__":
                postponing.update([s.module] if "annotations" in s.binds else [])
            exact = None if s.module in postponing else s.as_python_compiles_it()
            rebinding = found.rebindings.get(s)
            yield Step(
                s.module,
                exact or s.code,
                s.code if exact else None,
                s.node.lineno,
                s.binds,
                rebinding.names if rebinding else frozenset(),
                rebinding.trials if rebinding else frozenset(),
            )

    name = module_name(PurePosixPath(source.name).name) or "submission"
    in_helpers = {f.name for s in statements if s.module for f in s.functions}
    in_helpers -= {f.name for s in statements if not s.module for f in s.functions if not placeholder(f)}
    program = name, list(source.helpers), in_helpers, [tuple(step) for step in steps()]
    return base64.b64encode(marshal.dumps(program)).decode()


def _outline(source: Source, statements: Sequence[Statement], found: Dependencies, owners: Owners) -> Outline:
    position = {statement: index for index, statement in enumerate(statements)}
    needs = {name: found.needed([name, *owners.values()]) for name in owners}
    return Outline(
        optional=[position[s] for s in found.optional],
        needed={name: sorted(position[s] for s in needed) for name, (needed, _) in needs.items()},
        doubtful={name: sorted(position[s] for s in doubtful) for name, (_, doubtful) in needs.items()},
        late_stubs=sorted(position[s] for s in found.late_stubs),
        can_be_tidied=bool(found.rebindings or found.late_stubs or source.helpers),
        asks_its_name=any("__main__" in s.strings or "__name__" in s.uses for s in _busy(statements)),
    )


def _busy(statements: Sequence[Statement]) -> Iterator[Statement]:
    """Not the classes, each of which looks up __name__ for itself."""
    return (s for s in statements if not isinstance(s.node, ast.ClassDef))


def _writes(statement: Statement, name: str) -> bool:
    """Whether a statement that provides this name gives it more than a stub."""
    own: list[Function] = [function for function in statement.functions if function.name == name]
    if own:
        return placeholder(own[-1]) != "NotImplementedError"
    return not statement.is_import


def helpers_of(name: str, calls: Mapping[str, set[str]], owners: Owners) -> list[str]:
    found = [name]
    for function in found:
        found += sorted(calls.get(function, set()) - owners.keys() - set(found))
    return found[1:]


def graded_callees(name: str, calls: Mapping[str, set[str]], owners: Owners) -> list[str]:
    called = {each for caller in (name, *helpers_of(name, calls, owners)) for each in calls.get(caller, ())}
    return [other for other in owners if other in called and other != name]


def _advice(name: str, source: Source, lines: Mapping[str, str], owners: Owners) -> str:
    for cell in source.prose:
        if re.search(rf"^\s*def\s+{name}\s*\(", cell.text, re.MULTILINE):
            return f"It is in {cell.place}, a markdown or raw cell, which is not run. Make that a code cell."
    others = {other.lower(): other for other in lines if other not in owners}
    if name not in lines and (close := difflib.get_close_matches(name.lower(), others, 1, 0.7)):
        return f"Is it {others[close[0]]} ({lines[others[close[0]]]})? The name must be exactly {name}."
    return ""
