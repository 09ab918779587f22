"""Bayesian networks: tables, exact inference, sampling and independence.

Values are the integers 0..size-1. No function changes its arguments.
"""

import heapq
import math
from bisect import bisect_right
from collections import Counter

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import reduce
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bayeslab import BayesNet, Table, describe, examples

Assignment = dict[str, int]


class ProbTable(Table):
    """A table that can answer questions about itself.

    >>> weather = ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]])
    """

    def marginalize(self, *names: str) -> "ProbTable":
        """The table with these variables summed out.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).marginalize("R")
        S  P(S)
        0  0.28
        1  0.72
        """
        kept = [name for name in self.gen_vars if name not in names]
        axes = tuple(self.variables.index(name) for name in names)
        return ProbTable(describe(kept, self.cond_vars, self.gen_vals, self.cond_vals), self.p.sum(axes))

    def select(self, evidence: Assignment) -> "ProbTable":
        """The entries that agree with the evidence, not normalised. Other variables' evidence is ignored.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).select({"R": 1})
        S  P(S R=1)
        0  0.08
        1  0.02
        """
        description = describe(
            [name for name in self.gen_vars if name not in evidence],
            [name for name in self.cond_vars if name not in evidence],
            self.gen_vals | {name: evidence[name] for name in self.gen_vars if name in evidence},
            self.cond_vals | {name: evidence[name] for name in self.cond_vars if name in evidence},
        )
        return ProbTable(description, self.p[_index(self.variables, evidence)])

    def condition(self, evidence: Assignment) -> "ProbTable":
        """Of a joint table, the distribution of the other variables given the evidence.

        Raises ValueError if the evidence has probability 0.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).condition({"R": 1})
        S  P(S | R=1)
        0  0.8
        1  0.2
        """
        selected = self.select(evidence)
        return _posterior(selected.variables, self.gen_vals | self.cond_vals | evidence, selected.p)


Factor = tuple[Sequence[str], NDArray[np.float64]]  # the names of the axes, and the array


def _index(names: Iterable[str], evidence: Assignment) -> tuple[int | slice, ...]:
    """An index that fixes the observed axes and keeps the others whole."""
    return tuple([evidence.get(name, slice(None)) for name in names])


def _posterior(query: Sequence[str], evidence: Assignment, weights: NDArray[Any]) -> ProbTable:
    """P(query | evidence), from weights that are proportional to it."""
    total = weights.sum()
    if total == 0:
        raise ValueError(f"nothing agrees with the evidence {evidence}")
    return ProbTable(describe(query, cond_vals=evidence), weights / total)


def _contract(left: Factor, right: Factor, kept: Sequence[str]) -> Factor:
    """Multiply two factors and sum out all but `kept`. Labels start afresh, as einsum has only 52."""
    label: dict[str, int] = {}
    left_axes = [label.setdefault(name, len(label)) for name in left[0]]
    right_axes = [label.setdefault(name, len(label)) for name in right[0]]
    operands: list[Any] = [left[1], left_axes, right[1], right_axes, [label[name] for name in kept]]
    large = left[1].size + right[1].size > 10_000  # enough to repay einsum's search for a matrix product
    return kept, np.einsum(*operands, optimize=large)


def _union(left: Factor, right: Factor) -> list[str]:
    return [*left[0], *[name for name in right[0] if name not in left[0]]]


_ONE: Factor = ((), np.ones(()))


def multiply(*tables: Table) -> ProbTable:
    """The product of one or more tables, with axes matched by variable name.

    >>> multiply(ProbTable("A", [0.5, 0.5]), ProbTable("B | A", [[0.8, 0.2], [0.4, 0.6]]))
    A  B  P(A B)
    0  0  0.4
    0  1  0.1
    1  0  0.2
    1  1  0.3
    """
    factors: list[Factor] = [(table.variables, table.p) for table in tables]
    product = reduce(lambda left, right: _contract(left, right, _union(left, right)), factors)

    # A variable stays behind the bar only if no table has it in front.
    gen_vars = [name for name in product[0] if any(name in table.gen_vars for table in tables)]
    cond_vars = [name for name in product[0] if name not in gen_vars]
    gen_vals = {name: value for table in tables for name, value in table.gen_vals.items()}
    cond_vals = {name: value for t in tables for name, value in t.cond_vals.items() if name not in gen_vals}
    _, p = _contract(product, _ONE, cond_vars + gen_vars)
    return ProbTable(describe(gen_vars, cond_vars, gen_vals, cond_vals), p)


def _family(net: BayesNet, name: str) -> tuple[str, ...]:
    """The axes of a variable's table."""
    return (*net.parents[name], name)


