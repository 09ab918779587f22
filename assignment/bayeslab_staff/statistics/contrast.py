"""How far the right sampler is from the usual wrong ones. Checks keep the networks that part them most."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from bayeslab.table import Array
from bayeslab_staff.statistics.laws import Model, ratio


def _nearest(truth: Array, wrong_laws: Iterable[Array]) -> float:
    """The Hellinger distance to the nearest wrong law. The draws needed go as its inverse square."""
    return min(float(np.linalg.norm(np.sqrt(truth) - np.sqrt(law))) for law in wrong_laws)


def _wrong_weights(model: Model) -> Iterator[dict[str, Array]]:
    """For each free variable, a score that leaves out, doubles or adds its factors."""
    own = {name: model.factors[name] for name in model.free}
    children = {name: [model.factors[child] for child in model.net.children[name]] for name in model.free}
    below = {name: np.prod([np.ones_like(own[name]), *children[name]], axis=0) for name in model.free}
    for own_power, children_power in ((1, 0), (0, 1), (2, 1), (1, 2)):
        yield {name: own[name] ** own_power * below[name] ** children_power for name in model.free}
    for only in (slice(1), slice(-1, None)):
        yield {name: np.prod([own[name], *children[name][only]], axis=0) for name in model.free}
    yield {name: np.sum([own[name], *children[name]], axis=0) for name in model.free}


def of_sweep(model: Model, start: Mapping[str, int], order: Sequence[str]) -> float:
    point = model.point(start)
    wrong = [model.sweep(point, order, weights) for weights in _wrong_weights(model)]
    if len(order) > 1:
        alone = [model.marginal(model.sweep(point, [name]), [name]) for name in model.free]
        wrong.append(np.prod(np.meshgrid(*alone, indexing="ij"), axis=0))  # every update from the old values
        others = (order[::-1], model.free, sorted(order), order[1:], order[:-1], [*order, *order])
        wrong += [model.sweep(point, other) for other in others]
    return _nearest(model.sweep(point, order), wrong)


def of_evidence(model: Model, query: Sequence[str]) -> float:
    """Against forcing the evidence in, and against overlooking any one piece of it."""
    forced = np.prod([model.factors[name] for name in model.free], axis=0)
    wrong = [model.marginal(ratio(forced, forced.sum()), query)]
    for overlooked in model.held:
        partial = Model(model.net, {name: value for name, value in model.held.items() if name != overlooked})
        wrong.append(partial.marginal(partial.posterior, query))
    return _nearest(model.marginal(model.posterior, query), wrong)


def of_mixing(model: Model, query: Sequence[str]) -> float:
    """Larger for a chain that forgets its start sooner, and so earns a tighter tolerance."""
    return 1 - model.gibbs_error(query, 1)
