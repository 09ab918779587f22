"""Grading every catalogued mistake and style under one course seed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from bayeslab_staff.assignment import ASSIGNMENT
from bayeslab_staff.audit.rig import redrawn
from bayeslab_staff.catalogue import mistakes, plain_loops, styles
from gradekit.authoring.assignment import Mistake
from gradekit.authoring.judges import judge_for
from gradekit.grading.judge import Judge
from gradekit.grading.runner import CheckRunner, Outcome
from gradekit.isolation.jobs import SurveyedFile
from gradekit.model.grade import Grade
from gradekit.model.plan import Check


@dataclass(frozen=True)
class Finding:
    lost: dict[str, float]  # by task
    diagnoses: frozenset[str]


def finding(grade: Grade) -> Finding:
    if grade.fault:
        raise RuntimeError(grade.fault)
    lost = {task: round(most - score, 4) for task, (score, most) in grade.by_task().items() if score < most}
    return Finding(lost, frozenset(c.diagnosis for c in grade.checks if c.diagnosis))


class MistakeRunner(CheckRunner):
    """For changes to plain_loops.py. It does not rerun checks whose code cannot reach the change."""

    def __init__(self, runner: CheckRunner, round_number: int) -> None:
        # Mistakes meet other random numbers than their hints were learned on, as a student's would.
        super().__init__(redrawn(runner.plan, round_number), runner.limits, runner.spawner)
        self.changed = ""
        self._base = self.read_text(plain_loops())
        self._unchanged: dict[str, Outcome] = {}

    def try_check(
        self, submission: SurveyedFile, check: Check, stand_ins: Mapping[str, str] | None = None
    ) -> Outcome:
        if stand_ins or self.changed in submission.survey.reaches[check.function]:
            return super().try_check(submission, check, stand_ins)
        if check.number not in self._unchanged:
            self._unchanged[check.number] = super().try_check(self._base, check)
        return self._unchanged[check.number]


def grade_mistake(judge: Judge, runner: MistakeRunner, mistake: Mistake) -> Finding:
    runner.changed = mistake.task
    return finding(replace(judge, runner=runner).grade_text(mistake.source))


def findings_under(seed: int) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """For each mistake, and for each style. Seed 0 is the course's own."""
    course = ASSIGNMENT.course()
    with judge_for(ASSIGNMENT, replace(course, seed=f"audit {seed}") if seed else course) as judge:
        quick = MistakeRunner(judge.runner, seed + 1)
        wrong = {m.id: grade_mistake(judge, quick, m) for m in mistakes() if course.worth(m.task)}
        return wrong, {name: finding(judge.grade_text(source)) for name, source in styles().items()}