def joint_probability(net: BayesNet, assignment: Assignment) -> float:
    """The probability of a full assignment.

    >>> round(joint_probability(examples.alarm, {"B": 1, "E": 0, "A": 1}), 6)
    0.0475
    """
    return math.prod(float(net.cpt[name][_index(_family(net, name), assignment)]) for name in net.variables)


def joint(net: BayesNet) -> ProbTable:
    """The joint table over all of the network's variables.

    >>> joint(examples.locked_pair)
    A  B  P(A B)
    0  0  0.5
    0  1  0
    1  0  0
    1  1  0.5
    """
    tables = [ProbTable(describe([name], net.parents[name]), net.cpt[name]) for name in net.variables]
    return multiply(*tables)


def _ancestors(net: BayesNet, names: Iterable[str]) -> set[str]:
    """These variables, their parents, their parents' parents, and so on."""
    found = set(names)
    frontier = list(found)
    for name in frontier:
        for parent in net.parents[name]:
            if parent not in found:
                found.add(parent)
                frontier.append(parent)
    return found


def _contract_logs(left: Factor, right: Factor, kept: Sequence[str]) -> Factor:
    """`_contract` for factors that hold logarithms: products become sums, and sums become logaddexp."""
    names = [*kept, *(name for name in _union(left, right) if name not in kept)]

    def spread(factor: Factor) -> NDArray[np.float64]:
        _, array = _contract(factor, _ONE, [name for name in names if name in factor[0]])
        return array[tuple(slice(None) if name in factor[0] else None for name in names)]

    return kept, np.logaddexp.reduce(spread(left) + spread(right), tuple(range(len(kept), len(names))))


def _elimination_order(net: BayesNet, factors: list[Factor], query: Sequence[str]) -> list[str]:
    """The variables to sum out, taking next whichever leaves the smallest table behind."""
    linked: dict[str, set[str]] = {}
    for names, _ in factors:
        for name in names:
            linked.setdefault(name, set()).update(names)

    size = net.size.__getitem__

    def cost(name: str) -> int:
        return math.prod(map(size, linked[name])) // size(name)

    costs = {name: cost(name) for name in linked if name not in query}
    queue = sorted((price, name) for name, price in costs.items())
    order = []
    while costs:
        price, name = heapq.heappop(queue)
        if costs.get(name) == price:  # otherwise the entry is out of date
            order.append(name)
            del costs[name]
            for other in linked[name] & costs.keys():
                linked[other] |= linked[name]
                linked[other].remove(name)
                costs[other] = cost(other)
                heapq.heappush(queue, (costs[other], other))
    return order


def _eliminate(
    factors: list[Factor],
    order: list[str],
    query: Sequence[str],
    contract: Callable[..., Factor],
    one: Factor,
) -> NDArray[np.float64]:
    """Variable elimination. Each factor waits in the bucket of its first variable to be summed out."""
    turn = {name: position for position, name in enumerate(order)} | dict.fromkeys(query, len(order))
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]  # the last is for the query

    def put(factor: Factor) -> None:
        buckets[min(map(turn.__getitem__, factor[0])) if factor[0] else -1].append(factor)

    def halves(bucket: list[Factor]) -> tuple[Factor, Factor]:
        """Empty a bucket into two factors: the product of all but its largest, and that largest."""
        bucket.sort(key=lambda factor: factor[1].size, reverse=True)
        product = bucket.pop() if len(bucket) > 1 else one
        while len(bucket) > 1:
            factor = bucket.pop()
            product = contract(product, factor, _union(product, factor))
        return product, bucket.pop()

    for factor in factors:
        put(factor)
    for name, bucket in zip(order, buckets, strict=False):
        left, right = halves(bucket)
        put(contract(left, right, [other for other in _union(right, left) if other != name]))
    return contract(*halves(buckets[-1]), query)[1]


def exact_inference(net: BayesNet, query: Sequence[str], evidence: Assignment) -> ProbTable:
    """P(query | evidence), exactly. Raises ValueError if the evidence is impossible.

    >>> exact_inference(examples.alarm, ["B"], {"A": 1})
    B  P(B | A=1)
    0  0.487179
    1  0.512821
    """
    # Only ancestors of the query and the evidence matter: the other tables sum to 1.
    # Pruning more than that could hide impossible evidence.
    factors: list[Factor] = []
    for name in sorted(_ancestors(net, [*query, *evidence])):
        family = _family(net, name)
        factors.append(([v for v in family if v not in evidence], net.cpt[name][_index(family, evidence)]))
    order = _elimination_order(net, factors, query)
    weights = _eliminate(factors, order, query, _contract, _ONE)

    # The weights sum to P(evidence). Hundreds of observations can push that below the smallest float,
    # and only logarithms can then tell unlikely from impossible.
    if weights.sum() < 1e-250:
        with np.errstate(divide="ignore"):
            logs: list[Factor] = [(names, np.log(array)) for names, array in factors]
        log_weights = _eliminate(logs, order, query, _contract_logs, ((), np.zeros(())))
        if log_weights.max() > -np.inf:
            weights = np.exp(log_weights - log_weights.max())
    return _posterior(query, evidence, weights)


