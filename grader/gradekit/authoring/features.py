"""What may be true of a case. Feedback says which of these separates the failing cases from the rest."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gradekit.model.errors import UsageError
from gradekit.model.expectations import is_number

ANSWER = "answer"  # as a parameter of a test: what the solution gives


@dataclass(frozen=True)
class Feature:
    text: str  # completes "It fails only where ..."
    test: Callable[..., object]  # its parameters are any of the solution's, by name
    hint: str = ""  # for code that fails on such cases alone, and on too many of them for chance
    unusual: bool = False  # if so, such a case is shown only if no ordinary one fails

    def holds(self, arguments: Mapping[str, Any], answer: Callable[[], Any]) -> bool:
        wanted = inspect.signature(self.test).parameters
        if unknown := [name for name in wanted if name not in (*arguments, ANSWER)]:
            raise UsageError(
                f"the feature {self.text!r} asks for {unknown[0]}, which is no parameter of the task"
            )
        return bool(self.test(*(arguments[name] if name in arguments else answer() for name in wanted)))


def plain_features(arguments: Mapping[str, Any]) -> Iterator[str]:
    """For a task that declares none: what is true of its arguments as numbers and collections."""
    for name, value in arguments.items():
        yield from (f"{name} {fact}" for fact in _facts(value))


def _facts(value: Any) -> Iterator[str]:
    if value is None or type(value) is bool:
        yield f"is {value}"
    elif is_number(value):
        facts = {"is 0": value == 0, "is 1": value == 1, "is negative": value < 0}
        facts |= {"is odd": value % 2 == 1, "is even": value % 2 == 0, "is not whole": value % 1 > 0}
        yield from (fact for fact, holds in facts.items() if holds)
    elif isinstance(value, np.ndarray) and value.ndim:
        if value.ndim == 2 and value.shape[0] != value.shape[1]:
            yield "is not square"
        yield from _facts_of_items(value.ravel().tolist())
    elif isinstance(value, (list, tuple, str)):
        yield from _facts_of_items(list(value))
    elif isinstance(value, (dict, set, frozenset)) and len(value) < 2:
        yield "has one item" if value else "is empty"


def _facts_of_items(items: Sequence[Any]) -> Iterator[str]:
    facts = {"is empty": not items, "has one item": len(items) == 1, "has an odd length": len(items) % 2 == 1}
    facts["holds a value twice"] = len(set(map(repr, items))) < len(items)
    if all(map(is_number, items)):
        facts |= {"holds a 0": 0 in items, "holds a negative number": min(items, default=0) < 0}
        facts["is not sorted"] = list(items) != sorted(items)
    yield from (fact for fact, holds in facts.items() if holds)
