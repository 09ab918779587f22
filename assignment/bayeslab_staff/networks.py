"""The generated networks, tables and queries. All of them come from the generator that a check is given."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from bayeslab import BayesNet, Table, describe
from bayeslab.table import Array

T = TypeVar("T")
Shape = Sequence[Sequence[int]]  # for each node, the positions of its parents

# Few enough that different networks share them, and chosen so that their order and first letters mislead.
_NAMES = ("Rain", "rain", "Road", "x2", "x10", "x1", "Wind", "W", "Fog", "age", "Zinc", "Bus", "B", "late")
_PUBLIC_NAMES = ("Sun", "sun", "Snow", "y2", "y10", "y1", "Tide", "T", "Mist", "ice", "Car", "C", "dew")

NEVER = 1e-15  # a chance that no run meets, though it is not 0

# A collider with a descendant, a second one that shares a parent, and an isolated node.
COLLIDERS: Shape = ((), (), (0, 1), (2,), (1, 2), ())
THREE_PARENTS: Shape = ((), (0,), (), (0, 1, 2), (3,))
DIAMOND: Shape = ((), (0,), (0,), (1, 2), (0, 3))
FOUR_PARENTS: Shape = ((), (), (), (), (0, 1, 2, 3))
SHARED_CHILDREN: Shape = ((), (), (0, 1), (0, 1))
TWO_PIECES: Shape = ((), (0,), (1,), (), (3,))
SHAPES = (COLLIDERS, THREE_PARENTS, DIAMOND, TWO_PIECES)


def chain(length: int) -> Shape:
    return [(), *((position,) for position in range(length - 1))]


def local_tables(net: BayesNet) -> list[Table]:
    return [net.table(name) for name in net.variables]


class Networks:
    def __init__(self, rng: np.random.Generator, names: Sequence[str] = _NAMES) -> None:
        self.rng, self._names = rng, names

    def public(self) -> "Networks":
        """For the public siblings of hidden cases, which have names of their own."""
        return Networks(self.rng, _PUBLIC_NAMES)

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def some(self, items: Sequence[T], count: int | None = None) -> list[T]:
        """That many of the items (all, by default), in random order."""
        return [items[index] for index in self.rng.permutation(len(items)).tolist()[:count]]

    def names(self, count: int) -> list[str]:
        return self.some([*self._names, *(f"n{number}" for number in range(count - len(self._names)))], count)

    def sizes(self, count: int, max_states: float = 200, largest: int = 4) -> list[int]:
        """Mixed, with at least one above 2."""
        sizes = [largest, *(self.between(2, largest) for _ in range(count - 1))]
        while math.prod(sizes) > max_states and sum(sizes) > 2 * count + 1:
            sizes[sizes.index(max(sizes))] -= 1
        return self.some(sizes)

    def rows(self, shape: Sequence[int], zeros: float = 0, floor: float = 0.02) -> Array:
        """Distributions along the last axis, in thousandths, so that feedback can print them exactly."""
        weights = self.rng.exponential(size=shape) ** 1.5
        weights = weights / weights.sum(axis=-1, keepdims=True) + floor
        weights *= (self.rng.random(shape) >= zeros) | (weights == weights.max(axis=-1, keepdims=True))
        ends = np.round(1000 * weights.cumsum(axis=-1) / weights.sum(axis=-1, keepdims=True))
        return np.asarray(np.diff(ends, prepend=0) / 1000)

    def table(
        self, gen: Sequence[str], cond: Sequence[str], size: Mapping[str, int], zeros: float = 0
    ) -> Table:
        given, own = [size[name] for name in cond], [size[name] for name in gen]
        p = self.rows([*given, math.prod(own)], zeros, floor=0.1 / math.prod(own))
        return Table(describe(gen, cond), p.reshape(given + own))

    def on(
        self,
        shape: Shape,
        sizes: Sequence[int] | None = None,
        zeros: float = 0,
        rows: Callable[[int, list[int]], Array] | None = None,
        names: Sequence[str] | None = None,
    ) -> BayesNet:
        """A network of this shape. `rows(node, table's shape)` may give tables in place of random ones."""
        names, sizes = names or self.names(len(shape)), sizes or self.sizes(len(shape))
        tables = []
        for node, parents in enumerate(map(self.some, shape)):
            axes = [sizes[position] for position in (*parents, node)]
            p = rows(node, axes) if rows else self.rows(axes, zeros)
            tables.append(Table(describe([names[node]], [names[parent] for parent in parents]), p))
        return BayesNet(self.some(tables))

    def graph(self, shape: Shape, names: Sequence[str] | None = None) -> BayesNet:
        """With uniform tables, in which every variable is independent: only the arrows say anything."""
        return self.on(shape, [2] * len(shape), rows=lambda _, axes: np.full(axes, 0.5), names=names)

    def shape(self, count: int, density: float) -> Shape:
        """Each node has about `density` parents, and at most three."""
        return [self.some(range(node), min(self.rng.poisson(density), 3)) for node in range(count)]

    def assorted(self) -> Iterator[BayesNet]:
        """Small enough for the full joint, and between them awkward in every way that we know of."""
        yield self.on([()], [3])
        yield self.on(chain(2), [3, 2], zeros=0.3)
        yield self.on(((), (), (0, 1)), [3, 3, 3])  # equal sizes, so that swapped axes raise no error
        yield self.on(((), (0,), (0, 1), (1,)), [5, 1, 3, 2])
        for shape in SHAPES:
            yield self.on(shape, self.sizes(len(shape), 120), zeros=0.25 * (shape is not THREE_PARENTS))
        yield self.on(chain(8), [2] * 8)
        yield self.on(SHARED_CHILDREN, [2, 3, 2, 2])
        names = self.names(5)
        for shape in (FOUR_PARENTS, ((), (0,), (1,), (0, 2), ())):  # the same names, twice
            yield self.on(shape, [2] * 5, names=names)
        yield from (net for net, _, _ in self.repetitive())

    def small(self) -> Iterator[BayesNet]:
        """The public siblings of `assorted`, each short enough to read."""
        yield self.on([()], [3])
        yield self.on(chain(2), [3, 2], zeros=0.3)
        yield self.on(((), (0,), (0, 1), ()), [3, 1, 2, 2])
        yield self.on(SHARED_CHILDREN, [2] * 4)
        yield self.on(((), (), (), (0, 1, 2)), [2] * 4)
        yield self.on(DIAMOND[:4], [2, 3, 2, 2], zeros=0.2)
        yield self.on(((), (0,), (0, 1)), [2] * 3)
        yield self.on(((), (), (0, 1)), [4, 2, 2])
        yield self.on(chain(4), [2] * 4, names=["y10", "y1", "sun", "Sun"])
        # Parents in several orders, and of equal sizes, so that a wrong lookup raises no error.
        for order in ("Car Tide ice", "ice Car Tide", "Tide Car ice"):
            roots = [Table(name, self.rows([2], floor=0.3)) for name in ("Tide", "ice", "Car")]
            yield BayesNet([*roots, Table(f"Mist | {order}", self.rows([2] * 4))])
        yield self.sensors()[0]

    def repetitive(self) -> Iterator[tuple[BayesNet, list[str], dict[str, int]]]:
        """What real models have and random tables lack: identical tables, ties, and one reading many times.

        Each comes with a query and evidence.
        """
        yield self.sensors()
        yield self.opposites()
        yield self.coins()
        # Two identical branches, so that the factors left by summing out are identical too.
        names, link = self.names(5), self.rows([2, 2], floor=0.1)
        shape: Shape = ((), (0,), (0,), (1,), (2,))
        net = self.on(shape, [2] * 5, rows=lambda node, _: link if node else link[0], names=names)
        yield net, names[:1], dict.fromkeys(names[3:], 1)
        # A chain that starts uniform and repeats one step, in which values tie.
        names, step = self.names(4), np.full((3, 3), 0.25) + np.eye(3)[self.some(range(3))] / 4
        net = self.on(
            chain(4), [3] * 4, rows=lambda node, _: step if node else np.full(3, 1 / 3), names=names
        )
        yield net, names[1:2], {names[0]: 2, names[3]: 2}
        # Two causes that are alike in every way.
        names, either = self.names(3), np.array([[[0.9, 0.1], [0.5, 0.5]], [[0.5, 0.5], [0.1, 0.9]]])
        net = self.on(((), (), (0, 1)), [2] * 3, rows=lambda n, _: either if n == 2 else link[1], names=names)
        yield net, names[:2], {names[2]: 1}

    def sensors(self) -> tuple[BayesNet, list[str], dict[str, int]]:
        """An unlikely cause, and three identical sensors that all point to it."""
        cause, *sensors = self.names(4)
        trust = self.between(700, 800)
        p = np.array([[trust, 1000 - trust], [1000 - trust, trust]]) / 1000
        net = BayesNet([Table(cause, [0.8, 0.2]), *(Table(f"{name} | {cause}", p) for name in sensors)])
        return net, [cause], dict.fromkeys(sensors, 1)

    def namesakes(self) -> BayesNet:
        """A chain in which each name is part of the next, which a test on joined names confuses."""
        stem = self.names(1)[0]
        names = [stem, f"{stem}1", f"{stem}10"]
        return self.on(chain(3), [2] * 3, rows=lambda _, axes: self.lopsided(axes), names=names)

    def coins(self) -> tuple[BayesNet, list[str], dict[str, int]]:
        """Two that are identical, and yet independent."""
        names = self.names(2)
        return BayesNet(Table(name, [0.5, 0.5]) for name in names), names, {}

    def opposites(self) -> tuple[BayesNet, list[str], dict[str, int]]:
        """Two causes with identical tables, whose signs have one reading and opposite meanings."""
        names, sign = self.names(4), np.array([[0.95, 0.05], [0.05, 0.95]])
        tables = [np.full(2, 0.5), np.full(2, 0.5), sign, sign[::-1]]
        net = self.on(((), (), (0,), (1,)), [2] * 4, rows=lambda node, _: tables[node], names=names)
        return net, names[:2], dict.fromkeys(names[2:], 1)

    def restless(self, count: int) -> BayesNet:
        """Unconnected variables, each of which leaves the value 0 at its first update and never returns."""
        return BayesNet(Table(name, [NEVER, 1]) for name in self.names(count))

    def twins(self, shape: Shape = ((), (), (0, 1))) -> list[BayesNet]:
        """Two binary networks that differ only in their numbers, and there as much as they can."""
        net = self.on(shape, [2] * len(shape), rows=lambda _, axes: self.lopsided(axes))
        tables = local_tables(net)
        return [BayesNet(tables), BayesNet(Table(t.description, t.p[..., ::-1]) for t in tables)]

    def near_twins(self) -> Iterator[BayesNet]:
        """A binary network, then those that differ from it in just one table or in the arrows' directions."""
        names = self.names(3)
        for shape in (((), (), (0, 1)), ((), (2,), (0,)), ((2,), (2,), ())):
            tables = local_tables(
                self.on(shape, [2] * 3, rows=lambda _, axes: self.lopsided(axes), names=names)
            )
            yield BayesNet(tables)
            for changed in tables if not shape[1] else ():
                yield BayesNet(Table(t.description, t.p[..., ::-1]) if t is changed else t for t in tables)

    def lopsided(self, shape: Sequence[int]) -> Array:
        """Binary rows that give the value 0 between 0.7 and 0.9."""
        first = self.rng.integers(700, 900, shape[:-1])
        return np.asarray(np.stack([first, 1000 - first], axis=-1) / 1000)

    def copy(self) -> BayesNet:
        """A cause of four values, and a sign that tells exactly which."""
        return self.on(
            chain(2),
            [4, 4],
            rows=lambda node, _: self.rng.permutation(np.eye(4)) if node else np.full(4, 0.25),
        )

    def with_rare_signs(
        self, shape: Shape, chance: float, sizes: Sequence[int] | None = None
    ) -> tuple[BayesNet, dict[str, int]]:
        """A network whose last node is 0 with about this chance, and that evidence."""

        def rows(node: int, axes: list[int]) -> Array:
            p = self.rows(axes)
            if node == len(shape) - 1:
                p[..., 1] += p[..., 0]
                p[..., 0] *= chance
                p[..., 1] -= p[..., 0]
            return p

        names = self.names(len(shape))
        return self.on(shape, sizes, rows=rows, names=names), {names[-1]: 0}

    def ruling_out(self) -> tuple[BayesNet, list[str], dict[str, int]]:
        """A query with one value left: each of three observations rules one out, and one is impossible."""
        cause, *signs = self.names(4)
        evidence = dict(zip(signs, (0, 1, 0), strict=True))
        tables = [Table(cause, [0.2, 0.2, 0.2, 0.4, 0])]
        for ruled_out, sign in enumerate(signs):
            seen = np.where(np.arange(5) == ruled_out, 0, 0.8)
            columns = [1 - seen, seen] if evidence[sign] else [seen, 1 - seen]
            tables.append(Table(f"{sign} | {cause}", np.transpose(columns)))
        return BayesNet(tables), [cause], evidence

    def possible(self, net: BayesNet) -> dict[str, int]:
        """A full assignment of positive probability, in shuffled order. It often holds unlikely values."""
        values: dict[str, int] = {}
        for name in net.variables:
            row = net.cpt[name][tuple(values[parent] for parent in net.parents[name])]
            values[name] = self.some(np.flatnonzero(row).tolist())[0]
        return {name: values[name] for name in self.some(net.variables)}

    def question(self, net: BayesNet, queried: int, observed: int) -> tuple[Sequence[str], dict[str, int]]:
        """A query, as a list or a tuple, and possible evidence on other variables."""
        values = self.possible(net)
        names = list(values)
        query = names[:queried] if self.rng.random() < 0.5 else tuple(names[:queried])
        return query, {name: values[name] for name in names[queried : queried + observed]}

    def best_of(self, count: int, make: Callable[[], T], merit: Callable[[T], Any]) -> T:
        return max((make() for _ in range(count)), key=merit)
