"""What each top-level statement defines and uses."""

import ast
import dis
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from gradekit.runtime.program.repair import Compiled, compile_statement

Function = ast.FunctionDef | ast.AsyncFunctionDef
_PLACEHOLDERS = ("NotImplementedError", "SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True, eq=False)
class Statement:
    module: str  # a helper's name, or "" for the submission itself
    node: ast.stmt
    code: CodeType  # with annotations left unevaluated

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, Function | ast.ClassDef)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def parts(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def functions(self) -> list[Function]:
        """The function that it defines, or its class's methods."""
        nodes = self.node.body if isinstance(self.node, ast.ClassDef) else [self.node]
        return [node for node in nodes if isinstance(node, Function)]

    @cached_property
    def binds(self) -> frozenset[str]:
        """The names that it assigns or deletes, or whose objects it assigns into."""
        return frozenset(_binds(self.node, into=True))

    @cached_property
    def assigns(self) -> frozenset[str]:
        """Of those, the names that it gives another object."""
        return frozenset(_binds(self.node, into=False))

    @cached_property
    def inner_uses(self) -> frozenset[str]:
        """The global names that its functions use when they are called."""
        return frozenset(name for code in nested_code(self.code) for name in _global_names(code))

    @cached_property
    def uses(self) -> frozenset[str]:
        if isinstance(self.node, ast.ImportFrom):
            return frozenset(alias.name for alias in self.node.names)
        return self.inner_uses | set(_global_names(self.code))

    @cached_property
    def attributes(self) -> frozenset[str]:
        """The attributes that it mentions, and the strings that could name one."""
        return frozenset(part.attr for part in self.parts if isinstance(part, ast.Attribute)) | self.strings

    @cached_property
    def strings(self) -> frozenset[str]:
        constants = (part.value for part in self.parts if isinstance(part, ast.Constant))
        return frozenset(value for value in constants if isinstance(value, str) and value.isidentifier())

    def as_python_compiles_it(self) -> CodeType | None:
        """With its annotations evaluated. None if it has none."""
        if not any(
            getattr(part, "annotation", None) or getattr(part, "returns", None) for part in self.parts
        ):
            return None
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return compile_statement(self.node, self.code.co_filename, annotations=True)


def statements_of(module: str, compiled: Compiled) -> Iterator[Statement]:
    for node, code in compiled:
        if not isinstance(node, ast.Import | ast.ImportFrom) or len(node.names) == 1:
            yield Statement(module, node, code)
            continue
        for alias in node.names:  # one at a time, so that each fails alone
            alone = ast.copy_location(type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]}), node)
            yield Statement(module, alone, compile_statement(alone, code.co_filename, annotations=False))


def callees(node: ast.AST) -> set[str]:
    """The names of the functions and methods that this code calls."""
    functions = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    return {getattr(function, "id", None) or getattr(function, "attr", "") for function in functions}


def modules_imported(node: ast.AST) -> list[str]:
    """The top-level packages of an absolute import. Any other node has none."""
    match node:
        case ast.Import(names):
            return [alias.name.partition(".")[0] for alias in names]
        case ast.ImportFrom(str(module), _, 0):
            return [module.partition(".")[0]]
    return []


def placeholder(function: Function) -> str:
    """The error that a stub or a broken function raises in place of a body, or "" for real code."""
    match function.body[1:] if ast.get_docstring(function) is not None else function.body:
        case [ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name)))] if name in _PLACEHOLDERS:
            return name
        case [] | [ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None)]:
            return "NotImplementedError"
    return ""


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def _global_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname.endswith(("_GLOBAL", "LOAD_NAME", "_GLOBALS")):
            yield step.argval


def _binds(node: ast.AST, into: bool) -> Iterator[str]:
    if isinstance(node, Function | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store | ast.Del) and (name := _root(node)):
        if into or isinstance(node, ast.Name):
            yield name
    elif not isinstance(node, ast.comprehension | ast.Lambda):
        if isinstance(node, ast.MatchAs | ast.MatchStar) and node.name:
            yield node.name
        for child in ast.iter_child_nodes(node):
            yield from _binds(child, into)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""
