"""The TA's own sheet of extensions, manual points and comments. It is only ever read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from functools import partial
from pathlib import Path
from typing import TypeVar

from gradekit.classroom.roster import Student, Submission
from gradekit.classroom.spreadsheet import number_in, read_sheet, time_in, yes_or_no
from gradekit.model.errors import UsageError
from gradekit.model.late import LatePolicy, Penalty

T = TypeVar("T")

# Each column, with its other names. Case, spaces and punctuation do not count.
_WHO = {
    "id": ("student id", "user id", "canvas id"),
    "sis_id": ("sid", "sis user id"),
    "email": ("email address", "student email"),
    "student": (),
}
_WHAT = {
    "points": ("adjustment", "manual points", "extra points", "bonus", "points adjustment"),
    "extension_days": ("days", "extra days"),
    "extension_hours": ("hours", "extra hours"),
    "extension": (),
    "due": ("due date", "deadline", "new due date", "new deadline", "extended to"),
    "submitted": ("submitted at", "submission time"),
    "comment": ("comments",),
    "accept_lower": (),
}
_EXTENSIONS = ("extension_days", "extension_hours", "extension", "due")


@dataclass(frozen=True)
class Adjustment:
    points: float = 0
    comment: str = ""
    extension: timedelta | datetime | None = None  # more time, or a new deadline
    submitted: datetime | None = None
    accept_lower: bool = False  # whether a total below Gradescope's may be uploaded
    rows: tuple[int, ...] = field(default=(), compare=False)  # those that give points

    def penalty(self, policy: LatePolicy, submission: Submission) -> Penalty:
        submitted = self.submitted or submission.submitted
        if policy.due is None or submitted is None:
            return Penalty()
        if isinstance(self.extension, datetime):
            return policy.penalty(submitted, self.extension)
        return policy.penalty(submitted, policy.due + (self.extension or timedelta()))


@dataclass(frozen=True)
class Adjustments:
    by_id: Mapping[str, Adjustment] = field(default_factory=dict)
    unused_columns: tuple[str, ...] = ()

    def of(self, student: Student) -> Adjustment:
        return self.by_id.get(student.id, Adjustment())


def read_adjustments(path: Path, students: Sequence[Student], due: datetime | None = None) -> Adjustments:
    try:
        return _adjustments(path, students, due)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def lateness_notices(
    policy: LatePolicy, submissions: Sequence[Submission], adjustments: Adjustments
) -> list[str]:
    """What keeps the late policy, or an extension, from having its effect."""
    if not policy.percent_per_day:
        if any(each.extension for each in adjustments.by_id.values()):
            return ["The extensions change nothing, because the late policy in course.toml is off."]
        return []
    if policy.due is None:
        return ["No late penalty is applied: the late policy is on, but course.toml gives no late.due."]
    untimed = [s for s in submissions if s.files and not (s.submitted or adjustments.of(s.student).submitted)]
    if not untimed:
        return []
    return [
        f"No late penalty is applied to {len(untimed)} of {len(submissions)} students: the export does "
        "not say when they submitted. A 'submitted' column in the adjustments can."
    ]


def _adjustments(path: Path, students: Sequence[Student], due: datetime | None) -> Adjustments:
    rows = read_sheet(path, _is_header)
    if not rows:
        raise ValueError(
            "found no header row. It needs id, email or sis_id, and some of points, comment, "
            "extension_days, due and submitted"
        )
    (header_row, header), *body = rows
    columns = [_column(title) for title in header]
    if twice := [column for column in columns if column and columns.count(column) > 1]:
        raise ValueError(f"row {header_row}: two columns stand for {twice[0]}")

    directory = _directory(students)
    by_id: dict[str, Adjustment] = {}
    seen: dict[tuple[str, Adjustment], int] = {}
    for number, texts in body:
        try:
            if any(
                text and not title for text, title in zip(texts, header + [""] * len(texts), strict=False)
            ):
                raise ValueError("a cell lies under no heading; a comma in a cell needs quotation marks")
            cells = {column: text for column, text in zip(columns, texts, strict=False) if column and text}
            student, adjustment = _student(cells, directory), _adjustment(cells, due)
            if adjustment.points and seen.setdefault((student, adjustment), number) != number:
                raise ValueError(
                    f"it repeats row {seen[student, adjustment]}; if both count, vary the comment"
                )
            adjustment = replace(adjustment, rows=(number,) if adjustment.points else ())
            by_id[student] = _combined(by_id.get(student, Adjustment()), adjustment)
        except ValueError as error:
            raise ValueError(f"row {number}: {error}") from None
    unused = (title for title, column in zip(header, columns, strict=True) if title and not column)
    return Adjustments(by_id, tuple(title for title in unused if _letters(title) != "name"))


def _letters(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def _column(title: str) -> str:
    known = (_WHO | _WHAT).items()
    return next((name for name, others in known if _letters(title) in map(_letters, (name, *others))), "")


def _is_header(cells: Sequence[str]) -> bool:
    columns = set(map(_column, cells))
    return bool(columns & _WHO.keys() and columns & _WHAT.keys())


def _loosely(label: str) -> str:
    """Spreadsheets drop a number's leading zeros or add .0, and grades.csv may add an apostrophe."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", label.casefold().removeprefix("'"))


