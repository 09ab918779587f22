"""Bayesian networks: tables, exact inference, sampling and independence.

Values are the integers 0..size-1. No function changes its arguments.
"""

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
        raise NotImplementedError

    def select(self, evidence: Assignment) -> "ProbTable":
        """The entries that agree with the evidence, not normalised. Other variables' evidence is ignored.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).select({"R": 1})
        S  P(S R=1)
        0  0.08
        1  0.02
        """
        raise NotImplementedError

    def condition(self, evidence: Assignment) -> "ProbTable":
        """Of a joint table, the distribution of the other variables given the evidence.

        Raises ValueError if the evidence has probability 0.

        >>> ProbTable("S R", [[0.20, 0.08], [0.70, 0.02]]).condition({"R": 1})
        S  P(S | R=1)
        0  0.8
        1  0.2
        """
        raise NotImplementedError


def multiply(*tables: Table) -> ProbTable:
    """The product of one or more tables, with axes matched by variable name.

    >>> multiply(ProbTable("A", [0.5, 0.5]), ProbTable("B | A", [[0.8, 0.2], [0.4, 0.6]]))
    A  B  P(A B)
    0  0  0.4
    0  1  0.1
    1  0  0.2
    1  1  0.3
    """
    raise NotImplementedError


def joint_probability(net: BayesNet, assignment: Assignment) -> float:
    """The probability of a full assignment.

    >>> round(joint_probability(examples.alarm, {"B": 1, "E": 0, "A": 1}), 6)
    0.0475
    """
    raise NotImplementedError


def joint(net: BayesNet) -> ProbTable:
    """The joint table over all of the network's variables.

    >>> joint(examples.locked_pair)
    A  B  P(A B)
    0  0  0.5
    0  1  0
    1  0  0
    1  1  0.5
    """
    raise NotImplementedError


def exact_inference(net: BayesNet, query: Sequence[str], evidence: Assignment) -> ProbTable:
    """P(query | evidence), exactly. Raises ValueError if the evidence is impossible.

    >>> exact_inference(examples.alarm, ["B"], {"A": 1})
    B  P(B | A=1)
    0  0.487179
    1  0.512821
    """
    raise NotImplementedError


def tracking_network(steps: int) -> BayesNet:
    """The program `examples.tracking` as a network over H1..Hn and E1..En, where n is `steps`.

    Ht has t+1 values and Et has t+2.

    >>> net = tracking_network(2)
    >>> net.parents["H2"], net.size["H2"], net.size["E2"]
    (('H1',), 3, 4)
    """

    raise NotImplementedError


def forward_sample(net: BayesNet, num_samples: int, rng: Generator) -> dict[str, NDArray[np.int64]]:
    """Independent draws from the joint: an integer array of length `num_samples` for each variable.

    >>> samples = forward_sample(examples.locked_pair, 5, np.random.default_rng(0))
    >>> samples["A"].shape, bool((samples["A"] == samples["B"]).all())
    ((5,), True)
    """
    raise NotImplementedError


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
    raise NotImplementedError


def rejection_inference(
    net: BayesNet, query: Sequence[str], evidence: Assignment, num_samples: int, rng: Generator
) -> ProbTable:
    """Estimate P(query | evidence) from `num_samples` forward draws. Raises ValueError if none is kept.

    >>> rejection_inference(examples.locked_pair, ["A"], {"B": 1}, 100, np.random.default_rng(0))
    A  P(A | B=1)
    0  0
    1  1
    """
    raise NotImplementedError


def markov_blanket(net: BayesNet, name: str) -> set[str]:
    """A variable's parents, its children, and its children's other parents.

    >>> sorted(markov_blanket(examples.alarm, "B"))
    ['A', 'E']
    """
    raise NotImplementedError


def gibbs_conditional(net: BayesNet, name: str, assignment: Assignment) -> NDArray[np.float64]:
    """P(name | all other variables), as an array. `assignment` may hold the Markov blanket alone.

    >>> gibbs_conditional(examples.telephone, "B", {"A": 1, "C": 1}).round(4)
    array([0.0588, 0.9412])
    """
    raise NotImplementedError


def gibbs_sweep(net: BayesNet, assignment: Assignment, free: Sequence[str], rng: Generator) -> Assignment:
    """A new assignment, in which each name in `free` has been resampled once, in that order.

    >>> gibbs_sweep(examples.locked_pair, {"A": 1, "B": 1}, ["A", "B"], np.random.default_rng(0))
    {'A': 1, 'B': 1}
    """
    raise NotImplementedError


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
    raise NotImplementedError


def d_separated(net: BayesNet, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> bool:
    """Whether the graph alone guarantees that `xs` is independent of `ys`, given `given`.

    >>> d_separated(examples.alarm, ["B"], ["E"], []), d_separated(examples.alarm, ["B"], ["E"], ["A"])
    (True, False)
    """
    raise NotImplementedError


def hard_for_rejection() -> tuple[BayesNet, list[str], Assignment]:
    """Your own (net, query, evidence), on which rejection sampling fails and Gibbs sampling does well.

    >>> net, query, evidence = hard_for_rejection()
    >>> isinstance(net, BayesNet), set(query).isdisjoint(evidence)
    (True, True)
    """
    raise NotImplementedError


def hard_for_gibbs() -> tuple[BayesNet, list[str], Assignment]:
    """Your own (net, query, evidence), on which Gibbs sampling fails and rejection sampling does well.

    >>> net, query, evidence = hard_for_gibbs()
    >>> isinstance(net, BayesNet), set(query).isdisjoint(evidence)
    (True, True)
    """
    raise NotImplementedError
