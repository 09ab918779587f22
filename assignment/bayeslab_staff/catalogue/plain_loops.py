"""A correct submission in plain loops, which shares no code with the reference.

Every catalogued mistake and style is a small change to this file.
"""

import itertools
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from bayeslab import BayesNet, Table, describe


def cells(shape: Sequence[int]) -> Any:
    return itertools.product(*[range(size) for size in shape])


def row_of(net: BayesNet, name: str, values: dict[str, int]) -> Any:
    return net.cpt[name][tuple(values[parent] for parent in net.parents[name])]


def draw(p: Any, rng: np.random.Generator) -> int:
    return int(rng.choice(len(p), p=p))


class ProbTable(Table):
    def marginalize(self, *names: str) -> "ProbTable":
        gen_vars = [v for v in self.gen_vars if v not in names]
        axes = [self.variables.index(v) for v in [*self.cond_vars, *gen_vars]]
        p = np.zeros([self.p.shape[axis] for axis in axes])
        for cell in cells(self.p.shape):
            p[tuple(cell[axis] for axis in axes)] += self.p[cell]
        return ProbTable(describe(gen_vars, self.cond_vars, self.gen_vals, self.cond_vals), p)

    def select(self, evidence: dict[str, int]) -> "ProbTable":
        seen = {v: evidence[v] for v in self.variables if v in evidence}
        p = self.p
        for v in reversed(self.variables):
            if v in seen:
                p = np.take(p, seen[v], axis=self.variables.index(v))
        gen_vars = [v for v in self.gen_vars if v not in seen]
        cond_vars = [v for v in self.cond_vars if v not in seen]
        return ProbTable(describe(gen_vars, cond_vars, {**self.gen_vals, **seen}, self.cond_vals), p)

    def condition(self, evidence: dict[str, int]) -> "ProbTable":
        chosen = self.select(evidence)
        total = chosen.p.sum()
        if total == 0:
            raise ValueError("the evidence is impossible")
        return ProbTable(describe(chosen.variables, cond_vals=evidence), chosen.p / total)


def multiply(*tables: Table) -> ProbTable:
    size: dict[str, int] = {}
    for table in tables:
        size.update(zip(table.variables, table.p.shape, strict=True))
    names = list(size)
    p = np.ones([size[v] for v in names])
    for table in tables:
        axes = [names.index(v) for v in table.variables]
        for cell in cells(p.shape):
            p[cell] *= table.p[tuple(cell[axis] for axis in axes)]
    return ProbTable(describe(names), p)


def joint_probability(net: BayesNet, assignment: dict[str, int]) -> float:
    product = 1.0
    for name in net.variables:
        product *= row_of(net, name, assignment)[assignment[name]]
    return product


def joint(net: BayesNet) -> ProbTable:
    tables = []
    for name in net.variables:
        tables.append(ProbTable(describe([name], net.parents[name]), net.cpt[name]))
    return multiply(*tables)


def exact_inference(net: BayesNet, query: Sequence[str], evidence: dict[str, int]) -> ProbTable:
    table = joint(net).condition(evidence)
    others = [v for v in table.variables if v not in query]
    return table.marginalize(*others)


def tracking_network(steps: int) -> BayesNet:
    tables = []
    for t in range(1, steps + 1):
        move = np.zeros((t, t + 1))
        for before in range(t):
            move[before, before] = move[before, before + 1] = 0.5
        tables.append(Table("H1", move[0]) if t == 1 else Table(f"H{t} | H{t - 1}", move))
        sensor = np.zeros((t + 1, t + 2))
        for position in range(t + 1):
            sensor[position, position] = sensor[position, position + 1] = 0.5
        tables.append(Table(f"E{t} | H{t}", sensor))
    return BayesNet(tables)


def forward_sample(net: BayesNet, num_samples: int, rng: np.random.Generator) -> dict[str, Any]:
    samples = {name: np.zeros(num_samples, dtype=int) for name in net.variables}
    for i in range(num_samples):
        values: dict[str, int] = {}
        for name in net.variables:
            values[name] = draw(row_of(net, name, values), rng)
            samples[name][i] = values[name]
    return samples


