"""What a call should give. Each expectation is a frozen dataclass of plain data, so a plan can be stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradekit.model.calls import Raised
from gradekit.model.show import show

RELATIVE_TOLERANCE = 1e-6


class Mismatch(Exception):
    """The reason that a result is wrong. Results that are wrong in the same way have equal signatures."""

    def __init__(self, reason: str, hint: str = "", signature: Any = None) -> None:
        self.reason, self.hint, self.signature = reason, hint, signature or reason


def differs(expected: str, returned: Any, hint: str = "") -> Mismatch:
    if returned is None:
        hint = "Does every path through the function end in a return statement?"
    return Mismatch(f"expected {expected}\nreturned {show(returned)}", hint)


class Expectation:
    def verify(self, results: Sequence[Any]) -> None:
        """Raise Mismatch unless the results, one for each repetition of the call, are right."""
        self.compare(results[0])

    def compare(self, value: Any) -> None:
        raise NotImplementedError

    def tolerates(self, raised: Raised) -> bool:
        """Whether this is a result to verify, rather than a crash."""
        return False

    def alike(self, first: Any, second: Any) -> bool:
        """Whether two signatures point to the same mistake."""
        return bool(first == second)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def numbers(value: Any) -> NDArray[Any] | None:
    """An array, from an array or a flat list of numbers. Anything else gives None."""
    if isinstance(value, (list, tuple)) and all(type(item) in (int, float, bool) for item in value):
        return np.array(value)
    return value if isinstance(value, np.ndarray) else None


def close(returned: Any, expected: Any) -> NDArray[np.bool_]:
    """For each entry, whether the difference could be rounding. NaN is close to nothing."""
    size = np.abs(expected)
    allowed = RELATIVE_TOLERANCE * size + 1e-12 * np.max(size, initial=0) + 1e-200
    return np.asarray(np.abs(np.subtract(returned, expected, dtype=float)) <= allowed)


@dataclass(frozen=True)
class Equal(Expectation):
    """The same plain value, of the same type."""

    value: Any

    def compare(self, value: Any) -> None:
        if type(value) is not type(self.value):
            raise differs(f"{show(self.value)}, of type {type(self.value).__name__}", value)
        try:
            same = value == self.value
        except (ValueError, RecursionError):  # an array, or great depth, somewhere inside
            same = False
        if not same:
            raise differs(show(self.value), value)


@dataclass(frozen=True)
class Close(Expectation):
    """A number, or an array or list of them, up to rounding."""

    value: Any

    def compare(self, value: Any) -> None:
        if np.ndim(self.value) == 0:
            if not is_number(value) or not close(value, self.value):
                raise differs(show(self.value), float(value) if is_number(value) else value)
            return
        expected, array = np.asarray(self.value), numbers(value)
        if array is None or array.shape != expected.shape:
            raise differs(f"an array of shape {expected.shape}: {show(expected.tolist())}", value)
        if not close(array, expected).all():
            raise differs(show(expected.tolist()), array.astype(float).tolist())


@dataclass(frozen=True)
class SameSet(Expectation):
    """These strings or numbers, in any collection."""

    members: frozenset[Any]

    def compare(self, value: Any) -> None:
        is_collection = isinstance(value, (set, frozenset, list, tuple))
        if not is_collection or not all(isinstance(item, (str, int, float)) for item in value):
            raise differs(f"the set {show(self.members)}", value)
        if set(value) != self.members:
            raise differs(show(self.members), set(value))


@dataclass(frozen=True)
class Raises(Expectation):
    kind: str
    because: str

    def tolerates(self, raised: Raised) -> bool:
        return self.kind in raised.bases

    def compare(self, value: Any) -> None:
        if not isinstance(value, Raised):
            reason = f"expected a {self.kind}, because {self.because}\nreturned {self.shown(value)}"
            raise Mismatch(reason)

    def shown(self, value: Any) -> str:
        return show(value)
