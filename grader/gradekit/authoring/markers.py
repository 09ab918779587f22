"""From a solution with marked regions to the starter that students fill in."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator

from gradekit.model.errors import UsageError
from gradekit.model.source import STUB

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"


_LIKE_A_MARKER = re.compile(r"#\s*(BEGIN|END)[\s_-]*SOLUTION", re.IGNORECASE)
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def regions(solution: str) -> Iterator[tuple[int, int]]:
    """The line numbers of each region's two markers. Text in a string is never a marker."""
    begin = None
    for token in tokenize.generate_tokens(io.StringIO(solution).readline):
        if token.type != tokenize.COMMENT or not _LIKE_A_MARKER.match(token.string):
            continue
        line, marker = token.start[0], token.line.strip()
        if marker not in (BEGIN, END):
            raise UsageError(f"line {line}: a marker is exactly {BEGIN!r} or {END!r}, on a line of its own")
        if marker == BEGIN:
            if begin is not None:
                raise UsageError(f"line {line}: {BEGIN} inside the region that begins on line {begin[0]}")
            begin = token.start
        elif begin is None:
            raise UsageError(f"line {line}: {END} has no {BEGIN} before it")
        elif token.start[1] != begin[1]:
            raise UsageError(f"line {line}: {END} is not indented like its {BEGIN} on line {begin[0]}")
        else:
            yield begin[0], line
            begin = None
    if begin is not None:
        raise UsageError(f"line {begin[0]}: {BEGIN} has no {END} after it")


def starter_source(solution_text: str) -> str:
    """The starter. A region inside a function becomes a stub that raises, and any other region vanishes."""
    functions = [node for node in ast.walk(_parse(solution_text)) if isinstance(node, _Function)]
    lines = solution_text.split("\n")
    for begin, end in reversed(list(regions(solution_text))):
        indent = lines[begin - 1].index("#")
        if any(f.lineno < begin <= (f.end_lineno or 0) and f.col_offset < indent for f in functions):
            lines[begin - 1 : end] = [" " * indent + STUB]
        else:
            _remove(lines, begin - 1, end)
    return "\n".join(lines)


def unmarked_source(solution_text: str) -> str:
    """The whole solution, without its marker lines."""
    _parse(solution_text)
    markers = {line for region in regions(solution_text) for line in region}
    return "\n".join(text for line, text in enumerate(solution_text.split("\n"), 1) if line not in markers)


def _parse(solution: str) -> ast.Module:
    try:
        return ast.parse(solution)
    except SyntaxError as error:
        raise UsageError(f"line {error.lineno}: {error.msg}") from None


def _remove(lines: list[str], start: int, stop: int) -> None:
    """Delete these lines, and leave the wider of the two gaps around them, or none at an end of the file."""
    above, below = start, stop
    while above > 0 and not lines[above - 1].strip():
        above -= 1
    while below < len(lines) and not lines[below].strip():
        below += 1
    if above == 0:
        gap = 0
    elif below == len(lines):
        gap = 1  # the final newline
    else:
        gap = max(start - above, below - stop)
    lines[above:below] = [""] * gap
