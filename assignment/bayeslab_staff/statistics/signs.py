"""Cases in which a sampler that does too little work, or other work, shows at once.

Each has a network made for one sign, and a bound on the chance that a correct sampler shows it.
docs/statistics.md has the arguments.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from bayeslab import BayesNet, Table
from bayeslab.expect.effort import (
    Coarse,
    Lingers,
    ManyDifferent,
    Overshoots,
    Scatters,
    Sign,
    StartsLate,
    WholeDraws,
)
from bayeslab_staff.networks import NEVER, Networks
from bayeslab_staff.statistics.tolerances import fewest_counted, law_of_variety, longest_burn_in
from gradekit import RNG, Expectation, Task
from gradekit.authoring.ranges import binomial_bounds
from gradekit.authoring.tasks import Draft

_SHORT_RUN = 10  # the fewest sweeps that the handout speaks of
_MANY_VALUES = 60
_PRIME = 10_007


def _chains(
    task: Task, net: BayesNet, query: Sequence[str], sweeps: int, calls: int, sign: Any, chance: float
) -> Draft:
    """Chains that start with every variable at 0. A correct one shows the sign with at most this chance."""

    def expectation(risk: float) -> Sign:
        made: Sign = sign(
            binomial_bounds(risk, calls, [0], [chance]), list(query), tuple(net.size[n] for n in query)
        )
        return made

    return task(net, query, {}, dict.fromkeys(net.variables, 0), sweeps, RNG, repeat=calls), expectation


def every_variable_moves(task: Task, net: BayesNet, query: Sequence[str], calls: int) -> Draft:
    """On a restless network, only what is counted before the first sweep ends can hold a 0."""
    text = "a variable was still 0 after the first sweep, which has to update every one of them,"
    sign = partial(Lingers, text=text, limit=1 / fewest_counted(_SHORT_RUN))
    return _chains(task, net, query, _SHORT_RUN, calls, sign, 2 * _SHORT_RUN * len(net.variables) * NEVER)


def _staircase(networks: Networks) -> tuple[BayesNet, str]:
    """Two variables climb it. Its zeros keep the one behind from gaining more than one step in a sweep."""
    behind, ahead = networks.names(2)
    steps = 16
    rises = 100.0 ** np.arange(steps)
    follows = (np.eye(steps, steps + 1) + 10 * np.eye(steps, steps + 1, 1)) / 11
    return BayesNet([Table(behind, rises / rises.sum()), Table(f"{ahead} | {behind}", follows)]), behind


def no_extra_sweeps(task: Task, networks: Networks, calls: int) -> Draft:
    net, name = _staircase(networks)
    most = _SHORT_RUN + longest_burn_in(_SHORT_RUN) + 1
    text = f"{name}, which can rise by only 1 in a sweep, got past {most}"
    return _chains(task, net, [name], _SHORT_RUN, calls, partial(Overshoots, text=text, limit=most), 0)


def no_long_burn_in(task: Task, networks: Networks, calls: int) -> Draft:
    net, name = _staircase(networks)
    most = longest_burn_in(_SHORT_RUN) + 2
    text = f"{name}, which can rise by only 1 in a sweep, was past {most} before any state was counted"
    return _chains(task, net, [name], _SHORT_RUN, calls, partial(StartsLate, text=text, limit=most), 0)


def one_chain(task: Task, networks: Networks, sweeps: int, calls: int) -> Draft:
    """The chain leaves its start for one of four islands, and stays there. A second chain finds another."""
    leader, follower = networks.names(2)
    follows = np.eye(5)
    follows[1:, 0] = NEVER
    net = BayesNet([Table(leader, [NEVER**2, *[0.25] * 4]), Table(f"{follower} | {leader}", follows)])
    text = f"{follower} had two values besides 0, as if the chain had been started again,"
    sign = partial(Scatters, text=text, limit=1)
    return _chains(task, net, [follower], sweeps, calls, sign, 2 * sweeps * NEVER)


def every_sweep_counts(task: Task, networks: Networks, sweeps: int) -> Draft:
    """Of many rare values, some come up exactly once, and their share tells how many states were counted."""
    from scipy.stats import binom  # slow to import, and needed only while a plan is built

    name, rare = networks.names(1)[0], _MANY_VALUES - 1
    net = BayesNet([Table(name, [1 - rare / sweeps, *[1 / sweeps] * rare])])
    fewest, most = fewest_counted(sweeps), sweeps + longest_burn_in(sweeps) + 2

    # Reveal the rare values' counts in turn. While they total at most `spare`, the next one is binomial,
    # and its chance of being 1 is least at an end of the ranges of its trials and of its probability.
    spare = 3 * rare
    once = binom.pmf(1, [[fewest - spare], [most]], [1 / sweeps, 1 / (sweeps - rare)]).min()
    chance = (1 - once) ** rare + binom.sf(spare, most, rare / sweeps)

    text = f"no share was as small as 1/{fewest:,}, as if fewer states than that had been counted,"
    return _chains(task, net, [name], sweeps, 1, partial(Coarse, text=text, limit=1.0001 / fewest), chance)


def every_draw_counts(task: Task, networks: Networks, prime: int = _PRIME) -> Draft:
    """The evidence is certain, so every draw is kept."""
    name, sure = networks.names(2)
    net = BayesNet([Table(name, networks.rows([6], floor=1)), Table(sure, [0, 1])])
    return task(net, [name], {sure: 1}, prime, RNG), WholeDraws(name, 6, prime)


def no_draw_is_a_copy(task: Task, networks: Networks, draws: int = _PRIME) -> Draft:
    net = BayesNet(Table(name, np.full(_MANY_VALUES, 1 / _MANY_VALUES)) for name in networks.names(2))

    def expectation(risk: float) -> Expectation:
        at_most = law_of_variety(_MANY_VALUES**2, draws).cumsum()
        few = int((at_most <= risk / 4).sum()) - 1
        return ManyDifferent(binomial_bounds(risk, 1, [0], [at_most[few]]), dict(net.size), [], draws, few)

    return task(net, draws, RNG), expectation
