"""How often correct code fails when the budget is loosened enough to see it happen."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.audit.rig import redrawn
from bayeslab_staff.catalogue import styles
from gradekit.authoring.judges import judge_for


def false_failures(budget: float, rounds: Sequence[int]) -> int:
    """In how many of these rounds correct code loses a point. The reference and the styles take turns."""
    course = replace(ASSIGNMENT.course(), false_failure_budget=budget)
    failures = 0
    with judge_for(ASSIGNMENT, course) as judge:
        correct = [judge.runner.read_text(source) for source in [judge.plan.solution, *styles().values()]]
        for round_number, submission in zip(rounds, cycle(correct)):
            random_checks = (
                check
                for task in redrawn(judge.plan, round_number).tasks
                for check in task.checks
                if '"rng"' in check.calls
            )
            failures += any(
                judge.runner.try_check(submission, check).verdict.failure for check in random_checks
            )
    return failures
