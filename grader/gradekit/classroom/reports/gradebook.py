"""The gradebook: for scripts, for spreadsheets and for Canvas and Moodle."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from gradekit.classroom.reports.rows import Row
from gradekit.classroom.reports.text import number, one_line, some_of
from gradekit.classroom.scheme import Scheme

Cells = Sequence[str | float | None]

# Where a cell would start with a formula. In much of Europe, each semicolon starts a cell too.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def grades_csv(scheme: Scheme, rows: Sequence[Row]) -> str:
    return as_csv(_table(scheme, rows))


def grades_xlsx(scheme: Scheme, rows: Sequence[Row]) -> bytes:
    """The same table with typed cells: Excel guesses wrong at a CSV's encoding, and at ids such as 0042."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("grades")
    sheet.freeze_panes = "B2"
    for column, width in zip("ABC", (16, 28, 32), strict=True):
        sheet.column_dimensions[column].width = width

    def text_cell(text: str) -> object:
        if not text:
            return None
        cell = WriteOnlyCell(sheet, one_line(text))
        cell.data_type, cell.quotePrefix = "s", True
        return cell

    for cells in _table(scheme, rows):
        sheet.append([text_cell(cell) if isinstance(cell, str) else cell for cell in cells])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def canvas_csv(scheme: Scheme, rows: Sequence[Row]) -> str:
    """Canvas matches by ID, which must be its own number; then by SIS User ID, SIS Login ID and name."""
    table: list[Cells] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", scheme.title],
        ["Points Possible", "", "", "", "", scheme.out_of],
    ]
    for row in _for_canvas(rows):
        student = row.student
        # Canvas takes any row whose name holds these words for the assignment's maximum.
        name = (student.name or student.id).replace("Points Possible", "points possible")
        table.append(
            [
                name,
                student.canvas_id,
                student.sis_id,
                student.login or student.email or student.sis_id,
                "",
                row.total,
            ]
        )
    return as_csv(table)


def moodle_csv(scheme: Scheme, rows: Sequence[Row], now: datetime) -> str:
    """A grading worksheet. Moodle passes over a grade above the maximum, or one changed there since `now`."""
    table: list[Cells] = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
    for row in _for_moodle(rows):
        grade = min(row.total or 0, scheme.out_of)
        table.append(
            [f"Participant {row.student.moodle_id}", row.student.name, grade, f"{now:%Y-%m-%d %H:%M:%S %z}"]
        )
    return as_csv(table)


def moodle_notices(scheme: Scheme, rows: Sequence[Row]) -> list[str]:
    notices, listed = [], _for_moodle(rows)
    if capped := [row.student.id for row in listed if (row.total or 0) > scheme.out_of]:
        notices.append(
            "Moodle refuses a grade above the maximum, so moodle.csv gives these "
            f"{number(scheme.out_of)}: {some_of(capped)}."
        )
    if missing := len(rows) - len(listed):
        notices.append(
            f"moodle.csv leaves out {missing} of {len(rows)} rows, which lack a final total or a "
            "participant's "
            "number. As a roster, Moodle's grading worksheet gives those numbers."
        )
    return notices


def marking_notices(rows: Sequence[Row]) -> list[str]:
    waiting: dict[str, list[str]] = {}
    for row in rows:
        for task in row.unmarked:
            waiting.setdefault(task, []).append(row.student.id)
    return [
        f"{task} is not marked yet for {len(who)} of {len(rows)}, who stay out of the files for upload: "
        f"{some_of(who)}."
        for task, who in waiting.items()
    ]


def canvas_notices(rows: Sequence[Row]) -> list[str]:
    notices = []
    differing = [row for row in rows if row.difference]
    withheld = [row.student.id for row in differing if row.difference and row.difference.withheld]
    if differing:
        notices.append(f"{len(differing)} of {len(rows)} totals differ from Gradescope's: see the remarks.")
    if withheld:
        notices.append(
            f"canvas.csv leaves out the totals that are lower than Gradescope's: {', '.join(withheld)}. "
            "Give each extension in the adjustments. Where ours is right, put yes in a column accept_lower "
            "there, or for everyone use ACCEPT_LOWER=yes (--accept-lower)."
        )
    if missing := len(rows) - len(_for_canvas(rows)) - len(withheld):
        notices.append(
            f"canvas.csv leaves out {missing} of {len(rows)} rows, which lack a final total or a certain "
            "owner."
        )
    return notices


def _is_final(row: Row) -> bool:
    is_withheld = bool(row.difference and row.difference.withheld)
    return row.total is not None and row.student.known and not (is_withheld or row.unmarked or row.is_awaited)


def _for_moodle(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if _is_final(row) and row.student.moodle_id]


def _for_canvas(rows: Sequence[Row]) -> list[Row]:
    """A blank would erase a grade in Canvas, and a name that two people share could reach the wrong one."""
    names = Counter(row.student.name for row in rows)
    return [
        row
        for row in rows
        if _is_final(row)
        and (row.student.canvas_id or row.student.sis_id or row.student.email or names[row.student.name] == 1)
    ]


def _table(scheme: Scheme, rows: Sequence[Row]) -> Iterator[Cells]:
    extras = [
        "late",
        "late_percent",
        "adjustment",
        "comment",
        "mistakes",
        "notes",
        "submitted",
        "file",
        "folder",
    ]
    yield ["id", "name", "email", "total", *scheme.worth, *extras]
    for row in rows:
        student, submitted = row.student, row.submission.submitted
        yield [
            *(student.id, student.name, student.email, row.total),
            *(row.scores or [None] * len(scheme.worth)),
            *("late" if row.late else "", row.penalty.percent, row.adjustment.points, row.adjustment.comment),
            *("; ".join(row.diagnoses), " ".join(row.notes)),
            *(submitted.isoformat(timespec="seconds") if submitted else "", row.file, row.submission.folder),
        ]


def as_csv(table: Iterable[Cells]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [_FORMULA.sub(r"\1'", one_line(cell)) if isinstance(cell, str) else number(cell, 4) for cell in cells]
        for cells in table
    )
    return stream.getvalue()
