"""A failure in words: the call, what came of it, the patterns, a hint, and how to replay it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from textwrap import indent

from gradekit.model.calls import Adapter, Frame, Raised, seed_of_case
from gradekit.model.plan import Check, TaskPlan
from gradekit.model.show import printable
from gradekit.model.source import Source
from gradekit.runtime.feedback.insight import Insight
from gradekit.runtime.feedback.pasteable import Pasteable
from gradekit.runtime.program.repair import Problem, split_lines
from gradekit.runtime.program.survey import Survey
from gradekit.runtime.verdicts import Failure, Verdict


@dataclass(frozen=True)
class Feedback:
    """Writes about one submission."""

    adapter: Adapter
    source: Source
    survey: Survey

    def explain(
        self,
        task: TaskPlan,
        check: Check,
        verdict: Verdict,
        problems: Sequence[Problem],
        insight: Insight,
    ) -> str:
        """`problems` are the statements that failed while the submission was loaded for this check."""
        failure = verdict.failure
        if failure is None:
            return ""
        parts = [f"Pattern: {pattern}" for pattern in insight.patterns]
        if insight.blamed:
            parts.append(f"This calls your {insight.blamed}, which fails its own checks. Mend that first.")
        elif hint := (insight.hint if insight.mistake or insight.remembers else failure.hint or insight.hint):
            parts.append(f"Hint: {hint}")
        if check.in_kit:
            parts.append(_replay(task, check, failure, insight))
        advice = [] if is_unwritten(task, verdict) else map(printable, parts)
        return "\n".join([self.failure(task, check, verdict, problems), *advice])

    def failure(self, task: TaskPlan, check: Check, verdict: Verdict, problems: Sequence[Problem]) -> str:
        """The failing call and what came of it, with no advice."""
        assert verdict.failure
        parts = self._unwritten(task, verdict) or self._failing_call(task, check, verdict, verdict.failure)
        parts += self._problems(task, verdict.failure, [*self.survey.problems, *problems])
        return "\n".join(printable(part) for part in parts if part)

    def code(self, task: TaskPlan, check: Check, position: int) -> Pasteable:
        seed = seed_of_case(check.seed, position)
        return Pasteable(check.cases[position].call, bool(task.owner), seed, self.adapter)

    def _unwritten(self, task: TaskPlan, verdict: Verdict) -> list[str]:
        if not (is_unwritten(task, verdict) and verdict.failure and (raised := verdict.failure.raised)):
            return []
        advice = self.survey.advice.get(task.function, "")
        if raised.kind == "Missing":
            return [f"{raised.message} is missing: the submission does not define it.", advice]
        if task.function not in self.survey.attempted or not raised.frames:
            return [f"{task.function} is not implemented yet.", advice]
        return [
            f"{task.function} still raises NotImplementedError. If your code is finished, delete that line.",
            self._frame(raised.frames[-1]),
        ]

    def _failing_call(self, task: TaskPlan, check: Check, verdict: Verdict, failure: Failure) -> list[str]:
        call, code = check.cases[failure.position].call, self.code(task, check, failure.position)
        if failure.raised:
            outcome = self._raised(failure.raised)
        elif failure.changed is not None:
            name = code.argument(failure.changed) if 0 <= failure.changed < len(call.values) else ""
            outcome = f"changed its argument {name}"
        elif call.judged != "result":
            parts = ["its result"] if call.judged == "both" else []
            parts += [f"argument {position + 1} after the call" for position in call.changeable]
            outcome = f"Of {' and '.join(parts)}:\n" + re.sub(r"\breturned\b", "found", failure.reason)
        else:
            outcome = failure.reason
        parts = [code.text(), indent(outcome, "  ")]
        if failure.printed:
            parts.append("  It printed:\n" + indent(failure.printed[:600].rstrip(), "    "))
        closing = []
        if (wrong := len(verdict.failures)) > 1:
            closing.append(f"{wrong} of {len(check.cases)} cases fail, and this is the simplest.")
        if task.function in self.survey.lines and not (failure.raised and failure.raised.frames):
            closing.append(f"See {self.survey.lines[task.function]}.")
        return [*parts, " ".join(closing)]

    def _raised(self, raised: Raised) -> str:
        if raised.kind == "NotImplementedError" and raised.frames:
            head = f"needs {raised.frames[-1][2][:80]}, which is not implemented yet"
        elif raised.kind:
            head = f"raised {raised.kind[:80]}" + (f": {raised.message[:500]}" if raised.message else "")
        else:
            head = raised.message[:500]
        frames = [self._frame(frame) for frame in _one_for_each_line(raised.frames[-8:])]
        inner = [f"At that moment it was in {raised.inner_call[:600]}"] if raised.inner_call else []
        return "\n".join([head, *frames, *inner])

    def _frame(self, frame: Frame) -> str:
        place, line, function = frame
        shown = place[:80] if self.source.name else "its cell"  # a live notebook's cells have made-up paths
        return f"  {shown}, line {line}, in {function[:80]}{self._quote(place, line)}"

    def _quote(self, place: str, line: int) -> str:
        lines = next((split_lines(cell.text) for cell in self.source.all_code if cell.place == place), [])
        text = lines[line - 1].strip()[:160] if 0 < line <= len(lines) else ""
        return f"\n    {text}" if text else ""

    def _problems(self, task: TaskPlan, failure: Failure, problems: Sequence[Problem]) -> list[str]:
        """The broken lines that the task may depend on, unless its traceback has shown them."""
        reached = {task.function, "*", *self.survey.reaches.get(task.function, ())}
        if failure.raised and "SyntaxError" in failure.raised.bases:
            return []
        relevant = [problem for problem in problems if reached.intersection(problem.names)]
        causes = [(p, f"was passed over ({p.message[:300]})") for p in relevant[:3]]
        rebound = [p for p in self.survey.rebindings if reached.intersection(p.names)]
        causes += [(p, f"{p.message[:100]}, which this task's code reads") for p in rebound[-3:]]
        return [
            f"This may be why: {p.place[:80]}, line {p.line} {what}.{self._quote(p.place, p.line)}"
            for p, what in causes
        ]

    def notes_on_loading(self, problems: Iterable[Problem]) -> list[str]:
        """Of the statements that failed, those that some task may depend on."""
        reached = set().union(*self.survey.reaches.values())
        return notes_on(
            [problem for problem in dict.fromkeys(problems) if reached.intersection(problem.names)]
        )

    def shared_helpers(
        self, tasks: Sequence[TaskPlan], verdicts: Mapping[str, Sequence[tuple[Check, Verdict]]]
    ) -> dict[str, str]:
        """By task id, a remark on the student's helpers that it shares with other failing tasks."""
        tried = [task for task in tasks if verdicts.get(task.id) and not task.extra_credit]
        failing = [t for t in tried if any(v.failure and not is_unwritten(t, v) for _, v in verdicts[t.id])]
        calls = {task.id: self.survey.helpers.get(task.function, ()) for task in tried}
        remarks = {}
        for task in failing:
            callers = {name: [t.id for t in failing if name in calls[t.id]] for name in calls[task.id]}
            shared = [name for name in callers if callers[name][1:]]
            only_theirs = [
                n for n in shared if sum(n in names for names in calls.values()) == len(callers[n])
            ]
            if suspects := (only_theirs or shared)[:3]:
                remarks[task.id] = printable(
                    "\n".join(
                        f"The failing tasks {' and '.join(callers[name])} each call your "
                        f"{self._located(name)}. One fault there could explain them all."
                        for name in suspects
                    )
                )
        return remarks

    def _located(self, function: str) -> str:
        return function[:80] + (f" ({self.survey.lines[function]})" if function in self.survey.lines else "")


