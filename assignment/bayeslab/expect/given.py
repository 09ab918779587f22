"""Recognising the networks of bayeslab.examples, whatever their variables and values are called."""

from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np

from bayeslab import examples
from bayeslab.network import BayesNet
from bayeslab.table import Array

Match = Mapping[str, tuple[str, tuple[int, ...]]]  # for each variable: its twin, and its values' twins


def given_name(net: BayesNet) -> str:
    """How bayeslab.examples gives this network, or "" if it does not."""
    return next((name for name, given in _lookalikes(net) if _is_same(given, net)), "")


def _lookalikes(net: BayesNet) -> Iterator[tuple[str, BayesNet]]:
    yield from ((f"examples.{name}", x) for name, x in vars(examples).items() if isinstance(x, BayesNet))
    if net.variables and (last := net.cpt[net.variables[-1]]).shape == (2, 2):
        length = len(net.variables)
        for entry in sorted(set(np.minimum(last, 1).flat), reverse=True):
            fidelity = 0.5 if abs(entry - 0.5) < 1e-4 else entry  # or every relabelling might nearly fit
            yield f"examples.chain({length}, {fidelity:g})", examples.chain(length, fidelity)
            if entry <= 0.5:
                yield f"examples.rare({entry:g})", examples.rare(entry)


def _is_same(given: BayesNet, net: BayesNet) -> bool:
    """The quick comparisons come first. Of two long chains that pass them, the search tries few matches."""
    if _degrees(given) != _degrees(net):
        return False
    entries = (np.sort(np.concatenate([p.ravel() for p in each.cpt.values()])) for each in (given, net))
    return _is_close(*entries) and _extends({}, given, net)


def _degrees(net: BayesNet) -> list[tuple[int, int, int]]:
    return sorted((net.cpt[n].size, len(net.parents[n]), len(net.children[n])) for n in net.variables)


def _is_close(first: Array, second: Array) -> bool:
    return np.allclose(first, second, rtol=1e-6, atol=0)


def _extends(match: Match, given: BayesNet, net: BayesNet) -> bool:
    """Whether this match of the first variables can be continued to the last."""
    if len(match) == len(given.variables):
        return True
    name = given.variables[len(match)]
    parents = [match[parent] for parent in given.parents[name]]
    for twin in set(net.variables) - {twin for twin, _ in match.values()}:
        if set(net.parents[twin]) != {each for each, _ in parents} or net.size[twin] != given.size[name]:
            continue
        table = net.cpt[twin].transpose([*(net.parents[twin].index(each) for each, _ in parents), -1])
        for values in permutations(range(net.size[twin])):
            relabelled = table[np.ix_(*(order for _, order in parents), values)]
            if _is_close(relabelled, given.cpt[name]) and _extends(
                {**match, name: (twin, values)}, given, net
            ):
                return True
    return False
