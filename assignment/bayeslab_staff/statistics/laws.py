"""The exact behaviour of the samplers on small networks, from the full joint."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab import BayesNet, Table, describe
from bayeslab.mixing import gibbs_error
from bayeslab.table import Array


def ratio(top: Any, bottom: Any) -> Array:
    """With 0 / 0 = 0."""
    return np.asarray(top / np.where(bottom > 0, bottom, 1))


@dataclass(frozen=True)
class Model:
    """A network with some variables held. Arrays have one axis for each free variable, in order."""

    net: BayesNet
    held: Mapping[str, int]

    @cached_property
    def free(self) -> list[str]:
        return [name for name in self.net.variables if name not in self.held]

    @cached_property
    def factors(self) -> dict[str, Array]:
        """Each variable's table, spread over the free axes."""
        values = dict(zip(self.free, np.indices([self.net.size[name] for name in self.free]), strict=True))
        values = {**values, **{name: np.full_like(values[self.free[0]], v) for name, v in self.held.items()}}
        return {
            name: self.net.cpt[name][tuple(values[v] for v in (*self.net.parents[name], name))]
            for name in self.net.variables
        }

    @cached_property
    def weights(self) -> Array:
        """The joint probability of each state together with the held values."""
        return np.asarray(np.prod(list(self.factors.values()), axis=0))

    @cached_property
    def posterior(self) -> Array:
        return ratio(self.weights, self.weights.sum())

    def marginal(self, law: Array, names: Sequence[str]) -> Array:
        moved = np.moveaxis(law, [self.free.index(name) for name in names], range(len(names)))
        return np.asarray(moved.sum(tuple(range(len(names), law.ndim))))

    def conditional(self, name: str, weights: Array | None = None) -> Array:
        """P(name | the rest) at every state, under the joint or under other weights."""
        weights = self.weights if weights is None else weights
        return ratio(weights, weights.sum(self.free.index(name), keepdims=True))

    def point(self, assignment: Mapping[str, int]) -> Array:
        law = np.zeros(self.weights.shape)
        law[tuple(assignment[name] for name in self.free)] = 1
        return law

    def sweep(self, law: Array, order: Sequence[str], weights: Mapping[str, Array] | None = None) -> Array:
        """The law of the state after resampling each of `order`, from a state with this law."""
        for name in order:
            conditional = self.conditional(name, weights[name] if weights else None)
            law = law.sum(self.free.index(name), keepdims=True) * conditional
        return law

    def reachable(self, init: Mapping[str, int]) -> Array:
        """The posterior on the states that a chain can reach from `init`: where its frequencies go."""
        seen = self.point(init) > 0
        while ((more := self.sweep(seen.astype(float), self.free) > 0) != seen).any():
            seen = more
        return ratio(self.weights * seen, self.weights[seen].sum())

    def gibbs_error(self, query: Sequence[str], sweeps: int) -> float:
        return gibbs_error(self.net, query, Table(describe(self.free), self.posterior), sweeps)
