"""What staff do for one student of a graded class: replay a check, or start a corrected copy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.judges import judge_for
from gradekit.classroom.batch.corrections import read_corrections, row_named, start_correction
from gradekit.classroom.batch.output import STATE
from gradekit.classroom.batch.store import KeptClass, Store
from gradekit.classroom.reports.text import displayable
from gradekit.grading.choosing import choose
from gradekit.grading.rounds import Rounds
from gradekit.grading.runner import Outcome
from gradekit.grading.scorecard import Scorecard
from gradekit.grading.upload import files_at, read_upload
from gradekit.grading.walking import UploadedFile
from gradekit.model.calls import load_adapter
from gradekit.model.errors import HeldBack, Refusal, UsageError
from gradekit.model.plan import Check, TaskPlan
from gradekit.runtime.feedback.message import Feedback
from gradekit.runtime.verdicts import Verdict

_PRINTED_KEPT = 400_000  # well within what a worker may send


def correct(out: Path, student: str) -> str:
    paths = start_correction(out, row_named(_class_in(out).rows, student, out))
    return displayable("".join(f"Wrote {path}\n" for path in paths) + "Edit that, and grade the class again.")


def replay(
    assignment: Assignment, out: Path, student: str, number: str, case: int | None, file: Path | None
) -> str:
    """The whole upload is graded again, confined, so that the case meets just what it met before."""
    files = files_at(file) if file else _graded_files(out, student)
    with judge_for(assignment) as judge:
        found = [(t, c) for t in judge.plan.tasks for c in t.checks if number in (c.number, t.id)]
        if not found:
            raise UsageError(f"there is no check or task {number!r}. Give a check's number, such as 1.1.2")
        judge.runner.jobs.printed_kept = _PRINTED_KEPT
        card = Scorecard(judge.plan)
        try:
            submission = choose(judge.runner, read_upload(files), card)
        except (Refusal, HeldBack) as reason:
            raise UsageError(displayable(f"nothing can be run. {reason}")) from None
        rounds = Rounds(judge.runner, submission, card, None)
        rounds.run(lambda *_: [])
        feedback = Feedback(load_adapter(judge.plan.imports.adapter), submission.source, submission.survey)

    results = {result.number: result for result in card.grade().checks}
    task, check = next((each for each in found if results[each[1].number].status != "passed"), found[0])
    outcome = rounds.outcome(check)
    told = _case(feedback, task, check, outcome, case) if outcome else results[check.number].output
    return displayable(f"{check.number} {task.id}: {check.title}\n{told}")


def _class_in(out: Path) -> KeptClass:
    kept = Store(out / STATE).kept_class()
    if not kept.rows:
        raise UsageError(f"{out} holds no graded class. Grade the class first.")
    return kept


def _graded_files(out: Path, student: str) -> Sequence[UploadedFile]:
    kept = _class_in(out)
    row = row_named(kept.rows, student, out)
    corrections = read_corrections(out, kept.rows, kept, Store(out / STATE).uploads)
    return corrections.by_id.get(row.student.id, row).files


def _case(feedback: Feedback, task: TaskPlan, check: Check, outcome: Outcome, case: int | None) -> str:
    failures = {failure.position + 1: failure for failure in outcome.verdict.failures}
    if case is not None and case > len(check.cases):
        raise UsageError(f"the cases of {check.number} are numbered from 1 to {len(check.cases)}")
    if case is None and not failures:
        return f"All {len(check.cases)} cases pass."
    case = case or min(failures)
    lines = [f"Case {case} of {len(check.cases)}:"]
    if failure := failures.get(case):
        alone = Verdict([replace(failure, printed="")], outcome.verdict.signatures)
        lines.append(feedback.failure(task, check, alone, outcome.problems))
        if failure.printed:
            lines.append("It printed:\n" + indent(failure.printed.rstrip(), "    "))
    else:
        was_reached = case <= len(outcome.verdict.signatures)
        lines += [
            feedback.code(task, check, case - 1).text(),
            "  passed" if was_reached else "  was not reached",
        ]
    if outcome.stand_ins:
        lines.append(f"It ran with a correct stand-in for {' and '.join(outcome.stand_ins)}.")
    if failures.keys() - {case}:
        lines.append(f"These cases fail: {', '.join(map(str, failures))}. Pick one with --case N.")
    return "\n".join(lines)
