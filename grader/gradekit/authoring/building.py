"""From what the checks yield to a plan."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.carrying import carried
from gradekit.authoring.drafting import blaming, derived_seed, drafted
from gradekit.authoring.features import plain_features
from gradekit.authoring.oracle import Oracle
from gradekit.authoring.recipes import Ingredients, accepts
from gradekit.authoring.tasks import CheckDefinition, Task
from gradekit.model.authored import Authored
from gradekit.model.calls import FUNCTION, RNG, Call, Judged, Raised, load_adapter, write_calls
from gradekit.model.comparisons import SameAnswer
from gradekit.model.course import Course
from gradekit.model.digests import digest_of
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation
from gradekit.model.plan import Case, Check, Plan, TaskPlan
from gradekit.model.wire import Record, freeze


def build_plan(assignment: Assignment, course: Course) -> Plan:
    if not assignment.tasks or len({task.id for task in assignment.tasks}) < len(assignment.tasks):
        raise UsageError("an assignment needs at least one task, and each an id of its own")
    builder = _Builder(assignment, course)
    tasks = []
    for position, task in enumerate(assignment.tasks, 1):
        in_its_part = sum(other.part == task.part for other in assignment.tasks[:position])
        tasks.append(builder.task_plan(task, f"{task.part}.{in_its_part}"))
    return Plan(tasks, assignment.imports, builder.solution)


class _Builder:
    def __init__(self, assignment: Assignment, course: Course) -> None:
        self._assignment, self._course, self.solution = assignment, course, assignment.full_answer()
        owners = {task.function: task.owner for task in assignment.tasks}
        self._adapter = load_adapter(assignment.adapter)
        self._oracle = Oracle(self.solution, owners, self._adapter)
        self._sizes: dict[Record, int] = {}
        self._drafts = {
            (task.id, definition): drafted(assignment, course, task, definition)
            for task in assignment.tasks
            for definition in task.checks
        }
        # The union bound: each statistical case may fail correct code with an equal share of the budget.
        statistical = sum(recipe.is_statistical for drafts in self._drafts.values() for _, recipe in drafts)
        self._risk = course.false_failure_budget / max(statistical, 1)

    def task_plan(self, task: Task, number: str) -> TaskPlan:
        titles = [definition.title for definition in task.checks]
        if not titles or not all(titles) or len(set(titles)) < len(titles):
            raise UsageError(f"the task {task.id} needs at least one check, and each a docstring of its own")
        calls = [call for definition in task.checks for call, _ in self._drafts[task.id, definition]]
        judged: Judged = "result"
        if task.in_place and self._returns_nothing(task, calls):
            judged = "arguments"
        elif task.in_place == "required":
            judged = "both"
        ordered = sorted(task.checks, key=lambda definition: (definition.hidden, not definition.in_kit))
        checks = [self._check(task, each, f"{number}.{n}", judged) for n, each in enumerate(ordered, 1)]
        expected = [case.expectation for check in checks for case in check.cases]
        if all(isinstance(each, SameAnswer) and each.value is None for each in expected):
            raise UsageError(
                f"the solution's {task.function} returns nothing, so `pass` would earn full marks. "
                "What a function prints is not judged"
            )
        has_stand_in = any(call.values for call in calls) and judged == "result"
        hints = {feature.text: feature.hint for feature in task.features}
        return TaskPlan(task.id, task.function, task.owner, has_stand_in, checks, hints=hints)

    def _returns_nothing(self, task: Task, calls: Sequence[Call]) -> bool:
        with blaming(f"the task {task.id}"):
            results = (self._oracle.results(replace(call, repeat=1), 0)[0] for call in calls)
            returned = [result for result in results if not isinstance(result, Raised)]
        return (
            bool(returned) and all(result is None for result in returned) and all(c.changeable for c in calls)
        )

    def _check(self, task: Task, definition: CheckDefinition, number: str, judged: Judged) -> Check:
        cases = []
        for position, (call, recipe) in enumerate(self._drafts[task.id, definition]):
            seed = derived_seed(self._course, definition, task, f"the solution's draws {position}")
            given = Ingredients(replace(call, judged=judged), self._risk, self._oracle, seed)
            with blaming(f"case {position + 1} of the check {definition.title!r} of {task.id}"):
                if call.repeat > 1 and "repeat" in self._oracle.parameters(call.function)[len(call.args) :]:
                    raise UsageError(
                        "repeat= says how often to call. Pass the function's own repeat by position"
                    )
                expectation = carried(recipe.make(given), self._assignment, in_kit=definition.in_kit)
                if isinstance(expectation, Authored):  # so that a slip in it shows now, with its traceback
                    accepts(expectation.own, given.solutions_results(call.repeat))
                cases.append((Case(given.call, expectation), self._features(task, given)))
        unusual = {feature.text for feature in task.features if feature.unusual}
        cases.sort(
            key=lambda each: (not unusual.isdisjoint(each[1]), sum(map(self._size, each[0].call.values)))
        )
        having = defaultdict(list)
        for position, (_, features) in enumerate(cases):
            for feature in features:
                having[feature].append(position)
        plain = [case for case, _ in cases]
        return Check(
            number=number,
            title=definition.title,
            hidden=definition.hidden,
            in_kit=definition.in_kit,
            weight=definition.weight,
            seconds=definition.seconds,
            gate=definition.gate,
            seed=derived_seed(self._course, definition, task, "draws"),
            cases=plain,
            features=dict(having),
            inputs=digest_of(write_calls([case.call for case in plain])),
            expectations=self._digest([case.expectation for case in plain]),
        )

    def _digest(self, expectations: Sequence[Expectation]) -> str:
        text = freeze(expectations)
        modules = set(re.findall(r'"\$":"class","name":"([\w.]+):', text))
        packages = {module.partition(".")[0] for module in modules}
        is_closed = (
            packages <= {"gradekit", *self._assignment.public_packages} and Authored.__module__ not in modules
        )
        return digest_of(text) if is_closed else ""

    def _features(self, task: Task, given: Ingredients) -> list[str]:
        arguments = self._oracle.arguments(given.call)
        if not (task.features and arguments):
            return list(plain_features(arguments))
        answer = cache(lambda: given.solutions_results(1)[0])
        return [feature.text for feature in task.features if feature.holds(arguments, answer)]

    def _size(self, value: Any) -> int:
        """About how much there is to read of it in feedback."""
        if not isinstance(value, Record) or value.kind in (RNG.kind, FUNCTION):
            return 0 if isinstance(value, Record) else len(repr(value))
        if value not in self._sizes:
            self._sizes[value] = len(self._adapter.show(value)[1] or freeze(value))
        return self._sizes[value]
