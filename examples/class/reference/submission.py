"""Bayesian networks: tables, exact inference, sampling and independence.

Values are the integers 0..size-1. No function changes its arguments.
"""

from collections import Counter

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bayeslab import BayesNet, Table, describe, examples

Assignment = dict[str, int]


def _einsum(tables: Sequence[Table], kept: Sequence[str]) -> Any:
    """Multiply the tables, with axes matched by name, and sum out every variable that is not kept."""
    names = sorted({name for table in tables for name in table.variables})
    operands: list[Any] = []
    for table in tables:
        operands += [table.p, [names.index(name) for name in table.variables]]
    return np.einsum(*operands, [names.index(name) for name in kept])


class ProbTable(Table):
    """A table that can answer questions about itself.

    >>> weather = ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]])
    """

    def marginalize(self, *names: str) -> "ProbTable":
        """The table with these variables summed out.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).marginalize("R").p
        array([0.28, 0.72])
        """
        gen_vars = [name for name in self.gen_vars if name not in names]
        p = _einsum([self], [*self.cond_vars, *gen_vars])
        return ProbTable(describe(gen_vars, self.cond_vars, self.gen_vals, self.cond_vals), p)

    def select(self, evidence: Assignment) -> "ProbTable":
        """The entries that agree with the evidence, not normalised. Other variables' evidence is ignored.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).select({"R": 1}).p
        array([0.08, 0.02])
        """
        # An observed variable's axis is fixed at its value, and any other axis is kept whole.
        p = self.p[tuple(evidence.get(name, slice(None)) for name in self.variables)]
        description = describe(
            [name for name in self.gen_vars if name not in evidence],
            [name for name in self.cond_vars if name not in evidence],
            self.gen_vals | {name: evidence[name] for name in self.gen_vars if name in evidence},
            self.cond_vals | {name: evidence[name] for name in self.cond_vars if name in evidence},
        )
        return ProbTable(description, p)

    def condition(self, evidence: Assignment) -> "ProbTable":
        """Of a joint table, the distribution of the other variables given the evidence.

        Raises ValueError if the evidence has probability 0.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).condition({"R": 1}).p
        array([0.8, 0.2])
        """
        selected = self.select(evidence)
        total = selected.p.sum()
        if total == 0:
            raise ValueError(f"the evidence {evidence} has probability 0")
        description = describe(selected.variables, cond_vals=selected.gen_vals | selected.cond_vals)
        return ProbTable(description, selected.p / total)


def multiply(*tables: ProbTable) -> ProbTable:
    """The product of one or more tables, with axes matched by variable name.

    >>> product = multiply(ProbTable("A", [0.5, 0.5]), ProbTable("B | A", [[0.8, 0.2], [0.4, 0.6]]))
    >>> product.select({"A": 0}).p, product.select({"A": 1}).p
    (array([0.4, 0.1]), array([0.2, 0.3]))
    """
    names = list(dict.fromkeys(name for table in tables for name in table.variables))
    return ProbTable(describe(names), _einsum(tables, names))


def _family(net: BayesNet, name: str) -> tuple[str, ...]:
    """A variable's parents and then itself: the axes of its table."""
    return (*net.parents[name], name)


def joint_probability(net: BayesNet, assignment: Assignment) -> float:
    """The probability of a full assignment.

    >>> print(round(joint_probability(examples.alarm, {"B": 1, "E": 0, "A": 1}), 6))
    0.0475
    """
    probability = 1.0
    for name in net.variables:
        probability *= net.cpt[name][tuple(assignment[member] for member in _family(net, name))]
    return float(probability)


def joint(net: BayesNet) -> ProbTable:
    """The joint table over all of the network's variables.

    >>> joint(examples.telephone).select({"A": 0, "B": 0}).p
    array([0.32, 0.08])
    """
    tables = [ProbTable(describe([name], net.parents[name]), net.cpt[name]) for name in net.variables]
    return multiply(*tables)


def exact_inference(net: BayesNet, query: Sequence[str], evidence: Assignment) -> ProbTable:
    """P(query | evidence), exactly. Raises ValueError if the evidence is impossible.

    >>> exact_inference(examples.alarm, ["B"], {"A": 1}).p.round(4)
    array([0.4872, 0.5128])
    """
    posterior = joint(net).condition(evidence)
    return posterior.marginalize(*(name for name in posterior.variables if name not in query))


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


