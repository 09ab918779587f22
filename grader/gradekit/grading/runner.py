"""Trying one check on one file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gradekit.isolation.jobs import Attempt, Jobs, StandIns, SurveyedFile
from gradekit.isolation.starting import Spawner
from gradekit.model.calls import read_answer
from gradekit.model.course import Limits
from gradekit.model.digests import digest_of
from gradekit.model.plan import Check, Plan
from gradekit.model.source import source_of
from gradekit.model.wire import freeze, thaw
from gradekit.runtime.program.repair import Problem
from gradekit.runtime.verdicts import PASSED, Verdict, shortfall, verdict_on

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

        def attempt(kind: str, is_first: bool) -> Outcome | None:
            spent = submission.seconds if is_first else submission.rereading[kind]
            allowed = self.allowed * (1 if is_first else _REREADING_SHARE) - spent
            if allowed < 0 and not is_first:
                return None
            made, verdict = self._attempt(submission, check, kind, stand_ins or {}, allowed)
            if is_first:
                submission.seconds += made.seconds
            else:
                submission.rereading[kind] += made.seconds
            problems = [*submission.readings.stopped(kind), *made.problems]
            return Outcome(verdict, problems, made.stand_ins, made.form)

        function = check.function
        return submission.readings.best(function, attempt, lambda made: shortfall(check, made.verdict))

    def _attempt(
        self, submission: SurveyedFile, check: Check, kind: str, stand_ins: Mapping[str, str], allowed: float
    ) -> tuple[Attempt, Verdict]:
        """From the memo, if a worker has had this very job. Only a pass is taken without judging it again."""
        memo, reading = submission.memo, submission.readings.reading(kind, check.function)
        served = [sorted(stand_ins.items()), self.plan.solution] if stand_ins else None
        key = digest_of(submission.digest, check.inputs, check.seed, check.seconds, kind, reading, served)
        if memo and (entry := memo.get(key)):
            made: Attempt = thaw(entry["attempt"])
            for index, problem in made.stops:
                submission.readings.stop(kind, check.function, index, problem)
            if check.expectations and entry["passed"] == check.expectations:
                memo.put(key, entry)
                return made, Verdict([], [PASSED] * len(check.cases))
            texts, answers = entry["answers"], list(map(read_answer, entry["answers"]))
        else:
            serving = StandIns(self.solution, stand_ins) if stand_ins else None
            made, heard = self.jobs.attempt(submission, check, kind, serving, allowed)
            texts, answers = heard.texts, heard.answers
        verdict = verdict_on(check, [*answers, made.last] if made.last else answers)
        if memo:
            passed = "" if verdict.failure else check.expectations
            memo.put(key, {"attempt": freeze(made), "answers": texts, "passed": passed})
        return made, verdict
