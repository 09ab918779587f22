"""Random results, judged by how often simple events happen in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayeslab.expect.tables import aligned_distribution, of_the_axes
from gradekit import Mismatch
from gradekit.model.calls import Raised
from gradekit.model.expectations import Relation, differs, numbers
from gradekit.model.frequencies import Counts, Frequencies, Rarities
from gradekit.model.show import show


@dataclass(frozen=True)
class Assignments(Frequencies):
    """Independent draws of full assignments, one to a call.

    The events are each joint value of each group of variables, and then, for each variable, agreement
    within pairs of draws: first neighbours, then draws that are half of the run apart.
    """

    size: Mapping[str, int]
    groups: Sequence[Sequence[str]]

    def columns(self, results: Sequence[Any]) -> dict[str, Any]:
        for result in results:
            self._check_keys(result)
            if not all(isinstance(value, int) and abs(value) < 2**63 for value in result.values()):
                hint = "Each value has to be one integer, and not an array, a float or a probability."
                raise differs("an assignment whose values are integers", result, hint, "not integers")
        return {name: np.array([result[name] for result in results], dtype=np.int64) for name in self.size}

    def _check_keys(self, result: Any) -> None:
        if not isinstance(result, dict) or result.keys() != self.size.keys():
            raise differs(
                f"a dict with the keys {show(set(self.size))}",
                set(result) if isinstance(result, dict) else result,
                "The result is one dict, with every variable of the network as a key.",
                "other keys",
            )

    def count(self, results: Sequence[Any]) -> Counts:
        columns = self.columns(results)
        for name, column in columns.items():
            if (outside := column[(column < 0) | (column >= self.size[name])]).size:
                reason = f"expected values of {name} from 0 to {self.size[name] - 1}\nreturned {outside[0]}"
                raise Mismatch(reason, "A variable's values run from 0 to its size - 1.", "out of range")
        counts = []
        for group in self.groups:
            shape = [self.size[name] for name in group]
            cells = np.ravel_multi_index([columns[name] for name in group], shape)
            counts.append(np.bincount(cells, minlength=np.prod(shape)))
        draws = np.array(list(columns.values()))
        half = draws.shape[1] // 2
        counts.append((draws[:, 0 : 2 * half : 2] == draws[:, 1::2]).sum(axis=1))
        counts.append((draws[:, :half] == draws[:, half : 2 * half]).sum(axis=1))
        return np.concatenate(counts)

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        yield from super().relate(results)
        counts, bounds = self.count(results), self.bounds
        wrong = (counts < bounds.low) | (counts > bounds.high)
        singles, pairs_of_draws = sum(self.size.values()), 2 * len(self.size)
        near, far = counts[-pairs_of_draws:].reshape(2, -1)  # which agree about as often under any one law
        if not wrong[:-pairs_of_draws].any() or (abs(near - far) > 4 * np.sqrt(bounds.trials[-1])).any():
            yield Relation(
                "pairs of draws agree more or less often than independent ones would",
                "Draws are copied, sorted or otherwise tied to each other. "
                "Each needs random numbers of its own.",
            )
        elif not wrong[:singles].any():
            yield Relation(
                "each variable's own counts are within chance here, but those of several together are not",
                "The variables are tied together wrongly. Is each drawn from the right row for the other "
                "values of the same draw, and with a random number of its own?",
            )
        columns = self.columns(results).values()
        if max(self.size.values()) > 2 and all(column.max() < 2 for column in columns):
            yield Relation("no value above 1 ever comes up")
        if all(column.min() == column.max() for column in columns):
            yield Relation("every draw is the same")

    def event(self, index: int) -> tuple[str, str]:
        for group in self.groups:
            shape = [self.size[name] for name in group]
            if index < np.prod(shape):
                values = np.unravel_index(index, shape)
                return ", ".join(f"{n}={v}" for n, v in zip(group, values, strict=True)) + " came up", "draws"
            index -= int(np.prod(shape))
        far, position = divmod(index, len(self.size))
        pairs = "pairs of draws " + ("half of the run apart" if far else "next to each other")
        return f"{list(self.size)[position]} had the same value", f"{pairs}, which should be independent"


@dataclass(frozen=True)
class Samples(Assignments):
    """The same, as an array of `length` draws for each variable from each call."""

    length: int

    def columns(self, results: Sequence[Any]) -> dict[str, Any]:
        parts: dict[str, list[Any]] = {name: [] for name in self.size}
        for result in results:
            self._check_keys(result)
            for name, part in parts.items():
                array = numbers(result[name])
                if array is None or array.shape != (self.length,):
                    hint = (
                        "Each variable needs a flat array of exactly num_samples values, even if that is 1."
                    )
                    raise differs(
                        f"for {name} an array of shape ({self.length},)", result[name], hint, "shape"
                    )
                if array.dtype.kind == "f":
                    raise Mismatch(
                        f"expected integers for {name}\nreturned floats, which cannot index a table",
                        "The arrays have to hold integers. np.zeros and np.empty make floats, "
                        "unless given a dtype.",
                        "floats",
                    )
                part.append(array)
        return {name: np.concatenate(part).astype(np.int64) for name, part in parts.items()}


@dataclass(frozen=True)
class FewDraws(Frequencies):
    """Rejection from so few draws that often none is kept.

    The events are a ValueError, a table with all its weight on one value, and each value getting any weight.
    """

    variables: Sequence[str]
    shape: tuple[int, ...]
    draws: int

    def tolerates(self, raised: Raised) -> bool:
        return "ValueError" in raised.bases

    def count(self, results: Sequence[Any]) -> Counts:
        kept = [result for result in results if not isinstance(result, Raised)]
        tables = np.reshape(
            [aligned_distribution(t, self.variables, self.shape) for t in kept], (-1, np.prod(self.shape))
        )
        scaled = np.arange(1, self.draws + 1)[:, None, None] * tables
        if not (whole := (abs(scaled - scaled.round()) < 1e-5).all(axis=2).any(axis=0)).all():
            odd = show(tables[whole.argmin()].tolist())
            raise Mismatch(
                f"returned {odd}, which no count of at most {self.draws} kept draws gives",
                signature="no count",
            )
        seen = tables > 1e-5
        return np.array([len(results) - len(kept), (seen.sum(axis=1) == 1).sum(), *seen.sum(axis=0)])

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        for result in results:
            yield from of_the_axes(result, self.variables, self.shape)
        yield from super().relate(results)
        raised = self.count(results)[0]
        if raised < self.bounds.low[0]:
            yield Relation(
                "it raises ValueError too seldom, so more draws are kept than should be",
                "Make exactly num_samples draws, and reject those that disagree. Do not draw more, "
                "or mend them.",
            )
        elif raised > self.bounds.high[0]:
            said = next(result.message[:80] for result in results if isinstance(result, Raised))
            yield Relation(
                "it raises ValueError too often",
                f"The ValueError says {said!r}. It is due only when no draw is kept: any one kept draw is "
                "enough "
                "for an estimate.",
            )

    def event(self, index: int) -> tuple[str, str]:
        if index < 2:
            return ("no draw was kept (ValueError)", "all kept draws agreed")[index], "calls"
        values = np.unravel_index(index - 2, self.shape)
        return ", ".join(
            f"{n}={v}" for n, v in zip(self.variables, values, strict=True)
        ) + " had a share", "calls"


@dataclass(frozen=True)
class Variety(Rarities):
    """A short chain on one variable of many values, which shows how many states were counted."""

    variable: str
    size: int
    few: int
    most: int

    def count(self, results: Sequence[Any]) -> Counts:
        tables = np.array([aligned_distribution(t, [self.variable], (self.size,)) for t in results])
        visited = np.count_nonzero(tables, axis=1)
        repeats = (tables[:-1:2] == tables[1::2]).all(axis=1)
        return np.array([(visited <= self.few).sum(), (visited > self.most).sum(), repeats.sum()])

    def event(self, index: int) -> tuple[str, str]:
        if index == 2:
            return "the very same table came back", "pairs of calls"
        amount = (f"at most {self.few}", f"more than {self.most}")[index]
        return f"{amount} different values of {self.variable} were visited", "calls"


@dataclass(frozen=True)
class Escapes(Frequencies):
    """A short chain that is slow to leave its start, which shows how early the counting began."""

    variable: str

    def count(self, results: Sequence[Any]) -> Counts:
        return np.array([sum(aligned_distribution(t, [self.variable], (2,))[0] == 0 for t in results)])

    def event(self, index: int) -> tuple[str, str]:
        return f"the chain had left {self.variable}=0 before any state was counted", "calls"
