"""The expectations for plain data: numbers, text, and containers and arrays of them."""

import cmath
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from gradekit.model.calls import Raised
from gradekit.model.expectations import (
    RELATIVE_TOLERANCE,
    ROUNDING,
    Expectation,
    Mismatch,
    Relation,
    differs,
    digest,
    numbers,
)
from gradekit.model.relations import between_members, relations
from gradekit.model.show import show

_SEQUENCES = (list, tuple, np.ndarray)
_NUMBERS = (int, float, complex)

Difference = tuple[str, Any, Any]  # where, such as "[2][0]", and what was returned and expected there


@dataclass(frozen=True)
class _Compared(Expectation):
    """A value that is compared part by part. Left out, it is the solution's answer."""

    value: Any = ...

    def agree(self, returned: Any, expected: Any) -> bool:
        """Of two numbers."""
        raise NotImplementedError

    def may_replace(self, returned: Any, expected: Any) -> bool:
        """Of two sequences, whether the type of the one will do for that of the other."""
        return type(returned) is type(expected) or np.ndarray in (type(returned), type(expected))

    def compare(self, value: Any) -> None:
        if (difference := self._difference(value, self.value, "")) is None:
            return
        where, returned, expected = difference
        part = differs(_described(expected, returned), returned)
        mismatch = differs(show(_listed(self.value)), _listed(value)) if where else part
        if where and (len(mismatch.reason) > 60 or show(_listed(self.value)) == show(_listed(value))):
            mismatch.reason += f"\nThey first differ at {where}: " + part.reason.replace("\n", " and ")
        array = numbers([value] if type(value) is float else value)
        if array is not None:  # so that a list and an array of the same wrong numbers are alike
            mismatch.signature = digest(array) or show(array.tolist())
        raise mismatch

    def relate(self, results: Sequence[Any]) -> Iterable[Relation]:
        return relations(results[0], self.value) if len(results) == 1 else ()

    def _difference(self, returned: Any, expected: Any, where: str) -> Difference | None:
        parts: Iterable[tuple[Any, Any, Any]] = ()  # each with its index or key
        if isinstance(expected, _SEQUENCES):
            fits = isinstance(returned, _SEQUENCES) and _length(returned) == len(expected)
            fits = fits and self.may_replace(returned, expected)
            parts = zip(count(), _items(returned), _items(expected)) if fits else ()
        elif isinstance(expected, dict):
            fits = isinstance(returned, dict) and returned.keys() == expected.keys()
            parts = ((key, returned[key], expected[key]) for key in expected)
        elif not where and (type(returned) is bool) != (type(expected) is bool):
            fits = False
        elif isinstance(expected, _NUMBERS):
            fits = isinstance(returned, _NUMBERS) and (
                returned == expected
                or (_is_nan(returned) and _is_nan(expected))
                or self.agree(returned, expected)
            )
        else:
            fits = not isinstance(returned, np.ndarray) and returned == expected
        if not fits:
            return where, returned, expected
        differences = (self._difference(ours, theirs, f"{where}[{show(key)}]") for key, ours, theirs in parts)
        return next(filter(None, differences), None)


@dataclass(frozen=True)
class Equal(_Compared):
    """The same plain value, of the same type."""

    def agree(self, returned: Any, expected: Any) -> bool:
        return False

    def compare(self, value: Any) -> None:
        if type(value) is not type(self.value):
            raise differs(f"{show(self.value)}, of type {type(self.value).__name__}", value)
        super().compare(value)


@dataclass(frozen=True)
class Close(_Compared):
    """Each number within `atol + rtol * abs(expected)`. Lists, tuples and arrays stand for each other.

    Giving `atol` makes `rtol` 0 unless that is given too. Otherwise `rtol` is 1e-6, and `atol` is 1e-12 of
    the largest number. Where all of them are 0 and no tolerance is given, it is 1e-12.
    """

    atol: float | None = None
    rtol: float | None = None

    @cached_property
    def largest(self) -> float:
        return max((abs(n) for n in _numbers_in(self.value) if abs(n) < 1e308), default=0)

    def agree(self, returned: Any, expected: Any) -> bool:
        if self.atol is not None:
            return _within(returned, expected, self.atol, self.rtol or 0)
        if self.rtol is not None:
            return _within(returned, expected, ROUNDING * self.largest + 1e-200, self.rtol)
        return _within(returned, expected, ROUNDING * (self.largest or 1), RELATIVE_TOLERANCE)

    def may_replace(self, returned: Any, expected: Any) -> bool:
        return True