def _one_for_each_line(frames: Sequence[Frame]) -> list[Frame]:
    """A recursion, or a comprehension, has several."""
    return [next(same) for _, same in groupby(frames, lambda frame: frame[:2])]


def _replay(task: TaskPlan, check: Check, failure: Failure, insight: Insight) -> str:
    if insight.remembers:
        return f"Replay: pytest -s -k {check.number}-{task.id}  # with the earlier calls"
    number = [(c.number, n) for c, n in task.public_cases].index((check.number, failure.position)) + 1
    in_notebook = f'replay("{task.id}", {number})  # in the notebook'
    return f"Replay: python replay.py {task.id} {number}\nReplay: {in_notebook}"


def not_tried(gate: Check) -> str:
    return f"Not tried, because {gate.number} has to pass first."


def is_unwritten(task: TaskPlan, verdict: Verdict) -> bool:
    """Whether the task's own function is missing, or raises as a stub does."""
    raised = verdict.failure.raised if verdict.failure else None
    if raised is None or raised.kind not in ("Missing", "NotImplementedError"):
        return False
    return raised.kind == "Missing" or all(function == task.function for _, _, function in raised.frames)


def notes_on(problems: Sequence[Problem]) -> list[str]:
    """For the top of the results: the first few lines that did not compile or run."""
    notes = [f"{p.place[:80]}, line {p.line}: {p.message[:300]}" for p in problems[:5]]
    return [f"{note.rstrip('.')}. Only what depends on it is affected." for note in notes]
