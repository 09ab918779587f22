"""The little that the class's reports need of each grade, so that a class need not fit in memory."""

from dataclasses import dataclass, replace

from gradekit.classroom.adjustments import Adjustment
from gradekit.classroom.platform import Difference
from gradekit.classroom.reports.failings import Failing, failings_of
from gradekit.classroom.reports.text import number
from gradekit.classroom.roster import Student, Submission
from gradekit.classroom.scheme import Scheme
from gradekit.grading.results import final_score
from gradekit.model.grade import Grade
from gradekit.model.late import Penalty


@dataclass(frozen=True, slots=True)
class Row:
    submission: Submission
    total: float | None  # None after a fault in the grader
    adjustment: Adjustment
    penalty: Penalty
    scores: tuple[float | None, ...] = ()  # one for each task, None if it is not marked; empty after a fault
    mistakes: tuple[tuple[str, str], ...] = ()  # task and diagnosis
    failings: tuple[Failing, ...] = ()
    unmarked: tuple[str, ...] = ()  # the written tasks that wait for staff
    file: str = ""
    problem: str = ""  # why the checks did not grade it
    is_corrected: bool = False  # whether a copy by staff was graded
    difference: Difference | None = None  # from Gradescope's score

    @property
    def student(self) -> Student:
        return self.submission.student

    @property
    def late(self) -> bool:
        return self.submission.marked_late or self.penalty.percent > 0

    @property
    def is_graded(self) -> bool:
        """By the checks or by hand."""
        return self.total is not None and (not self.problem or self.adjustment.is_by_hand)

    @property
    def is_awaited(self) -> bool:
        return self.submission.is_absent and bool(self.adjustment.extension) and not self.is_graded

    @property
    def diagnoses(self) -> list[str]:
        return [f"{task}: {diagnosis}" for task, diagnosis in self.mistakes]

    @property
    def notes(self) -> list[str]:
        return list(filter(None, (self.problem, *self.remarks)))

    @property
    def remarks(self) -> tuple[str, ...]:
        adjustment, remarks = self.adjustment, list(self.submission.remarks)
        if self.is_corrected:
            remarks.append("A corrected copy was graded.")
        if adjustment.extension:
            remarks.append(f"Extension {adjustment.extension_in_words}.")
        remarks += [f"{task} is set to {number(score)}." for task, score in adjustment.scores]
        if adjustment.total is not None:
            remarks.append("The total is set by hand.")
        if self.unmarked:
            remarks.append(f"To mark: {', '.join(self.unmarked)}.")
        if self.difference:
            said = f"Gradescope gave {number(self.difference.theirs)}; likely cause: {self.difference.cause}."
            remarks.append(f"{said} Kept out of canvas.csv." if self.difference.withheld else said)
        return tuple(remarks)


def row_of(
    scheme: Scheme, submission: Submission, grade: Grade, penalty: Penalty, adjustment: Adjustment
) -> Row:
    """`grade` is what the checks gave."""
    row = Row(submission, adjustment.total, adjustment, penalty)
    if grade.fault:
        return replace(row, problem=f"The grader failed: {grade.fault.strip()[-500:]}")
    marked = adjustment.marked(scheme, grade)
    by_task = marked.by_task()
    blank = tuple(task for task in scheme.manual if task not in dict(adjustment.scores))
    return replace(
        row,
        total=final_score(marked, penalty, adjustment.points) if row.total is None else row.total,
        scores=tuple(None if task in blank else by_task.get(task, (0, 0))[0] for task in scheme.worth),
        mistakes=tuple(
            dict.fromkeys((check.task, check.diagnosis) for check in grade.checks if check.diagnosis)
        ),
        failings=tuple(failings_of(grade, scheme.extra_credit)),
        unmarked=blank if submission.files and row.total is None else (),
        file=grade.file,
        problem=grade.refusal,
    )
