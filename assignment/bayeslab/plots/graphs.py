"""Drawing a network."""

from collections.abc import Collection, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, FancyArrowPatch

from bayeslab.network import BayesNet
from bayeslab.plots.layout import NODE_HEIGHT, Point, arc, least_bend, node_width, place
from bayeslab.plots.picture import BLUE, INK, ORANGE, Picture

SHADE = "#c4c4c4"
_FADED = "#b8b8b8"
_MARGIN = 0.1


def draw(
    net: BayesNet,
    evidence: Collection[str] = (),
    blanket: Collection[str] = (),
    query: Collection[str] = (),
    links: Collection[tuple[str, str]] | None = None,
) -> Picture:
    """Draw a network, with `evidence` shaded, `blanket` ringed in orange and `query` in bold blue.

    `evidence` is a dict of values, or just the names. `links` replaces the arrows with plain lines between
    these pairs of names, and fades the variables that are in no pair, no query and no evidence.
    """
    edges = [(parent, name) for name in net.variables for parent in net.parents[name]]
    shown = set(net.variables)
    if links is not None:
        edges = list(links)
        shown = {name for edge in edges for name in edge} | {*evidence, *query}
    if unknown := sorted({*evidence, *blanket, *query, *shown} - set(net.variables)):
        raise ValueError(f"{unknown[0]!r} is not a variable of this network")
    if not net.variables:
        raise ValueError("this network has no variables to draw")

    values = evidence if isinstance(evidence, Mapping) else {}
    labels = {name: f"{name}={values[name]}" if name in values else name for name in net.variables}
    width = node_width(labels.values())
    at = place(net, width)
    bends = {(a, b): least_bend(at[a], at[b], at.values(), width) for a, b in edges}
    picture, axes = _canvas(at, bends, width)

    nodes = {name: Ellipse(at[name], width, NODE_HEIGHT, facecolor="white", zorder=2) for name in at}
    for name, node in nodes.items():
        ink = BLUE if name in query else INK if name in shown else _FADED
        node.set(edgecolor=ink, linewidth=2 if name in query else 1.2)
        if name in blanket:
            node.set(edgecolor=ORANGE, linewidth=3.5, facecolor="#fdf1d6")
        if name in evidence:
            node.set(facecolor=SHADE)
        if name not in shown:
            node.set(linestyle=":")
        node.set_label(name)
        axes.add_patch(node)
        weight = "bold" if name in query else "normal"
        axes.text(*at[name], labels[name], ha="center", va="center", size=10, color=ink, weight=weight)
    for (a, b), bend in bends.items():
        edge = FancyArrowPatch(at[a], at[b], patchA=nodes[a], patchB=nodes[b], mutation_scale=13, color=INK)
        edge.set_arrowstyle("-|>" if links is None else "-")
        edge.set_connectionstyle(f"arc3,rad={bend}")
        axes.add_patch(edge)

    words = [", ".join(f"{a} {'to' if links is None else 'with'} {b}" for a, b in edges) or ", ".join(at)]
    marks = {"observed": evidence, "blanket": blanket, "query": query}
    words += [f"{mark}: {', '.join(sorted(names))}" for mark, names in marks.items() if names]
    picture.set_label(f"Network: {'; '.join(words)}")
    return picture


def _canvas(
    at: Mapping[str, Point], bends: Mapping[tuple[str, str], float], width: float
) -> tuple[Picture, Axes]:
    """A figure that just holds the nodes and edges, in which one unit is one inch."""
    centres, half = np.array(list(at.values())), np.array([width, NODE_HEIGHT]) / 2
    curves = [arc(at[a], at[b], bend) for (a, b), bend in bends.items()]
    outline = np.concatenate([centres - half, centres + half, *curves])
    low, high = outline.min(axis=0) - _MARGIN, outline.max(axis=0) + _MARGIN
    picture = Picture(figsize=(high[0] - low[0], high[1] - low[1]))
    axes = picture.add_axes((0, 0, 1, 1), xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    axes.set_axis_off()
    return picture, axes
