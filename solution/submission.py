"""Bayesian networks: tables, exact inference, sampling and independence.

Values are the integers 0..size-1. No function changes its arguments.
"""

# BEGIN SOLUTION
from collections import Counter

# END SOLUTION
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bayeslab import BayesNet, Table, describe, examples

Assignment = dict[str, int]


# BEGIN SOLUTION
def _einsum(tables: Sequence[Table], kept: Sequence[str]) -> Any:
    """Multiply the tables, with axes matched by name, and sum out every variable that is not kept."""
    names = sorted({name for table in tables for name in table.variables})
    operands: list[Any] = []
    for table in tables:
        operands += [table.p, [names.index(name) for name in table.variables]]
    return np.einsum(*operands, [names.index(name) for name in kept])


# END SOLUTION
class ProbTable(Table):
    """A table that can answer questions about itself.

    >>> weather = ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]])
    """

    def marginalize(self, *names: str) -> "ProbTable":
        """The table with these variables summed out.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).marginalize("R").p
        array([0.28, 0.72])
        """
        # BEGIN SOLUTION
        gen_vars = [name for name in self.gen_vars if name not in names]
        p = _einsum([self], [*self.cond_vars, *gen_vars])
        return ProbTable(describe(gen_vars, self.cond_vars, self.gen_vals, self.cond_vals), p)
        # END SOLUTION

    def select(self, evidence: Assignment) -> "ProbTable":
        """The entries that agree with the evidence, not normalised. Other variables' evidence is ignored.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).select({"R": 1}).p
        array([0.08, 0.02])
        """
        # BEGIN SOLUTION
        # An observed variable's axis is fixed at its value, and any other axis is kept whole.
        p = self.p[tuple(evidence.get(name, slice(None)) for name in self.variables)]
        description = describe(
            [name for name in self.gen_vars if name not in evidence],
            [name for name in self.cond_vars if name not in evidence],
            self.gen_vals | {name: evidence[name] for name in self.gen_vars if name in evidence},
            self.cond_vals | {name: evidence[name] for name in self.cond_vars if name in evidence},
        )
        return ProbTable(description, p)
        # END SOLUTION

    def condition(self, evidence: Assignment) -> "ProbTable":
        """Of a joint table, the distribution of the other variables given the evidence.

        Raises ValueError if the evidence has probability 0.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).condition({"R": 1}).p
        array([0.8, 0.2])
        """
        # BEGIN SOLUTION
        selected = self.select(evidence)
        total = selected.p.sum()
        if total == 0:
            raise ValueError(f"the evidence {evidence} has probability 0")
        description = describe(selected.variables, cond_vals=selected.gen_vals | selected.cond_vals)
        return ProbTable(description, selected.p / total)
        # END SOLUTION


def multiply(*tables: ProbTable) -> ProbTable:
    """The product of one or more tables, with axes matched by variable name.

    >>> product = multiply(ProbTable("A", [0.5, 0.5]), ProbTable("B | A", [[0.8, 0.2], [0.4, 0.6]]))
    >>> product.select({"A": 0}).p, product.select({"A": 1}).p
    (array([0.4, 0.1]), array([0.2, 0.3]))
    """
    # BEGIN SOLUTION
    names = list(dict.fromkeys(name for table in tables for name in table.variables))
    return ProbTable(describe(names), _einsum(tables, names))
    # END SOLUTION


# BEGIN SOLUTION
def _family(net: BayesNet, name: str) -> tuple[str, ...]:
    """A variable's parents and then itself: the axes of its table."""
    return (*net.parents[name], name)


# END SOLUTION
def joint_probability(net: BayesNet, assignment: Assignment) -> float:
    """The probability of a full assignment.

    >>> print(round(joint_probability(examples.alarm, {"B": 1, "E": 0, "A": 1}), 6))
    0.0475
    """
    # BEGIN SOLUTION
    probability = 1.0
    for name in net.variables:
        probability *= net.cpt[name][tuple(assignment[member] for member in _family(net, name))]
    return float(probability)
    # END SOLUTION


