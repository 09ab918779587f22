"""The gradebook: for scripts, for spreadsheets and for Canvas."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from gradekit.classroom.reports.rows import Row, Scheme
from gradekit.classroom.reports.text import number, one_line

Cells = Sequence[str | float | None]

# Where a cell would start with a formula. In much of Europe, each semicolon starts a cell too.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def grades_csv(scheme: Scheme, rows: Sequence[Row]) -> str:
    return _csv(_table(scheme, rows))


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
            [name, student.canvas_id, student.sis_id, student.email or student.sis_id, "", row.total]
        )
    return _csv(table)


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
            f"canvas.csv leaves out {missing} of {len(rows)} rows, which lack a total or a certain owner."
        )
    return notices


def _for_canvas(rows: Sequence[Row]) -> list[Row]:
    """A blank would erase a grade in Canvas, and a name that two people share could reach the wrong one."""
    names = Counter(row.student.name for row in rows)
    return [
        row
        for row in rows
        if row.total is not None
        and not (row.difference and row.difference.withheld)
        and (student := row.student).known
        and (student.canvas_id or student.sis_id or student.email or names[student.name] == 1)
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
            *("late" if row.late else "", row.late_percent, row.adjustment, row.comment),
            *("; ".join(row.diagnoses), " ".join(row.notes)),
            *(submitted.isoformat(timespec="seconds") if submitted else "", row.file, row.submission.folder),
        ]


def _csv(table: Iterable[Cells]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(
        [_FORMULA.sub(r"\1'", one_line(cell)) if isinstance(cell, str) else number(cell, 4) for cell in cells]
        for cells in table
    )
    return stream.getvalue()
