"""Compiling a file so that a syntax error costs only the function or statement that holds it."""

import __future__

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass
from types import CodeType

from gradekit.runtime.program.magics import exported_code, is_not_python, plain_line, uncommented
from gradekit.runtime.program.scalars import Lenient

_DEF = re.compile(r"\s*(?:async\s+)?def\s+([^\W\d]\w*)")
_CLASS = re.compile(r"\s*class\s+([^\W\d]\w*)\s*(\([\w., ]*\))?")
_METHOD = re.compile(r"\s+def\s+\w+\s*\(\s*(self|cls)\b")
_CONTINUES = re.compile(r"\s*($|[#)\]}]|(else|elif|except|finally)\b)")
_UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF")
_MAX_EXTENSIONS = 200

Compiled = list[tuple[ast.stmt, CodeType]]


@dataclass(frozen=True)
class Problem:
    """A piece of the file that did not compile or run, and the names that may suffer from it."""

    place: str
    line: int
    message: str
    names: tuple[str, ...]


def split_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)


def compile_cell(text: str, place: str) -> tuple[Compiled, list[Problem]]:
    """Each top-level statement with its code. A function that is broken raises its error when called."""
    if is_not_python(text):
        return [], []
    lines = split_lines(uncommented("\n".join(split_lines(text))))
    if isinstance(compiled := _compile(lines, place), list):
        return compiled, []

    lines = [plain_line(line) for line in textwrap.dedent("\n".join(lines)).split("\n")]
    readings = [[line.expandtabs(width) for line in lines] for width in (4, 8)] if "\t" in text else []
    for reading in [lines, *readings]:
        if isinstance(compiled := _compile(reading, place), list):
            return compiled, []

    lines = readings[0] if readings else lines
    problems = _mend_pieces(lines, place)
    while isinstance(compiled := _compile(lines, place), SyntaxError):  # the pieces do not fit together
        at = min(compiled.lineno or 1, len(lines)) - 1
        at = next(index for index in [*range(at, -1, -1), *range(at, len(lines))] if lines[index])
        problems.append(Problem(place, at + 1, _message(compiled), _names_in(lines[at])))
        lines[at] = ""
    return compiled, problems


def _compile(lines: list[str], place: str) -> Compiled | SyntaxError:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            text = "\n".join(lines) + "\n"
            module = ast.parse(text, "<text>")
            if "get_ipython" in text:
                module = _Exported().visit(module)
            module = Lenient().visit(module) if place else module  # without one it is compiled again later
            return [(node, compile_statement(node, place, annotations=False)) for node in module.body]
        except SyntaxError as error:
            return error
        except (ValueError, RecursionError, MemoryError):
            return SyntaxError("too deeply nested to be read")


def compile_statement(node: ast.stmt, place: str, annotations: bool) -> CodeType:
    """Without `annotations` they are not evaluated, so one that names something undefined does no harm."""
    flags = 0 if annotations else __future__.annotations.compiler_flag
    code: CodeType = compile(ast.Module([node], []), place, "exec", flags, dont_inherit=True)
    return code


class _Exported(ast.NodeTransformer):
    """Puts the code of each exported magic in its place, on the line of that magic."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | list[ast.stmt]:
        if (code := exported_code(node)) is None:
            return node
        body = [statement for statement, _ in compile_cell(code, "")[0]] or [ast.Pass()]
        for part in (part for statement in body for part in ast.walk(statement)):
            ast.copy_location(part, node)
        return body


def _message(error: SyntaxError) -> str:
    # Line numbers inside Python's own wording would count from the start of the piece.
    return f"{type(error).__name__}: " + re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg)


def _names_in(line: str) -> tuple[str, ...]:
    """What the line was probably meant to define."""
    head = line if re.match(r"\s*(import|from)\b", line) else re.split(r"[(=]", line)[0]
    return tuple(re.findall(r"\w+", head))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _piece_starts(lines: list[str]) -> dict[int, int]:
    """Where each top-level statement and each method begins, and how far it should be indented."""
    starts = {0: 0}
    in_class, method_indent, decorated = False, 0, False
    strays: list[int] = []  # unindented lines since the class's last method
    for index, line in enumerate(lines):
        if _CONTINUES.match(line):
            continue
        indent, defines = _indent(line), bool(_DEF.match(line) or re.match(r"\s*@\w", line))
        if in_class and not method_indent:
            method_indent = indent
        is_method = in_class and defines and 0 < indent < 2 * method_indent
        if is_method and (not strays or _METHOD.match(line)):
            for stray in strays:  # the class goes on, so they were inside the method before
                del starts[stray]
            strays = []
            if not decorated:
                starts[index] = method_indent
        elif indent == 0 or (defines and indent < 2):
            if not decorated:
                starts[index] = 0
            if defines or _CLASS.match(line):
                in_class, method_indent, strays = bool(_CLASS.match(line)), 0, []
            elif in_class and not decorated:
                strays.append(index)
        decorated = line.lstrip().startswith("@") or (decorated and not (defines or _CLASS.match(line)))
    return starts


def _mend_pieces(lines: list[str], place: str) -> list[Problem]:
    """Replace each piece that does not compile, keeping every line's number."""
    starts = _piece_starts(lines)
    edges = [*sorted(starts), len(lines)]
    problems, before, at = [], "", 0
    while at < len(edges) - 1:
        start, margin = edges[at], " " * starts[edges[at]]
        first = error = _piece_error(lines[start : edges[at + 1]], margin)
        # What looked like the next piece may be the rest of a string or a bracket.
        end = at + 1
        while error and _UNFINISHED.search(error.msg) and end < min(len(edges) - 1, at + _MAX_EXTENSIONS):
            end += 1
            error = _piece_error(lines[start : edges[end]], margin)
        head = next((line for line in lines[start : edges[at + 1]] if not re.match(r"\s*($|[@#])", line)), "")
        if error and first:
            end = at + 1
            line = min(max(start + (first.lineno or 1), start + 1), edges[end])
            # An unindented line cuts the function above it short, though what is left of that compiles.
            names = _names_in(head) + (() if _DEF.match(head) or _CLASS.match(head) else (before,))
            problems.append(Problem(place, line, _message(first), names))
            lines[start : edges[end]] = _replacement(
                head, margin, edges[end] - start, line - start - 1, first
            )
        if defined := _DEF.match(head):
            before = defined[1]
        at = end
    return problems


def _piece_error(piece: list[str], margin: str) -> SyntaxError | None:
    above = ["class _:", f"{margin}pass"] if margin else []
    written = [line for line in piece if not _CONTINUES.match(line) and not line.startswith("@")]
    below = [" pass"] if len(written) == 1 and re.match(r"class\b.*:\s*(#.*)?$", written[0]) else []
    error = _compile(above + piece + below, "")
    if isinstance(error, list):
        return None
    error.lineno = (error.lineno or 1) - len(above)
    return error


def _replacement(head: str, margin: str, length: int, error_at: int, error: SyntaxError) -> list[str]:
    lines = [""] * length
    if function := _DEF.match(head):
        kind, message = _message(error).split(": ", 1)
        lines[max(error_at - 1, 0)] = f"{margin}def {function[1]}(*args, **kwargs):"
        lines[error_at] += f"{margin} raise {kind}({message!r})"
    elif owner := _CLASS.match(head):
        lines[0] = f"class {owner[1]}{owner[2] or ''}:"
    return lines
