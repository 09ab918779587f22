"""Reducing any result to numbers and facts, so that results of any form can be counted.

Lists, tuples and arrays have the same traits, and so do a whole number and one a rounding error from it.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from gradekit.model.calls import Raised
from gradekit.model.expectations import ROUNDING
from gradekit.model.show import show
from gradekit.model.wire import Record

RESULT = "the result"
_PARTS_LOOKED_AT = 20  # one by one, in each container. The others count in its summaries.
_DEPTH = 4
_MEASURES_KEPT = 40


@dataclass
class _Traits:
    measures: dict[str, float] = field(default_factory=dict)  # such as "the result[0]" and its value
    facts: set[str] = field(default_factory=set)  # such as 'the result held "a"'
    whole: str = ""  # the fact that states all of a result, unless that holds fractions


def _traits_of(result: Any) -> _Traits:
    traits = _Traits()
    if isinstance(result, Raised):
        traits.facts.update(f"it raised a {kind}" for kind in result.bases)
        return traits
    value = _canonical(result, _DEPTH)
    _describe(value, RESULT, traits)
    if _is_exact(value):
        traits.whole = f"{RESULT} was {show(value)}"
        traits.facts.add(traits.whole)
    return traits


def _canonical(value: Any, depth: int) -> Any:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Record) and value.kind != "opaque":
        value = [value.kind, *value.fields]
    if isinstance(value, complex):
        value = [value.real, value.imag]
    if isinstance(value, (int, float)):
        if not abs(value) < 1e100:
            return show(value)  # no measure, since its sums and squares could overflow
        is_whole = abs(value - round(value)) < (1e-9 if round(value) else ROUNDING)
        return round(value) if is_whole else value
    if not isinstance(value, (list, tuple, set, frozenset, dict)):
        return value
    if depth == 0:
        return "..."
    if isinstance(value, dict):
        items = {show(_canonical(key, depth - 1)): _canonical(item, depth - 1) for key, item in value.items()}
        return dict(sorted(items.items()))
    parts = [_canonical(part, depth - 1) for part in value]
    if isinstance(value, (set, frozenset)):
        parts.sort(key=lambda part: (part, "") if isinstance(part, (int, float)) else (math.inf, show(part)))
    return parts


def _is_exact(value: Any) -> bool:
    if isinstance(value, (list, dict)):
        return all(map(_is_exact, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float)


def _describe(value: Any, name: str, traits: _Traits) -> None:
    if isinstance(value, (int, float)):
        traits.facts.add(f"{name} was a number")
        traits.measures[name] = value
    elif isinstance(value, dict):
        traits.facts.add(f"{name} was a dict")
        _summarise(list(value.values()), name, traits)
        for key in list(value)[:_PARTS_LOOKED_AT]:
            _describe(value[key], f"{name}[{key}]", traits)
    elif isinstance(value, list):
        traits.facts.add(f"{name} was a collection")
        _summarise(value, name, traits)
        for index, part in enumerate(value[:_PARTS_LOOKED_AT]):
            _describe(part, f"{name}[{index}]", traits)
    else:
        traits.facts.add(f"{name} was {show(value)}")


def _summarise(parts: list[Any], name: str, traits: _Traits) -> None:
    summaries: dict[str, float] = {"length": len(parts)}
    if all(map(_is_exact, parts)):
        different = set(map(show, parts))
        summaries["number of different items"] = len(different)
        traits.facts.update(f"{name} held {part}" for part in sorted(different)[:_PARTS_LOOKED_AT])
    if parts[1:] and all(isinstance(part, (int, float)) for part in parts):
        mean = math.fsum(parts) / len(parts)
        steps = [abs(after - before) for before, after in pairwise(parts)]
        rounding = 1e-9 * max(map(abs, parts))
        summaries |= {
            "mean": mean if abs(mean) > rounding else 0,
            "least item": min(parts),
            "greatest item": max(parts),
        }
        summaries["spread"] = math.fsum(abs(part - mean) for part in parts) / len(parts)
        summaries["mean step between neighbours"] = math.fsum(steps) / len(steps)
    traits.measures |= {f"the {what} of {name}": number for what, number in summaries.items()}


class Sample:
    """The traits of many results."""

    def __init__(self, results: Sequence[Any], wanted: Collection[str] | None = None) -> None:
        """Without `wanted`, the first measures that come up are kept."""
        self.size = len(results)
        self.wholes: set[str] = set()
        self.measures = {name: np.full(self.size, np.nan) for name in wanted or ()}  # NaN where there is none
        self.facts: dict[str, list[int]] = {}  # the positions at which each holds
        for position, traits in enumerate(map(_traits_of, results)):
            self.wholes.add(traits.whole)
            for fact in traits.facts:
                self.facts.setdefault(fact, []).append(position)
            for name, value in traits.measures.items():
                if wanted is None and name not in self.measures and len(self.measures) < _MEASURES_KEPT:
                    self.measures[name] = np.full(self.size, np.nan)
                if name in self.measures:
                    self.measures[name][position] = value
