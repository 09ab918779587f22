"""What there is to earn. Nothing here depends on a student."""

from collections.abc import Mapping
from dataclasses import dataclass

from gradekit.authoring.assignment import Assignment

_ROUNDING = 1e-3  # a task's points are shared among its checks, and each share is rounded


@dataclass(frozen=True)
class Scheme:
    title: str
    worth: Mapping[
        str, float
    ]  # by task: in the handout's order and then the written ones, without dropped ones
    extra_credit: frozenset[str]
    manual: tuple[str, ...] = ()  # the written tasks

    @property
    def out_of(self) -> float:
        return sum(points for task, points in self.worth.items() if task not in self.extra_credit)


def scheme_of(assignment: Assignment) -> Scheme:
    course = assignment.course()
    worth = {task.id: course.worth(task.id) for task in assignment.tasks if course.worth(task.id)}
    manual = {task: points for task, points in course.manual.items() if points}
    return Scheme(course.title, worth | manual, frozenset(course.extra_credit), tuple(manual))


def has_all(score: float, worth: float) -> bool:
    return score >= worth - _ROUNDING
