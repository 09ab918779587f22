"""Running the checks' definitions to make a plan."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.carrying import carried
from gradekit.authoring.oracle import Oracle
from gradekit.authoring.recipes import (
    Ingredients,
    Recipe,
    accepts,
    from_solution,
    like_solution,
    outcomes,
    same_answer,
)
from gradekit.authoring.tasks import CheckDefinition, Draft, Task
from gradekit.model.authored import Authored
from gradekit.model.calls import Adapter, Call, Raised, load_adapter
from gradekit.model.comparisons import Close, Equal, SameSet
from gradekit.model.course import Course
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation
from gradekit.model.plan import Case, Check, Plan, TaskPlan
from gradekit.model.show import show
from gradekit.model.wire import Decoder, Encoder, Record, freeze, records_in, to_json


def _derived_seed(course: Course, definition: CheckDefinition, task: Task, purpose: str) -> int:
    secret = course.seed if definition.hidden else "public"
    text = "\n".join([secret, task.id, definition.name, purpose])
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1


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
        self._adapter = load_adapter(assignment.adapter)
        owners = {task.function: task.owner for task in assignment.tasks}
        self._oracle = Oracle(self.solution, owners, self._adapter)
        self._sizes: dict[Record, int] = {}
        self._drafts = {
            (task.id, definition): self._drafted(task, definition)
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
        by_argument = task.in_place and self._returns_nothing(task, calls)
        ordered = sorted(task.checks, key=lambda definition: definition.hidden)
        checks = [self._check(task, each, f"{number}.{n}", by_argument) for n, each in enumerate(ordered, 1)]
        has_stand_in = any(call.values for call in calls) and not by_argument
        return TaskPlan(task.id, task.function, task.owner, has_stand_in, checks)

    def _returns_nothing(self, task: Task, calls: Sequence[Call]) -> bool:
        with _blaming(f"the task {task.id}"):
            results = (self._oracle.results(replace(call, repeat=1), 0)[0] for call in calls)
            returned = [result for result in results if not isinstance(result, Raised)]
        return bool(returned) and all(result is None for result in returned) and all(c.values for c in calls)

    def _drafted(self, task: Task, definition: CheckDefinition) -> list[tuple[Call, Recipe]]:
        rng = np.random.default_rng(_derived_seed(self._course, definition, task, "inputs"))
        with _blaming(f"the check {definition.title!r} of {task.id}"):
            cases = definition.cases(self._assignment.fixture(rng)) or ()
            drafts = [self._draft(task, case) for case in ([cases] if isinstance(cases, Call) else cases)]
            if not drafts:
                raise UsageError("it yields no cases")
        return drafts

    def _draft(self, task: Task, case: Draft) -> tuple[Call, Recipe]:
        match case:
            case Call():
                call, recipe = case, from_solution(same_answer)
            case (Call() as call, expected):
                recipe = _recipe(expected)
            case _:
                raise UsageError(
                    f"it yields {case!r:.80}, where a call, or a call and an expectation, is due"
                )
        if call.function != task.function:
            raise UsageError(f"it yields a call of {call.function}, which is another task's function")
        args, kwargs = _flat([call.args, call.kwargs], self._adapter, {})
        return replace(call, args=args, kwargs=kwargs), recipe

    def _check(self, task: Task, definition: CheckDefinition, number: str, by_argument: bool) -> Check:
        cases = []
        for position, (call, recipe) in enumerate(self._drafts[task.id, definition]):
            seed = _derived_seed(self._course, definition, task, f"the solution's draws {position}")
            given = Ingredients(replace(call, result_is_argument=by_argument), self._risk, self._oracle, seed)
            with _blaming(f"case {position + 1} of the check {definition.title!r} of {task.id}"):
                expectation = carried(recipe.make(given), self._assignment, is_public=not definition.hidden)
                if isinstance(expectation, Authored):  # so that a slip in it shows now, with its traceback
                    accepts(expectation.own, given.solutions_results(call.repeat))
            cases.append(Case(given.call, expectation))
        return Check(
            number=number,
            title=definition.title,
            hidden=definition.hidden,
            weight=definition.weight,
            seconds=definition.seconds,
            gate=definition.gate,
            seed=_derived_seed(self._course, definition, task, "draws"),
            cases=sorted(cases, key=lambda case: sum(map(self._size, case.call.values))),
        )

    def _size(self, value: Any) -> int:
        if not isinstance(value, Record):
            return len(repr(value))
        if value not in self._sizes:
            self._sizes[value] = len(freeze(value))
        return self._sizes[value]


@contextmanager
def _blaming(culprit: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{culprit}: {error}") from None


def _recipe(expected: Any) -> Recipe:
    if isinstance(expected, Recipe):
        return expected
    if isinstance(expected, type) and issubclass(expected, Expectation):
        return from_solution(partial(_of_plain_answer, expected))
    if isinstance(expected, (Equal, Close)) and expected.value is ...:
        return from_solution(partial(_of_plain_answer, lambda answer: replace(expected, value=answer)))
    if isinstance(expected, Expectation):
        copy = deepcopy(expected) if isinstance(expected, (Equal, Close, SameSet)) else expected
        return Recipe(lambda given: copy)  # a check may go on to change the list that it has just yielded
    if expected is like_solution or expected is outcomes:
        raise UsageError(f"{expected.__name__} lacks its brackets")
    if callable(expected):
        return Recipe(lambda given: expected(given.risk), is_statistical=True)
    raise UsageError(f"{expected!r:.80} is no expectation. Put it in Equal(...) or Close(...)")


def _of_plain_answer(expecting: Callable[[Any], Expectation], answer: Any) -> Expectation:
    return same_answer(answer) if isinstance(answer, Raised) else expecting(answer)


def _flat(value: Any, adapter: Adapter, records: dict[int, Record]) -> Any:
    """A copy, with a Record in place of each of the subject's own objects. One that comes twice has one."""
    if value is None or type(value) in (bool, int, float, str) or isinstance(value, Record):
        return value
    if type(value) in (list, tuple):
        return type(value)([_flat(item, adapter, records) for item in value])
    if type(value) is dict:
        return {key: _flat(item, adapter, records) for key, item in value.items()}
    record = records.setdefault(id(value), adapter.flatten(value))
    if record.kind != "opaque":
        return record
    copy = Decoder(share=True).decode(to_json(Encoder(adapter.flatten, share=True).encode(value)))
    if opaque := [each for each in records_in(copy) if each.kind == "opaque"]:
        raise UsageError(f"it passes {show(opaque[0])}, which is not plain data. That needs an Adapter")
    return copy