def _directory(students: Sequence[Student]) -> dict[str, list[Student]]:
    directory: dict[str, list[Student]] = {}
    for student in students:
        for label in {_loosely(label) for label in (student.id, student.email, student.sis_id) if label}:
            directory.setdefault(label, []).append(student)
    return directory


def _student(cells: Mapping[str, str], directory: Mapping[str, list[Student]]) -> str:
    """The first of the row's labels decides. The others must not point to someone else."""
    labels = [cells[column] for column in _WHO if column in cells]
    if not labels:
        raise ValueError("it names no student")
    label, *others = labels
    near = directory.get(_loosely(label), [])
    found = [student for student in near if label in (student.id, student.email, student.sis_id)] or near
    if not found:
        raise ValueError(f"no student in this class has the id, email or SIS id {label!r}")
    if found[1:]:
        raise ValueError(f"{label!r} could be {' or '.join(repr(each.id) for each in found)}; give that id")
    for other in others:
        if found[0] not in directory.get(_loosely(other), found):
            raise ValueError(f"{label!r} and {other!r} are different students")
    return found[0].id


def _adjustment(cells: Mapping[str, str], due: datetime | None) -> Adjustment:
    # Without a deadline no penalty is applied, so the zone does not matter.
    zone = due.tzinfo if due and due.tzinfo else timezone.utc

    def read(column: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(cells[column]) if column in cells else None
        except ValueError as error:
            raise ValueError(f"{cells[column]!r} in column {column} {error}") from None

    def extension(column: str, text: str) -> timedelta | datetime:
        unit = column.partition("_")[2]
        if column == "extension":
            if match := re.fullmatch(r"(.*\d) ?(d|days?|h|hrs?|hours?)", text.lower()):
                text, unit = match[1], "days" if match[2][0] == "d" else "hours"
            elif re.fullmatch(r"\d{1,4}([.,]\d+)?", text):
                raise ValueError("could be days or hours; name the column extension_days or extension_hours")
        given = timedelta(**{unit: number_in(text)}) if unit else time_in(text, zone)
        if given < timedelta() if isinstance(given, timedelta) else due and given < due:
            raise ValueError("is before the course's deadline, so it is no extension")
        return given

    extensions = [given for name in _EXTENSIONS if (given := read(name, partial(extension, name)))]
    if extensions[1:]:
        raise ValueError("it gives two extensions; keep one")
    return Adjustment(
        read("points", number_in) or 0,
        cells.get("comment", ""),
        extensions[0] if extensions else None,
        read("submitted", partial(time_in, zone=zone)),
        bool(read("accept_lower", yes_or_no)),
    )


def _combined(first: Adjustment, second: Adjustment) -> Adjustment:
    if (first.extension and second.extension) or (first.submitted and second.submitted):
        raise ValueError("an earlier row already gives this student an extension or a time; keep one")
    return Adjustment(
        round(first.points + second.points, 4),
        "\n".join(filter(None, (first.comment, second.comment))),
        first.extension or second.extension,
        first.submitted or second.submitted,
        first.accept_lower or second.accept_lower,
        first.rows + second.rows,
    )
