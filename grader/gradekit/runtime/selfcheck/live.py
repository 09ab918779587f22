"""What can be told of a notebook's live definitions, whose imports have already succeeded."""

import ast
import dis
import inspect
import linecache
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from gradekit.model.plan import Plan
from gradekit.model.source import Cell, Source
from gradekit.runtime.program.statements import nested_code, placeholder
from gradekit.runtime.program.surroundings import grader_has
from gradekit.runtime.program.survey import Owners, Survey, graded_callees, helpers_of


def functions_in(namespace: dict[str, Any]) -> dict[str, FunctionType]:
    """The student's functions and methods, by name."""
    members = [item for value in namespace.values() if inspect.isclass(value) for item in vars(value).items()]
    unwrapped = ((n, inspect.unwrap(f)) for n, f in [*members, *namespace.items()] if inspect.isroutine(f))
    return {name: f for name, f in unwrapped if inspect.isfunction(f) and f.__globals__ is namespace}


def source_in(namespace: dict[str, Any]) -> Source:
    files = {function.__code__.co_filename for function in functions_in(namespace).values()}
    return Source("", tuple(Cell(file, "".join(linecache.getlines(file))) for file in files))


def survey_of(namespace: dict[str, Any], owners: Owners) -> Survey:
    functions = functions_in(namespace)
    calls = {
        name: {used for code in (f.__code__, *nested_code(f.__code__)) for used in code.co_names}
        & functions.keys()
        for name, f in functions.items()
    }
    return Survey(
        attempted=[name for name, function in functions.items() if _is_more_than_a_stub(function)],
        helpers={name: helpers_of(name, calls, owners) for name in owners},
        builds_on={name: graded_callees(name, calls, owners) for name in owners},
    )


def _is_more_than_a_stub(function: FunctionType) -> bool:
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return False
    return not (isinstance(node, ast.FunctionDef) and placeholder(node))


def import_notes(plan: Plan, namespace: dict[str, Any]) -> list[str]:
    """On each module that the graded functions use, and that the grader does not have."""
    functions = functions_in(namespace)
    reached = [name for name in plan.owners if name in functions]
    users: dict[str, str] = {}
    for name in reached:
        for code in (functions[name].__code__, *nested_code(functions[name].__code__)):
            reached += [other for other in code.co_names if other in functions and other not in reached]
            for module in _modules_used(code, namespace):
                users.setdefault(module.partition(".")[0], name)
    return [
        f"{user} uses your own {module}.py: hand that in too."
        if Path(f"{module}.py").exists()
        else f"{user} uses {module}, which the grader does not have. There it will fail."
        for module, user in users.items()
        if not grader_has(module, plan.imports.modules) and module != namespace.get("__name__")
    ]


def _modules_used(code: CodeType, namespace: dict[str, Any]) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            yield step.argval
        elif step.opname == "LOAD_GLOBAL" and step.argval in namespace:
            value = namespace[step.argval]
            module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
            if module in sys.modules:
                yield module
            elif isinstance(value, np.ufunc) and not hasattr(np, value.__name__):
                yield "scipy"  # its compiled functions do not say where they come from
