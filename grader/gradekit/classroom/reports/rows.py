"""The little that the class's reports need of each grade, so that a class need not fit in memory."""

from collections.abc import Mapping
from dataclasses import dataclass

from gradekit.authoring.assignment import Assignment
from gradekit.classroom.platform import Difference
from gradekit.classroom.reports.text import number
from gradekit.classroom.roster import Student, Submission
from gradekit.grading.results import final_score
from gradekit.model.grade import Grade
from gradekit.model.late import Penalty


@dataclass(frozen=True)
class Scheme:
    """What there is to earn. Nothing here depends on a student."""

    title: str
    worth: Mapping[str, float]  # by task, in the handout's order, without the dropped ones
    extra_credit: frozenset[str]

    @property
    def out_of(self) -> float:
        return sum(points for task, points in self.worth.items() if task not in self.extra_credit)


@dataclass(frozen=True, slots=True)
class Row:
    submission: Submission
    total: float | None  # None after a fault in the grader
    scores: tuple[float, ...] = ()  # one for each task of the scheme, or none after a fault
    mistakes: tuple[tuple[str, str], ...] = ()  # task and diagnosis
    late_percent: float = 0
    adjustment: float = 0
    comment: str = ""
    file: str = ""
    problem: str = ""  # why it was not graded
    difference: Difference | None = None  # from Gradescope's score

    @property
    def student(self) -> Student:
        return self.submission.student

    @property
    def late(self) -> bool:
        return self.submission.marked_late or self.late_percent > 0

    @property
    def diagnoses(self) -> list[str]:
        return [f"{task}: {diagnosis}" for task, diagnosis in self.mistakes]

    @property
    def notes(self) -> list[str]:
        return list(filter(None, (self.problem, *self.remarks)))

    @property
    def remarks(self) -> tuple[str, ...]:
        if self.difference is None:
            return self.submission.remarks
        said = f"Gradescope gave {number(self.difference.theirs)}; likely cause: {self.difference.cause}."
        return (
            *self.submission.remarks,
            f"{said} Kept out of canvas.csv." if self.difference.withheld else said,
        )


def scheme_of(assignment: Assignment) -> Scheme:
    course = assignment.course()
    worth = {task.id: course.worth(task.id) for task in assignment.tasks if course.worth(task.id)}
    return Scheme(course.title, worth, frozenset(course.extra_credit))


def row_of(
    scheme: Scheme, submission: Submission, grade: Grade, penalty: Penalty, adjustment: float, comment: str
) -> Row:
    if grade.fault:
        return Row(submission, None, problem=f"The grader failed: {grade.fault.strip()[-500:]}")
    by_task = grade.by_task()
    return Row(
        submission,
        final_score(grade, penalty, adjustment),
        tuple(by_task.get(task, (0, 0))[0] for task in scheme.worth),
        tuple(dict.fromkeys((check.task, check.diagnosis) for check in grade.checks if check.diagnosis)),
        penalty.percent,
        adjustment,
        comment,
        grade.file,
        grade.refusal,
    )
