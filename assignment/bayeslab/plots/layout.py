"""Where a network's nodes go, and how its edges bend to miss them. Lengths are in inches."""

from collections.abc import Iterable

import numpy as np

from bayeslab.network import BayesNet
from bayeslab.table import Array

Point = tuple[float, float]

NODE_HEIGHT = 0.46
_GAP = 0.42
_BENDS = (0, 0.3, -0.3, 0.45, -0.45, 0.6, -0.6)


def node_width(labels: Iterable[str]) -> float:
    """The one width that fits each of these labels."""
    return max(NODE_HEIGHT, 0.2 + 0.095 * max(map(len, labels), default=0))


def place(net: BayesNet, width: float) -> dict[str, Point]:
    """Parents above their children, or to their left if the network is long and thin."""
    layers = _layers(net)
    across: dict[str, float] = {}
    for layer in layers:
        wish = {name: _wish(net, name, across) for name in layer}
        layer.sort(key=wish.__getitem__)
        # Keep neighbours a step apart, then slide the whole layer to where it wished to be on average.
        spots: list[float] = []
        for name in layer:
            spots.append(max(wish[name], spots[-1] + 1) if spots else wish[name])
        slide = (sum(wish.values()) - sum(spots)) / len(layer)
        across.update({name: spot + slide for name, spot in zip(layer, spots, strict=True)})

    x_step, y_step = width + _GAP, NODE_HEIGHT + _GAP
    depth = {name: level for level, layer in enumerate(layers) for name in layer}
    if len(layers) >= 2 * max(map(len, layers), default=0):
        return {name: (depth[name] * x_step, -across[name] * y_step) for name in net.variables}
    return {name: (across[name] * x_step, -depth[name] * y_step) for name in net.variables}


def _layers(net: BayesNet) -> list[list[str]]:
    """Each variable is one layer below its lowest parent, and each root is just above its highest child."""
    depth: dict[str, int] = {}
    for name in net.variables:
        depth[name] = max((depth[parent] + 1 for parent in net.parents[name]), default=0)
    for name in net.variables:
        if not net.parents[name]:
            depth[name] = min((depth[child] - 1 for child in net.children[name]), default=0)
    return [[name for name in depth if depth[name] == level] for level in sorted(set(depth.values()))]


def _wish(net: BayesNet, name: str, across: dict[str, float]) -> float:
    """Under its parents. A root that joins further down comes in from the side."""
    if parents := net.parents[name]:
        return sum(across[parent] for parent in parents) / len(parents)
    return max(across.values()) + 1 if across else 0


def arc(start: Point, end: Point, bend: float) -> Array:
    """Points along the curve that matplotlib draws for the connection style `arc3,rad=bend`."""
    a, b = np.array(start), np.array(end)
    control = (a + b) / 2 + bend * np.array([b[1] - a[1], a[0] - b[0]])
    t = np.linspace(0, 1, 41)[:, None]
    return np.asarray((1 - t) ** 2 * a + 2 * t * (1 - t) * control + t**2 * b)


def least_bend(start: Point, end: Point, nodes: Iterable[Point], width: float) -> float:
    """The gentlest of the bends that take an edge through fewest other nodes."""
    others = np.reshape([node for node in nodes if node not in (start, end)], (-1, 1, 2))
    reach = np.array([width, NODE_HEIGHT]) / 2 + 0.08

    def collisions(bend: float) -> int:
        distances = np.linalg.norm((arc(start, end, bend) - others) / reach, axis=-1)
        return int((distances < 1).any(axis=-1).sum())

    return min(_BENDS, key=collisions)
