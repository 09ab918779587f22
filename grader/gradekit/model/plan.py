"""Every check of an assignment as plain data: the calls to make, and what to expect of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gradekit.model.calls import Call, seed_of_case, write_calls
from gradekit.model.course import Course
from gradekit.model.expectations import Expectation
from gradekit.model.frequencies import Frequencies


@dataclass(frozen=True)
class Case:
    call: Call
    expectation: Expectation


@dataclass(frozen=True)
class Check:
    number: str
    title: str
    hidden: bool
    in_kit: bool  # whether students have it, and can run it themselves
    weight: float  # its share of the task's points
    seconds: float
    gate: bool
    seed: int  # for the student's random numbers; the course's seed cannot be worked out from it
    cases: Sequence[Case]  # ordinary ones before unusual ones, and then smallest first
    features: Mapping[str, Sequence[int]] = field(
        default_factory=dict
    )  # the positions of the cases with each
    points: float = 0  # set by `priced`
    # Digests of its calls and of its expectations, by which a regrade knows it again. The second is empty
    # where judging takes code of the author's, which could change unseen.
    inputs: str = ""
    expectations: str = ""

    @property
    def function(self) -> str:
        """The graded function that every case calls."""
        return self.cases[0].call.function

    @property
    def is_random(self) -> bool:
        return any(case.call.takes_rng or isinstance(case.expectation, Frequencies) for case in self.cases)

    @cached_property
    def calls(self) -> str:
        """All that a worker learns of the cases."""
        return write_calls([case.call for case in self.cases])

    def alone(self, position: int) -> "Check":
        """With this case and no other. It gets the same random numbers as before."""
        alone = replace(self, cases=[self.cases[position]], features={}, inputs=f"{self.inputs} {position}")
        return replace(alone, seed=seed_of_case(self.seed, position))


@dataclass(frozen=True)
class TaskPlan:
    id: str
    function: str
    owner: str
    has_stand_in: bool  # not if its one result would be the answer, or its effect on an argument is
    checks: Sequence[Check]  # public ones first; none if the task is dropped
    extra_credit: bool = False
    hints: Mapping[str, str] = field(default_factory=dict)  # by feature, the plainest first; some are empty

    @property
    def public_cases(self) -> list[tuple[Check, int]]:
        """Each with its position in its check. Students know them by their number in this list."""
        return [(c, position) for c in self.checks if c.in_kit for position in range(len(c.cases))]


@dataclass(frozen=True)
class MistakeProfile:
    """How a known mistake fares: by check number, the signature of each case that it reaches.

    None stands for one that varies from run to run.
    """

    title: str
    hint: str
    signatures: Mapping[str, Sequence[Any]]
    source: str = ""  # a digest of its code


@dataclass(frozen=True)
class Imports:
    """What student code may import, besides numpy and the standard library."""

    libraries: Sequence[str] = ()  # from PyPI
    packages: Sequence[str] = ()  # the assignment's own
    adapter: str = ""  # the module, in one of those, that holds its Adapter

    @property
    def modules(self) -> list[str]:
        return list(dict.fromkeys(["numpy", *self.libraries, *self.packages]))


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[TaskPlan]
    imports: Imports
    solution: str  # the source from which stand-ins are served; empty in the student's kit

    @cached_property
    def owners(self) -> dict[str, str]:
        return {task.function: task.owner for task in self.tasks}

    @cached_property
    def main_tasks(self) -> frozenset[str]:
        """The id of the first task on each function. Any later one asks for an improved version."""
        return frozenset({task.function: task.id for task in reversed(self.tasks)}.values())


def priced(plan: Plan, course: Course) -> Plan:
    """The plan with each task's points shared among its checks, and its time limits scaled."""
    tasks = []
    for task in plan.tasks:
        worth = course.worth(task.id)
        weights = np.cumsum([0, *(check.weight for check in task.checks)])
        shares = np.diff([*np.round(worth * weights[:-1] / weights[-1], 2), worth])  # they sum exactly
        checks = [
            replace(check, points=round(float(share), 4), seconds=check.seconds * course.limits.time_factor)
            for check, share in zip(task.checks, shares, strict=True)
        ]
        tasks.append(
            replace(task, checks=checks if worth else [], extra_credit=task.id in course.extra_credit)
        )
    return replace(plan, tasks=tasks)
