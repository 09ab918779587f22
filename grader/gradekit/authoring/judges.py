"""A judge for an assignment on a staff machine, where the plan and the hints come from the cache."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.building import build_plan
from gradekit.authoring.catalogue import Mistake, read_mistakes
from gradekit.authoring.fingerprint import plan_fingerprint
from gradekit.grading.judge import Judge
from gradekit.grading.runner import CheckRunner
from gradekit.isolation.cache import cached
from gradekit.isolation.sandbox.policy import GUARDS
from gradekit.isolation.starting import Spawner
from gradekit.model.course import Course
from gradekit.model.plan import Check, MistakeProfile, Plan, priced
from gradekit.model.wire import freeze, thaw


@contextmanager
def judge_for(
    assignment: Assignment, variant: Course | None = None, guards: Sequence[str] = GUARDS
) -> Iterator[Judge]:
    """`variant` has other settings than course.toml, as in an audit. Nothing made for one is cached."""
    course = variant or assignment.course()
    fingerprint = "" if variant else plan_fingerprint(assignment)

    def kept(name: str, make: Callable[[], Any]) -> Any:
        return thaw(freeze(make())) if variant else cached(fingerprint + name, make)

    @cache
    def mistakes() -> list[Mistake]:
        return read_mistakes(assignment)[0]  # one that is out of date costs a hint, and never a grade

    @cache
    def learned(task_id: str, hidden: bool) -> Sequence[MistakeProfile]:
        task = next(task for task in runner.plan.tasks if task.id == task_id)
        checks = [check for check in task.checks if check.hidden == hidden]
        name = f"-{task_id}-{hidden}-{len(checks)}"  # a dropped task has no checks
        return list(kept(name, lambda: _try_mistakes(runner, mistakes(), task_id, checks)))

    def profiles(task_id: str, with_hidden: bool) -> Sequence[MistakeProfile]:
        if not with_hidden:
            return learned(task_id, False)
        return [
            replace(public, signatures={**public.signatures, **hidden.signatures})
            for public, hidden in zip(learned(task_id, False), learned(task_id, True), strict=True)
        ]

    with Spawner(assignment.imports, guards) as spawner:  # it starts while the plan loads
        plan = priced(kept("", lambda: build_plan(assignment, course)), course)
        runner = CheckRunner(plan, course.limits, spawner)
        yield Judge(runner, profiles)


def unpriced_plan(assignment: Assignment) -> Plan:
    return cached(plan_fingerprint(assignment), lambda: build_plan(assignment, assignment.course()))


def _try_mistakes(
    runner: CheckRunner, mistakes: Sequence[Mistake], task_id: str, checks: Sequence[Check]
) -> list[MistakeProfile]:
    """Grade each of the task's known mistakes on these checks, to learn what their results look like."""
    # Ours need a small part of each limit, unless they never end.
    hurried = [replace(check, seconds=max(check.seconds / 3, 1)) for check in checks]
    profiles = []
    for mistake in mistakes:
        if mistake.task == task_id:
            submission = runner.read_text(mistake.source)
            signatures = {c.number: runner.try_check(submission, c).verdict.signatures for c in hurried}
            profiles.append(MistakeProfile(mistake.title, mistake.hint, signatures))
    runner.spawner.verify()  # as these are kept for good
    return profiles
