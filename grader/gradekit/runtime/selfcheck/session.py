"""Running the public checks in the student's own process, where a debugger can reach their code.

The cases, verdicts and words are those of the grader. Only the confinement and the stand-ins are missing.
"""

import linecache
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

from gradekit.model.calls import load_adapter
from gradekit.model.plan import Check, MistakeProfile, Plan, TaskPlan
from gradekit.model.source import Source
from gradekit.model.wire import thaw
from gradekit.runtime.diagnosis import diagnose
from gradekit.runtime.feedback import Feedback, notes_on
from gradekit.runtime.program.surroundings import grader_has
from gradekit.runtime.program.survey import Survey, survey
from gradekit.runtime.reading.decoding import read_source
from gradekit.runtime.reading.helpers import files_beside, with_helpers
from gradekit.runtime.selfcheck import live
from gradekit.runtime.selfcheck.running import Run, Runner


@dataclass(frozen=True)
class Kit:
    """What a student's kit stores of the checks."""

    plan: Plan
    profiles: Mapping[str, Sequence[MistakeProfile]]
    memory_mb: float
    output_mb: float
    has_hidden: bool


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
    def __init__(
        self, kit: Kit, runner: Runner, source: Source, surveyed: Survey, notes: Sequence[str]
    ) -> None:
        self._kit, self._runner, self._notes = kit, runner, notes
        self._feedback = Feedback(load_adapter(kit.plan.imports.adapter), source, surveyed)
        self._runs: dict[str, list[tuple[Check, Run]]] = {}
        self._results: dict[str, list[Result]] = {}

    @classmethod
    def of_file(cls, kit: Kit, path: Path) -> "SelfCheck":
        source = read_source(path.name, path.read_bytes())
        source = with_helpers(source, files_beside(path, kit.plan.imports.modules), kit.plan.imports.modules)
        for cell in source.all_code:  # so that the debugger can list it
            linecache.cache[cell.place] = (len(cell.text), None, cell.text.splitlines(True), cell.place)
        surveyed = survey(source, kit.plan.owners)
        notes = [*filter(None, [source.problem]), *notes_on(surveyed.problems)]
        there = [
            *kit.plan.imports.modules,
            path.stem,
            "google",
            "gradekit",
        ]  # the notebook's set-up needs the last two
        there += [name.partition(".")[0] for name in source.helpers]
        notes += [
            f"{place} imports {package}, which the grader does not have. Code that needs it fails there."
            for package, place in sorted(surveyed.imports.items())
            if not grader_has(package, there)
        ]
        return cls(kit, Runner(kit.plan, kit.memory_mb, kit.output_mb, surveyed), source, surveyed, notes)

    @classmethod
    def of_namespace(cls, kit: Kit, namespace: dict[str, Any]) -> "SelfCheck":
        runner = Runner(kit.plan, kit.memory_mb, kit.output_mb, namespace)
        surveyed = Survey(attempted=live.attempted_in(namespace))
        return cls(kit, runner, live.source_in(namespace), surveyed, live.import_notes(kit.plan, namespace))

    @property
    def notes(self) -> list[str]:
        """On the file as a whole, from the checks that have run so far."""
        problems = (problem for runs in self._runs.values() for _, run in runs for problem in run.problems)
        verdicts = {task: [(check, run.verdict) for check, run in runs] for task, runs in self._runs.items()}
        return [
            *self._notes,
            *self._feedback.notes_on_loading(problems),
            *dict.fromkeys(self._feedback.shared_helpers(self._kit.plan.tasks, verdicts).values()),
            *(f"Your work imports {file}: hand that in too." for file in sorted(self._runner.imported)),
        ]

    def results(self, task: TaskPlan) -> list[Result]:
        if task.id not in self._results:
            runs = self._runs[task.id] = [(check, self._runner.run(check)) for check in task.checks]
            diagnosis = diagnose([(c, run.verdict) for c, run in runs], lambda: self._kit.profiles[task.id])
            self._results[task.id] = [
                Result(
                    task, c, self._feedback.explain(task, c, run.verdict, run.problems, diagnosis), run.error
                )
                for c, run in runs
            ]
        return self._results[task.id]

    def report(self, task_ids: Sequence[str] = ()) -> str:
        tasks = {task.id: task for task in self._kit.plan.tasks}
        if unknown := [name for name in task_ids if name not in tasks]:
            return f"There is no task {unknown[0]!r}. The tasks are {', '.join(tasks)}."
        lines = []
        for task in (tasks[name] for name in task_ids or tasks):
            for result in self.results(task):
                status = "passed" if not result.message else "not yet" if task.extra_credit else "FAILED"
                lines.append(f"{status}: {result.check.number} {task.id}: {result.check.title}")
                if result.message:
                    lines.append(indent(result.message, "  "))
        return "\n".join([*lines, *self.notes, self.summary()])

    def summary(self) -> str:
        results = [result for results in self._results.values() for result in results]
        sentences = []
        for label, extra in (("Public checks", False), ("Public extra credit", True)):
            if group := [result for result in results if result.task.extra_credit == extra]:
                earned = sum(result.check.points for result in group if not result.message)
                sentences.append(f"{label}: {earned:g} of {sum(r.check.points for r in group):g} points.")
        if self._kit.has_hidden:
            sentences.append("Hidden checks remain, and carry the rest of the points.")
        failed = {r.task.id for r in results if r.message and not isinstance(r.error, NotImplementedError)}
        if any(r.task.id in failed and not r.task.extra_credit for r in results):
            sentences.append("If a task fails only through another, the grader tries a correct stand-in.")
        return " ".join(sentences)
