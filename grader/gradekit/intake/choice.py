"""Which of several files is graded."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from gradekit.intake.source import Source

_MAX_CANDIDATES = 6

RULE = (
    "The file with the most tasks attempted is graded. In a tie, one named submission comes first, "
    "then .py before .ipynb, then the one in the outermost folder, then alphabetical order."
)


def preference(source: Source) -> tuple[int, bool, int, str]:
    """Sorts files as RULE does in a tie."""
    path = PurePosixPath(source.name.lower())
    named = 0 if path.stem == "submission" else 1 if "submission" in path.name else 2
    return named, ".ipynb" in path.name, len(path.parts), source.name


def candidates(sources: Iterable[Source], functions: Collection[str]) -> Sequence[Source]:
    """The few files that look most like a submission. Support files and strays define no task."""
    definition = re.compile(rf"\bdef\s+({'|'.join(map(re.escape, functions))})\b")
    best: list[tuple[int, Source]] = []
    for source in sources:
        defined = {name for cell in (*source.code, *source.prose) for name in definition.findall(cell.text)}
        best.append((len(defined), source))
        best.sort(key=lambda pair: (-pair[0], preference(pair[1])))
        del best[_MAX_CANDIDATES:]
    named = [source for count, source in best if count or preference(source)[0] < 2]
    return sorted(named or [best[0][1]], key=preference)
