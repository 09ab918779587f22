"""The examples from the lectures and the handout. All of the numbers are made up."""

import numpy as np

from bayeslab.network import BayesNet
from bayeslab.table import Table

__all__ = [
    "LANGUAGE_MODEL_WORDS",
    "alarm",
    "chain",
    "commute",
    "language_model",
    "locked_pair",
    "long_chain",
    "medical",
    "rare",
    "rare_evidence",
    "stubborn_alarm",
    "sun_and_rain",
    "telephone",
    "tracking",
]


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

stubborn_alarm = BayesNet(
    [
        Table("B", [0.5, 0.5]),
        Table("E", [0.5, 0.5]),
        Table("A | B E", [[[0.9, 0.1], [0.8, 0.2]], [[0.8, 0.2], [0.1, 0.9]]]),
    ]
)
"""The graph of `alarm`, but it usually takes both causes to set this one off."""

commute = BayesNet(
    [
        Table("Rain", [0.7, 0.3]),
        Table("Crash", [0.9, 0.1]),
        Table("Doze", [0.8, 0.2]),
        Table("Coat | Rain", [[0.8, 0.2], [0.1, 0.9]]),
        Table("Jam | Rain Crash", [[[0.9, 0.1], [0.3, 0.7]], [[0.6, 0.4], [0.1, 0.9]]]),
        Table("Late | Jam Doze", [[[0.95, 0.05], [0.4, 0.6]], [[0.3, 0.7], [0.05, 0.95]]]),
        Table("Sorry | Late", [[0.98, 0.02], [0.2, 0.8]]),
    ]
)
"""Rain brings out coats. Rain or a crash jams the road. A jam or a doze makes you late, and you say sorry."""

LANGUAGE_MODEL_WORDS = {
    "Prompt": ("Weather?", "Lunch?", "Pet?"),
    "Word1": ("cold", "hot", "wet"),
    "Word2": ("day", "soup", "dog"),
}
"""What each value of each variable in `language_model` stands for."""

language_model = BayesNet(
    [
        Table("Prompt", [0.5, 0.3, 0.2]),
        Table("Word1 | Prompt", [[0.3, 0.4, 0.3], [0.3, 0.6, 0.1], [0.2, 0.2, 0.6]]),
        Table(
            "Word2 | Prompt Word1",
            [
                [[0.90, 0.05, 0.05], [0.90, 0.05, 0.05], [0.85, 0.05, 0.10]],
                [[0.05, 0.85, 0.10], [0.05, 0.40, 0.55], [0.10, 0.80, 0.10]],
                [[0.10, 0.05, 0.85], [0.20, 0.10, 0.70], [0.04, 0.01, 0.95]],
            ],
        ),
    ]
)
"""A toy autoregressive model: each word of the response depends on the prompt and on the words before it."""

long_chain = BayesNet(
    [
        Table("X1", [0.5, 0.5]),
        *(Table(f"X{i + 1} | X{i}", [[0.99, 0.01], [0.02, 0.98]]) for i in range(1, 70)),
    ]
)
"""X1 -> X2 -> ... -> X70, whose joint is far too large to form."""


def chain(length: int, fidelity: float = 0.8) -> BayesNet:
    """X1 -> X2 -> ... -> Xn. X1 is a fair coin, and each copies the one before it with this probability."""
    links = [Table(f"X{i + 1} | X{i}", _copies(fidelity)) for i in range(1, length)]
    return BayesNet([Table("X1", [0.5, 0.5]), *links])


def rare(rate: float) -> BayesNet:
    """A -> B, like `rare_evidence`: B=1 has probability `rate` if A=0, and twice that if A=1."""
    return BayesNet([Table("A", [0.5, 0.5]), Table("B | A", [[1 - rate, rate], [1 - 2 * rate, 2 * rate]])])


def tracking(rng: np.random.Generator, steps: int = 5) -> dict[str, int]:
    """One run of the tracking program: an object's positions H1..Hn and a sensor's readings E1..En."""
    run, position = {}, 0
    for t in range(1, steps + 1):
        position += int(rng.random() < 0.5)
        run[f"H{t}"] = position
        run[f"E{t}"] = position + int(rng.random() < 0.5)
    return run
