"""The extra credit: `exact_inference` by variable elimination, in place of the one that forms the joint."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bayeslab import BayesNet, describe
from submission import Assignment, ProbTable, _family, _pruned

Factor = tuple[Sequence[str], Any]  # the names of its axes, and an array that need not sum to 1


def exact_inference(net: BayesNet, query: Sequence[str], evidence: Assignment) -> ProbTable:
    """P(query | evidence), exactly. Raises ValueError if the evidence is impossible."""
    # The table of a pruned variable sums to 1. Dropping any other could hide impossible evidence.
    factors = [_observed(net, name, evidence) for name in sorted(_pruned(net, {*query, *evidence}))]
    order = _elimination_order(net, factors, query)
    weights = _eliminate(factors, order, query, _sum_product)

    # The weights sum to P(evidence). Hundreds of observations can push that below the smallest float,
    # and only logarithms, which are slower, can then tell unlikely from impossible.
    if weights.sum() < 1e-250:
        with np.errstate(divide="ignore"):
            logs: list[Factor] = [(names, np.log(p)) for names, p in factors]
        log_weights = _eliminate(logs, order, query, _log_sum_product)
        if log_weights.max() == -np.inf:
            raise ValueError(f"the evidence {evidence} has probability 0")
        weights = np.exp(log_weights - log_weights.max())
    return ProbTable(describe(query, cond_vals=evidence), weights / weights.sum())


def _observed(net: BayesNet, name: str, evidence: Assignment) -> Factor:
    """A variable's table, with the evidence fixed."""
    family = _family(net, name)
    index = tuple(evidence.get(member, slice(None)) for member in family)
    return [member for member in family if member not in evidence], net.cpt[name][index]


def _eliminate(
    factors: list[Factor], order: list[str], query: Sequence[str], combine: Callable[..., Factor]
) -> Any:
    """Replace the factors that mention each variable by their product, with that variable summed out."""
    for name in order:
        used = [(names, p) for names, p in factors if name in names]
        factors = [(names, p) for names, p in factors if name not in names]
        factors.append(combine(used, [other for other in _names_in(used) if other != name]))
    _, weights = combine(factors, query)
    return weights


def _elimination_order(net: BayesNet, factors: list[Factor], query: Sequence[str]) -> list[str]:
    """The variables to sum out, taking next whichever leaves the smallest factor."""
    linked: dict[str, set[str]] = {}  # what each variable shares a factor with, itself included
    for names, _ in factors:
        for name in names:
            linked.setdefault(name, set()).update(names)

    def cost(name: str) -> int:
        return math.prod([net.size[other] for other in linked[name] if other != name])

    costs = {name: cost(name) for name in linked if name not in query}
    order = []
    while costs:
        name = min(costs, key=costs.__getitem__)
        order.append(name)
        del costs[name]
        for other in linked[name] & costs.keys():  # the new factor links all of its neighbours
            linked[other] |= linked[name]
            linked[other].remove(name)
            costs[other] = cost(other)
    return order


def _names_in(factors: list[Factor]) -> list[str]:
    return list({name: None for names, _ in factors for name in names})


def _sum_product(factors: list[Factor], kept: Sequence[str]) -> Factor:
    """The product, with all but `kept` summed out. einsum gets two factors at a time, the smallest first."""
    while len(factors) > 2:
        first, second, *others = sorted(factors, key=lambda factor: factor[1].size)
        factors = [_sum_product([first, second], _names_in([first, second])), *others]

    label: dict[str, int] = {}  # numbered afresh for each call, since einsum has only 52 labels
    operands = []
    for names, p in factors:
        operands += [p, [label.setdefault(name, len(label)) for name in names]]
    return kept, np.einsum(*operands, [label[name] for name in kept])


def _log_sum_product(factors: list[Factor], kept: Sequence[str]) -> Factor:
    """The same for factors that hold logarithms: products become sums, and sums become logaddexp."""
    axes = [*kept, *(name for name in _names_in(factors) if name not in kept)]
    total: Any = 0
    for names, p in factors:
        in_order = p.transpose([names.index(name) for name in axes if name in names])
        total = total + in_order[tuple(slice(None) if name in names else np.newaxis for name in axes)]
    return kept, np.logaddexp.reduce(total, axis=tuple(range(len(kept), len(axes))))
