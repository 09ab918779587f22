"""How often correct code fails when the budget is loosened enough to see it happen."""

from collections.abc import Sequence
from dataclasses import replace

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.audit.detection import redrawn, solved_tasks
from gradekit.authoring.catalogue import styles_of
from gradekit.authoring.judges import judge_for


def false_failures(assignment: Assignment, budget: float, rounds: Sequence[int]) -> int:
    """In how many of these rounds correct code loses a point. The solution and the styles take turns."""
    styles = list(styles_of(assignment).values())
    course = replace(assignment.course(), false_failure_budget=budget, seed=f"audit {rounds[0]}")
    failures = 0
    with judge_for(assignment, course) as judge:
        for number in rounds:
            submission = judge.runner.read_text(styles[number % len(styles)])
            checks = (
                c for task in solved_tasks(redrawn(judge.plan, number)) for c in task.checks if c.is_random
            )
            failures += any(judge.runner.try_check(submission, check).verdict.failure for check in checks)
    return failures