def rejection_sampling(
    program: Callable[[], Any], query: Callable[[Any], Any], evidence: Callable[[Any], Any], num_samples: int
) -> dict[Any, float]:
    counts: dict[Any, int] = {}
    for _ in range(num_samples):
        sample = program()
        if evidence(sample):
            value = query(sample)
            counts[value] = counts.get(value, 0) + 1
    return {value: count / sum(counts.values()) for value, count in counts.items()}


def rejection_inference(
    net: BayesNet, query: Sequence[str], evidence: dict[str, int], num_samples: int, rng: np.random.Generator
) -> ProbTable:
    samples = forward_sample(net, num_samples, rng)
    counts = np.zeros([net.size[v] for v in query])
    for i in range(num_samples):
        if all(samples[v][i] == evidence[v] for v in evidence):
            counts[tuple(samples[v][i] for v in query)] += 1
    if counts.sum() == 0:
        raise ValueError("no draw was kept")
    return ProbTable(describe(query, cond_vals=evidence), counts / counts.sum())


def markov_blanket(net: BayesNet, name: str) -> set[str]:
    blanket = set(net.parents[name])
    for child in net.children[name]:
        blanket.add(child)
        blanket.update(net.parents[child])
    blanket.discard(name)
    return blanket


def gibbs_conditional(net: BayesNet, name: str, assignment: dict[str, int]) -> Any:
    values = {v: assignment[v] for v in markov_blanket(net, name)}
    weights = []
    for value in range(net.size[name]):
        values[name] = value
        weight = row_of(net, name, values)[value]
        for child in net.children[name]:
            weight *= row_of(net, child, values)[values[child]]
        weights.append(weight)
    return np.array(weights) / sum(weights)


def gibbs_sweep(
    net: BayesNet, assignment: dict[str, int], free: Sequence[str], rng: np.random.Generator
) -> dict[str, int]:
    state = dict(assignment)
    for name in free:
        p = gibbs_conditional(net, name, state)
        state[name] = draw(p, rng)
    return state


def gibbs_inference(
    net: BayesNet,
    query: Sequence[str],
    evidence: dict[str, int],
    init: dict[str, int],
    num_iterations: int,
    rng: np.random.Generator,
) -> ProbTable:
    free = [v for v in net.variables if v not in evidence]
    counts = np.zeros([net.size[v] for v in query])
    state = init
    for _ in range(num_iterations):
        state = gibbs_sweep(net, state, free, rng)
        counts[tuple(state[v] for v in query)] += 1
    return ProbTable(describe(query, cond_vals=evidence), counts / counts.sum())


def d_separated(net: BayesNet, xs: Collection[str], ys: Collection[str], given: Collection[str]) -> bool:
    protected = {*xs, *ys, *given}
    nodes = set(net.variables)
    while leaves := {v for v in nodes - protected if not nodes.intersection(net.children[v])}:
        nodes -= leaves
    neighbours: dict[str, set[str]] = {v: set() for v in net.variables}
    for v in nodes:
        parents = [parent for parent in net.parents[v] if parent in nodes]
        for parent in parents:
            neighbours[parent].add(v)
            neighbours[v].add(parent)
            neighbours[parent].update(parents)
    reached = frontier = set(xs)
    while frontier:
        frontier = {w for v in frontier for w in neighbours[v] if w not in given} - reached
        reached = reached | frontier
    return reached.isdisjoint(ys)


def hard_for_rejection() -> tuple[BayesNet, list[str], dict[str, int]]:
    jackpot = Table("Jackpot | Tickets", [[1 - 1e-7, 1e-7], [1 - 5e-7, 5e-7]])
    return BayesNet([Table("Tickets", [0.9, 0.1]), jackpot]), ["Tickets"], {"Jackpot": 1}


def hard_for_gibbs() -> tuple[BayesNet, list[str], dict[str, int]]:
    echo = Table("Echo | Call", [[0.9999, 0.0001], [0.0001, 0.9999]])
    return BayesNet([Table("Call", [0.4, 0.6]), echo]), ["Call"], {}
