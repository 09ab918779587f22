"""How a wrong value relates to the right one. Each relation is checked, and the most telling comes first."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradekit.model.expectations import Relation, close, is_number, numbers

_MOST_AXES_PERMUTED = 6

TRANSPOSED = Relation(
    "the result is the right one, transposed",
    "The numbers are right, but they lie along the wrong axes. Follow the order of the axes step by step.",
)


def relations(returned: Any, expected: Any) -> Iterator[Relation]:
    """Of plain data."""
    if type(returned) is bool and type(expected) is bool:
        yield Relation(f"the result is {returned} where {expected} is right")
    elif is_number(returned) and is_number(expected):
        yield from between_numbers(np.array(returned), np.array(expected))
        if returned > expected or returned < expected:  # NaN is neither
            yield Relation(f"the result is too {'large' if returned > expected else 'small'}")
    elif isinstance(returned, dict) and isinstance(expected, dict):
        if returned.keys() != expected.keys():
            yield from between_members(returned, expected, "key")
        else:
            yield from relations([returned[key] for key in expected], list(expected.values()))
    elif isinstance(returned, (set, frozenset)) and isinstance(expected, (set, frozenset)):
        yield from between_members(returned, expected)
    elif (
        isinstance(returned, (list, tuple, str))
        and type(returned) is type(expected)
        and not _is_real(expected)
    ):
        yield from _between_sequences(returned, expected)
    elif (ours := numbers(returned)) is not None and (theirs := numbers(expected)) is not None:
        yield from between_numbers(ours, theirs)
    elif type(returned) is not type(expected):
        yield Relation("the result is of another type than the right one")


def _is_real(sequence: Sequence[Any]) -> bool:
    return any(type(item) is float for item in sequence) and all(map(is_number, sequence))


def between_members(
    returned: Collection[Any], expected: Collection[Any], noun: str = "member"
) -> Iterator[Relation]:
    missing, extra = len({*expected} - {*returned}), len({*returned} - {*expected})
    if missing and not extra:
        if missing == 1:
            yield Relation(f"the result is one {noun} short")
        yield Relation(f"the result lacks some {noun}s, and has none too many")
    if extra and not missing:
        if extra == 1:
            yield Relation(f"the result has one {noun} too many")
        yield Relation(f"the result has too many {noun}s, and lacks none")


def _between_sequences(returned: Sequence[Any], expected: Sequence[Any]) -> Iterator[Relation]:
    ours, theirs = list(map(repr, returned)), list(map(repr, expected))
    if ours == theirs[::-1]:
        yield Relation("the result is the right one, backwards")
    if Counter(ours) == Counter(theirs):
        yield Relation("the result has the right items, in another order")
    for end, kept in (("last", slice(-1)), ("first", slice(1, None))):
        if ours == theirs[kept]:
            yield Relation(f"the result is the right one without its {end} item")
        if ours[kept] == theirs:
            yield Relation(f"the result is the right one with an extra {end} item")
    if abs(len(ours) - len(theirs)) == 1:
        yield Relation(f"the result is one item {'short' if len(ours) < len(theirs) else 'too long'}")
    if len(ours) != len(theirs):
        yield Relation(f"the result has too {'few' if len(ours) < len(theirs) else 'many'} items")
    elif (array := numbers(returned)) is not None and (right := numbers(expected)) is not None:
        yield from between_numbers(array, right)


def between_numbers(returned: NDArray[Any], expected: NDArray[Any]) -> Iterator[Relation]:
    returned, expected = returned.astype(float), expected.astype(float)
    if is_transposed(returned, expected):
        yield TRANSPOSED
    if returned.shape != expected.shape:
        if returned.size == expected.size and close(returned.ravel(), expected.ravel()).all():
            yield Relation("the result has the right numbers, in an array of another shape")
        if returned.size != expected.size:
            yield Relation(f"the result has too {'few' if returned.size < expected.size else 'many'} entries")
        yield Relation("the result has another shape")
    elif np.isnan(returned).any():
        yield Relation("the result holds NaN")
    elif returned.size and np.isfinite(returned).all():
        yield from _scaled(returned, expected)
        yield from _shifted(returned, expected)
        yield from _nearly(returned, expected)
        if expected.size > 2 and close(np.sort(returned, None), np.sort(expected, None)).all():
            yield Relation(
                "the result has the right numbers, in other places",
                "Every number is right, but some are stored at the wrong index.",
            )
        if expected.size > 1 and returned.min() == returned.max():
            yield Relation("all entries of the result are equal")


def is_transposed(returned: NDArray[Any], expected: NDArray[Any]) -> bool:
    if not 1 < returned.ndim <= _MOST_AXES_PERMUTED or sorted(returned.shape) != sorted(expected.shape):
        return False
    orders = (returned.transpose(order) for order in permutations(range(returned.ndim)))
    return any(each.shape == expected.shape and close(each, expected).all() for each in orders)


def _scaled(returned: NDArray[Any], expected: NDArray[Any]) -> Iterator[Relation]:
    if not returned.any():
        yield Relation("the result is 0" if returned.size == 1 else "every entry of the result is 0")
        return
    largest = np.abs(expected).argmax()
    factor = returned.flat[largest] / expected.flat[largest] if expected.any() else 0
    if not factor or not close(returned, factor * expected).all():
        return
    if expected.size > 1 and close(expected.sum(), 1):
        yield Relation(
            "the result is not normalised: dividing it by its sum gives the right one",
            "The proportions are right, but the entries do not sum to 1. What do they have to be divided by?",
        )
    elif expected.size > 1 and close(returned.sum(), 1):
        yield Relation(
            "the result is the right one, rescaled to sum to 1",
            "The result has been normalised, and here it should not be.",
        )
    yield Relation(f"the result is the right one times {factor:.6g}")
    if np.count_nonzero(expected) > 1:
        yield Relation("the result is a multiple of the right one")


def _shifted(returned: NDArray[Any], expected: NDArray[Any]) -> Iterator[Relation]:
    shift = returned.flat[0] - expected.flat[0]
    if shift and np.allclose(returned - expected, shift, rtol=1e-6, atol=0):
        yield Relation(f"the result is the right one {'plus' if shift > 0 else 'minus'} {abs(shift):.6g}")
        if expected.size > 1:
            yield Relation("the result is off by a constant")
    if (expected > 0).all() and close(returned, np.log(expected)).all():
        yield Relation(
            "the result is the logarithm of the right one",
            "The result is still in log space. Convert it back.",
        )
    if expected.size == 1 and close(returned, 1 - expected).all():
        yield Relation("the result is 1 minus the right one")
    if expected.ndim == 1 and close(returned, expected[::-1]).all():
        yield Relation("the result is the right one, backwards")


def _nearly(returned: NDArray[Any], expected: NDArray[Any]) -> Iterator[Relation]:
    if returned.any() and any(np.allclose(returned, expected.round(n), 1e-12, 0) for n in range(16)):
        yield Relation(
            "the result is the right one, rounded", "The result has been rounded. Keep every digit."
        )
    if np.abs(returned - expected).max() < 1e-3 * np.abs(expected).max():
        if returned[expected == 0].any():
            yield Relation(
                "the result is nearly right, but has a tiny number where 0 is right",
                "A zero has to stay exactly 0. Is something small added, or used as a floor?",
            )
        yield Relation("the result is within 0.1% of the right one")
