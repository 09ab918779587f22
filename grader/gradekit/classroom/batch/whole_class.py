"""A class's run: read the export and the sheet, grade what changed, write the reports."""

import sys
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.fingerprint import assignment_fingerprint
from gradekit.authoring.judges import judge_for, unpriced_plan
from gradekit.classroom.adjustments import Adjustment, Adjustments, lateness_notices, read_adjustments
from gradekit.classroom.batch.output import STATE, Output, open_output
from gradekit.classroom.batch.pool import Uploads, grade_all
from gradekit.classroom.batch.precautions import check_adjustment, check_apart, check_same_class
from gradekit.classroom.batch.store import Store, key_of
from gradekit.classroom.downloads.exports import read_class
from gradekit.classroom.platform import difference
from gradekit.classroom.reports import gradebook, terminal
from gradekit.classroom.reports.pages import class_page, feedback_page
from gradekit.classroom.reports.rows import Row, Scheme, row_of, scheme_of
from gradekit.classroom.roster import Submission
from gradekit.grading.judge import Judge
from gradekit.grading.results import results_json
from gradekit.isolation.cores import usable_cores
from gradekit.model.errors import UsageError
from gradekit.model.grade import Grade
from gradekit.model.late import Penalty

_CLASS_FILES = ("grades.csv", "grades.xlsx", "canvas.csv", "index.html")
_STUDENT_FILES = ("results.json", "feedback.html")


def run_class(
    assignment: Assignment,
    path: Path,
    out: Path,
    named_sheet: Path | None,
    jobs: int | None,
    *,
    release: bool,
    replace_class: bool,
    accept_lower: bool,
    sample: bool,
) -> None:
    if jobs is not None and jobs < 1:
        raise UsageError(f"the number of jobs must be at least 1, not {jobs}")
    check_apart(path, out)
    course, scheme, store = assignment.course(), scheme_of(assignment), Store(out / STATE)
    roster = read_class(path, leave_out=[out, *filter(None, [named_sheet or _remembered_sheet(out)])])
    if not replace_class and not store.last_run().is_sample:
        check_same_class(roster.submissions, path, out)

    with open_output(out, "class") as output:
        sheet, notices = _choose_sheet(named_sheet, out)
        students = [each.student for each in roster.submissions]
        adjustments = read_adjustments(sheet, students, course.late.due) if sheet else Adjustments()
        if adjustments.unused_columns:
            notices.append(f"These columns of {sheet} are not used: {', '.join(adjustments.unused_columns)}.")
        notices += lateness_notices(course.late, roster.submissions, adjustments)

        names = {*_CLASS_FILES, *(name for each in roster.submissions for name in _files_of(each))}
        output.claim(sorted(names))
        unpriced_plan(assignment)  # once, and not in every grading process
        run = replace(store.last_run(), is_sample=sample)
        store.save_run(replace(run, adjustments=_portable(named_sheet, out)) if named_sheet else run)
        output.keep_only(names)

        fingerprint = assignment_fingerprint(assignment)
        sharing: dict[str, list[Submission]] = {}
        for each in roster.submissions:
            sharing.setdefault(key_of(fingerprint, each.files), []).append(each)
        to_grade = {key: group[0].files for key, group in sharing.items() if not store.is_graded(key)}
        terminal.print_start(roster.kind, len(students), sum(len(sharing[key]) for key in to_grade))

        by_id: dict[str, Row] = {}
        new_judge = partial(judge_for, assignment)
        with closing(_grades(list(sharing), to_grade, new_judge, store, jobs or usable_cores())) as grades:
            for key, shared_grade in grades:
                for each in sharing[key]:
                    # With a problem it was graded as an empty upload, and that says why it is empty.
                    grade = replace(shared_grade, refusal=each.problem or shared_grade.refusal)
                    adjustment = adjustments.of(each.student)
                    penalty = adjustment.penalty(course.late, each)
                    row = row_of(scheme, each, grade, penalty, adjustment.points, adjustment.comment)
                    check_adjustment(scheme, row, adjustment, sheet)
                    _write_reports(output, scheme, each, grade, penalty, adjustment, release)
                    if row.total is not None:
                        accepted = accept_lower or adjustment.accept_lower
                        found = difference(
                            each.platform_score, grade.score, penalty, row.total, course.late, accepted
                        )
                        row = replace(row, difference=found)
                    by_id[each.student.id] = row
        rows = [by_id[student.id] for student in students]

        notices += gradebook.canvas_notices(rows)
        output.write("grades.csv", gradebook.grades_csv(scheme, rows))
        output.write("grades.xlsx", gradebook.grades_xlsx(scheme, rows))
        output.write("canvas.csv", gradebook.canvas_csv(scheme, rows))
        output.write("index.html", class_page(scheme, rows, notices, release))
        output.settle()
        before = store.last_run()
        store.save_run(replace(before, totals={row.student.id: row.total for row in rows}))
        store.keep_only(sharing)

    terminal.print_class(scheme, rows, before.totals, notices)
    terminal.print_whereabouts(out, release, output.rescued)
    if faults := [row for row in rows if row.total is None]:
        raise UsageError(
            f"The grader failed on {len(faults)} of {len(rows)} students, whose totals are blank. "
            f"The reasons are in {out / 'index.html'}; the next run tries them again."
        )