def joint(net: BayesNet) -> ProbTable:
    """The joint table over all of the network's variables.

    >>> joint(examples.telephone).select({"A": 0, "B": 0}).p
    array([0.32, 0.08])
    """
    # BEGIN SOLUTION
    tables = [ProbTable(describe([name], net.parents[name]), net.cpt[name]) for name in net.variables]
    return multiply(*tables)
    # END SOLUTION


def exact_inference(net: BayesNet, query: Sequence[str], evidence: Assignment) -> ProbTable:
    """P(query | evidence), exactly. Raises ValueError if the evidence is impossible.

    >>> exact_inference(examples.alarm, ["B"], {"A": 1}).p.round(4)
    array([0.4872, 0.5128])
    """
    # BEGIN SOLUTION
    posterior = joint(net).condition(evidence)
    return posterior.marginalize(*(name for name in posterior.variables if name not in query))
    # END SOLUTION


def tracking_network(steps: int) -> BayesNet:
    """The program `examples.tracking` as a network over H1..Hn and E1..En, where n is `steps`.

    Ht has t+1 values and Et has t+2.

    >>> net = tracking_network(2)
    >>> net.parents["H2"], net.size["H2"], net.size["E2"]
    (('H1',), 3, 4)
    """

    # BEGIN SOLUTION
    def plus_a_coin(before: int, after: int) -> float:
        return 0.5 if after - before in (0, 1) else 0.0

    moves = [Table(f"H{t} | H{t - 1}", plus_a_coin, shape=(t, t + 1)) for t in range(2, steps + 1)]
    readings = [Table(f"E{t} | H{t}", plus_a_coin, shape=(t + 1, t + 2)) for t in range(1, steps + 1)]
    return BayesNet([Table("H1", [0.5, 0.5]), *moves, *readings])
    # END SOLUTION


def forward_sample(net: BayesNet, num_samples: int, rng: Generator) -> dict[str, NDArray[np.integer]]:
    """Independent draws from the joint: an integer array of length `num_samples` for each variable.

    >>> samples = forward_sample(examples.locked_pair, 5, np.random.default_rng(0))
    >>> len(samples["A"]), np.array_equal(samples["A"], samples["B"])
    (5, True)
    """
    # BEGIN SOLUTION
    samples: dict[str, Any] = {}
    for name in net.variables:
        # A row cuts [0, 1) into one piece for each value, and a uniform number falls in one of them.
        # Its value is the number of cuts that it has passed. Each draw's parents pick its row.
        cuts = net.cpt[name].cumsum(axis=-1)[..., :-1]
        rows = cuts[tuple(samples[parent] for parent in net.parents[name])]
        samples[name] = (rng.random((num_samples, 1)) >= rows).sum(axis=1)
    return samples
    # END SOLUTION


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
    # BEGIN SOLUTION
    counts: Counter[Hashable] = Counter()
    for _ in range(num_samples):
        sample = program()
        if evidence(sample):
            counts[query(sample)] += 1
    return {value: count / counts.total() for value, count in counts.items()}
    # END SOLUTION


def rejection_inference(
    net: BayesNet, query: Sequence[str], evidence: Assignment, num_samples: int, rng: Generator
) -> ProbTable:
    """Estimate P(query | evidence) from `num_samples` forward draws. Raises ValueError if none is kept.

    >>> rejection_inference(examples.locked_pair, ["A"], {"B": 1}, 100, np.random.default_rng(0)).p
    array([0., 1.])
    """
    # BEGIN SOLUTION
    samples = forward_sample(net, num_samples, rng)
    kept = np.ones(num_samples, dtype=bool)
    for name, value in evidence.items():
        kept &= samples[name] == value
    if not kept.any():
        raise ValueError(f"no draw agrees with the evidence {evidence}")
    counts = np.zeros([net.size[name] for name in query])
    np.add.at(counts, tuple(samples[name][kept] for name in query), 1)
    return ProbTable(describe(query, cond_vals=evidence), counts / counts.sum())
    # END SOLUTION


