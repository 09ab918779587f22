"""Reading the TA's own sheet. It is never written."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from gradekit.classroom.adjustments import Adjustment, Adjustments, GroupNote
from gradekit.classroom.directory import Directory
from gradekit.classroom.roster import Student
from gradekit.classroom.scheme import Scheme
from gradekit.classroom.spreadsheet import (
    Rows,
    column_among,
    letters,
    number_in,
    read_sheet,
    time_in,
    yes_or_no,
)
from gradekit.model.errors import UsageError

Cells = Mapping[str, str]  # those of one row that are filled in, by column

# Each column, with its other names.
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
    "task": (),
    "score": (),
    "group_name": (),
    "hint": (),
}
_EXTENSIONS = ("extension_days", "extension_hours", "extension", "due")


def read_adjustments(
    path: Path, scheme: Scheme, students: Sequence[Student], due: datetime | None = None
) -> Adjustments:
    # A copy of grades.csv is a sheet too. Its columns for the total and the checks must not freeze those.
    settable = {f"set_{task}": (task,) if task in scheme.manual else () for task in ("total", *scheme.worth)}
    known = {**_WHO, "group": ("group id",), "name": (), **_WHAT, **settable}
    try:
        rows = read_sheet(path, partial(_is_header, known))
        if not rows:
            raise ValueError(
                "found no header row. It needs id, email or sis_id, and some of points, comment, "
                "extension_days, due, submitted, set_total, and task with score"
            )
        return _adjustments(rows, _columns(rows[0][1], known), scheme, Directory(students), due)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None


def _columns(header: Sequence[str], known: Mapping[str, Sequence[str]]) -> list[str]:
    """Some mean nothing without their partner, and are then the TA's own notes."""
    columns = [column_among(title, known) for title in header]
    lone = set()
    if not {"task", "score"} <= set(columns):
        lone |= {"task", "score"}
    if "group" not in columns or {"group_name", "hint"}.isdisjoint(columns):
        lone |= {"group", "group_name", "hint"}
    return ["" if column in lone else column for column in columns]


def _is_header(known: Mapping[str, Sequence[str]], cells: Sequence[str]) -> bool:
    columns = set(_columns(cells, known))
    return "group" in columns or bool(columns & _WHO.keys() and columns - {*_WHO, "name", ""})


def _adjustments(
    rows: Rows, columns: Sequence[str], scheme: Scheme, directory: Directory, due: datetime | None
) -> Adjustments:
    (header_row, header), *body = rows
    if twice := [column for column in columns if column not in ("", "name") and columns.count(column) > 1]:
        raise ValueError(f"row {header_row}: two columns stand for {twice[0]}")
    titles = (title for title, column in zip(header, columns, strict=True) if title and not column)
    if misspelt := [
        title for title in header if re.match(r"(?i)set_", title) and not columns[header.index(title)]
    ]:
        raise ValueError(f"row {header_row}: the column {misspelt[0]} names no task that has points")

    by_id: dict[str, Adjustment] = {}
    awaited: dict[str, Adjustment] = {}
    groups: dict[str, GroupNote] = {}
    seen: dict[tuple[str, Adjustment], int] = {}
    for number, texts in body:
        try:
            if any(
                text and not title for text, title in zip(texts, header + [""] * len(texts), strict=False)
            ):
                raise ValueError("a cell lies under no heading; a comma in a cell needs quotation marks")
            cells = {column: text for column, text in zip(columns, texts, strict=False) if column and text}
            if _is_about_a_group(cells):
                group = cells["group"].lower()
                if groups.setdefault(group, note := _group_note(cells)) != note:
                    raise ValueError(f"an earlier row is about the group {group} too; keep one")
                continue
            adjustment = _adjustment(cells, scheme, due)
            label, is_in_class = _student(
                cells, directory, bool(adjustment.extension) and not adjustment.is_by_hand
            )
            if adjustment.points and seen.setdefault((label, adjustment), number) != number:
                raise ValueError(f"it repeats row {seen[label, adjustment]}; if both count, vary the comment")
            if adjustment.points or adjustment.total is not None:
                adjustment = replace(adjustment, rows=(number,))
            found = by_id if is_in_class else awaited
            found[label] = _combined(found.get(label, Adjustment()), adjustment)
        except ValueError as error:
            raise ValueError(f"row {number}: {error}") from None
    return Adjustments(by_id, tuple(titles), awaited, groups)


