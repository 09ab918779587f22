"""One submission's way through the checks: first tries, stand-ins, and explanations."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from gradekit.grading.runner import CheckRunner, Outcome
from gradekit.grading.scorecard import Scorecard
from gradekit.isolation.jobs import SurveyedFile
from gradekit.model.calls import load_adapter
from gradekit.model.grade import Grade, Status
from gradekit.model.plan import Check, MistakeProfile, TaskPlan
from gradekit.runtime.feedback.insight import Insight, insight_into
from gradekit.runtime.feedback.message import Feedback, is_unwritten, not_tried

# How a task's known mistakes fare: by its id, and whether the hidden checks are among those tried.
Profiles = Callable[[str, bool], Sequence[MistakeProfile]]
Progress = Callable[[Grade], None]
Lean = tuple[str, str]  # a function, and one without whose stand-in it fails or never returns

_SHARE_ALONE = 0.05  # of a submission's time, which it gets on top for running failed cases again alone


class Rounds:
    """The round of public checks, and then that of the hidden ones.

    Every public result is final before any hidden input is sent, so none can depend on one.
    """

    def __init__(
        self, runner: CheckRunner, submission: SurveyedFile, card: Scorecard, progress: Progress | None
    ) -> None:
        self._runner, self._submission, self._card, self._progress = runner, submission, card, progress
        self._tasks = runner.plan.tasks
        self._feedback = Feedback(
            load_adapter(runner.plan.imports.adapter), submission.source, submission.survey
        )
        self._outcomes: dict[str, Outcome] = {}  # by check number
        self._tried: dict[tuple[str, frozenset[str]], Outcome] = {}  # by check number and stand-ins
        self._insights: dict[str, Insight] = {}  # by task
        self._seconds_alone = runner.allowed * _SHARE_ALONE
        self._leans: set[Lean] = set()
        self._refused: set[Lean] = set()
        # What gets a stand-in, with its form. A dropped task was not asked for, so it gets one too.
        self._faulty = {t.function: "" for t in self._tasks if not t.checks and self._may_be_served(t)}
        # The limits of the checks that have not had their first try. Stand-ins may not eat into them.
        self._reserved = sum(check.seconds for task in self._tasks for check in task.checks)

    def public_score(self) -> float:
        """For choosing among files. Nothing is explained."""
        self._try_all(hidden=False)
        return self._card.grade().score

    def run(self, profiles: Profiles) -> None:
        for hidden in (False, True):
            self._try_all(hidden)
            self._explain(hidden, profiles)
            if not hidden:
                problems = (p for outcome in self._outcomes.values() for p in outcome.problems)
                self._card.notes += self._feedback.notes_on_loading(problems)
        self._return_points()

    def outcome(self, check: Check) -> Outcome | None:
        """The one that counted, unless the check was not tried."""
        return self._outcomes.get(check.number)

    def _try_all(self, hidden: bool) -> None:
        checks = [(task, check) for task in self._tasks for check in task.checks if check.hidden == hidden]
        for task, check in checks:
            self._first_try(task, check)
        self._second_tries(checks)

    def _may_be_served(self, task: TaskPlan) -> bool:
        """Of several tasks on one function, the first says whether the function can be built on."""
        return task.has_stand_in and task.id in self._runner.plan.main_tasks

    def _failed(self, check: Check) -> bool:
        return check.number in self._outcomes and self._outcomes[check.number].verdict.failure is not None

    def _closed_gate(self, task: TaskPlan, check: Check) -> Check | None:
        earlier = task.checks[: [other.number for other in task.checks].index(check.number)]
        return next((other for other in earlier if other.gate and self._failed(other)), None)

    def _first_try(self, task: TaskPlan, check: Check) -> None:
        self._reserved -= check.seconds
        if gate := self._closed_gate(task, check):
            self._card.record(task, check, "failed", not_tried(gate))
        elif self._submission.seconds > self._runner.allowed:
            spent = f"Not tried: the submission has used all of its {self._runner.allowed:g} seconds."
            self._card.record(task, check, "failed", spent)
        else:
            outcome = self._as_a_stub(task) or self._runner.try_check(self._submission, check)
            self._tried[check.number, frozenset()] = outcome
            self._record(task, check, outcome)
            if self._failed(check) and self._may_be_served(task):
                self._faulty.setdefault(task.function, outcome.form)

    def _as_a_stub(self, task: TaskPlan) -> Outcome | None:
        """A function that reads as a stub, and has acted as one, needs no further worker."""
        first = self._tried.get((task.checks[0].number, frozenset()))
        if first is None or task.function in self._submission.survey.attempted:
            return None
        is_stub = is_unwritten(task, first.verdict) and len(first.verdict.signatures) == 1
        return first if is_stub else None

    def _second_tries(self, checks: Sequence[tuple[TaskPlan, Check]]) -> None:
        for task, check, outcome in self._with_stand_ins(checks):
            self._record(task, check, outcome)

    def _with_stand_ins(
        self, checks: Iterable[tuple[TaskPlan, Check]]
    ) -> list[tuple[TaskPlan, Check, Outcome]]:
        """Those that failed, tried again. Functions that lean on each other get no stand-ins for that."""
        failed = [(task, check) for task, check in checks if self._failed(check)]
        while True:
            tries = [(task, check, self._try_again(task, check)) for task, check in failed]
            leans = {
                (task.function, name)
                for task, check, outcome in tries
                if outcome.verdict.failure is None or self._recursed(check)
                for name in outcome.stand_ins
            }
            circular = {lean for lean in leans - self._leans if _is_circular(lean, leans | self._leans)}
            if circular <= self._refused:
                self._leans |= leans
                return tries
            self._refused |= circular

    def _recursed(self, check: Check) -> bool:
        failure = self._tried[check.number, frozenset()].verdict.failure
        return bool(failure and failure.raised and failure.raised.kind == "RecursionError")

    def _try_again(self, task: TaskPlan, check: Check) -> Outcome:
        """With a stand-in for each faulty function that the task's code may call."""
        first = self._tried[check.number, frozenset()]
        reaches = self._submission.survey.reaches[task.function]
        stand_ins = {
            name: form
            for name, form in self._faulty.items()
            if name in reaches and name != task.function and (task.function, name) not in self._refused
        }
        key = check.number, frozenset(stand_ins)
        affordable = self._submission.seconds + self._reserved + 4 * check.seconds <= self._runner.allowed
        if key not in self._tried and affordable and not is_unwritten(task, first.verdict):
            outcome = self._runner.try_check(self._submission, check, stand_ins)
            self._tried[key] = outcome if outcome.stand_ins else first
        return self._tried.get(key, first)

    def _passes_alone(self, check: Check, position: int) -> bool:
        """It is only for feedback, so it is run on a copy of the submission, which keeps no trace of it."""
        served = self._outcomes[check.number].stand_ins
        if self._seconds_alone < 0 or (served and check.is_random):  # a stand-in draws on its own
            return False
        twin = self._submission.copy()
        outcome = self._runner.try_check(twin, check.alone(position), {f: self._faulty[f] for f in served})
        self._seconds_alone -= twin.seconds - self._submission.seconds
        return outcome.verdict.failure is None

    def _return_points(self) -> None:
        """A public check may have failed through a prerequisite whose fault only a hidden check shows."""
        public = ((task, check) for task in self._tasks for check in task.checks if not check.hidden)
        for task, check, outcome in self._with_stand_ins(public):
            if outcome.verdict.failure is None:
                self._card.return_points(task, check, f"For {check.number}. {_stand_in_note(outcome)}")
                # A gate that opens now lets the checks behind it have their turn.
                self._outcomes[check.number] = outcome
                for later in task.checks:
                    if later.hidden and later.number not in self._outcomes:
                        self._reserved += later.seconds
                        self._first_try(task, later)
                        self._second_tries([(task, later)])

    def _explain(self, hidden: bool, profiles: Profiles) -> None:
        """Add what can be said only once every check of this visibility has its result."""
        verdicts = {
            task.id: [
                (c, self._outcomes[c.number].verdict) for c in task.checks if c.number in self._outcomes
            ]
            for task in self._tasks
        }
        shared = self._feedback.shared_helpers(self._tasks, verdicts)
        for task in self._tasks:
            if failed := [check for check in task.checks if check.hidden == hidden and self._failed(check)]:
                insight = insight_into(
                    task,
                    verdicts[task.id],
                    self._feedback.adapter,
                    partial(profiles, task.id, hidden),
                    self._passes_alone,
                )
                if (public := self._insights.get(task.id)) and public.hint and not insight.mistake:
                    insight = replace(insight, hint=public.hint, mistake=public.mistake)
                self._insights[task.id] = insight
                for check in failed:
                    self._write(task, check, insight, shared.get(task.id, ""))
        self._report_progress()

    def _record(self, task: TaskPlan, check: Check, outcome: Outcome) -> None:
        if self._outcomes.get(check.number) is not outcome:
            self._outcomes[check.number] = outcome
            self._write(task, check, Insight())
            self._report_progress()

    def _write(self, task: TaskPlan, check: Check, insight: Insight, remark: str = "") -> None:
        outcome = self._outcomes[check.number]
        explanation = self._feedback.explain(task, check, outcome.verdict, outcome.problems, insight)
        output = "\n".join(filter(None, [explanation, remark, _stand_in_note(outcome)]))
        status: Status = "failed" if outcome.verdict.failure else "passed"
        self._card.record(task, check, status, output, insight.mistake, outcome.verdict)

    def _report_progress(self) -> None:
        if self._progress:
            self._progress(self._card.grade())


def _is_circular(lean: Lean, leans: Collection[Lean]) -> bool:
    start, first = lean
    reached = [first]
    for function in reached:
        reached += [callee for caller, callee in leans if caller == function and callee not in reached]
    return start in reached


def _stand_in_note(outcome: Outcome) -> str:
    if not outcome.stand_ins:
        return ""
    names = " and ".join(outcome.stand_ins)
    if outcome.verdict.failure:
        return f"This was tried with a correct stand-in for {names}, so the cause lies elsewhere."
    return f"Passed with a correct stand-in for your {names}, so that one mistake costs points only once."
