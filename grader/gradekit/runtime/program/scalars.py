"""Letting an array of one element stand for a number, as it may on Colab and may not in the grader's numpy.

Students meet this in `int(rng.choice(n, 1))` and `values[i] = rng.choice(n, 1)`.
"""

import ast
from copy import deepcopy
from typing import Any

import numpy as np

# No student can write these names.
AS_SCALAR, _VALUE = "<as scalar>", "<value>"
_OF_NUMBERS = {"ceil", "exp", "floor", "isclose", "isnan", "log", "log2", "log10", "pow", "sqrt"}  # in math


def as_scalar(value: Any) -> Any:
    """Anything but an array of one element is left as it is."""
    return value.ravel()[0] if type(value) is np.ndarray and value.size == 1 else value


def _as_scalar(value: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(AS_SCALAR, ast.Load()), [value], [])


class Lenient(ast.NodeTransformer):
    """Rewrites functions. Code that would not have raised does just what it did."""

    def __init__(self) -> None:
        self._is_in_function = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outside, self._is_in_function = self._is_in_function, True
        self.generic_visit(node)
        self._is_in_function = outside
        return ast.fix_missing_locations(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Name("int" | "float"):
                wants_numbers = True
            case ast.Attribute(ast.Name("math"), name):
                wants_numbers = name in _OF_NUMBERS
            case _:
                wants_numbers = False
        if wants_numbers and self._is_in_function:
            node.args = [each if isinstance(each, ast.Starred) else _as_scalar(each) for each in node.args]
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.stmt]:
        return self._tried_twice(node, node.targets)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST | list[ast.stmt]:
        return self._tried_twice(node, [node.target])

    def _tried_twice(
        self, node: ast.Assign | ast.AugAssign, targets: list[ast.expr]
    ) -> ast.AST | list[ast.stmt]:
        """`a[i] = v`, and after a ValueError once more with v as a scalar."""
        self.generic_visit(node)
        if not (self._is_in_function and len(targets) == 1 and isinstance(targets[0], ast.Subscript)):
            return node
        keep = ast.Assign([ast.Name(_VALUE, ast.Store())], node.value)
        node.value = ast.Name(_VALUE, ast.Load())
        again = deepcopy(node)
        again.value = _as_scalar(node.value)
        give_up = ast.If(ast.Compare(again.value, [ast.Is()], [node.value]), [ast.Raise()], [])
        handler = ast.ExceptHandler(ast.Name("ValueError", ast.Load()), None, [give_up, again])
        attempt = ast.Try([node], [handler], [], [])
        return [ast.copy_location(each, node) for each in (keep, attempt)]
