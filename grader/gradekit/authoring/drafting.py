"""Running a check's function, and putting what it yields into one form: a plain call and a recipe."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from gradekit.authoring.assignment import Assignment
from gradekit.authoring.carrying import packed
from gradekit.authoring.recipes import Recipe, from_solution, like_solution, outcomes, same_answer
from gradekit.authoring.tasks import CheckDefinition, Draft, Task
from gradekit.model.calls import FUNCTION, Call, Raised, load_adapter, write_calls
from gradekit.model.comparisons import Close, CloseToAnswer, Equal, SameSet
from gradekit.model.course import Course
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation
from gradekit.model.show import show
from gradekit.model.wire import Decoder, Encoder, Record, freeze, records_in, to_json
from gradekit.runtime.caller import seed_everything

Drafted = list[tuple[Call, Recipe]]

_remembered: dict[object, Drafted] = {}


def derived_seed(course: Course, definition: CheckDefinition, task: Task, purpose: str) -> int:
    secret = course.seed if definition.hidden else "public"
    text = "\n".join([secret, task.id, definition.name, purpose])
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1


def drafted(assignment: Assignment, course: Course, task: Task, definition: CheckDefinition) -> Drafted:
    seed = derived_seed(course, definition, task, "inputs")
    key = definition, seed, assignment.fixture, assignment.adapter
    if key in _remembered:
        return _remembered[key]
    adapter = load_adapter(assignment.adapter)

    def flatten(value: Any) -> Record:
        record = adapter.flatten(value)
        if record.kind == "opaque" and callable(value) and hasattr(value, "__name__"):
            function = packed(value, assignment, in_kit=definition.in_kit)
            return Record(FUNCTION, (function.code, function.constants, function.state, function.names))
        return record

    with blaming(f"the check {definition.title!r} of {task.id}"):
        cases = definition.cases(assignment.fixture(seed_everything(seed))) or ()
        drafts = [_draft(task, case, flatten) for case in ([cases] if isinstance(cases, Call) else cases)]
        if not drafts:
            raise UsageError("it yields no cases")
    if not assignment.data:  # the fingerprint then rests on these very cases, so the plan has to
        _remembered[key] = drafts
    return drafts


def cases_as_text(assignment: Assignment, course: Course) -> Iterator[str]:
    """Changes with what any check yields, wherever it got that from."""
    for task in assignment.tasks:
        for definition in task.checks:
            drafts = drafted(assignment, course, task, definition)
            with blaming(f"the check {definition.title!r} of {task.id}"):
                stated = packed([recipe.stated for _, recipe in drafts], assignment, in_kit=False)
            yield write_calls([call for call, _ in drafts]) + freeze(stated)


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{culprit}: {error}") from None


def _draft(task: Task, case: Draft, flatten: Callable[[Any], Record]) -> tuple[Call, Recipe]:
    match case:
        case Call():
            call, recipe = case, from_solution(same_answer)
        case (Call() as call, Recipe() as recipe):
            pass
        case (Call() as call, expected):
            # A check may go on to change the list that it has just yielded.
            recipe = _recipe(
                deepcopy(expected) if isinstance(expected, (Equal, Close, SameSet)) else expected
            )
        case _:
            raise UsageError(f"it yields {case!r:.80}, where a call, or a call and an expectation, is due")
    if call.function != task.function:
        raise UsageError(f"it yields a call of {call.function}, which is another task's function")
    args, kwargs = _flat([call.args, call.kwargs], flatten, {})
    return replace(call, args=args, kwargs=kwargs), recipe


def _recipe(expected: Any) -> Recipe:
    if expected is Close or (type(expected) is Close and expected.value is ... and expected == Close()):
        return from_solution(partial(_of_plain_answer, CloseToAnswer))
    if isinstance(expected, type) and issubclass(expected, Expectation):
        return replace(from_solution(partial(_of_plain_answer, expected)), stated=expected)
    if isinstance(expected, (Equal, Close, SameSet)) and expected.value is ...:
        filled = partial(_of_plain_answer, lambda answer: replace(expected, value=answer))
        return replace(from_solution(filled), stated=repr(expected))
    if isinstance(expected, Expectation):
        return Recipe(lambda given: expected, stated=expected)
    if expected is like_solution or expected is outcomes:
        raise UsageError(f"{expected.__name__} lacks its brackets")
    if callable(expected):
        return Recipe(lambda given: expected(given.risk), is_statistical=True)
    raise UsageError(f"{expected!r:.80} is no expectation. Put it in Equal(...) or Close(...)")


def _of_plain_answer(expecting: Callable[[Any], Expectation], answer: Any) -> Expectation:
    return same_answer(answer) if isinstance(answer, Raised) else expecting(answer)


def _flat(value: Any, flatten: Callable[[Any], Record], records: dict[int, Record]) -> Any:
    """A copy, with a Record in place of each of the subject's own objects. One that comes twice has one."""
    if value is None or type(value) in (bool, int, float, str) or isinstance(value, Record):
        return value
    if type(value) in (list, tuple):
        return type(value)([_flat(item, flatten, records) for item in value])
    if type(value) is dict:
        return {key: _flat(item, flatten, records) for key, item in value.items()}
    if isinstance(value, np.random.Generator):
        raise UsageError("it passes the check's own rng. For a generator of the student's, pass RNG")
    record = records.setdefault(id(value), flatten(value))
    if record.kind != "opaque":
        return record
    if isinstance(value, (Fraction, Decimal, deque)):  # these would arrive as something else
        raise UsageError(
            f"it passes a {type(value).__name__}, which is not plain data. That needs an Adapter"
        )
    copy = Decoder(share=True).decode(to_json(Encoder(flatten, share=True).encode(value)))
    if opaque := [each for each in records_in(copy) if each.kind == "opaque"]:
        raise UsageError(f"it passes {show(opaque[0])}, which is not plain data. That needs an Adapter")
    return copy
