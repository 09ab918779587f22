"""Recognising code that is right on Python 3.13, for machines that have to grade on an older one."""

import ast
import importlib
from collections.abc import Iterator, Sequence

from gradekit.runtime.program.statements import Statement

# What 3.11 to 3.13 added to the modules that coursework uses. Names for annotations alone do no harm.
_ADDED = {
    "copy": {"replace"},
    "enum": {"StrEnum"},
    "itertools": {"batched"},
    "math": {"cbrt", "exp2", "fma", "sumprod"},
    "operator": {"call"},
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

    def used(statement: Statement) -> Iterator[tuple[str, str]]:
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
