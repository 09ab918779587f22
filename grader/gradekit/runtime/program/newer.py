"""Recognising code that is right on Python 3.15, for a Gradescope image that has to grade on an older one."""

import ast
import importlib
from collections.abc import Iterator, Sequence

from gradekit.runtime.program.statements import Statement

# What 3.11 to 3.15, and their numpy, added to the modules that coursework uses.
# Names for annotations alone do no harm.
_ADDED = {
    "builtins": {"ExceptionGroup", "frozendict", "sentinel"},
    "copy": {"replace"},
    "enum": {"StrEnum"},
    "functools": {"Placeholder"},
    "heapq": {"heapify_max", "heappop_max", "heappush_max", "heappushpop_max", "heapreplace_max"},
    "itertools": {"batched"},
    "math": {
        "cbrt",
        "exp2",
        "fma",
        "fmax",
        "fmin",
        "integer",
        "isnormal",
        "issubnormal",
        "signbit",
        "sumprod",
    },
    "numpy": {"minmax", "top_k"},
    "operator": {"call", "is_none", "is_not_none"},
    "random": {"binomialvariate"},
    "statistics": {"kde", "kde_random"},
    "typing": {"assert_never", "assert_type", "override", "reveal_type"},
}


def newer_names(statements: Sequence[Statement]) -> list[str]:
    """Those that the code uses and this Python lacks, unless it has a fallback for them."""
    aliases = {
        alias.asname or alias.name: alias.name
        for statement in statements
        for part in statement.parts
        if isinstance(part, ast.Import)
        for alias in part.names
    }

    own = {name for statement in statements for name in statement.binds}

    def used(statement: Statement) -> Iterator[tuple[str, str]]:
        yield from (("builtins", name) for name in sorted(statement.uses - own))
        for part in statement.parts:
            match part:
                case ast.ImportFrom(str(module), names):
                    yield from ((module, alias.name) for alias in names)
                case ast.Attribute(ast.Name(name), attribute) if name in aliases:
                    yield aliases[name], attribute

    return [
        f"{statement.code.co_filename}, line {statement.node.lineno}, uses {module}.{name}"
        for statement in statements
        if not isinstance(statement.node, ast.Try) and "hasattr" not in statement.uses
        for module, name in used(statement)
        if name in _ADDED.get(module, ()) and not hasattr(importlib.import_module(module), name)
    ]
