"""The results of one submission's checks, as they come in."""

import hashlib
from collections.abc import Sequence
from typing import Any

from gradekit.model.calls import Raised
from gradekit.model.grade import RETURNED_POINTS, CheckResult, Grade, Status
from gradekit.model.plan import Check, Plan, TaskPlan
from gradekit.model.show import printable
from gradekit.runtime.verdicts import Verdict

_PENDING = "This check has not run: grading was cut short. That is no judgement of your code; tell the staff."
_FAULT = (
    "The grader itself failed here. This is not your mistake, and this score is not final; tell the staff."
)


class Scorecard:
    def __init__(self, plan: Plan) -> None:
        self.file = ""
        self.notes: list[str] = []
        self.refusal = ""
        self.fault = ""
        self._results: dict[tuple[int, ...], CheckResult] = {}
        self._positions = {task.id: position for position, task in enumerate(plan.tasks)}
        self._checks = [(task, check) for task in plan.tasks for check in task.checks]
        self.fill_rest("pending", _PENDING)

    def record(
        self,
        task: TaskPlan,
        check: Check,
        status: Status,
        output: str = "",
        diagnosis: str = "",
        verdict: Verdict | None = None,
    ) -> None:
        failure = verdict.failure if verdict else None
        self._results[self._key(task, check)] = CheckResult(
            task=task.id,
            number=check.number,
            title=check.title + (f" (extra credit: {check.points:g})" if task.extra_credit else ""),
            hidden=check.hidden,
            score=check.points if status == "passed" else 0,
            max_score=0 if task.extra_credit else check.points,
            status=status,
            output=output,
            diagnosis=diagnosis,
            crash=_crash(failure.raised) if failure and failure.raised else "",
            answers=_digest(verdict.signatures) if verdict and failure else "",
        )

    def return_points(self, task: TaskPlan, check: Check, output: str) -> None:
        """Give back a public check's points in a hidden row, because a hidden result is the reason."""
        row = CheckResult(
            task.id, f"{check.number}.1", RETURNED_POINTS, True, check.points, 0, "passed", output
        )
        self._results[(*self._key(task, check), 1)] = row

    def record_refusal(self, reason: str) -> None:
        self.refusal = reason
        self.fill_rest("failed", "Nothing could be graded: see the note at the top.")

    def record_fault(self, details: str) -> None:
        self.fault = details
        self.fill_rest("fault", _FAULT)

    def hold_back(self, reason: str) -> None:
        self.fault = printable(reason)
        self.notes.append(reason)
        self.fill_rest("fault", "Not judged yet: see the note at the top. This is not your mistake.")

    def fill_rest(self, status: Status, output: str) -> None:
        for task, check in self._checks:
            known = self._results.get(self._key(task, check))
            if known is None or known.status == "pending":
                self.record(task, check, status, output)

    def grade(self) -> Grade:
        checks = tuple(self._results[key] for key in sorted(self._results))
        notes = tuple(map(printable, self.notes))
        return Grade(checks, printable(self.file), notes, printable(self.refusal), self.fault)

    def _key(self, task: TaskPlan, check: Check) -> tuple[int, ...]:
        return self._positions[task.id], int(check.number.rpartition(".")[2])


def _crash(raised: Raised) -> str:
    return printable(": ".join(filter(None, [raised.kind[:80], raised.message[:200]])))


def _digest(signatures: Sequence[Any]) -> str:
    return hashlib.sha256(ascii(list(signatures)).encode()).hexdigest()[:16]
