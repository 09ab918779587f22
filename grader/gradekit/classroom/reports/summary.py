"""How the class did as a whole."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gradekit.classroom.reports.rows import Row, Scheme
from gradekit.classroom.reports.text import number

_BINS = 10
_ROUNDING = 1e-3  # a task's points are shared among its checks, and each share is rounded


@dataclass(frozen=True)
class TaskSummary:
    task: str
    passed: int  # students with all of its points
    partly: int
    mean: float


@dataclass(frozen=True)
class Summary:
    """Of the students whose work was graded: a missing upload says nothing about what to reteach."""

    graded: int
    mean: float | None
    median: float | None
    bins: tuple[tuple[str, int], ...]
    tasks: tuple[TaskSummary, ...]
    mistakes: tuple[tuple[str, str, list[Row]], ...]  # task, diagnosis and who; the commonest first


def has_all(score: float, worth: float) -> bool:
    return score >= worth - _ROUNDING


def summarize(scheme: Scheme, rows: Sequence[Row]) -> Summary:
    graded = [row for row in rows if not row.problem]
    totals = [row.total or 0 for row in graded]

    width = scheme.out_of / _BINS
    counts = Counter(max(0, min(int((total + _ROUNDING) / width), _BINS)) for total in totals)
    bins = tuple((number(n * width, 1) + ("+" if n == _BINS else ""), counts[n]) for n in range(_BINS + 1))

    tasks = []
    for index, (task, worth) in enumerate(scheme.worth.items()):
        scores = [row.scores[index] for row in graded]
        passed = sum(has_all(score, worth) for score in scores)
        some = sum(score > 0 for score in scores)
        tasks.append(TaskSummary(task, passed, some - passed, statistics.fmean(scores or [0])))

    who: dict[tuple[str, str], list[Row]] = {}
    for row in graded:
        for mistake in row.mistakes:
            who.setdefault(mistake, []).append(row)
    mistakes = tuple((*mistake, who[mistake]) for mistake in sorted(who, key=lambda each: -len(who[each])))

    mean, median = (statistics.fmean(totals), statistics.median(totals)) if totals else (None, None)
    return Summary(len(graded), mean, median, bins, tuple(tasks), mistakes)