@dataclass(frozen=True)
class CloseToAnswer(Close):
    """Close to what the solution gave, which may itself be mere rounding, as a residual is."""

    def agree(self, returned: Any, expected: Any) -> bool:
        return _within(returned, expected, ROUNDING * max(self.largest, 1), RELATIVE_TOLERANCE)


@dataclass(frozen=True)
class SameAnswer(CloseToAnswer):
    """What a bare call expects: Python's ==, but for the rounding of floats."""

    def agree(self, returned: Any, expected: Any) -> bool:
        if isinstance(expected, int):
            return not isinstance(returned, int) and _within(returned, expected, 1e-9, 0)
        return super().agree(returned, expected)

    may_replace = _Compared.may_replace


@dataclass(frozen=True)
class SameSet(Expectation):
    """These members in any order, in a set, list, tuple or array. A list and a tuple are the same member.

    How often each comes matters if `counted`, or if one is expected twice.
    """

    value: Any = ...
    counted: bool = False

    def compare(self, value: Any) -> None:
        expected = Counter(map(_hashable, _items(self.value)))
        if not isinstance(value, (set, frozenset, *_SEQUENCES)) or _length(value) is None:
            raise differs(f"the set {show(set(expected))}", value)
        returned = Counter(map(_hashable, _items(value)))
        if returned.keys() != expected.keys():
            raise differs(show(set(expected)), set(returned))
        if (self.counted or expected.total() > len(expected)) and returned != expected:
            raise differs(f"{show(list(expected.elements()))}, in any order", value)

    def relate(self, results: Sequence[Any]) -> Iterable[Relation]:
        if len(results) > 1 or not isinstance(results[0], (set, frozenset, list, tuple)):
            return ()
        return between_members([*map(_hashable, results[0])], [*map(_hashable, _items(self.value))])


@dataclass(frozen=True)
class Raises(Expectation):
    """An exception of the class with this name, or of a subclass."""

    kind: Any
    because: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", getattr(self.kind, "__name__", self.kind))  # also the class itself

    def tolerates(self, raised: Raised) -> bool:
        return self.kind in raised.bases

    def compare(self, value: Any) -> None:
        if not isinstance(value, Raised):
            because = f", because {self.because}" if self.because else ""
            raise Mismatch(f"expected a {self.kind}{because}\nreturned {self.shown(value)}")

    def relate(self, results: Sequence[Any]) -> Iterable[Relation]:
        yield Relation(f"it returns a value where it should raise {self.kind}")

    def shown(self, value: Any) -> str:
        return show(value)


def _hashable(value: Any, depth: int = 20) -> Any:
    if isinstance(value, dict):
        value = set() if depth == 0 else {(key, _hashable(item, depth - 1)) for key, item in value.items()}
    if isinstance(value, _SEQUENCES):
        return tuple(_hashable(item, depth - 1) for item in _items(value)) if depth and _length(value) else ()
    return frozenset(value) if isinstance(value, set) else value


def _within(returned: complex, expected: complex, atol: float, rtol: float) -> bool:
    try:
        return cmath.isfinite(expected) and abs(returned - expected) <= atol + rtol * abs(expected)
    except OverflowError:  # an integer that no float can hold
        return False


def _is_nan(number: complex) -> bool:
    return number != number


def _length(sequence: Any) -> int | None:
    return None if isinstance(sequence, np.ndarray) and sequence.ndim == 0 else len(sequence)


def _items(collection: Any) -> Any:
    """The rows of an array stay arrays, and its entries become plain numbers."""
    return collection.tolist() if isinstance(collection, np.ndarray) and collection.ndim < 2 else collection


def _listed(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _numbers_in(value: Any) -> Iterator[complex]:
    if isinstance(value, _NUMBERS):
        yield value
    elif isinstance(value, (dict, *_SEQUENCES)):
        for part in value.values() if isinstance(value, dict) else _items(value):
            yield from _numbers_in(part)


def _described(expected: Any, returned: Any) -> str:
    """With its shape or its type, where that is what the result got wrong."""
    if isinstance(expected, np.ndarray):
        return f"an array of shape {expected.shape}: {show(expected.tolist())}"
    if type(returned) is type(expected) or (type(expected) in _NUMBERS and type(returned) is not bool):
        return show(expected)
    return f"{show(expected)}, of type {type(expected).__name__}"
