"""Every check of an assignment as plain data: the calls to make, and what to expect of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gradekit.judging.expect import Expectation
from gradekit.worker.calls import Call, write_calls


@dataclass(frozen=True)
class Case:
    call: Call
    expectation: Expectation


@dataclass(frozen=True)
class Check:
    number: str
    title: str
    hidden: bool
    points: float  # a weight, until `building.priced` has seen course.toml
    seconds: float
    gate: bool
    seed: int  # for the student's random numbers; the course's seed cannot be worked out from it
    cases: Sequence[Case]  # smallest first

    @property
    def function(self) -> str:
        """The graded function that every case calls."""
        return self.cases[0].call.function

    @cached_property
    def calls(self) -> str:
        """All that a worker learns of the cases."""
        return write_calls([case.call for case in self.cases])


@dataclass(frozen=True)
class TaskPlan:
    id: str
    function: str
    owner: str
    has_stand_in: bool  # not if it takes no arguments, because its one result is then the answer
    checks: Sequence[Check]  # public ones first; none if the task is dropped
    extra_credit: bool = False


@dataclass(frozen=True)
class Lookalike:
    """How a known mistake fares: by check number, the signature of each case that it reaches."""

    title: str
    hint: str
    signatures: Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Plan:
    tasks: Sequence[TaskPlan]
    adapter: str
    modules: Sequence[str]  # what students may import besides the standard library
    solution: str  # the source from which stand-ins are served; empty in the student's kit

    @cached_property
    def owners(self) -> dict[str, str]:
        return {task.function: task.owner for task in self.tasks}
