"""Which of several files is graded."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from gradekit.model.source import STUB, Source
from gradekit.runtime.reading.helpers import with_helpers

_MAX_CANDIDATES = 50

RULE = (
    "The file that earns most on the public checks is graded. In a tie, the one with most tasks attempted "
    "comes first, then one named submission, then .py before .ipynb, then the one in the outermost folder, "
    "then alphabetical order."
)


def preference(source: Source) -> tuple[int, bool, int, str]:
    """Sorts files as RULE does in the last resort."""
    path = PurePosixPath(source.name.lower())
    named = 0 if path.stem == "submission" else 1 if "submission" in path.name else 2
    return named, ".ipynb" in path.name, len(path.parts), source.name


def candidates(
    sources: Sequence[Source], functions: Collection[str], libraries: Collection[str]
) -> Iterator[Source]:
    """The files that could be the submission, with their helpers, the likeliest first."""
    task = re.compile(rf"\b({'|'.join(map(re.escape, functions))})\b")
    definition = re.compile(rf"\bdef\s+{task.pattern}")
    promise: dict[str, int] = {}
    likely = []
    for source in sorted(sources, key=preference):
        text = "\n".join(cell.text for cell in (*source.code, *source.prose))
        named = len(set(task.findall(text)))
        is_support = not {*libraries, "gradekit"}.isdisjoint(PurePosixPath(source.name).parts[:-1])
        defines = bool(definition.search(text))
        if defines or (not is_support and (named or preference(source)[0] < 2 or "import *" in text)):
            promise[source.name] = named - text.count(STUB)
            likely.append(source)
    # A file named submission may hold nothing but imports, so the first of those always has its turn.
    likely[1:] = sorted(likely[1:], key=lambda source: -promise[source.name])
    for source in likely[:_MAX_CANDIDATES] or [min(sources, key=preference)]:
        yield with_helpers(source, sources, libraries)
