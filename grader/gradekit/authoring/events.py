"""Choosing what like_solution counts, from a first sample of the solution's results."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from gradekit.model.expectations import RELATIVE_TOLERANCE, ROUNDING
from gradekit.model.likeness import Event
from gradekit.model.traits import RESULT, Sample

# The ends catch impossible values, and the pairs of quantiles a spread that is too wide or too narrow.
_QUANTILES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98)
_MIDDLES = ((0.02, 0.98), (0.1, 0.9), (0.25, 0.75))
_FACTS_KEPT, _EVENTS_PAIRED, _MEASURES_JOINED = 120, 12, 8
_OFF_CENTRE = 0.381966  # a cut this far between two values is unlikely to be a possible value itself


def telling_events(pilot: Sample) -> list[Event]:
    cuts = {name: _cuts(values[~np.isnan(values)]) for name, values in pilot.measures.items()}
    is_discrete = all(pilot.wholes)  # among fractions, a whole number is nothing special
    facts = [fact for fact in sorted(pilot.facts) if is_discrete or fact not in pilot.wholes]
    facts.sort(key=lambda fact: -len(pilot.facts[fact]))
    events = [Event(fact, [fact]) for fact in facts[:_FACTS_KEPT] if len(pilot.facts[fact]) > 1]
    if is_discrete and len(pilot.wholes) <= _FACTS_KEPT:
        events.append(Event(f"{RESULT} was one that the solution gives", sorted(pilot.wholes)))
    for name, at in cuts.items():
        events += _events_on(name, at)

    # Parts that should vary together or apart, and calls that should be independent.
    varying = [name for name, at in cuts.items() if len(set(at.values())) > 2 and " of " not in name]
    for first, second in combinations(varying[:_MEASURES_JOINED], 2):
        ranges = [(name, -math.inf, cuts[name][0.5]) for name in (first, second)]
        events.append(
            Event(" and ".join(f"{name} was at most {cut:.4g}" for name, _, cut in ranges), ranges=ranges)
        )
    even = sorted(events, key=lambda event: abs(event.count(pilot) / pilot.size - 0.5))[:_EVENTS_PAIRED]
    return events + [replace(event, paired=True) for event in even if 0 < event.count(pilot) < pilot.size]


def _events_on(name: str, cuts: Mapping[float, float]) -> list[Event]:
    ranges = [(cuts[0], cuts[1])]
    ranges += [(-math.inf, cuts[share]) for share in _QUANTILES if cuts[share] < cuts[1]]
    ranges += [(cuts[low], cuts[high]) for low, high in _MIDDLES if cuts[low] < cuts[high] < cuts[1]]
    return [Event(_text(name, low, high), ranges=[(name, low, high)]) for low, high in dict.fromkeys(ranges)]


def _text(name: str, low: float, high: float) -> str:
    if low == -math.inf:
        return f"{name} was at most {high:.4g}"
    if f"{low:.4g}" == f"{high:.4g}":
        return f"{name} was {high:.4g}"
    return f"{name} was between {low:.4g} and {high:.4g}"


def _cuts(values: NDArray[np.float64]) -> dict[float, float]:
    """By quantile, the nearest point between two values, where rounding cannot decide on the side."""
    ordered = np.sort(values)
    rounding = RELATIVE_TOLERANCE * np.abs(ordered) + 1e-9 * np.abs(ordered).max() + ROUNDING
    gaps = np.flatnonzero(np.diff(ordered) > 4 * rounding[1:])  # the positions that have one above them
    cuts = {0.0: float(ordered[0] - rounding[0]), 1.0: float(ordered[-1] + rounding[-1])}
    for share in _QUANTILES:
        if gaps.size:
            nearest = gaps[np.abs(gaps - share * len(ordered)).argmin()]
            below, above = ordered[nearest : nearest + 2]
            cuts[share] = float(below + _OFF_CENTRE * (above - below))
        else:
            cuts[share] = cuts[1]
    return cuts
