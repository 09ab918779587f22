"""The ways to run a file's top-level code. A check passes if it passes under any of them.

The first is quick, and leaves out what looks like scratch work. The last two are what Python itself does,
so no guess about scratch work can lower a score.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from gradekit.runtime.program.loader import Reading
from gradekit.runtime.program.repair import Problem
from gradekit.runtime.program.survey import Outline

T = TypeVar("T")

NEEDED = "needed"  # the statements that the function seems to need
TIDY = "tidy"  # every statement that is quick, and none may spoil a definition
IMPORTED = "imported"  # as `import submission` runs it
SCRIPT = "script"  # as `python submission.py` and a notebook run it


class Readings:
    """Of one submission. It remembers which statements never finish, and which way suits each function."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._stopped: dict[str, dict[int, Problem]] = {kind: {} for kind in (NEEDED, TIDY, IMPORTED, SCRIPT)}
        self._slow: set[int] = set()  # stopped while hurried; where one is needed, it gets its full time
        self._preferred: dict[str, str] = {}

    def best(
        self, function: str, attempt: Callable[[str, bool], T | None], shortfall: Callable[[T], int]
    ) -> T:
        """Attempt until one has no shortfall. `attempt(kind, is_first)` may decline all but the first."""
        first = self._preferred.get(function, NEEDED)
        best = attempt(first, True)
        assert best is not None
        for kind in self._kinds(function):
            if not shortfall(best):
                break
            result = attempt(kind, False) if kind != first else None
            if result is not None and shortfall(result) < shortfall(best):
                best, self._preferred[function] = result, kind
        return best

    def reading(self, kind: str, function: str) -> Reading:
        outline, stopped = self._outline, self._stopped[kind]
        if kind in (IMPORTED, SCRIPT):
            return Reading(skip=[*self._stopped[IMPORTED], *stopped], as_script=kind == SCRIPT)
        unsure = sorted(set(outline.optional) - set(outline.needed[function]))
        scratch = self._scratch(function) if kind == NEEDED else []
        skip = [*outline.late_stubs, *scratch, *stopped, *self._slow.intersection(unsure)]
        return Reading(skip=skip, hurried=unsure, tidy=True)

    def stop(self, kind: str, function: str, index: int, problem: Problem) -> None:
        """Pass over this statement from now on."""
        if index in self.reading(kind, function).hurried:
            self._slow.add(index)
        else:
            self._stopped[kind][index] = problem

    def stopped(self, kind: str) -> list[Problem]:
        return list(self._stopped[kind].values())

    def _scratch(self, function: str) -> Sequence[int]:
        outline = self._outline
        wanted = {*outline.needed.get(function, ()), *outline.doubtful.get(function, ())}
        return sorted(set(outline.optional) - wanted)

    def _kinds(self, function: str) -> Iterator[str]:
        """Those that can differ from the ones before them."""
        yield NEEDED
        if self._scratch(function):
            yield TIDY
        if self._outline.can_be_tidied or self._slow or self._stopped[NEEDED]:
            yield IMPORTED
        if self._outline.asks_its_name:
            yield SCRIPT
