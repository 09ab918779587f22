"""Tables, compared by variable name. Feedback climbs from type, to variables, to shape, to values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.table import Array
from gradekit import Expectation, Mismatch, Raises
from gradekit.model.expectations import close, differs, is_number, numbers
from gradekit.model.frequencies import NOT_CHANCE
from gradekit.model.show import columns, show
from gradekit.model.wire import Record

_ROWS_SHOWN = 12


def table_in(value: Any) -> tuple[list[str], Array] | None:
    """The axis names and array of a returned table."""
    match value:
        case Record("table", (_, list(variables), p, _)) if all(type(name) is str for name in variables):
            array = np.array(p) if is_number(p) else numbers(p)
            if array is not None and array.ndim == len(variables) == len(set(variables)):
                return variables, array.astype(float)
    return None


def aligned(value: Any, variables: Sequence[str], shape: tuple[int, ...]) -> Array:
    """A returned table's array, with its axes in this order."""
    if (table := table_in(value)) is None:
        if isinstance(value, Record) and value.kind == "table":
            raise Mismatch("returned a table whose .variables does not name the axes of its .p")
        raise differs(f"a ProbTable over {show(list(variables))}", value)
    names, p = table
    if set(names) != set(variables):
        raise Mismatch(
            f"expected a table over {show(set(variables))}\nreturned a table over {show(set(names))}"
        )
    p = p.transpose([names.index(name) for name in variables])
    if p.shape != shape:
        wanted, got = (show(dict(zip(variables, sizes, strict=True))) for sizes in (shape, p.shape))
        raise Mismatch(f"expected axes of sizes {wanted}\nreturned axes of sizes {got}")
    return p


def aligned_distribution(value: Any, variables: Sequence[str], shape: tuple[int, ...]) -> Array:
    p = aligned(value, variables, shape)
    if not (np.isfinite(p).all() and p.min() >= 0):
        raise Mismatch(f"expected probabilities\nreturned {show(p.tolist())}", signature="not probabilities")
    if not close(p.sum(), 1):
        raise Mismatch(
            f"expected frequencies that sum to 1\nreturned ones that sum to {p.sum():.7g}",
            "Is what you divide by the number of samples that you counted?",
            signature="above" if p.sum() > 1 else "below",
        )
    return p


def side_by_side(variables: Sequence[str], wrong: Any, entries: Mapping[str, Any]) -> str:
    """Every row if there are few, and otherwise the first wrong ones."""
    cells = list(np.ndindex(wrong.shape))
    shown = cells if len(cells) <= _ROWS_SHOWN else [cell for cell in cells if wrong[cell]][:_ROWS_SHOWN]
    rows = [
        [*map(str, cell), *(f"{array[cell]:.7g}" for array in entries.values()), "<-" if wrong[cell] else ""]
        for cell in shown
    ]
    tally = f"\n({wrong.sum()} of {len(cells)} entries are wrong)" if len(shown) < len(cells) else ""
    return columns([[*variables, *entries], *rows]) + tally


@dataclass(frozen=True)
class SameTable(Expectation):
    variables: Sequence[str]
    p: Any
    is_built_on: bool = False  # whether other tasks call its methods

    def compare(self, value: Any) -> None:
        expected = np.asarray(self.p)
        returned = aligned(value, self.variables, expected.shape)
        if (wrong := ~close(returned, expected)).any():
            hint = "NaN usually comes from dividing 0 by 0." if np.isnan(returned).any() else ""
            raise Mismatch(
                side_by_side(self.variables, wrong, {"expected": expected, "returned": returned}), hint
            )
        if self.is_built_on and value.fields[3] is not True:
            raise Mismatch("expected a ProbTable, whose methods later tasks can call\nreturned a plain Table")


@dataclass(frozen=True)
class NoTable(Raises):
    def shown(self, value: Any) -> str:
        table = table_in(value)
        return f"a table of {show(table[1].tolist())}" if table else show(value)


@dataclass(frozen=True)
class Estimate(Expectation):
    """A sampler's table, each entry of which lies in a range around the truth."""

    variables: Sequence[str]
    p: Array
    low: Array
    high: Array
    risk: float
    remark: str = ""

    def compare(self, value: Any) -> None:
        returned = aligned_distribution(value, self.variables, self.p.shape)
        if (wrong := (returned < self.low - 1e-6) | (returned > self.high + 1e-6)).any():
            ranges = {"accepted from": np.floor(self.low * 1e3) / 1e3, "to": np.ceil(self.high * 1e3) / 1e3}
            table = side_by_side(self.variables, wrong, {"expected": self.p, **ranges, "returned": returned})
            reason = "\n".join(filter(None, [table, self.remark, NOT_CHANCE.format(risk=self.risk * 1.5)]))
            raise Mismatch(reason, signature=returned.ravel().tolist())

    def alike(self, first: Any, second: Any) -> bool:
        if not (isinstance(first, list) and isinstance(second, list)):
            return super().alike(first, second)
        return bool(np.abs(np.subtract(first, second)).max() <= max((self.high - self.low).max() / 3, 0.1))


@dataclass(frozen=True)
class SameShares(Expectation):
    """A dictionary of probabilities, in which values of probability 0 may be listed or left out."""

    shares: Mapping[Any, float]

    def compare(self, value: Any) -> None:
        if not isinstance(value, dict) or not all(map(is_number, value.values())):
            raise differs(f"a dict of probabilities, {show(self.shares)}", value)
        listed = {key: float(share) for key, share in value.items() if share != 0 or not self.shares}
        if listed.keys() != self.shares.keys() or not all(close(listed[k], self.shares[k]) for k in listed):
            ordered = sorted(listed, key=show)
            expected = {key: self.shares[key] for key in sorted(self.shares, key=show)}
            raise differs(show(expected), {key: listed[key] for key in ordered})
