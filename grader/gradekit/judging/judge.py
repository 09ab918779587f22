"""Grading one upload: choose its file, run the checks, try stand-ins, and explain."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from gradekit.authoring.course import Limits
from gradekit.authoring.plan import Check, Lookalike, Plan, TaskPlan
from gradekit.errors import Refusal
from gradekit.intake.choice import RULE, candidates
from gradekit.intake.source import Cell, Source
from gradekit.intake.upload import UploadedFile, read_upload
from gradekit.judging.diagnosis import diagnose
from gradekit.judging.feedback import Feedback, notes_on
from gradekit.judging.verdicts import Verdict, verdict_on
from gradekit.program.repair import Problem
from gradekit.scoring.grade import Grade
from gradekit.scoring.sheet import Sheet
from gradekit.worker.calls import load_adapter
from gradekit.worker.jobs import Jobs, Submission
from gradekit.worker.pool import Spawner

Lookalikes = Callable[[str], Sequence[Lookalike]]  # by task id
Progress = Callable[[Grade], None]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    problems: Sequence[Problem]
    stand_ins: Sequence[str] = ()


def source_of(text: str) -> Source:
    return Source("submission.py", (Cell("submission.py", text),))


class Judge:
    def __init__(self, plan: Plan, limits: Limits, spawner: Spawner, lookalikes: Lookalikes) -> None:
        self.plan, self.limits, self.lookalikes = plan, limits, lookalikes
        self.jobs = Jobs(spawner, plan, limits)
        self.adapter = load_adapter(plan.adapter)

    @cached_property
    def solution(self) -> Submission:
        return self.jobs.read(source_of(self.plan.solution))

    def grade(self, files: Sequence[UploadedFile], progress: Progress | None = None) -> Grade:
        """Never raises. `progress` is given the grade so far after each check."""
        return self._grade(lambda: candidates(read_upload(files), self.plan.owners), progress)

    def grade_text(self, text: str) -> Grade:
        return self._grade(lambda: [source_of(text)], None)

    def _grade(self, sources: Callable[[], Sequence[Source]], progress: Progress | None) -> Grade:
        sheet = Sheet(self.plan)
        try:
            _Sitting(self, self._choose(sources(), sheet), sheet, progress).run()
        except Refusal as refusal:
            sheet.refusal = str(refusal)
            sheet.fill_rest("failed", "Nothing could be graded: see the note at the top.")
        except Exception:
            sheet.record_fault(traceback.format_exc())
        return sheet.grade()

    def _choose(self, sources: Sequence[Source], sheet: Sheet) -> Submission:
        problems = [source.problem for source in sources if source.problem]
        submissions = []
        for source in sources:
            try:
                submissions += [self.jobs.read(source)] if source.code or not source.problem else []
            except Refusal as refusal:
                problems.append(str(refusal))
        if not submissions:
            raise Refusal(" ".join(problems))
        chosen = max(submissions, key=lambda submission: len(submission.survey.attempted))
        chosen.seconds = sum(submission.seconds for submission in submissions)
        sheet.file = chosen.source.name
        sheet.notes += problems
        if others := [f"{s.source.name} ({len(s.survey.attempted)})" for s in submissions if s is not chosen]:
            sheet.notes.append(
                f"Graded {sheet.file}, with {len(chosen.survey.attempted)} tasks attempted, "
                f"and not {', '.join(others)}. {RULE}"
            )
        sheet.notes += notes_on(chosen.survey.problems)
        return chosen

    def try_check(self, submission: Submission, check: Check, stand_ins: Sequence[str] = ()) -> Outcome:
        attempt = self.jobs.attempt(submission, check, self.solution if stand_ins else None, stand_ins)
        return Outcome(verdict_on(check, attempt.answers), attempt.problems, stand_ins)


class _Sitting:
    """One submission's way through the checks.

    Every public result is final before any hidden input is sent, so none can depend on one.
    """

    def __init__(self, judge: Judge, submission: Submission, sheet: Sheet, progress: Progress | None) -> None:
        self._judge, self._submission, self._sheet, self._progress = judge, submission, sheet, progress
        self._tasks = judge.plan.tasks
        self._feedback = Feedback(judge.adapter, submission.source, submission.survey)
        self._outcomes: dict[str, Outcome] = {}  # by check number
        # A dropped task was not asked for, so it gets a stand-in as a faulty one does.
        self._faulty = {task.id for task in self._tasks if not task.checks}
        self._allowed = judge.limits.total_seconds * judge.limits.time_factor
        # The limits of the checks that have not had their first try. Stand-ins may not eat into them.
        self._reserved = sum(check.seconds for task in self._tasks for check in task.checks)

    def run(self) -> None:
        for hidden in (False, True):
            for step in (self._first_try, self._second_try):
                for task in self._tasks:
                    for check in task.checks:
                        if check.hidden == hidden:
                            step(task, check)
            for task in self._tasks:
                self._add_hints(task, hidden)
            if not hidden:
                problems = next((outcome.problems for outcome in self._outcomes.values()), ())
                self._sheet.notes += notes_on(problems)
        for task in self._tasks:
            self._return_points(task)

    def _failed(self, check: Check) -> bool:
        return check.number in self._outcomes and self._outcomes[check.number].verdict.failure is not None

    def _closed_gate(self, task: TaskPlan, check: Check) -> Check | None:
        earlier = task.checks[: [other.number for other in task.checks].index(check.number)]
        return next((other for other in earlier if other.gate and self._failed(other)), None)

    def _first_try(self, task: TaskPlan, check: Check) -> None:
        self._reserved -= check.seconds
        if gate := self._closed_gate(task, check):
            self._sheet.record(task, check, "failed", f"Not tried, because {gate.number} has to pass first.")
        elif self._submission.seconds > self._allowed:
            spent = f"Not tried: the submission has used all of its {self._allowed:g} seconds."
            self._sheet.record(task, check, "failed", spent)
        else:
            self._record(task, check, self._judge.try_check(self._submission, check))
            if self._failed(check):
                self._faulty.add(task.id)

    def _second_try(self, task: TaskPlan, check: Check) -> None:
        if self._failed(check) and (outcome := self._with_stand_ins(task, check)):
            self._record(task, check, outcome)

    def _with_stand_ins(self, task: TaskPlan, check: Check) -> Outcome | None:
        """Try again with the faulty prerequisites that the task's code can call, if any are new."""
        reaches = self._submission.survey.reaches[task.function]
        functions = [t.function for t in self._tasks if t.id in self._faulty and t.id in task.uses]
        stand_ins = [name for name in functions if name in reaches and name != task.function]
        affordable = self._submission.seconds + self._reserved + 4 * check.seconds <= self._allowed
        is_new = set(stand_ins) - set(self._outcomes[check.number].stand_ins)
        if is_new and affordable and task.function in self._submission.survey.attempted:
            return self._judge.try_check(self._submission, check, stand_ins)
        return None

    def _return_points(self, task: TaskPlan) -> None:
        """A public check may have failed through a prerequisite whose fault only a hidden check shows."""
        for check in task.checks:
            outcome = not check.hidden and self._failed(check) and self._with_stand_ins(task, check)
            if outcome and outcome.verdict.failure is None:
                self._sheet.return_points(task, check, f"For {check.number}. {_stand_in_note(outcome)}")
                # A gate that opens now lets the checks behind it have their turn.
                self._outcomes[check.number] = outcome
                for later in task.checks:
                    if later.hidden and later.number not in self._outcomes:
                        self._reserved += later.seconds
                        self._first_try(task, later)
                        self._second_try(task, later)

    def _add_hints(self, task: TaskPlan, hidden: bool) -> None:
        failed = [check for check in task.checks if check.hidden == hidden and self._failed(check)]
        if not failed:
            return
        verdicts = [(c, self._outcomes[c.number].verdict) for c in task.checks if c.number in self._outcomes]
        if diagnosis := diagnose(verdicts, partial(self._judge.lookalikes, task.id)):
            for check in failed:
                self._record(task, check, self._outcomes[check.number], diagnosis)

    def _record(
        self, task: TaskPlan, check: Check, outcome: Outcome, diagnosis: Lookalike | None = None
    ) -> None:
        self._outcomes[check.number] = outcome
        explanation = self._feedback.explain(task, check, outcome.verdict, outcome.problems, diagnosis)
        output = "\n".join(filter(None, [explanation, _stand_in_note(outcome)]))
        status = "failed" if outcome.verdict.failure else "passed"
        self._sheet.record(task, check, status, output, diagnosis.title if diagnosis else "")  # type: ignore[arg-type]
        if self._progress:
            self._progress(self._sheet.grade())


def _stand_in_note(outcome: Outcome) -> str:
    if not outcome.stand_ins:
        return ""
    names = " and ".join(outcome.stand_ins)
    if outcome.verdict.failure:
        return f"This was tried with a correct stand-in for {names}, so the cause lies elsewhere."
    return f"Passed with a correct stand-in for your {names}, so that one mistake costs points only once."
