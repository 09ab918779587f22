"""What each top-level statement defines and uses, and so which of them the tasks need."""

import ast
import dis
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from types import CodeType

from gradekit.program.repair import Compiled

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
# Code that uses these can define or change anything.
_DYNAMIC = frozenset(
    {"globals", "vars", "exec", "eval", "setattr", "modules", "setrecursionlimit", "seterr", "__globals__"}
)
_PLACEHOLDERS = ("NotImplementedError", "SyntaxError", "IndentationError", "TabError")


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    code: CodeType
    binds: frozenset[str]  # the names that it assigns, or whose objects it assigns into
    uses: frozenset[str]  # global names and graded methods, also within its functions

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, (*_FUNCTIONS, ast.ClassDef))

    @property
    def functions(self) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
        """The function that it defines, or its class's methods."""
        nodes = self.node.body if isinstance(self.node, ast.ClassDef) else [self.node]
        return [node for node in nodes if isinstance(node, _FUNCTIONS)]


def statements_of(compiled: Compiled, targets: Collection[str]) -> Iterator[Statement]:
    for node, code in compiled:
        if isinstance(node, _IMPORTS) and len(node.names) > 1:  # one at a time, so that each fails alone
            names = node.names
            for alias in names:
                node.names = [alias]
                alone = compile(ast.Module([node], []), code.co_filename, "exec", dont_inherit=True)
                yield Statement(node, alone, frozenset(_binds(node)), frozenset())
        else:
            uses = set() if isinstance(node, _IMPORTS) else set(_names(code, {*targets, *_DYNAMIC}))
            if getattr(node, "decorator_list", None):  # a decorator may look annotations up
                uses.update(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
            yield Statement(node, code, frozenset(_binds(node)), frozenset(uses))


def _names(code: CodeType, attributes: set[str]) -> Iterator[str]:
    """The global names in this code, and any of these attributes."""
    yield from attributes.intersection(code.co_names)
    yield from (
        step.argval
        for step in dis.get_instructions(code)
        if step.opname.endswith(("_GLOBAL", "_NAME", "_GLOBALS"))
    )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant, attributes)


def _binds(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(getattr(node, "ctx", None), ast.Store) and (name := _root(node)):
        yield name
    elif not isinstance(node, (ast.comprehension, ast.Lambda)):
        if isinstance(node, (ast.MatchAs, ast.MatchStar)) and node.name:
            yield node.name
        for child in ast.iter_child_nodes(node):
            yield from _binds(child)


def _root(node: ast.AST) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def placeholder(function: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    """The error that a stub or a broken function raises in place of a body, or "" for real code."""
    match function.body[1:] if ast.get_docstring(function) is not None else function.body:
        case [ast.Raise(exc=ast.Name(id=name) | ast.Call(func=ast.Name(id=name)))] if name in _PLACEHOLDERS:
            return name
    return ""


def without_late_stubs(statements: Iterable[Statement]) -> list[Statement]:
    """A later definition replaces an earlier one, unless it is only a stub or is broken."""
    written: set[str] = set()
    kept = []
    for statement in statements:
        is_stub = bool(statement.functions) and all(map(placeholder, statement.functions))
        if statement.is_definition and not is_stub:
            written |= statement.binds
        if not (is_stub and statement.binds <= written):
            kept.append(statement)
    return kept


def reach(names: Iterable[str], statements: Collection[Statement]) -> set[str]:
    """These names, those that their definitions use, and so on."""
    found = set(names)
    waiting = list(statements)
    while ready := [statement for statement in waiting if not found.isdisjoint(statement.binds)]:
        waiting = [statement for statement in waiting if found.isdisjoint(statement.binds)]
        found.update(*(statement.uses for statement in ready))
    return found


def needed(statements: list[Statement], targets: Collection[str]) -> list[Statement]:
    """The statements that can matter to these functions and classes. The rest is scratch work.

    In doubt a statement is kept: if it then fails or hangs, it is passed over.
    """
    helpers = [s for s in statements if s.is_definition and s.binds.isdisjoint(targets)]
    touches = {
        id(s): reach(s.uses, helpers)
        for s in statements
        if not s.is_definition and not isinstance(s.node, _IMPORTS) and not _calls(s.node, targets)
    }
    variables = _variables(statements)
    kept = {
        id(s)
        for s in statements
        if "*" in s.binds
        or getattr(s.node, "decorator_list", None)
        or (not s.is_definition and s.uses & _DYNAMIC)
        or touches.get(id(s), set()) & _DYNAMIC
    }
    while True:
        live = reach([*targets, *(name for s in statements if id(s) in kept for name in s.uses)], statements)
        if live & {"globals", "vars", "eval", "exec"}:
            live.update(*(s.binds for s in statements if id(s) in touches or s.is_definition))
            live.update(*(s.binds for s in statements if isinstance(s.node, _IMPORTS)))
        more = {id(s) for s in statements if s.binds & live or touches.get(id(s), set()) & live & variables}
        if more <= kept:
            return [s for s in statements if id(s) in kept]
        kept |= more


def _calls(node: ast.stmt, targets: Collection[str]) -> bool:
    callees = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    return any(
        getattr(callee, "id", None) in targets or getattr(callee, "attr", None) in targets
        for callee in callees
    )


def _holds_values(statement: Statement) -> bool:
    """Anything but an import or plain code. A class's attributes and a default argument are values too."""
    if not statement.is_definition:
        return not isinstance(statement.node, _IMPORTS)
    body = statement.node.body if isinstance(statement.node, ast.ClassDef) else []
    defaults = [d for f in statement.functions for d in (*f.args.defaults, *f.args.kw_defaults) if d]
    return any(isinstance(node, (ast.Assign, ast.AnnAssign)) for node in body) or not all(
        isinstance(default, ast.Constant) for default in defaults
    )


def _variables(statements: list[Statement]) -> set[str]:
    """The names whose values a statement could change without binding them."""
    found: set[str] = set()
    top_level = {name for statement in statements for name in statement.binds}
    for statement in statements:
        if _holds_values(statement):
            found |= statement.binds
        for part in ast.walk(statement.node):
            if isinstance(part, ast.Global):
                found.update(part.names)
            elif isinstance(part, (ast.Attribute, ast.Subscript)) and isinstance(part.ctx, ast.Store):
                found.update({_root(part)} & top_level & statement.uses)
    return found
