"""Tables, compared by variable name. Feedback climbs from type, to variables, to shape, to values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bayeslab.expect.rivals import Rivals, matching
from bayeslab.table import Array
from gradekit import Close, Expectation, Mismatch, Raises
from gradekit.model.expectations import Relation, close, differs, digest, is_number, numbers
from gradekit.model.frequencies import NOT_CHANCE
from gradekit.model.relations import TRANSPOSED, between_numbers, relations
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
        hint = "The numbers have to come back inside a table, with a description that names their axes."
        raise differs(
            f"a ProbTable over {show(list(variables))}", value, "" if isinstance(value, Record) else hint
        )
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
            "What is counted and what is divided by do not agree. Each sample that counts adds exactly 1 to "
            "one entry. The divisor is the number of those samples, and not of all that were made.",
            signature="above" if p.sum() > 1 else "below" if p.any() else "zeros",
        )
    return p


def of_the_axes(value: Any, variables: Sequence[str], shape: tuple[int, ...]) -> Iterator[Relation]:
    """How the axes of a returned table differ from the right ones."""
    if (table := table_in(value)) is None:
        return
    size, right = dict(zip(table[0], table[1].shape, strict=True)), dict(zip(variables, shape, strict=True))
    if size.keys() > right.keys():
        yield Relation(
            "the result has an axis too many",
            "A variable that is summed out or observed still has an axis. It has to go from both the array "
            "and the description.",
        )
    elif size.keys() < right.keys():
        yield Relation("the result lacks the axis of a variable that should stay")
    elif size.keys() == right.keys() and size != right:
        if sorted(size.values()) == sorted(shape):
            yield Relation(
                "the axes have each other's sizes",
                "The names in the description are in another order than the axes of the array.",
            )
        elif all(size[name] <= right[name] for name in size):
            yield Relation(
                "an axis of the result is too short",
                "Each axis needs a place for every value of its variable, however many that has, and whether "
                "or not they all come up.",
            )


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
    rivals: Rivals = field(default_factory=dict)

    def compare(self, value: Any) -> None:
        expected = np.asarray(self.p)
        returned = aligned(value, self.variables, expected.shape)
        if (wrong := ~close(returned, expected)).any():
            table = side_by_side(self.variables, wrong, {"expected": expected, "returned": returned})
            raise Mismatch(table, signature=digest(returned))
        if self.is_built_on and value.fields[3] is not True:
            hint = "The numbers are right, but a plain Table has none of the methods that later tasks call."
            raise Mismatch("expected a ProbTable\nreturned a plain Table", hint)

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        expected = np.asarray(self.p)
        table = table_in(results[0])
        if table and set(table[0]) == set(self.variables):
            returned = table[1].transpose([table[0].index(name) for name in self.variables])
            if returned.shape == expected.shape:
                yield from matching(self.rivals, returned)
            if returned.shape != expected.shape or not close(returned, expected).all():
                yield from between_numbers(returned, expected)
        yield from of_the_axes(results[0], self.variables, expected.shape)


@dataclass(frozen=True)
class SameNumbers(Close):
    """A probability, or an array of them."""

    rivals: Rivals = field(default_factory=dict)

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        returned = np.array(results[0]) if is_number(results[0]) else numbers(results[0])
        if returned is not None and returned.shape == np.shape(self.value):
            yield from matching(self.rivals, returned)
        yield from super().relate(results)


@dataclass(frozen=True)
class NoTable(Raises):
    def shown(self, value: Any) -> str:
        table = table_in(value)
        return f"a table of {show(table[1].tolist())}" if table else show(value)

    def compare(self, value: Any) -> None:
        try:
            super().compare(value)
        except Mismatch as mismatch:
            mismatch.signature = _kind_of(value)
            raise

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        hint = (
            "Where the evidence leaves nothing to divide by, there is no answer: "
            "that has to raise ValueError."
        )
        yield Relation(f"it returns {_kind_of(results[0])} where it should raise {self.kind}", hint)
        yield Relation(f"it returns a value where it should raise {self.kind}", hint)


def _kind_of(value: Any) -> str:
    if (table := table_in(value)) is None:
        return "None" if value is None else "something"
    return "NaN" if np.isnan(table[1]).any() else "a table" if table[1].any() else "zeros"


@dataclass(frozen=True)
class Estimate(Expectation):
    """A sampler's table, each entry of which lies in a range around the truth."""

    variables: Sequence[str]
    p: Array
    low: Array
    high: Array
    risk: float
    remark: str = ""
    prior: Any = None

    def compare(self, value: Any) -> None:
        returned = aligned_distribution(value, self.variables, self.p.shape)
        if (wrong := self._outside(returned)).any():
            ranges = {"accepted from": np.floor(self.low * 1e3) / 1e3, "to": np.ceil(self.high * 1e3) / 1e3}
            table = side_by_side(self.variables, wrong, {"expected": self.p, **ranges, "returned": returned})
            reason = "\n".join(filter(None, [table, self.remark, NOT_CHANCE.format(risk=self.risk * 1.5)]))
            raise Mismatch(reason, signature=self.observe([value]))

    def _outside(self, p: Array) -> Any:
        return (p < self.low - 1e-6) | (p > self.high + 1e-6)

    def observe(self, results: Sequence[Any]) -> Any:
        return aligned(results[0], self.variables, self.p.shape).ravel().round(3).tolist()

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        yield from of_the_axes(results[0], self.variables, self.p.shape)
        if (table := table_in(results[0])) and len(table[0]) == 2 and set(table[0]) == set(self.variables):
            flipped = table[1].transpose([table[0].index(name) for name in self.variables]).T
            if flipped.shape == self.p.shape and not self._outside(flipped).any():
                yield Relation("the result would pass if it were transposed", TRANSPOSED.hint)
        returned = aligned(results[0], self.variables, self.p.shape)
        if not np.isfinite(returned).all():
            yield Relation(
                "the result holds NaN or infinity", "Is something divided by 0, such as an empty count?"
            )
            return
        if not close(returned.sum(), 1):
            yield Relation(f"the result sums to {'less' if returned.sum() < 1 else 'more'} than 1")
        if self.prior is not None and self.alike(returned.ravel().tolist(), self.prior.ravel().tolist()):
            yield Relation("the result is near the prior: what is right when nothing is observed")
        if np.count_nonzero(returned) == 1 < np.count_nonzero(self.p):
            yield Relation(
                "all the weight is on one value, where several should come up",
                "Do the samples vary, and is every one that should count really counted?",
            )
        if returned[self.p == 0].any():
            yield Relation("a value that cannot come up has a share")
        if (returned[self.low > 0] == 0).any():
            yield Relation("a value that should come up often has no share")

    def alike(self, first: Any, second: Any) -> bool:
        if not (isinstance(first, list) and isinstance(second, list)):
            return super().alike(first, second)
        return bool(np.abs(np.subtract(first, second)).max() <= max((self.high - self.low).max() / 2, 0.1))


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

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        return relations({key: share for key, share in results[0].items() if share != 0}, dict(self.shares))
