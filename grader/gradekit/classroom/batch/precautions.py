"""Slips of the keyboard that would spoil a gradebook. Each stops the run."""

from collections.abc import Sequence
from pathlib import Path

from gradekit.classroom.batch.options import Options
from gradekit.classroom.batch.output import STATE, names_written
from gradekit.classroom.batch.store import KeptClass
from gradekit.classroom.reports.rows import Row
from gradekit.classroom.reports.text import number, one_line
from gradekit.classroom.roster import FOLDER, Submission
from gradekit.classroom.scheme import Scheme
from gradekit.model.errors import UsageError

_LARGEST_BONUS = 0.25  # of the assignment's points, on top of all that can be earned


def check_options(options: Options) -> None:
    if options.jobs is not None and options.jobs < 1:
        raise UsageError(f"the number of jobs must be at least 1, not {options.jobs}")
    if options.add and options.replace_class:
        raise UsageError("a download can be added to the class or replace it, but not both")


def check_apart(submissions: Path, out: Path) -> None:
    source, target = submissions.resolve(), out.resolve()
    if source == target or any(
        source.is_relative_to(target / name) for name in ("students", "staff", "similar", STATE)
    ):
        raise UsageError(f"{out}: the reports would mix with the submissions. Choose another output folder.")
    if target.is_relative_to(source) and target.is_dir() and not (target / STATE).is_dir():
        held = [
            each
            for each in target.iterdir()
            if each.name not in ("adjustments.csv", "roster.csv") and each.name[0] != "."
        ]
        if held:
            raise UsageError(
                f"{out}: may be a student's folder. Choose an empty output folder, or a new one."
            )


def check_same_class(submissions: Sequence[Submission], kept: KeptClass, path: Path, out: Path) -> None:
    """Those who were added, or are only on the roster, stay whatever the download holds."""
    before = {name.split("/")[1] for name in names_written(out, "class") if name.startswith("students/")}
    if kept.handed_in:
        before = {each.folder for each in kept.handed_in if not each.is_added}
    dropped = before - {each.folder for each in submissions}
    if len(dropped) > len(before) / 2:
        raise UsageError(
            f"{out} holds a class of {len(before)}, and {path} would drop {len(dropped)} of them, so nothing "
            "was written. Check the path, or choose another output folder. To add these students to the "
            "class, use ADD=yes (--add). To replace the class, use REPLACE=yes (--replace)."
        )


def check_addition(earlier: Sequence[Submission], kind: str, path: Path, out: Path) -> None:
    if not earlier:
        raise UsageError(
            f"{out} holds no class to add to. Grade the first download there, and then add this one."
        )
    if kind not in (FOLDER, earlier[0].source):
        raise UsageError(
            f"{path} is a {kind}, and the class in {out} came from a {earlier[0].source}, whose ids are "
            "other "
            "ones. Put the files in a folder, each named by its student's id or email, and add that."
        )


def check_adjustment(scheme: Scheme, row: Row, sheet: Path | None) -> None:
    most, adjustment = sum(scheme.worth.values()), row.adjustment
    if row.total is not None and row.total > most + _LARGEST_BONUS * scheme.out_of:
        cause = f"{adjustment.points:+g} points" if adjustment.points else "that"
        advice = " Points are added to the score; to replace it, use set_total." if adjustment.points else ""
        raise UsageError(
            f"{sheet}: row {' and row '.join(map(str, adjustment.rows))}: {cause} would give "
            f"{one_line(row.student.id)} a total of {number(row.total)}, far above the maximum of "
            f"{number(most)}.{advice}"
        )
