"""Slips of the keyboard that would spoil a gradebook. Each stops the run."""

from collections.abc import Sequence
from pathlib import Path

from gradekit.classroom.adjustments import Adjustment
from gradekit.classroom.batch.output import STATE, names_written
from gradekit.classroom.reports.rows import Row, Scheme
from gradekit.classroom.reports.text import number, one_line
from gradekit.classroom.roster import Submission
from gradekit.model.errors import UsageError

_LARGEST_BONUS = 0.25  # of the assignment's points, on top of all that can be earned


def check_apart(submissions: Path, out: Path) -> None:
    source, target = submissions.resolve(), out.resolve()
    if source == target or any(source.is_relative_to(target / name) for name in ("students", STATE)):
        raise UsageError(f"{out}: the reports would mix with the submissions. Choose another output folder.")
    if target.is_relative_to(source) and target.is_dir() and not (target / STATE).is_dir():
        held = [each for each in target.iterdir() if each.name != "adjustments.csv" and each.name[0] != "."]
        if held:
            raise UsageError(
                f"{out}: may be a student's folder. Choose an empty output folder, or a new one."
            )


def check_same_class(submissions: Sequence[Submission], path: Path, out: Path) -> None:
    before = {name.split("/")[1] for name in names_written(out, "class") if name.startswith("students/")}
    dropped = before - {each.folder for each in submissions}
    if len(dropped) > len(before) / 2:
        raise UsageError(
            f"{out} holds a class of {len(before)}, and {path} would drop {len(dropped)} of them, so nothing "
            "was written. Check the path, or choose another output folder. To replace the class, "
            "use REPLACE=yes (--replace)."
        )


def check_adjustment(scheme: Scheme, row: Row, adjustment: Adjustment, sheet: Path | None) -> None:
    most = sum(scheme.worth.values())
    if row.total is not None and row.total > most + _LARGEST_BONUS * scheme.out_of:
        raise UsageError(
            f"{sheet}: row {' and row '.join(map(str, adjustment.rows))}: {adjustment.points:+g} points "
            f"would give {one_line(row.student.id)} a total of {number(row.total)}, far above the maximum of "
            f"{number(most)}. Points are added to the score; they do not replace it."
        )
