"""A guess at which statements each graded function needs, and which are scratch work.

A wrong guess costs time and no points: readings.py falls back on running the whole file.
"""

import ast
import builtins
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from gradekit.runtime.program.statements import Statement, callees, modules_imported, placeholder

# With these, a string can name any function.
_BY_STRING = frozenset({"globals", "vars", "getattr", "setattr", "eval", "exec"})


@dataclass(frozen=True)
class Rebinding:
    """The names that a statement gives a new value, although they have one and functions use them."""

    names: frozenset[str]
    trials: frozenset[str]  # of those, loop variables and results of graded functions: plainly scratch
    variables: frozenset[str]  # of the others, those that held data, and get data that owes nothing to it


class Dependencies:
    def __init__(self, statements: Sequence[Statement], graded: Collection[str]) -> None:
        """`graded` holds the names of the graded functions and of their classes."""
        self._graded = frozenset(graded)
        self.late_stubs = set(_late_stubs(statements))
        self._statements = [s for s in statements if s not in self.late_stubs]
        self.rebindings = dict([*self._rebindings(), *self._late_imports()])
        self.optional = [s for s in self._statements if s in self.rebindings or not _is_harmless(s)]

        functions = {f.name for s in self._statements for f in s.functions}
        of_helpers = {name for s in self._statements if s.module for name in s.binds}
        self._members = self._graded | functions | of_helpers  # what `x.name` may refer to
        self.providers: dict[str, list[Statement]] = {}
        for statement in self._statements:
            for name in self._provides(statement):
                self.providers.setdefault(name, []).append(statement)
        self._variables = {
            name for s in self._statements if not s.is_definition and not s.is_import for name in s.binds
        }
        self._touched = {
            s: self.reach(s.uses) for s in self.optional if self._graded.isdisjoint(callees(s.node))
        }

    def reach(self, names: Iterable[str]) -> set[str]:
        """These names, those that their definitions use, and so on."""
        found: set[str] = set()
        seen: set[Statement] = set()
        waiting = set(names)
        while waiting:
            found |= waiting
            ready = {s for name in waiting for s in self.providers.get(name, ())} - seen
            seen |= ready
            waiting = {name for s in ready for name in s.uses | (s.attributes & self._members)} - found
        return found

    def may_call(self, function: str) -> set[str]:
        """All the names that a function may depend on."""
        found = self.reach([function])
        return found | self._graded if found & _BY_STRING or function not in self.providers else found

    def needed(self, names: Collection[str]) -> tuple[set[Statement], set[Statement]]:
        """The optional statements that give these names their values, and others that may change those."""
        live = self.reach(names)
        changing = {s for s, touched in self._touched.items() if touched & live & self._variables}
        live |= {name for s in changing for name in self._touched[s]}
        giving = {s for name in live for s in self.providers.get(name, ())}.intersection(self.optional)
        giving |= {s for s in self.optional if "*" in s.binds}
        return giving, changing - giving

    def _provides(self, statement: Statement) -> set[str]:
        names = {*statement.binds, *(function.name for function in statement.functions)}
        for part in statement.parts:
            if isinstance(part, ast.Attribute) and isinstance(part.ctx, ast.Store):
                names.update({part.attr} & self._members)
        if statement.uses & {"globals", "setattr"}:
            names |= statement.strings & self._members
        return names - self.rebindings[statement].trials if statement in self.rebindings else names

    def _rebindings(self) -> Iterator[tuple[Statement, Rebinding]]:
        used = self._graded.union(*(s.inner_uses for s in self._statements))
        bound: set[tuple[str, str]] = set()
        data: set[tuple[str, str]] = set()
        for s in self._statements:
            if not s.is_definition and not s.is_import:
                if names := {n for n in s.assigns & used if (s.module, n) in bound or hasattr(builtins, n)}:
                    trials = names & self._trial_names(s)
                    variables = {name for name in names - trials - s.uses if (s.module, name) in data}
                    yield s, Rebinding(frozenset(names), frozenset(trials), frozenset(variables))
                data.update((s.module, name) for name in s.assigns)
            bound.update((s.module, name) for name in s.assigns)

    def _late_imports(self) -> Iterator[tuple[Statement, Rebinding]]:
        """Such as `from random import random` or `from numpy import *`, below code that uses those names."""
        own = {s.module.partition(".")[0] for s in self._statements}
        bound_by = dict.fromkeys(vars(builtins), "")  # an import's text, or "" for anything else
        used: set[str] = set()
        for s in (s for s in self._statements if not s.module):
            text = ast.dump(s.node) if s.is_import else ""
            is_foreign = s.is_import and own.isdisjoint(modules_imported(s.node))
            at_risk = set() if not is_foreign else used if "*" in s.binds else used & s.binds
            if names := frozenset(name for name in at_risk if bound_by.get(name, text) != text):
                yield s, Rebinding(names, names, frozenset())
            bound_by |= dict.fromkeys(s.assigns - names, text)
            used |= s.inner_uses | (s.assigns & self._graded)

    def _trial_names(self, statement: Statement) -> set[str]:
        if any(isinstance(part, ast.FunctionDef | ast.ClassDef | ast.Lambda) for part in statement.parts):
            return set()
        if not self._graded.isdisjoint(callees(statement.node)):
            return set(statement.assigns)
        targets = (part.target for part in statement.parts if isinstance(part, ast.For))
        return {name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)}


def _late_stubs(statements: Iterable[Statement]) -> Iterator[Statement]:
    """Definitions that are only a stub or are broken, and would replace real ones."""
    written: set[tuple[str, str]] = set()
    in_helpers: set[str] = set()
    for statement in statements:
        names = {(statement.module, name) for name in statement.binds}
        if statement.functions and all(map(placeholder, statement.functions)):
            if names <= written or (not statement.module and statement.binds <= in_helpers):
                yield statement
        elif statement.is_definition:
            written |= names
            in_helpers |= statement.binds if statement.module else set()


def _is_harmless(statement: Statement) -> bool:
    """Whether it is so quick and so plain that it may as well always run."""
    match statement.node:
        case ast.Import([alias]):
            return alias.name in sys.modules
        case ast.ImportFrom(module, [alias]):
            return alias.name == "*" or alias.name in getattr(sys.modules.get(module or ""), "__dict__", ())
        case ast.Assign() | ast.AnnAssign() | ast.Expr() | ast.Pass():
            busy = any(isinstance(part, ast.Call | ast.comprehension | ast.Pow) for part in statement.parts)
            return not busy and statement.binds == statement.assigns
    return statement.is_definition
