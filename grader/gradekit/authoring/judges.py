"""A judge for an assignment on a staff machine, where the plan and the hints come from the cache."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.building import build_plan
from gradekit.authoring.fingerprint import plan_fingerprint, worker_fingerprint
from gradekit.authoring.learning import Learner
from gradekit.grading.judge import Judge
from gradekit.grading.runner import CheckRunner
from gradekit.isolation.cache import cached
from gradekit.isolation.sandbox.policy import GUARDS
from gradekit.isolation.starting import Spawner
from gradekit.model.course import Course
from gradekit.model.plan import Plan, priced
from gradekit.model.wire import freeze, thaw


@dataclass(frozen=True)
class Prepared:
    """What a class's run works out once, for all of its processes."""

    plan: Plan  # without its points
    fingerprint: str  # the plan's
    workers: str  # and theirs


def prepare(assignment: Assignment) -> Prepared:
    fingerprint = plan_fingerprint(assignment)
    plan = cached(fingerprint, lambda: build_plan(assignment, assignment.course()))
    return Prepared(plan, fingerprint, worker_fingerprint(assignment))


@contextmanager
def judge_for(
    assignment: Assignment,
    variant: Course | None = None,
    guards: Sequence[str] = GUARDS,
    prepared: Prepared | None = None,
) -> Iterator[Judge]:
    """`variant` has other settings than course.toml, as in an audit. Nothing made for one is cached."""
    course = variant or assignment.course()
    # It starts while the plan loads. With the plan at hand it waits, as a regrade may need no worker.
    with Spawner(assignment.imports, guards, lazily=prepared is not None) as spawner:
        if variant:
            plan, fingerprints = thaw(freeze(build_plan(assignment, variant))), None
        else:
            prepared = prepared or prepare(assignment)
            plan, fingerprints = prepared.plan, (prepared.fingerprint, prepared.workers)
        runner = CheckRunner(priced(plan, course), course.limits, spawner)
        yield Judge(runner, Learner(assignment, runner, fingerprints).profiles)
