"""Mechanical changes to the reference, one at a time. Each must lose points or be shown to be equivalent."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.judges import judge_for

_OPERATORS: dict[type, type] = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mult},
    **{ast.BitOr: ast.BitAnd, ast.BitAnd: ast.BitOr, ast.And: ast.Or, ast.Or: ast.And},
    **{ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In},
    **{ast.Lt: ast.GtE, ast.GtE: ast.Lt, ast.Gt: ast.LtE, ast.LtE: ast.Gt},
}
_NAMES = {
    "min": "max",
    "max": "min",
    "sum": "max",
    "any": "all",
    "zeros": "ones",
    "ones": "zeros",
    "prod": "fsum",
}
_NAMES |= {"parents": "children", "children": "parents", "gen_vars": "cond_vars", "cond_vars": "gen_vars"}
_WRAPPERS = ("dict", "set", "sorted", "list")


@dataclass(frozen=True)
class Mutant:
    function: str  # the top-level definition that holds the change
    name: str  # the function and the change, numbered if the same change can be made twice there
    source: str


def _variants(node: Any) -> Iterator[Any]:
    def but(**fields: Any) -> Any:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    if type(getattr(node, "op", None)) in _OPERATORS:
        yield but(op=_OPERATORS[type(node.op)]())
    match node:
        case ast.Compare(ops=[operator]) if type(operator) in _OPERATORS:
            yield but(ops=[_OPERATORS[type(operator)]()])
        case ast.Constant(value=bool(value)):
            yield but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield but(value=value + 1)
        case ast.Name(id=name, ctx=ast.Load()) if name in _NAMES:
            yield but(id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield but(attr=_NAMES[name])
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _WRAPPERS:
            yield argument
        case ast.List(elts=items) | ast.Tuple(elts=items, ctx=ast.Load()) | ast.Set(elts=items) if items[1:]:
            yield from (but(elts=items[:n] + items[n + 1 :]) for n in range(len(items)))
        case ast.comprehension(iter=items) | ast.For(iter=items):
            for part in ("[1:]", "[:-1]", "[::-1]"):
                yield but(iter=ast.parse(f"list({ast.unparse(items)}){part}", mode="eval").body)
            if getattr(node, "ifs", None):
                yield but(ifs=[])
        case ast.If():
            yield from (but(test=ast.Constant(always)) for always in (True, False))
        case (
            ast.AugAssign()
            | ast.Delete()
            | ast.Expr(value=ast.Call())
            | ast.Assign(targets=[ast.Subscript()])
        ):
            yield ast.Pass()


def _places(node: ast.AST) -> Iterator[tuple[Any, Any, ast.AST]]:
    """Each node below this one, with the container and key through which it can be replaced."""
    for field, value in ast.iter_fields(node):
        if field not in ("annotation", "returns"):
            for key, child in enumerate(value) if isinstance(value, list) else [(field, value)]:
                if isinstance(child, ast.AST):
                    yield value if isinstance(value, list) else vars(node), key, child
                    yield from _places(child)


def _change(node: Any, variant: Any) -> str:
    if isinstance(node, (ast.For, ast.comprehension)) and node.iter is not variant.iter:
        return f"loop over {ast.unparse(variant.iter)}"
    return " => ".join(ast.unparse(part).strip().splitlines()[0] for part in (node, variant))


def mutants(source: str) -> Iterator[Mutant]:
    tree = ast.parse(source)
    for definition in tree.body:
        if isinstance(definition, (ast.FunctionDef, ast.ClassDef)):
            made: Counter[str] = Counter()
            for container, key, node in list(_places(definition)):
                for variant in _variants(node):
                    container[key] = variant
                    name = f"{definition.name}: {_change(node, variant)}"
                    made[name] += 1
                    yield Mutant(
                        definition.name, name + f" #{made[name]}" * (made[name] > 1), ast.unparse(tree)
                    )
                container[key] = node


def survivors(batch: Sequence[Mutant]) -> list[Mutant]:
    with judge_for(ASSIGNMENT) as grader:

        def survives(mutant: Mutant) -> bool:
            submission = grader.runner.read_text(mutant.source)
            reaches = submission.survey.reaches
            checks = (
                c for t in grader.plan.tasks if mutant.function in reaches[t.function] for c in t.checks
            )
            return not any(grader.runner.try_check(submission, check).verdict.failure for check in checks)

        return list(filter(survives, batch))


def equivalents() -> dict[str, str]:
    """By a mutant's name, why it is as correct as the reference."""
    entries = tomli.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8")).get(
        "equivalent", []
    )
    return {name: entry["because"] for entry in entries for name in entry["mutants"]}
