"""A judge for an assignment on a staff machine, where the plan and the lookalikes come from the cache."""

from collections.abc import Sequence
from dataclasses import replace
from types import TracebackType

from gradekit.authoring.assignment import Assignment, Mistake
from gradekit.authoring.building import priced
from gradekit.authoring.cache import cached, unpriced_plan
from gradekit.authoring.fingerprint import plan_fingerprint
from gradekit.authoring.plan import Lookalike, TaskPlan
from gradekit.judging.judge import Judge, source_of
from gradekit.sandbox.policy import GUARDS
from gradekit.worker.starting import Spawner


class Grader(Judge):
    """Use it as a context manager, one to a process."""

    def __init__(self, assignment: Assignment, guards: Sequence[str] = GUARDS) -> None:
        self._assignment, self._fingerprint = assignment, plan_fingerprint(assignment)
        self._known: dict[str, Sequence[Lookalike]] = {}
        course = assignment.course()
        # It starts while the plan loads.
        self._spawner = Spawner(assignment.modules, assignment.adapter, guards)
        try:
            plan = priced(unpriced_plan(assignment, self._fingerprint), course)
        except BaseException:
            self._spawner.close()
            raise
        super().__init__(plan, course.limits, self._spawner, self._lookalikes)

    def __enter__(self) -> "Grader":
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._spawner.close()

    def _lookalikes(self, task_id: str) -> Sequence[Lookalike]:
        if task_id not in self._known:
            public, hidden = self.learned(task_id, hidden=False), self.learned(task_id, hidden=True)
            self._known[task_id] = [
                replace(one, signatures={**one.signatures, **other.signatures})
                for one, other in zip(public, hidden, strict=True)
            ]
        return self._known[task_id]

    def learned(self, task_id: str, hidden: bool) -> Sequence[Lookalike]:
        """How the task's known mistakes fare on its public checks, or on its hidden ones."""
        task = next(task for task in self.plan.tasks if task.id == task_id)
        part = replace(task, checks=[check for check in task.checks if check.hidden == hidden])
        key = f"{self._fingerprint}-{task_id}-{hidden}-{len(part.checks)}"  # a dropped task has no checks
        return cached(key, lambda: try_mistakes(self, self._assignment.mistakes(), part))


def try_mistakes(judge: Judge, mistakes: Sequence[Mistake], task: TaskPlan) -> list[Lookalike]:
    """Grade each of the task's known mistakes on it, to learn what their results look like."""
    lookalikes = []
    for mistake in mistakes:
        if mistake.task == task.id:
            submission = judge.jobs.read(source_of(mistake.source))
            # Ours need a small part of each limit, unless they never end.
            checks = (replace(check, seconds=max(check.seconds / 3, 1)) for check in task.checks)
            signatures = {c.number: judge.try_check(submission, c).verdict.signatures for c in checks}
            lookalikes.append(Lookalike(mistake.title, mistake.hint, signatures))
    judge.jobs.spawner.verify()  # as these are kept for good
    return lookalikes
