"""How the known mistakes fare on the checks. Each is graded on a check only when that is first asked."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.catalogue import Mistake, read_mistakes
from gradekit.grading.runner import CheckRunner
from gradekit.isolation.cache import cached
from gradekit.isolation.jobs import SurveyedFile
from gradekit.model.digests import digest_of
from gradekit.model.plan import Check, MistakeProfile, TaskPlan
from gradekit.model.wire import freeze, thaw
from gradekit.runtime.feedback.diagnosis import diagnose
from gradekit.runtime.verdicts import STOPPED, observed
lazy from gradekit.runtime.selfcheck.session import Kit, read_kit

CaseSignatures = Sequence[Any]


def rounded(text: str) -> str:
    """Another processor may round the last digits of an answer otherwise."""
    return re.sub(r"\d\.\d{10,}(e-?\d+)?", lambda number: str(float(f"{float(number[0]):.9g}")), text)


class _OnDemand(Mapping[str, CaseSignatures]):
    """One mistake's signatures, by check number."""

    def __init__(
        self, task: TaskPlan, learn: Callable[[Check], CaseSignatures], has_hidden: Callable[[], bool]
    ) -> None:
        self._checks = {check.number: check for check in task.checks}
        self._learn, self._has_hidden = learn, has_hidden

    def _has(self, number: str) -> bool:
        return number in self._checks and (not self._checks[number].hidden or self._has_hidden())

    def __getitem__(self, number: str) -> CaseSignatures:
        if not self._has(number):
            raise KeyError(number)
        return self._learn(self._checks[number])

    def __iter__(self) -> Iterator[str]:
        return filter(self._has, self._checks)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Learner:
    def __init__(
        self, assignment: Assignment, runner: CheckRunner, fingerprints: tuple[str, str] | None
    ) -> None:
        """With the plan's and the workers' `fingerprints`, what is learned is cached."""
        self._assignment, self._runner, self._fingerprints = assignment, runner, fingerprints
        self._known: dict[tuple[str, str], CaseSignatures] = {}  # by mistake and check
        self._in_kit: dict[str, dict[str, CaseSignatures]] = {}  # by check, and the digest of a mistake
        self._read = cache(runner.read_text)
        self.profiles = cache(self._profiles)

    def _profiles(self, task_id: str, with_hidden: bool) -> list[MistakeProfile]:
        task = next(task for task in self._runner.plan.tasks if task.id == task_id)
        public = [check for check in task.checks if not check.hidden]

        def needs_hidden(position: int) -> bool:
            """Not if the public checks single it out: it has had its hint by then."""
            known = self.profiles(task_id, False) if with_hidden else None
            return known is not None and not diagnose(public, known[position].signatures, known)

        # One that is out of date costs a hint, and never a grade.
        mistakes = read_mistakes(self._assignment, task_id)[0]
        return [
            MistakeProfile(
                each.title,
                each.hint,
                _OnDemand(task, partial(self._signatures, each), cache(partial(needs_hidden, position))),
                digest_of(each.source),
            )
            for position, each in enumerate(mistakes)
        ]

    def _signatures(self, mistake: Mistake, check: Check) -> CaseSignatures:
        if (mistake.id, check.number) not in self._known:
            found = self._from_kit(mistake.task, check).get(digest_of(mistake.source))
            self._known[mistake.id, check.number] = self._learned(mistake, check) if found is None else found
        return self._known[mistake.id, check.number]

    def _learned(self, mistake: Mistake, check: Check) -> CaseSignatures:
        def learn() -> CaseSignatures:
            signatures = _steady_signatures(self._runner, self._read(mistake.source).copy(), check)
            self._runner.spawner.verify()  # as this is kept for good
            return signatures

        if self._fingerprints is None:
            return list(thaw(freeze(learn())))
        plan, workers = self._fingerprints
        job = [workers, mistake.source, self._runner.plan.owners, check.inputs, check.seed, check.seconds]
        return cached(digest_of(job, check.expectations or plan), learn, "hints")

    @cached_property
    def _kit(self) -> Kit | None:
        try:
            return read_kit(self._assignment.learned) if self._assignment.learned else None
        except Exception:  # it is missing, damaged or from another version, which costs only time
            return None

    def _from_kit(self, task_id: str, check: Check) -> Mapping[str, CaseSignatures]:
        """What an earlier kit knows of a check just like this one."""
        if check.number not in self._in_kit:
            self._in_kit[check.number] = {}
            tasks = self._kit.plan.tasks if check.in_kit and self._kit else ()
            for old in (old for task in tasks if task.id == task_id for old in task.checks):
                if self._kit and old.seed == check.seed and _is_same(old, check):
                    profiles = self._kit.profiles[task_id]
                    self._in_kit[check.number] = {
                        each.source: each.signatures[old.number] for each in profiles
                    }
        return self._in_kit[check.number]


def _is_same(first: Check, second: Check) -> bool:
    texts = [freeze([check.cases, check.seconds]) for check in (first, second)]
    return texts[0] == texts[1] or rounded(texts[0]) == rounded(texts[1])


def _steady_signatures(runner: CheckRunner, submission: SurveyedFile, check: Check) -> list[Any]:
    """Random cases that fail are tried again on other numbers, to see whether they always fail alike."""
    verdict = runner.try_check(submission, check).verdict
    signatures = list(verdict.signatures)
    failed = [
        each.position
        for each in verdict.failures
        if each.signature != STOPPED and each.position < len(signatures)
    ]
    if check.is_random and failed:
        again = replace(check, cases=[check.cases[position] for position in failed], seed=check.seed // 2)
        for position, other in zip(
            failed, runner.try_check(submission, again).verdict.signatures, strict=False
        ):
            if not check.cases[position].expectation.alike(signatures[position], observed(other)):
                signatures[position] = None
    return signatures
