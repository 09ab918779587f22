"""The examples from the lectures."""

import numpy as np

from bayeslab.network import BayesNet
from bayeslab.table import Table

__all__ = ["alarm", "locked_pair", "medical", "rare_evidence", "sun_and_rain", "telephone", "tracking"]


def _copies(fidelity: float) -> list[list[float]]:
    return [[fidelity, 1 - fidelity], [1 - fidelity, fidelity]]


sun_and_rain = Table("S R", [[0.20, 0.08], [0.70, 0.02]])
"""A joint table over sunshine and rain."""

alarm = BayesNet(
    [
        Table("B", [0.95, 0.05]),
        Table("E", [0.95, 0.05]),
        Table("A | B E", lambda b, e, a: a == (b or e), shape=(2, 2, 2)),
    ]
)
"""A burglary or an earthquake sets off the alarm."""

medical = BayesNet(
    [
        Table("C", [0.9, 0.1]),
        Table("A", [0.8, 0.2]),
        Table("H | C A", lambda c, a, h: 0.9 if h == (c or a) else 0.1, shape=(2, 2, 2)),
        Table("I | A", _copies(0.9)),
    ]
)
"""A cold or allergies cause a cough (H), and allergies cause itchy eyes."""

telephone = BayesNet([Table("A", [0.5, 0.5]), Table("B | A", _copies(0.8)), Table("C | B", _copies(0.8))])
"""One bit is passed along, and each listener may mishear it."""

rare_evidence = BayesNet([Table("A", [0.5, 0.5]), Table("B | A", [[0.9999, 0.0001], [0.9998, 0.0002]])])
"""B=1 almost never happens."""

locked_pair = BayesNet([Table("A", [0.5, 0.5]), Table("B | A", _copies(1))])
"""B always equals A."""


def tracking(rng: np.random.Generator, steps: int = 5) -> dict[str, int]:
    """One run of the tracking program: an object's positions H1..Hn and a sensor's readings E1..En."""
    run, position = {}, 0
    for t in range(1, steps + 1):
        position += int(rng.random() < 0.5)
        run[f"H{t}"] = position
        run[f"E{t}"] = position + int(rng.random() < 0.5)
    return run
