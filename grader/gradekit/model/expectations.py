"""What a call should give. Each expectation is a frozen dataclass of plain data, so a plan can be stored."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gradekit.model.calls import Raised
from gradekit.model.show import show

RELATIVE_TOLERANCE = 1e-6
ROUNDING = 1e-12  # of the largest number in a result


class Relation(NamedTuple):
    """How a wrong result relates to the right one, such as "the result is the right one, transposed"."""

    text: str
    hint: str = ""  # only if the relation itself is enough to support it


class Mismatch(Exception):
    """The reason that a result is wrong. Results that are wrong in the same way have equal signatures."""

    def __init__(self, reason: str, hint: str = "", signature: Any = None) -> None:
        self.reason, self.hint, self.signature = reason, hint, signature or reason


def differs(expected: str, returned: Any, hint: str = "", signature: Any = None) -> Mismatch:
    if returned is None:
        hint = "Does every path through the function end in a return statement?"
    return Mismatch(f"expected {expected}\nreturned {show(returned)}", hint, signature)


def heed(verdict: object, result: Any) -> None:
    """An author may return a failure in place of raising it. That must not count as a pass."""
    if isinstance(verdict, Mismatch):
        raise verdict
    if isinstance(verdict, str) and verdict:
        raise Mismatch(f"returned {show(result)}\n{verdict}")
    if verdict is False or verdict is np.False_:
        raise Mismatch(f"returned {show(result)}, which is not right")


class Expectation:
    def verify(self, results: Sequence[Any]) -> object:
        """Raise Mismatch unless the results, one for each repetition of the call, are right."""
        for number, result in enumerate(results, 1):
            try:
                heed(self.compare(result), result)
            except Mismatch as mismatch:
                if number > 1:
                    mismatch.reason += f"\nThat was call {number:,}. The calls before it were right."
                raise
        return None

    def compare(self, value: Any) -> object:
        """Raise Mismatch unless this one result is right."""
        raise NotImplementedError

    def tolerates(self, raised: Raised) -> bool:
        """Whether this is a result to verify, rather than a crash."""
        return False

    def alike(self, first: Any, second: Any) -> bool:
        """Whether two signatures point to the same mistake."""
        if isinstance(first, float) and isinstance(second, float):
            return math.isclose(first, second, rel_tol=RELATIVE_TOLERANCE)
        return bool(first == second)

    def observe(self, results: Sequence[Any]) -> Any:
        """A signature for results that passed, where a wrong program could pass by luck."""
        return None

    def relate(self, results: Sequence[Any]) -> Iterable[Relation | str]:
        """What is true of results that failed, the most telling first."""
        return ()


def digest(values: Any) -> float | None:
    """A signature for wrong numbers, which rounding does not change and any other difference does."""
    flat = np.ravel(values).astype(float)
    with np.errstate(all="ignore"):
        total = float(flat @ np.sqrt(np.arange(2, flat.size + 2)))
    return float(f"{total:.8g}") if math.isfinite(total) else None


def is_number(value: Any) -> bool:
    """One that numpy can hold."""
    return type(value) is float or (type(value) is int and abs(value) < 2**63)


def numbers(value: Any) -> NDArray[Any] | None:
    """An array, from an array or a flat list of numbers. Anything else gives None."""
    if isinstance(value, (list, tuple)) and all(is_number(item) or type(item) is bool for item in value):
        return np.array(value)
    return value if isinstance(value, np.ndarray) else None


def close(returned: Any, expected: Any) -> NDArray[np.bool_]:
    """For each entry, whether the difference could be rounding. NaN is close to nothing."""
    size = np.abs(expected)
    allowed = RELATIVE_TOLERANCE * size + ROUNDING * np.max(size, initial=0) + 1e-200
    return np.asarray(np.abs(np.subtract(returned, expected, dtype=float)) <= allowed)
