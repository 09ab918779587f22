"""Mechanical changes to the solution, one at a time. Each must lose points or be shown to be equivalent."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.audit.detection import solved_tasks
from gradekit.authoring.judges import judge_for
from gradekit.grading.settings import read_toml
from gradekit.model.errors import UsageError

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
_WRAPPERS = ("dict", "set", "sorted", "list")


@dataclass(frozen=True)
class Mutant:
    holder: str  # the top-level definition that holds the change
    kind: str  # the function and the sort of change, such as "mean: operator". It quotes no code.
    change: str
    source: str


def _variants(node: Any) -> Iterator[tuple[str, Any]]:
    """Each with its sort."""

    def but(**fields: Any) -> Any:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    if type(getattr(node, "op", None)) in _OPERATORS:
        yield "operator", but(op=_OPERATORS[type(node.op)]())
    match node:
        case ast.Compare(ops=[operator]) if type(operator) in _OPERATORS:
            yield "comparison", but(ops=[_OPERATORS[type(operator)]()])
        case ast.Constant(value=bool(value)):
            yield "constant", but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield "constant", but(value=value + 1)
        case ast.Name(id=name, ctx=ast.Load()) if name in _NAMES:
            yield "name", but(id=_NAMES[name])
        case ast.Attribute(attr=name) if name in _NAMES:
            yield "name", but(attr=_NAMES[name])
        case ast.BinOp(left=left, right=right):
            yield from (("operand", left), ("operand", right))
        case ast.UnaryOp(operand=operand):
            yield "operand", operand
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _WRAPPERS:
            yield "conversion", argument
        case ast.List(elts=items) | ast.Tuple(elts=items, ctx=ast.Load()) | ast.Set(elts=items) if items[1:]:
            yield from (("item", but(elts=items[:n] + items[n + 1 :])) for n in range(len(items)))
        case ast.comprehension(iter=items) | ast.For(iter=items):
            for sort, part in (
                ("shorter loop", "[1:]"),
                ("shorter loop", "[:-1]"),
                ("reversed loop", "[::-1]"),
            ):
                yield sort, but(iter=ast.parse(f"[*({ast.unparse(items)})]{part}", mode="eval").body)
            if getattr(node, "ifs", None):
                yield "condition", but(ifs=[])
        case ast.If():
            yield from (("condition", but(test=ast.Constant(always))) for always in (True, False))
        case (
            ast.AugAssign()
            | ast.Delete()
            | ast.Expr(value=ast.Call())
            | ast.Assign(targets=[ast.Subscript()])
        ):
            yield "statement", ast.Pass()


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
    for holder in tree.body:
        if not isinstance(holder, (ast.FunctionDef, ast.ClassDef)):
            continue
        members = holder.body if isinstance(holder, ast.ClassDef) else [holder]
        for function in (member for member in members if isinstance(member, ast.FunctionDef)):
            for container, key, node in list(_places(function)):
                for sort, variant in _variants(node):
                    container[key] = variant
                    kind = f"{function.name}: {sort}"
                    yield Mutant(holder.name, kind, _change(node, variant), ast.unparse(tree))
                container[key] = node


def survivors(assignment: Assignment, position: int, batch: Sequence[Mutant]) -> list[Mutant]:
    """These are mutants of `assignment.answers()[position]`, which follow the files before it."""
    before = assignment.answers()[:position]
    with judge_for(assignment) as judge:
        tasks = judge.plan.tasks if before else solved_tasks(judge.plan)

        def survives(mutant: Mutant) -> bool:
            submission = judge.runner.read_text("\n\n".join([*before, mutant.source]))
            reaches = submission.survey.reaches
            checks = (c for task in tasks if mutant.holder in reaches[task.function] for c in task.checks)
            return not any(judge.runner.try_check(submission, check).verdict.failure for check in checks)

        return list(filter(survives, batch))


def unexplained(alive: Sequence[Mutant], equivalents: Path | None) -> tuple[Counter[str], list[Mutant]]:
    """How many survivors each reason covers, and all those of a kind that has more than the file allows."""
    left, reasons = Counter(mutant.kind for mutant in alive), Counter[str]()
    for entry in read_toml(equivalents).get("equivalent", []) if equivalents else ():
        if not isinstance(entry.get("mutants"), dict) or "because" not in entry:
            raise UsageError(f"{equivalents}: each [[equivalent]] needs a because and a table of mutants")
        covered = left & Counter(entry["mutants"])
        reasons[entry["because"]] += covered.total()
        left -= covered
    return +reasons, [mutant for mutant in alive if left[mutant.kind]]
