"""How the class did as a whole."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gradekit.classroom.reports.rows import Row
from gradekit.classroom.reports.text import number
from gradekit.classroom.scheme import Scheme, has_all

_BINS = 10


@dataclass(frozen=True)
class TaskSummary:
    task: str
    students: int  # who have a score for it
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


def summarize(scheme: Scheme, rows: Sequence[Row]) -> Summary:
    graded = [row for row in rows if row.is_graded]
    totals = [row.total or 0 for row in graded]

    width = scheme.out_of / _BINS
    counts = Counter(max(0, min(int(round(total, 2) / width + 1e-9), _BINS)) for total in totals)
    bins = tuple((number(n * width, 1) + ("+" if n == _BINS else ""), counts[n]) for n in range(_BINS + 1))

    tasks = []
    for index, (task, worth) in enumerate(scheme.worth.items()):
        # A total that was given by hand says nothing about the tasks.
        judged = (
            row for row in graded if row.scores and (not row.problem or task in dict(row.adjustment.scores))
        )
        scores = [score for row in judged if (score := row.scores[index]) is not None]
        passed = sum(has_all(score, worth) for score in scores)
        some = sum(score > 0 for score in scores)
        tasks.append(TaskSummary(task, len(scores), passed, some - passed, statistics.fmean(scores or [0])))

    mean, median = (statistics.fmean(totals), statistics.median(totals)) if totals else (None, None)
    return Summary(len(graded), mean, median, bins, tuple(tasks))
