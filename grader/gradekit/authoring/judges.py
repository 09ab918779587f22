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
from gradekit.isolation.jobs import SurveyedFile
from gradekit.isolation.sandbox.policy import GUARDS
from gradekit.isolation.starting import Spawner
from gradekit.model.course import Course
from gradekit.model.plan import Check, MistakeProfile, Plan, TaskPlan, priced
from gradekit.model.wire import freeze, thaw
from gradekit.runtime.feedback.diagnosis import diagnose
from gradekit.runtime.verdicts import STOPPED, observed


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
    def profiles(task_id: str, with_hidden: bool) -> Sequence[MistakeProfile]:
        task = next(task for task in runner.plan.tasks if task.id == task_id)
        name = f"-{task_id}-{with_hidden}-{len(task.checks)}"  # a dropped task has no checks

        def learn() -> list[MistakeProfile]:
            own = [mistake for mistake in mistakes() if mistake.task == task_id]
            if with_hidden:
                return _on_hidden_checks(runner, task, own, profiles(task_id, False))
            return [_tried(runner, mistake, [c for c in task.checks if not c.hidden]) for mistake in own]

        return list(kept(name, learn))

    with Spawner(assignment.imports, guards) as spawner:  # it starts while the plan loads
        plan = priced(kept("", lambda: build_plan(assignment, course)), course)
        runner = CheckRunner(plan, course.limits, spawner)
        yield Judge(runner, profiles)


def unpriced_plan(assignment: Assignment) -> Plan:
    return cached(plan_fingerprint(assignment), lambda: build_plan(assignment, assignment.course()))


def _tried(runner: CheckRunner, mistake: Mistake, checks: Sequence[Check]) -> MistakeProfile:
    """Grade a known mistake on these checks, to learn what its results look like."""
    submission = runner.read_text(mistake.source)
    signatures = {check.number: _steady_signatures(runner, submission, check) for check in checks}
    runner.spawner.verify()  # as this is kept for good
    return MistakeProfile(mistake.title, mistake.hint, signatures)


def _steady_signatures(runner: CheckRunner, submission: SurveyedFile, check: Check) -> list[Any]:
    """Random cases that fail are tried again on other numbers, to see whether they always fail alike."""
    verdict = runner.try_check(submission, check).verdict
    signatures = list(verdict.signatures)
    failed = [
        each.position
        for each in verdict.failures
        if each.signature != STOPPED and each.position < len(signatures)
    ]
    if check.is_random and failed:
        again = replace(check, cases=[check.cases[position] for position in failed], seed=check.seed // 2)
        for position, other in zip(
            failed, runner.try_check(submission, again).verdict.signatures, strict=False
        ):
            if not check.cases[position].expectation.alike(signatures[position], observed(other)):
                signatures[position] = None
    return signatures


def _on_hidden_checks(
    runner: CheckRunner, task: TaskPlan, mistakes: Sequence[Mistake], known: Sequence[MistakeProfile]
) -> list[MistakeProfile]:
    """Only those that the public checks do not single out. The others have had their hint by then."""
    public, hidden = ([c for c in task.checks if c.hidden == wanted] for wanted in (False, True))
    return [
        replace(profile, signatures={**profile.signatures, **_tried(runner, mistake, hidden).signatures})
        for mistake, profile in zip(mistakes, known, strict=True)
        if not diagnose(public, profile.signatures, known)
    ]
