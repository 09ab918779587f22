"""The area under x ** power between 0 and 1, in two ways."""

import numpy as np


def midpoint_area(power: float, strips: int) -> float:
    """The total area of equally wide strips, each as high as the curve at its middle.

    Raises ValueError if there are no strips.
    """
    # BEGIN SOLUTION
    if strips < 1:
        raise ValueError("there has to be a strip")
    middles = (np.arange(strips) + 0.5) / strips
    return float(np.mean(middles**power))
    # END SOLUTION


def estimate_area(power: float, points: int, rng: np.random.Generator) -> float:
    """The curve's mean height at this many points, drawn independently and uniformly from [0, 1)."""
    # BEGIN SOLUTION
    xs = rng.random(points)
    return float(np.mean(xs**power))
    # END SOLUTION
