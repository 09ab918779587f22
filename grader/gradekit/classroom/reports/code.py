"""A student's code, made ready for the staff's pages. It is only ever read as text."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import escape

from gradekit.classroom.reports.text import displayable
from gradekit.classroom.similarity.fingerprints import Prints, prints_of
from gradekit.grading.candidates import candidates
from gradekit.grading.upload import read_upload
from gradekit.grading.walking import UploadedFile
from gradekit.model.errors import Refusal
from gradekit.model.plan import Plan
from gradekit.model.source import Cell, Source
from gradekit.runtime.program.repair import split_lines
from gradekit.runtime.reading.helpers import with_helpers

MOST_CHARACTERS = 100_000  # that are shown and compared of one student's code, and again of their prose
_MOST_LINES = 5_000
_SECONDS = 5  # of CPU. A lexer can be made to take far longer, and then the code stays plain.


@dataclass(frozen=True)
class Listing:
    """One file, or one cell of a notebook."""

    place: str
    lines: Sequence[str]
    html: Sequence[str]  # each line, escaped and highlighted
    is_cut: bool = False


@dataclass(frozen=True)
class Code:
    listings: Sequence[Listing] = ()
    prose: Sequence[Sequence[str]] = ()  # the place and text of each markdown cell


def graded_source(files: Sequence[UploadedFile], name: str, plan: Plan) -> Source:
    """The file of that name with its helpers or, if there is none, the likeliest."""
    try:
        sources = [source for source in read_upload(files) if source.code]
    except Refusal, OSError:
        sources = []
    if named := [source for source in sources if source.name == name]:
        return with_helpers(named[0], sources, plan.imports.modules)
    return next(candidates(sources, plan.owners, plan.imports.modules)) if sources else Source("")


def examined(source: Source) -> tuple[Code, Prints]:
    """The lines of the fingerprints are numbered through all of the listings."""
    cells = list(_within_limits(source.all_code))
    html, prints = [[escape(line) for line in lines] for _, lines, _ in cells], Prints()
    with suppress(TimeoutError), _cpu_limit():
        html = [_highlighted(lines) for _, lines, _ in cells]
        prints = prints_of("\n".join(line for _, lines, _ in cells for line in lines))
    listings = [
        Listing(place, lines, shown, cut) for (place, lines, cut), shown in zip(cells, html, strict=True)
    ]
    return Code(
        listings, [(place, "\n".join(lines)) for place, lines, _ in _within_limits(source.prose)]
    ), prints


def _within_limits(cells: Sequence[Cell]) -> Iterator[tuple[str, list[str], bool]]:
    characters, lines_left = MOST_CHARACTERS, _MOST_LINES
    for cell in dict.fromkeys(cells):
        if text := cell.text.rstrip():
            lines = split_lines(text[:characters])
            is_cut = len(text) >= characters or len(lines) >= lines_left
            yield cell.place, [displayable(line) for line in lines[:lines_left]], is_cut
            if is_cut:
                return
            characters, lines_left = characters - len(text), lines_left - len(lines)


@contextmanager
def _cpu_limit() -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _highlighted(lines: Sequence[str]) -> list[str]:
    from pygments.lexers.python import PythonLexer
    from pygments.token import Token

    styles = {
        Token.Keyword: "k",
        Token.Operator.Word: "k",
        Token.Literal.String: "s",
        Token.Literal.Number: "n",
        Token.Comment: "c",
        Token.Name.Function: "f",
        Token.Name.Class: "f",
    }
    html = [""]
    for _, token, text in PythonLexer().get_tokens_unprocessed("\n".join(lines)):
        style = styles.get(token) or styles.get(token.parent or token)
        for position, part in enumerate(map(escape, text.split("\n"))):
            if position:
                html.append("")
            html[-1] += f"<i class={style}>{part}</i>" if style and part else part
    return html
