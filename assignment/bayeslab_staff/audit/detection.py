"""Grading every catalogued mistake and style under one course seed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.audit.rig import judge_for, redrawn
from bayeslab_staff.catalogue import mistakes, plain_loops, styles
from gradekit.authoring.assignment import Mistake
from gradekit.authoring.plan import Check
from gradekit.judging.grader import try_mistakes
from gradekit.judging.judge import Judge, source_of
from gradekit.judging.sitting import Outcome
from gradekit.scoring.grade import Grade
from gradekit.worker.jobs import Submission


@dataclass(frozen=True)
class Finding:
    lost: dict[str, float]  # by task
    diagnoses: frozenset[str]


def finding(grade: Grade) -> Finding:
    if grade.fault:
        raise RuntimeError(grade.fault)
    lost = {task: round(most - score, 4) for task, (score, most) in grade.by_task().items() if score < most}
    return Finding(lost, frozenset(c.diagnosis for c in grade.checks if c.diagnosis))


class MistakeJudge(Judge):
    """Grades changes to plain_loops.py, and does not rerun checks whose code cannot reach the change."""

    def __init__(self, judge: Judge, round_number: int) -> None:
        vars(self).update(vars(judge))
        # Mistakes meet other random numbers than their lookalikes did, as a student's would.
        self.plan = redrawn(judge.plan, round_number)
        self._changed = ""
        self._base = self.jobs.read(source_of(plain_loops()))
        self._functions = {c.number: task.function for task in self.plan.tasks for c in task.checks}
        self._unchanged: dict[str, Outcome] = {}

    def try_check(
        self, submission: Submission, check: Check, stand_ins: Mapping[str, str] | None = None
    ) -> Outcome:
        if stand_ins or self._changed in submission.survey.reaches[self._functions[check.number]]:
            return super().try_check(submission, check, stand_ins)
        if check.number not in self._unchanged:
            self._unchanged[check.number] = super().try_check(self._base, check)
        return self._unchanged[check.number]

    def grade_mistake(self, mistake: Mistake) -> Finding:
        self._changed = mistake.task
        return finding(self.grade_text(mistake.source))


def findings_under(seed: int) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """For each mistake, and for each style. Seed 0 is the course's own."""
    course = ASSIGNMENT.course()
    with judge_for(replace(course, seed=f"audit {seed}") if seed else course) as judge:
        tasks = {task.id: task for task in judge.plan.tasks}
        judge.lookalikes = cache(lambda task_id: try_mistakes(judge, mistakes(), tasks[task_id]))
        quick = MistakeJudge(judge, seed + 1)
        wrong = {m.id: quick.grade_mistake(m) for m in mistakes() if tasks[m.task].checks}
        judge.plan = quick.plan
        return wrong, {name: finding(judge.grade_text(source)) for name, source in styles().items()}
