"""Running the public checks in the student's own process, where a debugger can reach their code.

The cases, verdicts and words are those of the grader. Only the confinement and the stand-ins are missing.
"""

import inspect
import linecache
import random
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from gradekit.authoring.plan import Check, Lookalike, Plan, TaskPlan
from gradekit.intake.source import Cell, Source, read_source
from gradekit.judging.diagnosis import diagnose
from gradekit.judging.feedback import Feedback, notes_on
from gradekit.judging.verdicts import Verdict, verdict_on
from gradekit.program.loader import Loaded, load
from gradekit.program.survey import Survey, survey
from gradekit.selfcheck.watchdog import watched
from gradekit.worker.calls import Answer, Raised, load_adapter, out_of_time, read_answer, read_calls
from gradekit.worker.perform import Performer, Printed, seed_everything
from gradekit.worker.wire import thaw


@dataclass(frozen=True)
class Kit:
    """What a student's kit stores of the checks."""

    plan: Plan
    lookalikes: Mapping[str, Sequence[Lookalike]]
    memory_mb: float
    output_mb: float


@dataclass(frozen=True)
class Result:
    task: TaskPlan
    check: Check
    message: str  # empty if it passed
    error: BaseException | None  # what the student's code raised, if that is why it failed


def read_kit(path: Path) -> Kit:
    kit: Kit = thaw(path.read_text("utf-8"))
    return kit


class SelfCheck:
    def __init__(self, kit: Kit, loaded: Loaded, source: Source, surveyed: Survey) -> None:
        self._kit, self._loaded = kit, replace(loaded, interactive=True)
        self._adapter = load_adapter(kit.plan.adapter)
        self._feedback = Feedback(self._adapter, source, surveyed)
        self._results: dict[str, list[Result]] = {}
        self.notes = [*filter(None, [source.problem]), *notes_on([*surveyed.problems, *loaded.problems])]

    @classmethod
    def of_file(cls, kit: Kit, path: Path) -> "SelfCheck":
        source = read_source(path.name, path.read_bytes())
        for cell in source.code:  # so that the debugger can list it
            linecache.cache[cell.place] = (len(cell.text), None, cell.text.splitlines(True), cell.place)
        surveyed = survey(source, kit.plan.owners)
        with redirect_stdout(StringIO()):
            return cls(kit, load(surveyed.program, kit.plan.owners), source, surveyed)

    @classmethod
    def of_namespace(cls, kit: Kit, namespace: dict[str, Any]) -> "SelfCheck":
        members = [m for value in namespace.values() if inspect.isclass(value) for m in vars(value).values()]
        functions = filter(inspect.isfunction, [*namespace.values(), *members])
        files = {function.__code__.co_filename for function in functions if function.__globals__ is namespace}
        cells = tuple(Cell(file, "".join(linecache.getlines(file))) for file in files)
        loaded = Loaded(namespace, kit.plan.owners)
        return cls(kit, loaded, Source("", cells), Survey("", (), {}, (), {}, {}))

    def results(self, task: TaskPlan) -> list[Result]:
        if task.id not in self._results:
            runs = [(check, *self._run(check)) for check in task.checks]
            diagnosis = diagnose([run[:2] for run in runs], lambda: self._kit.lookalikes[task.id])
            self._results[task.id] = [
                Result(
                    task,
                    check,
                    self._feedback.explain(task, check, verdict, self._loaded.problems, diagnosis),
                    error,
                )
                for check, verdict, error in runs
            ]
        return self._results[task.id]

    def _run(self, check: Check) -> tuple[Verdict, BaseException | None]:
        states = random.getstate(), np.random.get_state()
        performer = Performer(
            self._loaded, self._adapter, seed_everything(check.seed), Printed(self._kit.output_mb)
        )
        answers, errors = [], []
        try:
            # A gate is there because the usual solution cannot pass it, and may grow without bound trying.
            with watched(check.seconds, self._kit.memory_mb if check.gate else None):
                for text in performer.answers(read_calls(check.calls)):
                    answers.append(read_answer(text))
                    errors.append(performer.error)
        except TimeoutError:  # the limit was reached between two calls
            answers[len(check.cases) - 1 :] = []
            answers.append(Answer([Raised("", out_of_time(check.seconds))]))
        finally:
            random.setstate(states[0])
            np.random.set_state(states[1])
        verdict = verdict_on(check, answers)
        raised = verdict.failure and verdict.failure.raised and errors[verdict.failure.position :]
        return verdict, raised[0] if raised else None

    def report(self, task_ids: Sequence[str] = ()) -> str:
        tasks = {task.id: task for task in self._kit.plan.tasks}
        if unknown := [name for name in task_ids if name not in tasks]:
            return f"There is no task {unknown[0]!r}. The tasks are {', '.join(tasks)}."
        lines = list(self.notes)
        for task in (tasks[name] for name in task_ids or tasks):
            for result in self.results(task):
                status = "passed" if not result.message else "not yet" if task.extra_credit else "FAILED"
                lines.append(f"{status}: {result.check.number} {task.id}: {result.check.title}")
                lines += [indent(result.message, "  ")] * bool(result.message)
        return "\n".join([*lines, self.summary()])

    def summary(self) -> str:
        results = [result for results in self._results.values() for result in results]
        sentences = []
        for label, extra in (("Public checks", False), ("Public extra credit", True)):
            if group := [result for result in results if result.task.extra_credit == extra]:
                earned = sum(result.check.points for result in group if not result.message)
                sentences.append(f"{label}: {earned:g} of {sum(r.check.points for r in group):g} points.")
        sentences.append("Hidden checks remain, and carry the rest of each task's points.")
        failed = {r.task.id for r in results if r.message and not isinstance(r.error, NotImplementedError)}
        if any(r.task.id in failed and r.task.uses and not r.task.extra_credit for r in results):
            sentences.append(
                "If a task fails only through an earlier one, the grader tries a correct stand-in."
            )
        return " ".join(sentences)
