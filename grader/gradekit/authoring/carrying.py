"""Packing an author's own expectation or function with what it uses, and with nothing else of its file.

That file also holds the hidden checks, so it never goes into a zip itself.
"""

import ast
import symtable
import sys
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.tasks import Task
from gradekit.isolation.files import is_installed
from gradekit.model.authored import Authored
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation
from gradekit.model.wire import Decoder, Encoder, Record, freeze, to_json

Namespace = dict[str, Any]  # of one of the author's modules


def carried(expectation: Expectation, assignment: Assignment, in_kit: bool) -> Expectation:
    """The expectation itself, if the zips have its class anyway and a plan can store it."""
    is_storable = is_dataclass(expectation) and not any(map(callable, vars(expectation).values()))
    if is_storable and not _Packer(assignment, in_kit).home_of(type(expectation).__module__):
        return expectation
    return packed(expectation, assignment, in_kit)


def packed(value: Any, assignment: Assignment, in_kit: bool) -> Authored:
    return _Packer(assignment, in_kit).pack(value)


class _Packer:
    def __init__(self, assignment: Assignment, in_kit: bool) -> None:
        self._assignment, self._in_kit = assignment, in_kit
        self._packed: set[tuple[str, str]] = set()  # each name, with its file
        self._values: dict[str, Any] = {}  # by name
        self._constants: dict[str, Any] = {}
        self._imports: list[str] = []
        self._definitions: list[tuple[Path, int, str, str]] = []  # file, line, name and text

    def home_of(self, module: str) -> Namespace | None:
        """The namespace of a module of the author's. None for those that the zips hold or install."""
        shipped = {"gradekit", *self._assignment.public_packages, *self._assignment.staff_packages}
        if module.partition(".")[0] in shipped or module.partition(".")[0] in sys.stdlib_module_names:
            return None
        checks = (check.cases for task in self._assignment.tasks for check in task.checks)
        homes = [
            getattr(sys.modules.get(module), "__dict__", {}),
            *(getattr(f, "__globals__", {}) for f in checks),
        ]
        home = next((home for home in homes if home.get("__name__") == module and home.get("__file__")), None)
        return None if home is None or is_installed(Path(home["__file__"])) else home

    def pack(self, value: Any) -> Authored:
        state = Decoder(share=True).decode(to_json(Encoder(self._flatten, share=True).encode(value)))
        # Each file's statements keep their order, and a file comes after those that it imports from.
        last_needed = {file: position for position, (file, *_) in enumerate(self._definitions)}
        ordered = sorted(self._definitions, key=lambda each: (last_needed[each[0]], each[1]))
        definitions = [text for _, _, _, text in ordered]
        names = sorted({*self._constants, *(name for _, _, name, _ in ordered)})
        return Authored("\n\n".join([*self._imports, *definitions]), freeze(self._constants), state, names)

    def _flatten(self, value: Any) -> Record:
        if not hasattr(value, "__name__"):
            if not hasattr(value, "__dict__"):
                raise UsageError(f"it holds {value!r:.80}, which is not plain data")
            return Record("instance", (type(value), vars(value)))
        name, module = value.__name__, getattr(value, "__module__", None) or "numpy"  # ufuncs name none
        home = self.home_of(module)
        if (home or vars(sys.modules[module])).get(name) is not value:
            raise UsageError(f"it needs {name}. Define that with def or class, at the top of a file")
        if home is None:
            return Record("imported", (module, name))
        self._pack(name, home)
        return Record("definition", (name,))

    def _pack(self, name: str, home: Namespace) -> None:
        if name not in home or name.startswith("__") or (name, home["__file__"]) in self._packed:
            return  # a builtin, or done
        value, file = home[name], Path(home["__file__"])
        self._packed.add((name, home["__file__"]))
        if self._values.setdefault(name, value) is not value:
            raise UsageError(f"it uses two things that are called {name}. Rename one")
        answers = [path.resolve() for path in (self._assignment.solution, *self._assignment.improvements)]
        if isinstance(value, (Task, Assignment)) or (self._in_kit and file.resolve() in answers):
            raise UsageError(f"it uses {name} of {file.name}, which would give answers away")
        if _is_plain(value):
            self._constants[name] = value
            return
        match statement := _statement_binding(name, file):
            case ast.Import(names=aliases):
                if self.home_of(value.__name__):
                    raise UsageError(f"it uses all of {name}. Write: from {name} import ...")
                self._imports += [f"import {ast.unparse(each)}" for each in aliases if _bound(each) == name]
            case ast.ImportFrom(module=str(module), names=aliases):
                alias = next(alias for alias in aliases if _bound(alias) == name)
                if other := self.home_of(module):
                    self._pack(alias.name, other)
                    self._definitions.append((file, statement.lineno, name, f"{name} = {alias.name}"))
                else:
                    self._imports.append(f"from {module} import {ast.unparse(alias)}")
            case None:
                source = getattr(value, "__module__", "")
                if (
                    not source
                    or self.home_of(source)
                    or getattr(sys.modules[source], name, None) is not value
                ):
                    raise UsageError(
                        f"it uses {name}, which needs a statement of its own at the top of {file.name}"
                    )
                self._imports.append(f"from {source} import {name}")  # it came by import *
            case _:
                text = ast.unparse(statement)  # without comments, which were written for staff
                for used in _globals_of(symtable.symtable(text, str(file), "exec")):
                    self._pack(used, home)
                self._definitions.append((file, statement.lineno, name, text))


def _is_plain(value: Any) -> bool:
    if type(value) in (list, tuple, set, frozenset):
        return all(map(_is_plain, value))
    if type(value) is dict:
        return _is_plain(list(value.items()))
    return (
        value is None
        or type(value) in (bool, int, float, complex, str, bytes)
        or isinstance(value, (np.ndarray, np.generic))
    )


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


@cache
def _statements(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def _statement_binding(name: str, file: Path) -> ast.stmt | None:
    for statement in reversed(_statements(file.read_text("utf-8-sig"))):
        match statement:
            case ast.FunctionDef(name=bound) | ast.ClassDef(name=bound) if bound == name:
                return statement
            case ast.Assign(targets=[ast.Name(id=bound)]) | ast.AnnAssign(target=ast.Name(id=bound)) if (
                bound == name
            ):
                return statement
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases) if name in map(_bound, aliases):
                return statement
    return None


def _globals_of(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced())
    for inner in scope.get_children():
        yield from _globals_of(inner)
