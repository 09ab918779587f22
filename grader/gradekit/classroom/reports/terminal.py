"""What staff see in the terminal. Every line passes through `_say`, which lets no escape code by."""

import sys
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from gradekit.classroom.reports.rows import Row
from gradekit.classroom.reports.summary import summarize
from gradekit.classroom.reports.text import displayable, number, one_line
from gradekit.classroom.scheme import Scheme, has_all
from gradekit.model.grade import CheckResult, Grade

_WIDEST_LABEL = 32
_LONGEST_REMARK = 200


def print_grade(scheme: Scheme, grade: Grade, out: Path, rescued: Sequence[Path]) -> None:
    if grade.refusal:
        _say(f"Not graded: {grade.refusal}\n")
    else:
        _print_failures(grade.checks)
    for note in grade.notes:
        _say(f"Note: {note}\n")
    by_task = grade.by_task()
    table = [
        [
            task,
            "-" if task in scheme.manual else number(by_task.get(task, (0, 0))[0]),
            f"of {number(worth)}"
            + (
                " extra"
                if task in scheme.extra_credit
                else ", for staff to mark"
                if task in scheme.manual
                else ""
            ),
        ]
        for task, worth in scheme.worth.items()
    ]
    _print_table(
        [*table, ["total", "-" if grade.fault else number(grade.score), f"of {number(scheme.out_of)}"]], 1
    )
    _say(f"\nResults:  {out / 'results.json'}\nFeedback: {out / 'feedback.html'}")
    _print_rescued(rescued)


def _print_failures(checks: Sequence[CheckResult]) -> None:
    """A task's checks often fail with the same words, which are printed once."""
    said = set()
    for check in checks:
        if check.status != "passed" and (check.task, check.output) not in said:
            said.add((check.task, check.output))
            _say(f"{check.number} {check.task}: {check.title}" + (" (hidden)" if check.hidden else ""))
            _say(textwrap.indent(check.output.rstrip(), "  ") + "\n")


def print_start(kind: str, students: int, to_grade: int) -> None:
    _say(f"{students} in the {kind}: {to_grade} to grade, {students - to_grade} unchanged.")


def print_interrupted() -> None:
    _say("\nStopped before the gradebook was written. The same command goes on from here.")


def print_class(
    scheme: Scheme, rows: Sequence[Row], before: Mapping[str, float | None], notices: Sequence[str]
) -> None:
    table = [["id", "name", "total", "remarks"]]
    for row in rows:
        remarks = _shortened(_remarks(scheme, row), _LONGEST_REMARK)
        table.append([row.student.id, row.student.name, number(row.total) or "-", remarks])
    if not any(row.student.name for row in rows):
        for cells in table:
            del cells[1]
    _say()
    _print_table(table, table[0].index("total"))

    summary = summarize(scheme, rows)
    figures = f"; median {number(summary.median)}, mean {number(summary.mean)}" if summary.graded else ""
    extra = sum(scheme.worth.values()) - scheme.out_of
    on_top = f" plus {number(extra)} extra" if extra else ""
    _say(f"\nGraded {summary.graded} of {len(rows)}, out of {number(scheme.out_of)}{on_top}{figures}.")
    if before:
        _print_moves(rows, before)
    for notice in notices:
        _say(one_line(notice))


def _remarks(scheme: Scheme, row: Row) -> str:
    remarks = [*row.notes, *row.diagnoses]
    if not row.problem:
        explained = {task for task, _ in row.mistakes} | {*scheme.extra_credit, *scheme.manual}
        scores = zip(scheme.worth.items(), row.scores, strict=True)
        lost = [
            task
            for (task, worth), score in scores
            if task not in explained and not has_all(score or 0, worth)
        ]
        if lost:
            remarks.append(f"lost points in {f'{len(lost)} tasks' if lost[3:] else ', '.join(lost)}")
    if row.late:
        remarks.append(f"late, -{number(row.penalty.percent)}%" if row.penalty.percent else "marked late")
    if row.adjustment.points:
        remarks.append(f"adjusted by {row.adjustment.points:+g}")
    return "; ".join(remark.removesuffix(".") for remark in remarks)


def _print_moves(rows: Sequence[Row], before: Mapping[str, float | None]) -> None:
    now = {row.student.id: row.total for row in rows}

    def shown(totals: Mapping[str, float | None], student: str, absent: str) -> str:
        return (number(totals[student], 4) or "blank") if student in totals else absent

    moves = [
        [f"  {student}", shown(before, student, "new"), f"-> {shown(now, student, 'removed')}"]
        for student in {**now, **before}
        if student not in now or student not in before or now[student] != before[student]
    ]
    _say("Moved since the last run:" if moves else "No score moved since the last run.")
    _print_table(moves, 1)


def print_whereabouts(
    out: Path, release: bool, for_moodle: bool, pairs: int, rescued: Sequence[Path]
) -> None:
    upload = "moodle.csv" if for_moodle else "canvas.csv"
    hidden = "with hidden results" if release else "hidden results not yet released"
    _say(f"\nClass report: {out / 'index.html'}, which leads to each student's code and results")
    _say(f"Gradebook:    {out / 'grades.csv'}, with grades.xlsx and {upload} beside it")
    _say(f"Feedback:     {out / 'feedback.zip'}, or students/ID/feedback.html ({hidden})")
    _say(f"Similar work: {out / 'similar.csv'} ({pairs} {'pair' if pairs == 1 else 'pairs'} worth a look)")
    _print_rescued(rescued)


def _print_rescued(rescued: Sequence[Path]) -> None:
    for path in rescued:
        _say(f"A report had been edited by hand. That version is kept as {one_line(str(path))}")


def _print_table(table: Sequence[Sequence[str]], numbers: int) -> None:
    """The column at index `numbers` is set flush right, and the last one runs on."""
    rows = [[one_line(cell) for cell in row] for row in table]
    widths = [min(max(map(_width, column)), _WIDEST_LABEL) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [gaps[n] + cell if n == numbers else cell + gaps[n] for n, cell in enumerate(row)]
        _say("  ".join(cells).rstrip())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # slow to import

    return wcswidth(text)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _say(text: str = "") -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(displayable(text).encode(encoding, errors="backslashreplace").decode(encoding), flush=True)
