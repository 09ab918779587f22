"""How far a Gibbs chain is expected to be from the truth, worked out exactly. Part 6 is judged by this."""

from collections.abc import Sequence

import numpy as np

from bayeslab.network import BayesNet
from bayeslab.table import Table

SWEEPS = 100


def gibbs_error(net: BayesNet, query: Sequence[str], posterior: Table, sweeps: int = SWEEPS) -> float:
    """The handout's Gibbs error. `posterior` is P(all unobserved variables | evidence), which you supply.

    >>> from bayeslab.examples import locked_pair
    >>> gibbs_error(locked_pair, ["A"], Table("A B", [[0.5, 0], [0, 0.5]]))
    0.5
    """
    axes = [posterior.variables.index(name) for name in net.variables if name in posterior.variables]
    grid = np.indices(posterior.p.shape)
    cell = np.ravel_multi_index(
        [grid[posterior.variables.index(name)] for name in query],
        [net.size[name] for name in query],
    )
    # For each state, the chance of each value of the query: now, and then so many sweeps later.
    chances = np.eye(cell.max() + 1)[cell]
    p = posterior.p[..., None]
    truth = (p * chances).reshape(cell.size, -1).sum(axis=0)
    totals = {axis: p.sum(axis, keepdims=True) for axis in axes}
    steps = {axis: p / np.where(total > 0, total, 1) for axis, total in totals.items()}
    visits = np.zeros_like(chances)
    for _ in range(sweeps):
        for axis in reversed(axes):
            chances = (steps[axis] * chances).sum(axis, keepdims=True)
        visits += chances
    errors = np.asarray(abs(visits / sweeps - truth).sum(axis=-1) / 2)
    return float(errors[posterior.p > 0].max())