def forward_sample(net: BayesNet, num_samples: int, rng: Generator) -> dict[str, NDArray[np.integer]]:
    """Independent draws from the joint: an integer array of length `num_samples` for each variable.

    >>> samples = forward_sample(examples.locked_pair, 5, np.random.default_rng(0))
    >>> len(samples["A"]), np.array_equal(samples["A"], samples["B"])
    (5, True)
    """
    samples: dict[str, Any] = {}
    for name in net.variables:
        # A row cuts [0, 1) into one piece for each value, and a uniform number falls in one of them.
        # Its value is the number of cuts that it has passed. Each draw's parents pick its row.
        cuts = net.cpt[name].cumsum(axis=-1)[..., :-1]
        rows = cuts[tuple(samples[parent] for parent in net.parents[name])]
        samples[name] = (rng.random((num_samples, 1)) >= rows).sum(axis=1)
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
    >>> p = rejection_sampling(lambda: next(rolls), lambda roll: roll == 6, lambda roll: roll % 2 == 0, 6)
    >>> print(p[False], p[True])
    0.5 0.5
    """
    counts: Counter[Hashable] = Counter()
    for _ in range(num_samples):
        sample = program()
        if evidence(sample):
            counts[query(sample)] += 1
    return {value: count / counts.total() for value, count in counts.items()}


def rejection_inference(
    net: BayesNet, query: Sequence[str], evidence: Assignment, num_samples: int, rng: Generator
) -> ProbTable:
    """Estimate P(query | evidence) from `num_samples` forward draws. Raises ValueError if none is kept.

    >>> rejection_inference(examples.locked_pair, ["A"], {"B": 1}, 100, np.random.default_rng(0)).p
    array([0., 1.])
    """
    samples = forward_sample(net, num_samples, rng)
    kept = np.ones(num_samples, dtype=bool)
    for name, value in evidence.items():
        kept &= samples[name] == value
    if not kept.any():
        raise ValueError(f"no draw agrees with the evidence {evidence}")
    counts = np.zeros([net.size[name] for name in query])
    np.add.at(counts, tuple(samples[name][kept] for name in query), 1)
    return ProbTable(describe(query, cond_vals=evidence), counts / counts.sum())


def markov_blanket(net: BayesNet, name: str) -> set[str]:
    """A variable's parents, its children, and its children's other parents.

    >>> print(*sorted(set(markov_blanket(examples.alarm, "B"))))
    A E
    """
    blanket = {*net.parents[name], *net.children[name]}
    for child in net.children[name]:
        blanket.update(net.parents[child])
    return blanket - {name}


def gibbs_conditional(net: BayesNet, name: str, assignment: Assignment) -> NDArray[np.float64]:
    """P(name | all other variables), as an array. `assignment` may hold the Markov blanket alone.

    >>> np.round(gibbs_conditional(examples.telephone, "B", {"A": 1, "C": 1}), 4)
    array([0.0588, 0.9412])
    """
    # Only the variable's own table and its children's mention it. With the blanket fixed and the
    # variable's axis kept whole, each of them gives one factor for each of its values.
    index: dict[str, int | slice] = {other: assignment[other] for other in markov_blanket(net, name)}
    index[name] = slice(None)
    owners = (name, *net.children[name])
    factors = [net.cpt[owner][tuple(index[member] for member in _family(net, owner))] for owner in owners]

    # A product of hundreds of factors is too small for a float, so add their logarithms instead.
    with np.errstate(divide="ignore"):
        log_weights = np.log(factors).sum(axis=0)
    weights: NDArray[np.float64] = np.exp(log_weights - log_weights.max())
    return weights / float(weights.sum())


def gibbs_sweep(net: BayesNet, assignment: Assignment, free: Sequence[str], rng: Generator) -> Assignment:
    """A new assignment, in which each name in `free` has been resampled once, in that order.

    >>> state = gibbs_sweep(examples.locked_pair, {"A": 1, "B": 1}, ["A", "B"], np.random.default_rng(0))
    >>> state == {"A": 1, "B": 1}
    True
    """
    state = dict(assignment)
    for name in free:
        p = gibbs_conditional(net, name, state)
        state[name] = int(rng.choice(len(p), p=p))
    return state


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

    >>> gibbs_inference(examples.locked_pair, ["A"], {}, {"A": 0, "B": 0}, 100, np.random.default_rng(0)).p
    array([1., 0.])
    """
    free = [name for name in net.variables if name not in evidence]
    counts = np.zeros([net.size[name] for name in query])
    state = init
    for _ in range(num_iterations):
        state = gibbs_sweep(net, state, free, rng)
        counts[tuple(state[name] for name in query)] += 1
    return ProbTable(describe(query, cond_vals=evidence), counts / counts.sum())


def _pruned(net: BayesNet, protected: Collection[str]) -> set[str]:
    """What is left once no variable is without children, unless it is protected."""
    kept = set(net.variables)
    for name in reversed(net.variables):  # children first, so that one pass is enough
        if name not in protected and kept.isdisjoint(net.children[name]):
            kept.remove(name)
    return kept


def d_separated(net: BayesNet, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> bool:
    """Whether the graph alone guarantees that `xs` is independent of `ys`, given `given`.

    >>> print(d_separated(examples.alarm, ["B"], ["E"], []), d_separated(examples.alarm, ["B"], ["E"], ["A"]))
    True False
    """
    # 1. Prune.
    kept = _pruned(net, {*xs, *ys, *given})

    # 2. Marry the parents of each child.
    links: dict[str, set[str]] = {name: set() for name in kept}
    for child in kept:
        for parent in net.parents[child]:
            links[parent].update(net.parents[child])

    # 3. Drop the arrows.
    for child in kept:
        for parent in net.parents[child]:
            links[parent].add(child)
            links[child].add(parent)

    # 4. Search for a path that avoids what is given.
    reached, frontier = set(xs), list(xs)
    while frontier:
        new = links[frontier.pop()].difference(reached, given)
        reached |= new
        frontier += new
    return reached.isdisjoint(ys)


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


"""The extra credit: `exact_inference` by variable elimination, in place of the one that forms the joint."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bayeslab import BayesNet, describe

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
