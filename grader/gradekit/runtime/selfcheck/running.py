"""Running one check in the student's own process, where a debugger can reach their code."""

import io
import os
import random
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from typing import Any, NoReturn
from unittest.mock import patch

import numpy as np

from gradekit.model.calls import load_adapter, read_answer, read_calls
from gradekit.model.plan import Check, Plan
from gradekit.runtime.caller import Caller, Printed, Stop, seed_everything
from gradekit.runtime.program.loader import Loaded, load
from gradekit.runtime.program.readings import Readings
from gradekit.runtime.program.repair import Problem
from gradekit.runtime.program.surroundings import STUDENTS, surrounded
from gradekit.runtime.program.survey import Survey
from gradekit.runtime.selfcheck.watchdog import SLACK, Watchdog
from gradekit.runtime.verdicts import Verdict, shortfall, verdict_on


@dataclass(frozen=True)
class Run:
    verdict: Verdict
    error: BaseException | None  # what the student's code raised, if that is why it failed
    problems: Sequence[Problem]


class Runner:
    """Of a notebook's live definitions or, loaded afresh for each check as the grader does, of a file."""

    def __init__(self, plan: Plan, memory_mb: float, output_mb: float, code: Survey | dict[str, Any]) -> None:
        self._plan, self._memory_mb, self._output_mb, self._code = plan, memory_mb, output_mb, code
        self._extra_credit = {c.number for task in plan.tasks if task.extra_credit for c in task.checks}
        self._adapter = load_adapter(plan.imports.adapter)
        self._readings = Readings(code.outline if isinstance(code, Survey) else Survey().outline)
        self.imported: set[str] = set()  # the files of the student's own modules that were used

    def run(self, check: Check, live: bool = False) -> Run:
        """If `live`, what the code prints appears at once."""

        def attempt(kind: str, is_first: bool) -> Run:
            watchdog = Watchdog(lambda frame: frame.f_globals is self._code or STUDENTS in frame.f_globals)
            with _leaving_no_trace(), watchdog.watching():
                if not isinstance(self._code, Survey):
                    return self._perform(check, Loaded(self._code, self._plan.owners), watchdog, live)
                with surrounded(self._plan.imports):
                    loaded = self._load(self._code, check, kind, watchdog)
                    run = self._perform(check, loaded, watchdog, live and is_first)
                self.imported.update(helper["__file__"] for helper in loaded.helpers)
                return replace(run, problems=[*self._readings.stopped(kind), *run.problems])

        function = check.function
        return self._readings.best(function, attempt, lambda run: shortfall(check, run.verdict))

    def _load(self, survey: Survey, check: Check, kind: str, watchdog: Watchdog) -> Loaded:
        function, began = check.function, time.monotonic()
        reading = self._readings.reading(kind, function)

        def announce(index: int, suspect: Problem, namespace: dict[str, Any]) -> None:
            if watchdog.pressed_ctrl_c:
                raise KeyboardInterrupt
            watchdog.allow_time(reading.seconds_for(index, time.monotonic() - began))

        seed_everything(check.seed + 1)
        ignored = Printed(self._output_mb)
        with (
            redirect_stdout(ignored),
            redirect_stderr(ignored),
            no_breakpoints(),
            patch.object(sys, "stdin", io.StringIO()),
        ):
            loaded = load(survey.program, self._plan.owners, reading, announce=announce)
        for index, (error, problem) in loaded.errors.items():
            if isinstance(error, Stop):
                self._readings.stop(kind, function, index, problem)
        return loaded

    def _perform(self, check: Check, loaded: Loaded, watchdog: Watchdog, live: bool) -> Run:
        rng, printed = seed_everything(check.seed), Printed(self._output_mb, sys.stdout if live else None)
        caller = Caller(replace(loaded, interactive=True), self._adapter, rng, printed)
        # The usual solution is not meant to pass a gate or extra credit, and may grow without bound trying.
        # Every student waits for it to fail a gate of extra credit, so that gets no slack.
        is_extra = check.number in self._extra_credit
        slack = 1 if check.gate and is_extra else SLACK
        watchdog.allow_cpu(check.seconds, slack, self._memory_mb if check.gate or is_extra else None)
        answers, errors = [], []
        for text in caller.answers(read_calls(check.calls), check.seed):
            answers.append(read_answer(text))
            errors.append(caller.error)
        verdict = verdict_on(check, answers)
        raised = verdict.failure and verdict.failure.raised and errors[verdict.failure.position :]
        return Run(verdict, raised[0] if raised else None, loaded.problems)


def no_breakpoints() -> AbstractContextManager[object]:
    return patch.object(sys, "breakpointhook", lambda *args, **kwargs: None)


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    """What one check's code sets, the next does not meet: in the grader each has a process of its own."""

    def no_exit(status: int = 0) -> NoReturn:
        raise Stop("ended the whole process, as os._exit does")

    states, depth, folder = (random.getstate(), np.random.get_state()), sys.getrecursionlimit(), os.getcwd()
    try:
        with warnings.catch_warnings(), np.errstate(), patch.object(os, "_exit", no_exit):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        sys.setrecursionlimit(depth)
        os.chdir(folder)
