"""Statistical expectations, each derived from its share of the budget. docs/statistics.md has the proofs."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import combinations, permutations
from typing import Any

import numpy as np

from bayeslab import BayesNet
from bayeslab.expect.samples import Assignments, Escapes, FewDraws, Samples, Variety
from bayeslab.expect.tables import Estimate, NoTable
from bayeslab.table import Array
from bayeslab_staff.statistics.laws import Model
from gradekit import Expectation
from gradekit.authoring.ranges import binomial_bounds
from gradekit.authoring.tasks import Budgeted
from gradekit.model.frequencies import Bounds

_BURN_IN = Fraction(1, 5)  # the largest share of the sweeps that the handout permits
_MAX_JOINT_EVENTS = 300
_TILTS = np.geomspace(0.02, 3, 14)


def longest_burn_in(iterations: int) -> int:
    return math.floor(iterations * _BURN_IN)


def fewest_counted(iterations: int) -> int:
    """Of the sweeps, in any permitted style and with room for counting one or two fewer."""
    return iterations - math.ceil(iterations * _BURN_IN) - 2


def law_of_variety(size: int, draws: int) -> Array:
    """The chance of each number of different values, among uniform draws from `size` values."""
    seen_before = np.arange(size + 1) / size
    law: Array = np.zeros(size + 1)
    law[0] = 1
    for _ in range(draws):
        repeats = law * seen_before
        law = repeats + np.roll(law - repeats, 1)
    return law


def _draws(model: Model, law: Array, count: int, risk: float) -> tuple[Bounds, dict[str, int], list[Any]]:
    """Bounds on `count` independent draws from this law: each variable, each pair, and all of them."""
    size = model.net.size
    groups: list[Any] = [(name,) for name in size] + list(combinations(model.free, 2))
    if len(model.free) > 2 and law.size <= _MAX_JOINT_EVENTS:
        groups.append(tuple(model.free))
    laws = [
        np.eye(size[group[0]])[model.held[group[0]]] if group[0] in model.held else model.marginal(law, group)
        for group in groups
    ]
    laws = [p.ravel() / p.sum() for p in laws]  # so that a sure event has probability exactly 1
    agreement = [float(p @ p) for p in laws[: len(size)]] * 2
    trials = [count] * sum(p.size for p in laws) + [count // 2] * len(agreement)
    return binomial_bounds(risk, trials, np.concatenate([*laws, agreement])), dict(size), groups


def forward_samples(net: BayesNet, length: int, calls: int) -> Budgeted:
    model = Model(net, {})
    return lambda risk: Samples(*_draws(model, model.posterior, length * calls, risk), length)


def sweeps(net: BayesNet, start: Mapping[str, int], free: Sequence[str], calls: int) -> Budgeted:
    model = Model(net, {name: value for name, value in start.items() if name not in free})
    return lambda risk: Assignments(*_draws(model, model.sweep(model.point(start), free), calls, risk))


def few_draws(model: Model, query: Sequence[str], draws: int, calls: int) -> Budgeted:
    hits = model.marginal(model.weights, query)
    rejected = max(1 - hits.sum(), 0) if model.held else 0
    agreed = ((rejected + hits) ** draws - rejected**draws).sum()
    p = np.clip([rejected**draws, agreed, *(1 - (1 - hits.ravel()) ** draws)], 0, 1)
    return lambda risk: FewDraws(binomial_bounds(risk, calls, p), list(query), hits.shape, draws)


def nothing_kept(model: Model, draws: int) -> Budgeted:
    chance = float(model.weights.sum())

    def expectation(risk: float) -> Expectation:
        if draws * chance > risk:
            raise ValueError(f"{draws} draws may well hit evidence of probability {chance:g}")
        return NoTable("ValueError", f"the evidence has probability {chance:.2g}, so no draw is kept")

    return expectation


def _prior(model: Model, query: Sequence[str]) -> Array | None:
    unobserved = Model(model.net, {})
    return unobserved.marginal(unobserved.posterior, query) if model.held else None


def rejection_estimate(model: Model, query: Sequence[str], draws: int) -> Budgeted:
    """Given k kept draws, an entry strays to a with probability at most exp(-k KL(a, p)); k is binomial."""
    from scipy import optimize, special  # slow to import, and needed only while a plan is built

    p, kept = model.marginal(model.posterior, query), min(float(model.weights.sum()), 1)

    def highest(truth: float, risk: float) -> float:
        # The divergence at which the bound, averaged over k, equals the risk.
        needed = -math.log(1 + math.expm1(math.log(risk) / draws) / kept)

        def surplus(a: float) -> float:
            return float(special.rel_entr([a, 1 - a], [truth, 1 - truth]).sum()) - needed

        if truth <= 0:
            return 0
        return 1 if truth >= 1 or surplus(1) <= 0 else float(optimize.brentq(surplus, truth, 1))

    def expectation(risk: float) -> Expectation:
        share = risk / (2 * p.size + 1)  # the last share is for keeping nothing, which is no likelier
        upper = np.vectorize(highest, otypes=[float])
        return Estimate(
            list(query),
            p,
            1 - upper(1 - p / p.sum(), share),
            upper(p, share),
            risk,
            prior=_prior(model, query),
        )

    return expectation


def gibbs_estimate(model: Model, query: Sequence[str], init: Mapping[str, int], iterations: int) -> Budgeted:
    """A Chernoff bound from operator norms, which holds for every permitted order, tally and burn-in."""
    limit = model.reachable(init)
    states = np.argwhere(limit > 0)
    root = np.sqrt(limit[limit > 0])
    p = model.marginal(limit, query)
    cell = np.ravel_multi_index([states[:, model.free.index(name)] for name in query], p.shape)

    # In the geometry of the limit, resampling a variable is an orthogonal projection.
    updates = []
    for axis in range(len(model.free)):
        rest = np.delete(states, axis, 1)
        together = (rest[:, None] == rest).all(axis=2)
        updates.append(together * np.outer(root, root) / (together @ root**2))

    def growth(hit: Any) -> Array:
        """For each tilt t, the most that one sweep multiplies E exp(t * visits) by."""
        tilted = np.exp(_TILTS[:, None, None] * hit)
        norms = []
        for order in permutations(updates):
            each_sweep = each_update = np.eye(len(states))
            for update in order:
                each_sweep = each_sweep @ update
                each_update = each_update @ update * tilted ** (1 / len(order))
            for operator in (each_sweep * tilted, each_update):
                norms.append(np.sqrt(np.linalg.eigvalsh(operator @ operator.mT)[:, -1]))
        return np.asarray(np.max(norms, axis=0))

    def highest(hit: Any, risk: float) -> float:
        if not hit.any():
            return 0
        counted = fewest_counted(iterations)
        surprise = -math.log(risk) - math.log((limit * model.point(init)).sum()) / 2
        return min(1, float(((np.log(growth(hit)) + (surprise + 2 * _TILTS) / counted) / _TILTS).min()))

    def expectation(risk: float) -> Expectation:
        share = risk / (2 * p.size)
        low = np.reshape([1 - highest(cell != index, share) for index in range(p.size)], p.shape)
        high = np.reshape([highest(cell == index, share) for index in range(p.size)], p.shape)
        stuck = np.count_nonzero(limit) < np.count_nonzero(model.weights)
        remark = "From this init, changing one variable at a time cannot reach every state." if stuck else ""
        return Estimate(list(query), p, low, high, risk, remark, _prior(model, query))

    return expectation


def variety(name: str, size: int, iterations: int, calls: int) -> Budgeted:
    """For one free variable that is uniform, so that the counted states are independent."""
    few = iterations // 2 + 1
    counted = fewest_counted(iterations) + 1
    chance = law_of_variety(size, counted)[: few + 1].sum()
    # To repeat a table, every counted state must be among the few that the earlier call visited.
    repeated = ((iterations + 2) / size) ** counted
    trials, most = [calls, calls, calls // 2], [chance, 0, repeated]
    return lambda risk: Variety(binomial_bounds(risk, trials, 0, most), name, size, few, iterations + 2)


def escapes(name: str, rate: float, iterations: int, calls: int) -> Budgeted:
    """For a binary variable that leaves 0 with at most this probability in each sweep."""
    before_counting = longest_burn_in(iterations) + 2
    return lambda risk: Escapes(binomial_bounds(risk, calls, [0], [1 - (1 - rate) ** before_counting]), name)
