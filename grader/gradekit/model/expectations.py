"""What a call should give. Each expectation is a frozen dataclass of plain data, so a plan can be stored."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gradekit.model.calls import Raised
from gradekit.model.show import show

RELATIVE_TOLERANCE = 1e-6
ROUNDING = 1e-12  # of the largest number in a result


class Mismatch(Exception):
    """The reason that a result is wrong. Results that are wrong in the same way have equal signatures."""

    def __init__(self, reason: str, hint: str = "", signature: Any = None) -> None:
        self.reason, self.hint, self.signature = reason, hint, signature or reason


def differs(expected: str, returned: Any, hint: str = "") -> Mismatch:
    if returned is None:
        hint = "Does every path through the function end in a return statement?"
    return Mismatch(f"expected {expected}\nreturned {show(returned)}", hint)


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
        return bool(first == second)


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
