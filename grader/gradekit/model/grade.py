"""What grading one submission comes to."""

from dataclasses import dataclass, replace
from typing import Literal

# "pending" has not run yet. "fault" is the grader's own failure, and says nothing about the student.
Status = Literal["passed", "failed", "pending", "fault"]

RETURNED_POINTS = "Returned points"  # the title of a hidden row that gives a public check's points back
STAFF_MARK = "Marked by course staff"  # and that of one by which staff set a task's score


@dataclass(frozen=True)
class CheckResult:
    task: str
    number: str  # part, task and check, such as "4.1.2"
    title: str
    hidden: bool  # if so, nothing of this result may reach the student before grades are published
    score: float
    max_score: float  # 0 for extra credit and for returned points, which come on top
    status: Status
    output: str = ""  # plain text, which may quote the student
    diagnosis: str = ""  # the known mistake that it matches, such as "left out co-parents"
    crash: str = ""  # the error in its first failing case
    answers: str = ""  # a digest of how each case fared, if any failed. Equal wrong answers give equal ones

    @property
    def is_staff_mark(self) -> bool:
        return self.title == STAFF_MARK and self.number == "staff"

    @property
    def returns_points_of(self) -> str:
        """The number of the public check whose points this row gives back, if it is such a row."""
        return self.number.rpartition(".")[0] if self.title == RETURNED_POINTS and not self.max_score else ""


@dataclass(frozen=True)
class Grade:
    checks: tuple[CheckResult, ...]
    file: str = ""  # the file that was graded, within the upload
    notes: tuple[str, ...] = ()  # for the student; none depends on a hidden check
    refusal: str = ""  # why nothing in the upload could be graded
    fault: str = ""  # what went wrong in the grader; while this is set, the score is not a grade

    @property
    def score(self) -> float:
        return round(sum(check.score for check in self.checks), 4)

    @property
    def max_score(self) -> float:
        return round(sum(check.max_score for check in self.checks), 4)

    def public_part(self) -> "Grade":
        """With everything hidden taken out."""
        checks = tuple(check for check in self.checks if not check.hidden)
        fault_shows = not checks or any(check.status == "fault" for check in checks)
        return replace(self, checks=checks, fault=self.fault if fault_shows else "")

    def by_task(self) -> dict[str, tuple[float, float]]:
        """Each task's score and maximum, in the handout's order."""
        totals: dict[str, tuple[float, float]] = {}
        for check in self.checks:
            score, maximum = totals.get(check.task, (0, 0))
            totals[check.task] = round(score + check.score, 4), round(maximum + check.max_score, 4)
        return totals
