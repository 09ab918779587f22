"""The copies of students' work that staff have corrected, in OUT/corrected. Each is graded in its place."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from gradekit.classroom.batch.store import KeptClass
from gradekit.classroom.batch.uploads import Uploads
from gradekit.classroom.directory import Directory
from gradekit.classroom.roster import Submission
from gradekit.grading.upload import code_files, files_at
from gradekit.grading.walking import is_clutter
from gradekit.model.errors import Refusal, UsageError

CORRECTED = "corrected"


@dataclass(frozen=True)
class Corrections:
    by_id: Mapping[str, Submission] = field(default_factory=dict)  # with the files to grade
    record: Mapping[str, Sequence[str]] = field(default_factory=dict)  # as `KeptClass.corrected`
    notices: Sequence[str] = ()


def row_named(rows: Sequence[Submission], label: str, where: Path) -> Submission:
    """By its folder, or by whatever the adjustments could call its student."""
    try:
        found = [row for row in rows if row.folder == label]
        student = found[0].student if found else Directory(row.student for row in rows).find(label)
    except ValueError as error:
        raise UsageError(f"{where}: {error}") from None
    if student is None:
        raise UsageError(f"{where}: no student in this class has the id, email or SIS id {label!r}")
    return next(row for row in rows if row.student == student)


def read_corrections(
    out: Path, rows: Sequence[Submission], before: KeptClass, uploads: Uploads
) -> Corrections:
    """A copy corrects the upload that staff could see when they last edited it, and no later one."""
    last_seen = {row.student.id: row.upload for row in before.rows}
    by_id: dict[str, Submission] = {}
    record: dict[str, Sequence[str]] = {}
    notices = []
    for path in sorted((out / CORRECTED).glob("*")):
        if is_clutter(path.name) or not (files := files_at(path)):
            continue
        row = row_named(
            rows, path.name if path.is_dir() else re.sub(r"\.(py|ipynb|zip)$", "", path.name), path
        )
        if (who := row.student.id) in record:
            raise UsageError(f"{path}: this student has another corrected copy; keep one")
        copy = uploads.keep(files)
        is_unchanged = who in before.corrected and before.corrected[who][0] == copy
        record[who] = before.corrected[who] if is_unchanged else [copy, last_seen.get(who, row.upload)]
        if record[who][1] == row.upload:
            by_id[who] = replace(row, files=tuple(files), upload=copy, problem="")
        else:
            notices.append(
                f"{path} is not graded, because that student has handed in again since. "
                "Delete it, or edit it to have it count."
            )
    return Corrections(by_id, record, notices)


def start_correction(out: Path, row: Submission) -> list[Path]:
    """Copy the code of this upload to where staff can edit it."""
    folder = out / CORRECTED / row.folder
    if folder.exists():
        raise UsageError(f"{folder} is there already. Edit it, or delete it to start again.")
    try:
        contents = code_files(row.files)
    except Refusal as refusal:
        raise UsageError(f"{refusal} Put the files to grade in {folder} yourself.") from None
    paths = []
    for name, data in contents.items():
        # A student chose the name, so nothing of it may lead elsewhere. What was in a zip comes out of it.
        parts = [re.sub(r"\.zip$|[^\w .()+-]|^\.+", "_", part)[-100:] for part in PurePosixPath(name).parts]
        paths.append(folder.joinpath(*parts))
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        paths[-1].write_bytes(data)
    return paths
