"""Building the zips, if the assignment is fit to release."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.catalogue import mistakes_of
from gradekit.authoring.judges import judge_for
from gradekit.authoring.seed import PUBLISHED, with_secret_seed
from gradekit.bundles.contents import Files, autograder_files, student_files
from gradekit.bundles.rehearsal import rehearse_autograder_zip, rehearse_student_zip
from gradekit.grading.judge import Judge
from gradekit.isolation.files import write_atomically
from gradekit.model.authored import Authored
from gradekit.model.calls import FUNCTION
from gradekit.model.errors import UsageError
from gradekit.model.plan import Plan
from gradekit.model.wire import records_in


def build_dist(assignment: Assignment, out: Path, say: Callable[[str], None] = print) -> list[Path]:
    mistakes_of(assignment)  # none may be out of date
    if (seed := assignment.course().seed) in PUBLISHED:
        assignment = replace(assignment, config=with_secret_seed(assignment.config, seed))
        say(
            f"The seed was a published one, so a secret seed was drawn and saved in {assignment.config}. "
            "Keep that file from students, and grade with it."
        )
    with judge_for(assignment) as judge:
        solution = judge.plan.solution
        full_marks = _require(judge, "solution", solution, "passed")
        _require(judge, "starter", assignment.starter(), "failed")
        if names := _carried_in_public(judge.plan):
            say(f"Public checks use these names of yours, so students can read them: {', '.join(names)}.")
        student = zipped(student_files(assignment, judge))
        autograder = zipped(autograder_files(assignment, judge))
    rehearse_student_zip(student, solution)
    rehearse_autograder_zip(autograder, solution, full_marks)
    zips = {out / "student.zip": student, out / "autograder.zip": autograder}
    for path, data in zips.items():
        write_atomically(path, data)
    return list(zips)


def _carried_in_public(plan: Plan) -> list[str]:
    names: set[str] = set()
    for case in (
        case for task in plan.tasks for check in task.checks if check.in_kit for case in check.cases
    ):
        if isinstance(case.expectation, Authored):
            names.update(case.expectation.names)
        names.update(*(each.fields[3] for each in records_in(case.call.values) if each.kind == FUNCTION))
    return sorted(names)


def _require(judge: Judge, name: str, source: str, status: str) -> float:
    grade = judge.grade_text(source)
    if grade.fault:
        raise UsageError(f"nothing was built, because the grader failed on the {name}:\n{grade.fault}")
    for check in grade.checks:
        if check.status != status:
            raise UsageError(
                f"nothing was built, because the {name} {check.status} check {check.number} of {check.task}"
                + f"\n{check.output}".rstrip()
            )
    return grade.score


def zipped(files: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            info = zipfile.ZipInfo(path)
            info.external_attr = (0o100755 if path in ("setup.sh", "run_autograder") else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
