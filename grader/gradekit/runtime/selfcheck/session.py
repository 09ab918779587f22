"""Running the public checks in the student's own process, where a debugger can reach their code.

The cases, verdicts and words are those of the grader. Only the confinement and the stand-ins are missing.
"""

import importlib
import linecache
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradekit.model.calls import load_adapter
from gradekit.model.plan import Check, MistakeProfile, Plan, TaskPlan
from gradekit.model.source import Source
from gradekit.model.wire import thaw
from gradekit.runtime.feedback.insight import Insight, insight_into
from gradekit.runtime.feedback.message import Feedback, not_tried, notes_on
from gradekit.runtime.program.surroundings import grader_has
from gradekit.runtime.program.survey import Survey, survey
from gradekit.runtime.reading.decoding import read_source
from gradekit.runtime.reading.helpers import files_beside, with_helpers
from gradekit.runtime.selfcheck import live
from gradekit.runtime.selfcheck.running import Run, Runner, no_breakpoints


@dataclass(frozen=True)
class Kit:
    """What a student's kit stores of the checks."""

    plan: Plan
    profiles: Mapping[str, Sequence[MistakeProfile]]
    memory_mb: float
    output_mb: float
    has_hidden: bool
    left_to_grader: Sequence[str]  # the tasks with a public check that is not in the kit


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
        self._tasks = {task.id: task for task in kit.plan.tasks}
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
        surveyed = live.survey_of(namespace, kit.plan.owners)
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

    def results(self, task: TaskPlan, live: bool = False) -> list[Result]:
        """If `live`, what the code prints appears at once."""
        if task.id not in self._results:
            runs = self._ran(task, live)
            insight = self._insight(task) if self._fails(task) else Insight()
            results = [
                Result(
                    task, c, self._feedback.explain(task, c, run.verdict, run.problems, insight), run.error
                )
                for c, run in runs
            ]
            untried = task.checks[len(runs) :]
            results += [Result(task, check, not_tried(runs[-1][0]), None) for check in untried]
            self._results[task.id] = results
        return self._results[task.id]

    def _ran(self, task: TaskPlan, live: bool = False) -> list[tuple[Check, Run]]:
        """As far as the first gate that fails."""
        if task.id not in self._runs:
            runs = []
            for check in task.checks:
                runs.append((check, run := self._runner.run(check, live)))
                if check.gate and run.verdict.failure:
                    break
            self._runs[task.id] = runs
        return self._runs[task.id]

    def _fails(self, task: TaskPlan) -> bool:
        return any(run.verdict.failure for _, run in self._ran(task))

    def _insight(self, task: TaskPlan) -> Insight:
        def passes_alone(check: Check, position: int) -> bool:
            return self._runner.run(check.alone(position)).verdict.failure is None

        plan, builds_on = self._kit.plan, self._feedback.survey.builds_on
        verdicts = [(check, run.verdict) for check, run in self._ran(task)]
        beneath = [
            other
            for other in plan.tasks
            if other.id in plan.main_tasks
            and other.function in builds_on.get(task.function, ())
            and task.function not in builds_on.get(other.function, ())
        ]
        with no_breakpoints():
            # There are no stand-ins here, so any pattern or hint could be about the other task's fault.
            if faulty := next(filter(self._fails, beneath), None):
                return Insight(blamed=faulty.function)
            return insight_into(
                task, verdicts, self._feedback.adapter, lambda: self._kit.profiles[task.id], passes_alone
            )

    def report(self, task_ids: Sequence[str] = ()) -> str:
        if unknown := [name for name in task_ids if name not in self._tasks]:
            return self._no_such(unknown[0])
        lines = []
        for task in (self._tasks[name] for name in task_ids or self._tasks):
            with no_breakpoints():  # a debugger's words would be taken for the code's own prints
                results = self.results(task)
            for result in results:
                status = "passed" if not result.message else "not yet" if task.extra_credit else "FAILED"
                lines.append(f"{status}: {result.check.number} {task.id}: {result.check.title}")
                if result.message:
                    lines.append(f"{result.message}\n")
        return "\n".join([*lines, *self.notes, self.summary()])

    def replay(self, task_id: str, number: int | None = None) -> tuple[str, bool]:
        """Run one case, by default the first that fails, with live prints. Gives words, and if it passed."""
        if task_id not in self._tasks:
            return self._no_such(task_id), False
        task = self._tasks[task_id]
        if number is None:
            with no_breakpoints():
                failed = [
                    (c, run.verdict.failure.position) for c, run in self._ran(task) if run.verdict.failure
                ]
            if not failed:
                return f"Every public case of {task_id} passes. To watch one, give its number.", True
            check, position = failed[0]
        elif 1 <= number <= len(task.public_cases):
            check, position = task.public_cases[number - 1]
        else:
            return f"The public cases of {task_id} are numbered from 1 to {len(task.public_cases)}.", False
        alone = check.alone(position)
        importlib.import_module("pdb")  # from within their code, this import would get the grader's imitation
        run = self._runner.run(alone, live=True)
        if run.verdict.failure is None:
            return f"{self._feedback.code(task, alone, 0).text()}\n  passed", True
        return self._feedback.failure(task, alone, run.verdict, run.problems), False

    def _no_such(self, task_id: str) -> str:
        return f"There is no task {task_id!r}. The tasks are {', '.join(self._tasks)}."

    def summary(self) -> str:
        results = [result for results in self._results.values() for result in results]
        sentences = []
        for label, extra in (("Public checks", False), ("Public extra credit", True)):
            if group := [result for result in results if result.task.extra_credit == extra]:
                earned = sum(result.check.points for result in group if not result.message)
                sentences.append(f"{label}: {earned:g} of {sum(r.check.points for r in group):g} points.")
        if tasks := [task for task in self._kit.left_to_grader if task in self._results]:
            sentences.append(f"Hand in to see one more public result for {' and '.join(tasks)}.")
        if self._kit.has_hidden:
            sentences.append("Hidden checks remain, and carry the rest of the points.")
        failed = {r.task.id for r in results if r.message and not isinstance(r.error, NotImplementedError)}
        if any(r.task.id in failed and not r.task.extra_credit for r in results):
            sentences.append("If a task fails only through another, the grader tries a correct stand-in.")
        return " ".join(sentences)
