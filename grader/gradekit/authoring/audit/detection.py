"""Grading every catalogued mistake and style under one course seed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.catalogue import Mistake, mistakes_of, styles_of
from gradekit.authoring.judges import judge_for
from gradekit.grading.judge import Judge
from gradekit.grading.rounds import Profiles
from gradekit.grading.runner import CheckRunner, Outcome
from gradekit.isolation.jobs import SurveyedFile
from gradekit.model.errors import UsageError
from gradekit.model.grade import Grade
from gradekit.model.plan import Check, Plan, TaskPlan


@dataclass(frozen=True)
class Finding:
    lost: dict[str, float]  # by task
    diagnoses: frozenset[str]


def finding(grade: Grade, tasks: Iterable[TaskPlan]) -> Finding:
    if grade.fault:
        raise UsageError(f"the grader failed during the audit:\n{grade.fault}")
    scores = grade.by_task()
    lost = {t.id: round(sum(c.points for c in t.checks) - scores[t.id][0], 4) for t in tasks if t.checks}
    diagnoses = frozenset(check.diagnosis for check in grade.checks if check.diagnosis and check.task in lost)
    return Finding({task: points for task, points in lost.items() if points > 0}, diagnoses)


def solved_tasks(plan: Plan, also: str = "") -> list[TaskPlan]:
    """Not a second task on one function, which takes an improvement on the solution."""
    return [task for task in plan.tasks if task.id in plan.main_tasks or task.id == also]


def redrawn(plan: Plan, round_number: int) -> Plan:
    """The same cases, with other random numbers for the submission."""

    def reseeded(check: Check) -> Check:
        return replace(check, seed=(check.seed + 7919 * round_number) % 2**62)

    return replace(
        plan, tasks=[replace(task, checks=list(map(reseeded, task.checks))) for task in plan.tasks]
    )


class MistakeRunner(CheckRunner):
    """For changes to the solution. It does not rerun checks whose code cannot reach the change."""

    def __init__(self, runner: CheckRunner, solution: str, round_number: int) -> None:
        # Mistakes meet other random numbers than their hints were learned on, as a student's would.
        super().__init__(redrawn(runner.plan, round_number), runner.limits, runner.spawner)
        self._solution, self._changed = solution, ""
        self._unchanged: dict[str, Outcome] = {}

    def try_check(
        self, submission: SurveyedFile, check: Check, stand_ins: Mapping[str, str] | None = None
    ) -> Outcome:
        if stand_ins or self._changed in submission.survey.reaches[check.function]:
            return super().try_check(submission, check, stand_ins)
        if check.number not in self._unchanged:
            self._unchanged[check.number] = super().try_check(self._base, check)
        return self._unchanged[check.number]

    @cached_property
    def _base(self) -> SurveyedFile:
        return self.read_text(self._solution)

    def grade(self, mistake: Mistake, profiles: Profiles) -> Finding:
        task = next(task for task in self.plan.tasks if task.id == mistake.task)
        self._changed = task.function
        grade = Judge(self, profiles).grade_text(mistake.source)
        if typos := [c.output for c in grade.checks if c.task == task.id and "raised NameError" in c.output]:
            raise UsageError(f"the mistake {mistake.id} uses a name that does not exist:\n{typos[0]}")
        return finding(grade, solved_tasks(self.plan, also=task.id))


def findings_under(assignment: Assignment, seed: int) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """For each mistake, and for each style. Seed 0 is the course's own."""
    course = assignment.course()
    with judge_for(assignment, replace(course, seed=f"audit {seed}") if seed else course) as judge:
        runner = MistakeRunner(judge.runner, assignment.answers()[0], seed + 1)
        wrong = {
            m.id: runner.grade(m, judge.profiles) for m in mistakes_of(assignment) if course.worth(m.task)
        }
        correct = {
            name: finding(judge.grade_text(source), solved_tasks(judge.plan))
            for name, source in styles_of(assignment).items()
        }
    return wrong, correct
