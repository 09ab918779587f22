"""Building the zips, if the assignment is fit to release."""

import io
import zipfile
from pathlib import Path

from gradekit.authoring.assignment import Assignment
from gradekit.bundles.contents import Files, autograder_files, starter, student_files
from gradekit.errors import UsageError
from gradekit.files import write_atomically
from gradekit.judging.grader import Grader


def build_dist(assignment: Assignment, out: Path) -> list[Path]:
    with Grader(assignment) as grader:
        _require(grader, "solution", grader.plan.solution, "passed")
        _require(grader, "starter", starter(assignment), "failed")
        zips = {
            out / "student.zip": student_files(assignment, grader),
            out / "autograder.zip": autograder_files(assignment, grader),
        }
    for path, files in zips.items():
        write_atomically(path, _zipped(files))
    return list(zips)


def _require(grader: Grader, name: str, source: str, status: str) -> None:
    grade = grader.grade_text(source)
    if grade.fault:
        raise UsageError(f"nothing was built, because the grader failed on the {name}:\n{grade.fault}")
    for check in grade.checks:
        if check.status != status:
            raise UsageError(
                f"nothing was built, because the {name} {check.status} check {check.number} of {check.task}"
                + f"\n{check.output}".rstrip()
            )


def _zipped(files: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            info = zipfile.ZipInfo(path)
            info.external_attr = (0o100755 if path in ("setup.sh", "run_autograder") else 0o100644) << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
