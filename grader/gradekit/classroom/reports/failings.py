"""How one student fails each task, in terms that can be compared across a class."""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from gradekit.classroom.reports.review import CheckReview, review
from gradekit.model.grade import Grade

Kind = Literal["not attempted", "known mistake", "crash", "wrong answers", "alike"]

# The words of these errors are mostly names that the student or the case chose.
_BY_KIND_ALONE = ("KeyError", "NameError", "UnboundLocalError", "SyntaxError", "IndentationError")


@dataclass(frozen=True, slots=True)
class Failing:
    """It rests on the task's public checks if any of those failed, and so then tells nothing hidden."""

    task: str
    kind: Kind
    title: str  # completes "14 students ..."
    answers: str  # a digest of the wrong ones
    advice: tuple[str, ...]
    check: str  # the number of the first that failed

    @property
    def group(self) -> str:
        """An id that is the same for everyone who fails in just this way, in this run and the next."""
        likeness = self.answers if self.kind == "wrong answers" else self.title
        if self.kind == "alike":
            likeness = _without_numbers("".join(self.advice[:1]))
        return f"{self.task}-{hashlib.sha256(ascii([self.kind, likeness]).encode()).hexdigest()[:6]}".lower()


def failings_of(grade: Grade, extra_credit: Collection[str]) -> list[Failing]:
    found = []
    for task in [] if grade.refusal else review(grade, extra_credit):
        failed = [check for check in task.checks if check.mark in ("failed", "not started", "not earned")]
        if failed:
            found.append(_failing(task.id, [each for each in failed if not each.result.hidden] or failed))
    return found


def _failing(task: str, checks: Sequence[CheckReview]) -> Failing:
    first = checks[0]
    kind: Kind
    if first.explanation.says_unwritten:
        kind, title = "not attempted", "did not attempt it"
    elif first.result.diagnosis:
        kind, title = "known mistake", first.result.diagnosis
    elif error := first.result.crash:
        name = error.partition(":")[0]
        kind, title = (
            "crash",
            f"stopped with: {name if name in _BY_KIND_ALONE else _without_numbers(error)[:120]}",
        )
    elif first.result.answers:
        kind, title = "wrong answers", "gave the same wrong answers"
    else:
        kind, title = "alike", "had no time left for it"
    answers = " ".join(check.result.answers for check in checks)
    advice = tuple(sorted(first.explanation.advice, key=lambda line: not line.startswith("Pattern")))
    return Failing(task, kind, title, answers, advice, first.result.number)


def _without_numbers(text: str) -> str:
    return re.sub(r"\b(all )?\d+(\.\d+)?\b", "N", text)