def markov_blanket(net: BayesNet, name: str) -> set[str]:
    """A variable's parents, its children, and its children's other parents.

    >>> print(*sorted(set(markov_blanket(examples.alarm, "B"))))
    A E
    """
    # BEGIN SOLUTION
    blanket = {*net.parents[name], *net.children[name]}
    for child in net.children[name]:
        blanket.update(net.parents[child])
    return blanket - {name}
    # END SOLUTION


def gibbs_conditional(net: BayesNet, name: str, assignment: Assignment) -> NDArray[np.float64]:
    """P(name | all other variables), as an array. `assignment` may hold the Markov blanket alone.

    >>> np.round(gibbs_conditional(examples.telephone, "B", {"A": 1, "C": 1}), 4)
    array([0.0588, 0.9412])
    """
    # BEGIN SOLUTION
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
    # END SOLUTION


def gibbs_sweep(net: BayesNet, assignment: Assignment, free: Sequence[str], rng: Generator) -> Assignment:
    """A new assignment, in which each name in `free` has been resampled once, in that order.

    >>> state = gibbs_sweep(examples.locked_pair, {"A": 1, "B": 1}, ["A", "B"], np.random.default_rng(0))
    >>> state == {"A": 1, "B": 1}
    True
    """
    # BEGIN SOLUTION
    state = dict(assignment)
    for name in free:
        p = gibbs_conditional(net, name, state)
        state[name] = int(rng.choice(len(p), p=p))
    return state
    # END SOLUTION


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
    # BEGIN SOLUTION
    free = [name for name in net.variables if name not in evidence]
    counts = np.zeros([net.size[name] for name in query])
    state = init
    for _ in range(num_iterations):
        state = gibbs_sweep(net, state, free, rng)
        counts[tuple(state[name] for name in query)] += 1
    return ProbTable(describe(query, cond_vals=evidence), counts / counts.sum())
    # END SOLUTION


# BEGIN SOLUTION
def _pruned(net: BayesNet, protected: Collection[str]) -> set[str]:
    """What is left once no variable is without children, unless it is protected."""
    kept = set(net.variables)
    for name in reversed(net.variables):  # children first, so that one pass is enough
        if name not in protected and kept.isdisjoint(net.children[name]):
            kept.remove(name)
    return kept


# END SOLUTION
def d_separated(net: BayesNet, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> bool:
    """Whether the graph alone guarantees that `xs` is independent of `ys`, given `given`.

    >>> print(d_separated(examples.alarm, ["B"], ["E"], []), d_separated(examples.alarm, ["B"], ["E"], ["A"]))
    True False
    """
    # BEGIN SOLUTION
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
    # END SOLUTION


def hard_for_rejection() -> tuple[BayesNet, list[str], Assignment]:
    """Your own (net, query, evidence), on which rejection sampling fails and Gibbs sampling does well.

    >>> net, query, evidence = hard_for_rejection()
    >>> isinstance(net, BayesNet), set(query).isdisjoint(evidence)
    (True, True)
    """
    # BEGIN SOLUTION
    # A failure is almost never seen, with or without wear. Given one, the only free variable mixes at once.
    failure = Table("Failure | Wear", [[1 - 1e-6, 1e-6], [1 - 4e-6, 4e-6]])
    return BayesNet([Table("Wear", [0.7, 0.3]), failure]), ["Wear"], {"Failure": 1}
    # END SOLUTION


def hard_for_gibbs() -> tuple[BayesNet, list[str], Assignment]:
    """Your own (net, query, evidence), on which Gibbs sampling fails and rejection sampling does well.

    >>> net, query, evidence = hard_for_gibbs()
    >>> isinstance(net, BayesNet), set(query).isdisjoint(evidence)
    (True, True)
    """
    # BEGIN SOLUTION
    # The lamp is lit in half of all draws, but neither switch can flip alone while it stays lit.
    lamp = Table("Lamp | Up Down", lambda up, down, lit: lit == (up != down), shape=(2, 2, 2))
    return BayesNet([Table("Up", [0.5, 0.5]), Table("Down", [0.5, 0.5]), lamp]), ["Up"], {"Lamp": 1}
    # END SOLUTION