def _is_about_a_group(cells: Cells) -> bool:
    is_for_group = "group" in cells and cells.keys() <= {"group", "group_name", "name", "hint"}
    if not is_for_group and cells.keys() & {"group_name", "hint"}:
        raise ValueError("a group's name and hint need a row of their own, with only its id beside them")
    return is_for_group


def _group_note(cells: Cells) -> GroupNote:
    return GroupNote(cells.get("group_name", cells.get("name", "")), " ".join(cells.get("hint", "").split()))


def _student(cells: Cells, directory: Directory, may_be_absent: bool) -> tuple[str, bool]:
    """Their id, and whether they are in the class. The first label decides; the others must not disagree."""
    labels = [cells[column] for column in _WHO if column in cells]
    if not labels:
        raise ValueError("it names no student")
    label, *others = labels
    student = directory.find(label)
    if student is None:
        if may_be_absent and not any(map(directory.near, others)):
            return label, False
        raise ValueError(f"no student in this class has the id, email or SIS id {label!r}")
    for other in others:
        if student not in (directory.near(other) or [student]):
            raise ValueError(f"{label!r} and {other!r} are different students")
    return student.id, True


def _read[T](cells: Cells, column: str, parse: Callable[[str], T]) -> T | None:
    try:
        return parse(cells[column]) if column in cells else None
    except ValueError as error:
        raise ValueError(f"{cells[column]!r} in column {column} {error}") from None


def _scores(cells: Cells, scheme: Scheme) -> dict[str, float]:
    """By task, with "total" as one."""
    columns = {column.removeprefix("set_"): column for column in cells if column.startswith("set_")}
    if "score" in cells:
        task = next((t for t in ("total", *scheme.worth) if letters(t) == letters(cells.get("task", ""))), "")
        if not task:
            raise ValueError(
                f"a score needs a task that has points, or the word total, and not {cells.get('task', '')!r}"
            )
        if columns.setdefault(task, "score") != "score":
            raise ValueError(f"it sets {task} twice")
    scores = {task: _read(cells, column, number_in) or 0 for task, column in columns.items()}
    for task, score in scores.items():
        if score < 0 or score > scheme.worth.get(task, score):
            limits = f"from 0 to {scheme.worth[task]:g}" if task in scheme.worth else "0 or more"
            raise ValueError(f"it sets {task} to {score:g}, which has to be {limits}")
    return scores


def _adjustment(cells: Cells, scheme: Scheme, due: datetime | None) -> Adjustment:
    # Without a deadline no penalty is applied, so the zone does not matter.
    zone = due.tzinfo if due and due.tzinfo else UTC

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

    extensions = [given for name in _EXTENSIONS if (given := _read(cells, name, partial(extension, name)))]
    if extensions[1:]:
        raise ValueError("it gives two extensions; keep one")
    scores = _scores(cells, scheme)
    return Adjustment(
        points=_read(cells, "points", number_in) or 0,
        comment=cells.get("comment", ""),
        extension=extensions[0] if extensions else None,
        submitted=_read(cells, "submitted", partial(time_in, zone=zone)),
        accept_lower=bool(_read(cells, "accept_lower", yes_or_no)),
        total=scores.pop("total", None),
        scores=tuple(scores.items()),
    )


def _combined(first: Adjustment, second: Adjustment) -> Adjustment:
    if (first.extension and second.extension) or (first.submitted and second.submitted):
        raise ValueError("an earlier row already gives this student an extension or a time; keep one")
    totals = [each.total for each in (first, second) if each.total is not None]
    if twice := sorted(dict(first.scores).keys() & dict(second.scores).keys()) or [
        "total" for _ in totals[1:]
    ]:
        raise ValueError(f"an earlier row already sets {twice[0]} for this student; keep one")
    if totals and (first.points or second.points):
        raise ValueError("this student gets both a set total and points; a set total is final, so keep one")
    return Adjustment(
        points=round(first.points + second.points, 4),
        comment="\n".join(filter(None, (first.comment, second.comment))),
        extension=first.extension or second.extension,
        submitted=first.submitted or second.submitted,
        accept_lower=first.accept_lower or second.accept_lower,
        scores=first.scores + second.scores,
        total=totals[0] if totals else None,
        rows=first.rows + second.rows,
    )