def _grades(
    keys: Sequence[str],
    to_grade: Uploads,
    new_judge: Callable[[], AbstractContextManager[Judge]],
    store: Store,
    jobs: int,
) -> Generator[tuple[str, Grade], None, None]:
    """Each key's grade, one at a time: the stored ones first, then the others as they finish."""

    def stored(key: str) -> tuple[str, Grade]:
        return key, store.grade(key) or Grade((), fault="The stored grade went missing during the run.")

    yield from (stored(key) for key in keys if key not in to_grade)
    tqdm.monitor_interval = 0  # its thread would not survive the pool's forks
    shown = bool(to_grade) and sys.stderr.isatty()
    with (
        closing(grade_all(to_grade, new_judge, store, jobs)) as finished,
        tqdm(finished, total=len(to_grade), unit=" uploads", leave=False, disable=not shown) as progress,
    ):
        yield from map(stored, progress)


def _write_reports(
    output: Output,
    scheme: Scheme,
    submission: Submission,
    grade: Grade,
    penalty: Penalty,
    adjustment: Adjustment,
    release: bool,
) -> None:
    points, comment, student = adjustment.points, adjustment.comment, submission.student
    results, feedback = _files_of(submission)
    output.write(results, results_json(grade, penalty=penalty, adjustment=points, comment=comment))
    page = feedback_page(scheme, grade, student.name or student.id, penalty, points, comment, release=release)
    output.write(feedback, page)


def _files_of(submission: Submission) -> list[str]:
    return [f"students/{submission.folder}/{name}" for name in _STUDENT_FILES]


def _remembered_sheet(out: Path) -> Path | None:
    name = Store(out / STATE).last_run().adjustments
    return out / name if name else None


def _choose_sheet(named: Path | None, out: Path) -> tuple[Path | None, list[str]]:
    """The sheet that was named, now or in an earlier run, or else the one in the output folder."""
    sheet, default = named or _remembered_sheet(out), out / "adjustments.csv"
    if sheet is None:
        return (default, [f"Adjustments come from {default}."]) if default.exists() else (None, [])
    if not named and not sheet.exists():
        raise UsageError(
            f"{sheet}: the adjustments of an earlier run are no longer there. "
            "Name their new place or, to drop them, a sheet that has only its header."
        )
    if sheet.resolve() in [(out / name).resolve() for name in _CLASS_FILES]:
        raise UsageError(f"{sheet}: every run rewrites this file. Keep the adjustments in a copy of it.")
    passed_over = (
        f", and not from {default}" if default.exists() and default.resolve() != sheet.resolve() else ""
    )
    return sheet, [f"Adjustments come from {sheet}{passed_over}."]


def _portable(sheet: Path, out: Path) -> str:
    """A sheet in the output folder is still found after that folder moves."""
    sheet, out = sheet.resolve(), out.resolve()
    return str(sheet.relative_to(out) if sheet.is_relative_to(out) else sheet)
