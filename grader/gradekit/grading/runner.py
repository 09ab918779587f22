"""Trying one check on one file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gradekit.isolation.jobs import Jobs, StandIns, SurveyedFile
from gradekit.isolation.starting import Spawner
from gradekit.model.course import Limits
from gradekit.model.plan import Check, Plan
from gradekit.model.source import source_of
from gradekit.runtime.program.repair import Problem
from gradekit.runtime.verdicts import Verdict, shortfall, verdict_on

_REREADING_SHARE = 1 / 6  # of a submission's time, which each further way of reading it gets on top


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    problems: Sequence[Problem]
    stand_ins: Sequence[str] = ()  # those that were called
    form: str = ""  # the type of the first result


class CheckRunner:
    def __init__(self, plan: Plan, limits: Limits, spawner: Spawner) -> None:
        self.plan, self.limits, self.spawner = plan, limits, spawner
        self.jobs = Jobs(spawner, plan, limits)
        self.allowed = limits.total_seconds * limits.time_factor  # for one submission

    @cached_property
    def solution(self) -> SurveyedFile:
        return self.read_text(self.plan.solution)

    def read_text(self, text: str) -> SurveyedFile:
        return self.jobs.read(source_of(text))

    def try_check(
        self, submission: SurveyedFile, check: Check, stand_ins: Mapping[str, str] | None = None
    ) -> Outcome:
        """The best outcome under any reading. `stand_ins` is as `StandIns.forms`."""
        served = StandIns(self.solution, stand_ins) if stand_ins else None

        def attempt(kind: str, is_first: bool) -> Outcome | None:
            spent = submission.seconds if is_first else submission.rereading[kind]
            allowed = self.allowed * (1 if is_first else _REREADING_SHARE) - spent
            if allowed < 0 and not is_first:
                return None
            made = self.jobs.attempt(submission, check, kind, served, allowed)
            if is_first:
                submission.seconds += made.seconds
            else:
                submission.rereading[kind] += made.seconds
            form = type(made.answers[0].results[0]).__name__ if made.answers else ""
            return Outcome(verdict_on(check, made.answers), made.problems, made.stand_ins, form)

        function = check.function
        return submission.readings.best(function, attempt, lambda made: shortfall(check, made.verdict))