def tracking_network(steps: int) -> BayesNet:
    """The program `examples.tracking` as a network over H1..Hn and E1..En, where n is `steps`.

    Ht has t+1 values and Et has t+2.

    >>> net = tracking_network(2)
    >>> net.parents["H2"], net.size["H2"], net.size["E2"]
    (('H1',), 3, 4)
    """

    def plus_a_coin(before: int, after: int) -> float:
        return 0.5 if after - before in (0, 1) else 0.0

    moves = [Table(f"H{t} | H{t - 1}", plus_a_coin, shape=(t, t + 1)) for t in range(2, steps + 1)]
    readings = [Table(f"E{t} | H{t}", plus_a_coin, shape=(t + 1, t + 2)) for t in range(1, steps + 1)]
    return BayesNet([Table("H1", [0.5, 0.5]), *moves, *readings])


def _thresholds(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where each value's share of [0, 1) ends. A uniform number draws the count of ends that it reaches."""
    ends: NDArray[np.float64] = p.cumsum(axis=-1)
    return ends[..., :-1] / ends[..., -1:]


def forward_sample(net: BayesNet, num_samples: int, rng: Generator) -> dict[str, NDArray[np.integer]]:
    """Independent draws from the joint: an integer array of length `num_samples` for each variable.

    >>> samples = forward_sample(examples.locked_pair, 5, np.random.default_rng(0))
    >>> samples["A"].shape, bool((samples["A"] == samples["B"]).all())
    ((5,), True)
    """
    samples: dict[str, Any] = {}
    for name in net.variables:
        row: Any = 0  # for each draw, the row of the table that its parents' values pick
        for parent in net.parents[name]:
            row = row * net.size[parent] + samples[parent]
        uniform = rng.random(num_samples)
        samples[name] = np.zeros(num_samples, dtype=np.int32)
        for ends in _thresholds(net.cpt[name].reshape(-1, net.size[name])).T:
            samples[name] += uniform >= ends.take(row)
    return samples


def rejection_sampling(
    program: Callable[[], Any],
    query: Callable[[Any], Hashable],
    evidence: Callable[[Any], bool],
    num_samples: int,
) -> dict[Hashable, float]:
    """Call `program()` `num_samples` times, and keep the samples for which `evidence(sample)` is true.

    Returns each value of `query(sample)` with its share of the kept samples, or {} if none is kept.

    >>> rolls = iter([1, 2, 4, 5, 6, 6])
    >>> rejection_sampling(lambda: next(rolls), lambda roll: roll == 6, lambda roll: roll % 2 == 0, 6)
    {False: 0.5, True: 0.5}
    """
    samples = (program() for _ in range(num_samples))
    counts = Counter(query(sample) for sample in samples if evidence(sample))
    kept = counts.total()
    return {value: count / kept for value, count in counts.items()}


def rejection_inference(
    net: BayesNet, query: Sequence[str], evidence: Assignment, num_samples: int, rng: Generator
) -> ProbTable:
    """Estimate P(query | evidence) from `num_samples` forward draws. Raises ValueError if none is kept.

    >>> rejection_inference(examples.locked_pair, ["A"], {"B": 1}, 100, np.random.default_rng(0))
    A  P(A | B=1)
    0  0
    1  1
    """
    samples = forward_sample(net, num_samples, rng)
    kept = np.arange(num_samples)
    for name, value in evidence.items():
        kept = kept[samples[name][kept] == value]
    counts = np.zeros([net.size[name] for name in query])
    np.add.at(counts, tuple(samples[name][kept] for name in query), 1.0)
    return _posterior(query, evidence, counts)


def markov_blanket(net: BayesNet, name: str) -> set[str]:
    """A variable's parents, its children, and its children's other parents.

    >>> sorted(markov_blanket(examples.alarm, "B"))
    ['A', 'E']
    """
    return {member for owner in (name, *net.children[name]) for member in _family(net, owner)} - {name}


def gibbs_conditional(net: BayesNet, name: str, assignment: Assignment) -> NDArray[np.float64]:
    """P(name | all other variables), as an array. `assignment` may hold the Markov blanket alone.

    >>> gibbs_conditional(examples.telephone, "B", {"A": 1, "C": 1}).round(4)
    array([0.0588, 0.9412])
    """
    # Only the variable's own table and its children's mention it. Each gives one slice along its axis.
    values: dict[str, int | slice] = {**assignment, name: slice(None)}
    weights: NDArray[np.float64] = np.ones(net.size[name])
    for owner in (name, *net.children[name]):
        weights *= net.cpt[owner][itemgetter(*net.parents[owner], owner)(values)]
    weights /= weights.sum()
    return weights


def _chain(net: BayesNet, start: Assignment, free: Sequence[str], rng: Generator) -> Iterator[Assignment]:
    """The state after each sweep, for ever. It is one dictionary, which the next sweep changes."""
    state = dict(start)
    # A conditional depends on the blanket alone, so each is worked out once and remembered.
    updates: list[tuple[str, Callable[[Assignment], Hashable], dict[Hashable, list[float]]]] = [
        (name, itemgetter(*(markov_blanket(net, name) or [name])), {}) for name in free
    ]
    while True:
        for (name, blanket_values, known), uniform in zip(
            updates, rng.random(len(free)).tolist(), strict=True
        ):
            key = blanket_values(state)
            if key not in known:
                known[key] = _thresholds(gibbs_conditional(net, name, state)).tolist()
            state[name] = bisect_right(known[key], uniform)
        yield state


def gibbs_sweep(net: BayesNet, assignment: Assignment, free: Sequence[str], rng: Generator) -> Assignment:
    """A new assignment, in which each name in `free` has been resampled once, in that order.

    >>> gibbs_sweep(examples.locked_pair, {"A": 1, "B": 1}, ["A", "B"], np.random.default_rng(0))
    {'A': 1, 'B': 1}
    """
    return next(_chain(net, assignment, free, rng))


def gibbs_inference(
    net: BayesNet,
    query: Sequence[str],
    evidence: Assignment,
    init: Assignment,
    num_iterations: int,
    rng: Generator,
) -> ProbTable:
    """Estimate P(query | evidence) by how often a chain visits each value in `num_iterations` sweeps.

    The chain starts at `init`, a full assignment of positive probability that agrees with the evidence.

    >>> gibbs_inference(examples.locked_pair, ["A"], {}, {"A": 0, "B": 0}, 100, np.random.default_rng(0))
    A  P(A)
    0  1
    1  0
    """
    chain = _chain(net, init, [name for name in net.variables if name not in evidence], rng)
    query_values = itemgetter(*query)
    counts = np.zeros([net.size[name] for name in query])
    for _ in range(num_iterations):
        counts[query_values(next(chain))] += 1
    return _posterior(query, evidence, counts)


def d_separated(net: BayesNet, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> bool:
    """Whether the graph alone guarantees that `xs` is independent of `ys`, given `given`.

    >>> d_separated(examples.alarm, ["B"], ["E"], []), d_separated(examples.alarm, ["B"], ["E"], ["A"])
    (True, False)
    """
    # Pruning leaves the ancestors. Marrying parents and dropping arrows links all within each family.
    unvisited_families = _ancestors(net, [*xs, *ys, *given])
    seen = {*xs, *given}
    frontier = list(xs)
    for name in frontier:
        for owner in (name, *net.children[name]):
            if owner in unvisited_families:
                unvisited_families.remove(owner)
                for member in (owner, *net.parents[owner]):
                    if member in ys:
                        return False
                    if member not in seen:
                        seen.add(member)
                        frontier.append(member)
    return True


def hard_for_rejection() -> tuple[BayesNet, list[str], Assignment]:
    """Your own (net, query, evidence), on which rejection sampling fails and Gibbs sampling does well.

    >>> net, query, evidence = hard_for_rejection()
    >>> isinstance(net, BayesNet), set(query).isdisjoint(evidence)
    (True, True)
    """
    # A failure is almost never seen, with or without wear. Given one, the only free variable mixes at once.
    failure = Table("Failure | Wear", [[1 - 1e-6, 1e-6], [1 - 4e-6, 4e-6]])
    return BayesNet([Table("Wear", [0.7, 0.3]), failure]), ["Wear"], {"Failure": 1}


def hard_for_gibbs() -> tuple[BayesNet, list[str], Assignment]:
    """Your own (net, query, evidence), on which Gibbs sampling fails and rejection sampling does well.

    >>> net, query, evidence = hard_for_gibbs()
    >>> isinstance(net, BayesNet), set(query).isdisjoint(evidence)
    (True, True)
    """
    # The lamp is lit in half of all draws, but neither switch can flip alone while it stays lit.
    lamp = Table("Lamp | Up Down", lambda up, down, lit: lit == (up != down), shape=(2, 2, 2))
    return BayesNet([Table("Up", [0.5, 0.5]), Table("Down", [0.5, 0.5]), lamp]), ["Up"], {"Lamp": 1}
