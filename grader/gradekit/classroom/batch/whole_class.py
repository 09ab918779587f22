"""A class's run: read the download and the sheets, grade what changed, write the reports."""

import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.judges import judge_for, prepare
from gradekit.classroom.adjustments import Adjustment, Adjustments, extension_notices, lateness_notices
from gradekit.classroom.adjustments_sheet import read_adjustments
from gradekit.classroom.batch import precautions
from gradekit.classroom.batch.corrections import read_corrections
from gradekit.classroom.batch.merging import all_handed_in, merged
from gradekit.classroom.batch.options import Options
from gradekit.classroom.batch.output import STATE, names_written, open_output
from gradekit.classroom.batch.pool import grade_all
from gradekit.classroom.batch.reporting import Reports, files_for, stored_grade
from gradekit.classroom.batch.sheets import choose_sheet, portable
from gradekit.classroom.batch.store import KeptClass, Store, key_of
from gradekit.classroom.downloads.exports import read_class
from gradekit.classroom.enrolment import read_enrolment
from gradekit.classroom.platform import difference
from gradekit.classroom.reports import gradebook, terminal
from gradekit.classroom.reports.groups import Groups
from gradekit.classroom.reports.rows import Row, row_of
from gradekit.classroom.roster import MOODLE, Submission
from gradekit.classroom.scheme import Scheme, scheme_of
from gradekit.grading.judge import Judge
from gradekit.isolation.cores import usable_cores
from gradekit.model.digests import digest_of
from gradekit.model.errors import UsageError
from gradekit.model.grade import Grade
from gradekit.model.late import LatePolicy


def run_class(assignment: Assignment, path: Path, out: Path, options: Options) -> None:
    precautions.check_options(options)
    precautions.check_apart(path, out)
    course, scheme, store = assignment.course(), scheme_of(assignment), Store(out / STATE)
    late = course.late
    last_run = store.last_run()
    sheet, notices = choose_sheet("adjustments", options.adjustments, last_run.adjustments, out)
    starts_afresh = options.replace_class or (last_run.is_sample and not options.add)
    roster, on_roster = choose_sheet("roster", options.roster, "" if starts_afresh else last_run.roster, out)
    download = read_class(path, leave_out=[out, *filter(None, [sheet, roster])])

    with open_output(out, "class") as output:
        before = KeptClass() if starts_afresh else store.kept_class()
        if options.add:
            precautions.check_addition(before.handed_in, download.kind, path, out)
        elif not starts_afresh:
            precautions.check_same_class(download.submissions, before, path, out)
        new = [replace(each, upload=store.uploads.keep(each.files)) for each in download.submissions]
        handed_in = all_handed_in(before.handed_in, new, options.add)
        kind, submissions = handed_in[0].source, _merged(handed_in, roster, path)
        corrections = read_corrections(out, submissions, before, store.uploads)
        students = [each.student for each in submissions]
        adjustments = read_adjustments(sheet, scheme, students, late.due) if sheet else Adjustments()
        notices += [*on_roster, *_on_columns(sheet, adjustments, scheme), *corrections.notices]
        notices += lateness_notices(late, submissions, adjustments) + extension_notices(
            submissions, adjustments
        )

        names = files_for(submissions, kind)
        output.claim(sorted(names))
        prepared = prepare(assignment)
        last_run = replace(
            last_run,
            is_sample=options.sample,
            adjustments=portable(options.adjustments, out) if options.adjustments else last_run.adjustments,
            roster=portable(roster, out) if roster and (options.roster or last_run.roster) else "",
        )
        store.save_run(last_run)
        store.save_class(KeptClass(handed_in, submissions, corrections.record))
        output.keep_only(
            {*names, *(name for name in names_written(out, "class") if name.startswith("similar/"))}
        )

        checks = digest_of(prepared.fingerprint, course.points, course.extra_credit)
        graded = {each.student.id: corrections.by_id.get(each.student.id, each) for each in submissions}
        keys = {who: key_of(prepared.workers, each.upload, checks) for who, each in graded.items()}
        _grade(
            partial(judge_for, assignment, prepared=prepared),
            graded,
            keys,
            store,
            kind,
            options.jobs or usable_cores(),
        )

        rows = []
        for each in submissions:
            who, adjustment = each.student.id, adjustments.of(each.student)
            grade = stored_grade(store, keys[who], graded[who].problem)
            row = _row(scheme, each, grade, adjustment, late, options.accept_lower)
            rows.append(replace(row, is_corrected=who in corrections.by_id))
            precautions.check_adjustment(scheme, row, sheet)

        groups = Groups(scheme, rows, adjustments.groups)
        reports = Reports(assignment, scheme, options, store, output, kind, rows, keys, groups, prepared)
        matches = reports.write_pairs()
        notices += [*groups.notices(), *gradebook.marking_notices(rows)]
        notices += [*reports.write_students(matches), *reports.write_gradebook()]
        reports.write_index(matches, notices)
        output.keep_only({*names, *(match.page for match in matches)})
        output.settle()
        store.save_run(replace(last_run, totals={row.student.id: row.total for row in rows}))
        store.keep_only({*keys.values(), *reports.own_keys})
        store.uploads.keep_only({each.upload for each in (*handed_in, *graded.values())})

    terminal.print_class(scheme, rows, last_run.totals, notices)
    terminal.print_whereabouts(out, options.release, kind == MOODLE, len(matches), output.rescued)
    if faults := [row for row in rows if row.total is None]:
        raise UsageError(
            f"The grader failed on {len(faults)} of {len(rows)} students, whose totals are blank. "
            f"The reasons are in {out / 'index.html'}; the next run tries them again."
        )


