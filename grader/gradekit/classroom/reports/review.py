"""A grade as its student should read it: each task's standing, its advice, and its checks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from gradekit.classroom.reports.explanation import Explanation, explanation_of
from gradekit.model.grade import CheckResult, Grade, Status

Mark = Status | Literal["returned", "not earned", "not started", "marked", "not marked"]
Standing = Literal["to fix", "not started", "not judged", "extra credit", "passed", "marked by staff"]


@dataclass(frozen=True)
class CheckReview:
    result: CheckResult
    mark: Mark
    score: float  # with any points that were returned
    explanation: Explanation


@dataclass(frozen=True)
class TaskReview:
    id: str
    standing: Standing
    checks: tuple[CheckReview, ...]

    @property
    def score(self) -> float:
        return sum(check.score for check in self.checks)

    @property
    def max_score(self) -> float:
        return sum(check.result.max_score for check in self.checks)

    @property
    def failures(self) -> list[CheckReview]:
        return [check for check in self.checks if check.mark == "failed"]

    @property
    def lost(self) -> float:
        """A check that was not judged has lost nothing yet."""
        if any(check.mark == "marked" for check in self.checks):
            return max(self.max_score - self.score, 0)
        return sum(check.result.max_score for check in self.checks if check.mark in ("failed", "not started"))

    @property
    def advice(self) -> dict[str, list[str]]:
        """Each hint and then each pattern, once, with the numbers of the checks that gave it."""
        numbers: dict[str, list[str]] = {}
        for check in self.checks:
            for line in dict.fromkeys(check.explanation.advice):
                numbers.setdefault(line, []).append(check.result.number)
        return {line: numbers[line] for line in sorted(numbers, key=lambda line: line.partition(":")[0])}


def review(grade: Grade, extra_credit: Collection[str]) -> list[TaskReview]:
    """In the handout's order, which is also the order to fix them in: later tasks build on earlier ones."""
    return [
        _task(task, [check for check in grade.checks if check.task == task], task in extra_credit)
        for task in grade.by_task()
    ]


def _task(task: str, results: Sequence[CheckResult], is_extra: bool) -> TaskReview:
    returns = {row.returns_points_of: row for row in results if row.returns_points_of}
    first = explanation_of(results[0].output)
    failure: Mark = "failed"
    if is_extra:
        failure = "not earned"
    elif first.says_unwritten and not any(each.score for each in results if not each.is_staff_mark):
        failure = "not started"
    checks = tuple(
        _check(result, returns.get(result.number), failure)
        for result in results
        if not result.returns_points_of
    )
    if results[-1].is_staff_mark:
        return TaskReview(task, "marked by staff", checks)
    return TaskReview(task, "extra credit" if is_extra else _standing(checks), checks)


def _check(result: CheckResult, returned: CheckResult | None, failure: Mark) -> CheckReview:
    if returned:  # the cause lay in another task, so this check's own failure and advice would mislead
        return CheckReview(result, "returned", returned.score, explanation_of(returned.output))
    mark = failure if result.status == "failed" else result.status
    if result.is_staff_mark:
        mark = "marked" if result.status == "passed" else "not marked"
    explanation = Explanation() if mark == "fault" else explanation_of(result.output)
    return CheckReview(result, mark, result.score, explanation)


def _standing(checks: Sequence[CheckReview]) -> Standing:
    marks = {check.mark for check in checks}
    if "failed" in marks:
        return "to fix"
    if "not started" in marks:
        return "not started"
    return "not judged" if marks & {"pending", "fault"} else "passed"
