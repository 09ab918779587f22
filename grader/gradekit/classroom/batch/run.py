"""The two things that staff ask for: grade one submission, and grade a class."""

from pathlib import Path
from typing import Any

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.judges import judge_for
from gradekit.classroom.batch.options import Options
from gradekit.classroom.batch.output import open_output
from gradekit.classroom.reports.pages import feedback_page
from gradekit.classroom.reports.terminal import print_grade, print_interrupted
from gradekit.classroom.scheme import scheme_of
from gradekit.grading.results import results_json
from gradekit.grading.upload import files_at
from gradekit.model.errors import UsageError


def grade_one(assignment: Assignment, submission: Path, out: Path, *, release: bool = False) -> None:
    """Grade one file, folder or zip into `out`/results.json and feedback.html."""
    scheme = scheme_of(assignment)
    try:
        files = files_at(submission)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    with open_output(out, "one") as output:
        output.claim(["results.json", "feedback.html"])
        with judge_for(assignment) as judge:
            grade = judge.grade(files)
        output.write("results.json", results_json(grade))
        output.write("feedback.html", feedback_page(scheme, grade, release=release))
        output.settle()
    print_grade(scheme, grade, out, output.rescued)
    if grade.fault:
        raise UsageError(f"The grader failed, so this is not a grade: {grade.fault.strip().splitlines()[-1]}")


def grade_class(assignment: Assignment, submissions: Path, out: Path, **options: Any) -> None:
    """Grade a folder of students, or a platform's export, into a gradebook and reports in `out`."""
    from gradekit.classroom.batch.whole_class import run_class  # grade_one starts sooner without it

    try:
        run_class(assignment, submissions, out, Options(**options))
    except KeyboardInterrupt:
        print_interrupted()
        raise