def _merged(handed_in: Sequence[Submission], roster: Path | None, path: Path) -> Sequence[Submission]:
    try:
        return merged(handed_in, (read_enrolment(roster) or None) if roster else None)
    except ValueError as error:
        raise UsageError(f"{roster or path}: {error}") from None


def _on_columns(sheet: Path | None, adjustments: Adjustments, scheme: Scheme) -> list[str]:
    if not (unused := adjustments.unused_columns):
        return []
    settable = [title for title in unused if title.lower() in ("total", *scheme.worth)]
    advice = f" To set {settable[0]}, name its column set_{settable[0].lower()}." if settable else ""
    return [f"These columns of {sheet} are not used: {', '.join(unused)}.{advice}"]


def _grade(
    new_judge: Callable[[], AbstractContextManager[Judge]],
    graded: Mapping[str, Submission],
    keys: Mapping[str, str],
    store: Store,
    kind: str,
    jobs: int,
) -> None:
    """Equal uploads are graded once."""
    uploads = {keys[who]: each.files for who, each in graded.items()}
    waiting = {key: files for key, files in uploads.items() if not store.is_graded(key)}
    terminal.print_start(kind, len(graded), sum(key in waiting for key in keys.values()))
    tqdm.set_lock(threading.RLock())  # its own lock would start a further Python to watch over it
    tqdm.monitor_interval = 0  # its thread would not survive the pool's forks
    is_shown = bool(waiting) and sys.stderr.isatty()
    with (
        closing(grade_all(waiting, new_judge, store, jobs)) as finished,
        tqdm(total=len(waiting), unit=" uploads", leave=False, disable=not is_shown) as progress,
    ):
        for _ in finished:
            progress.update()


def _row(
    scheme: Scheme,
    submission: Submission,
    grade: Grade,
    adjustment: Adjustment,
    late: LatePolicy,
    accept_lower: bool,
) -> Row:
    penalty = adjustment.penalty(late, submission)
    row = row_of(scheme, submission, grade, penalty, adjustment)
    if row.total is None:
        return row
    # A score that staff set is one that they have looked at.
    accepted = accept_lower or adjustment.accept_lower or adjustment.total is not None
    return replace(
        row, difference=difference(submission.platform_score, grade.score, penalty, row.total, late, accepted)
    )
