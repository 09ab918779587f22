"""Grades and rows made up for the reports' tests."""

from gradekit.classroom.adjustments import Adjustment
from gradekit.classroom.reports.rows import row_of
from gradekit.classroom.roster import Student, Submission
from gradekit.classroom.scheme import Scheme
from gradekit.model.grade import CheckResult, Grade
from gradekit.model.late import Penalty

SCHEME = Scheme("Sample assignment", {"first": 4, "second": 6}, frozenset())


def check(task, score, max_score, hidden=False, **details):
    status = "passed" if score >= max_score else "failed"
    return CheckResult(task, "1.1.1", "Sample check", hidden, score, max_score, status, **details)


def row(student: Student, first=4, second=6, diagnosis="", comment="", adjustment=0, **details):
    grade = Grade((check("first", first, 4, diagnosis=diagnosis), check("second", second, 6)), **details)
    return row_of(
        SCHEME,
        Submission(student, "entry", folder=student.id),
        grade,
        Penalty(),
        Adjustment(adjustment, comment),
    )
