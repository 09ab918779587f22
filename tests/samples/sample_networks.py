"""Random small networks, and their joint by plain enumeration."""

from itertools import product

import numpy as np

from bayeslab import BayesNet, Table, describe


def random_network(rng, count, zeros=0.0, largest=3):
    names = [str(name) for name in rng.permutation([f"v{number}" for number in range(count)])]
    size = {name: int(rng.integers(2, largest + 1)) for name in names}
    tables = []
    for position, name in enumerate(names):
        parents = [str(other) for other in rng.permutation(names[:position]) if rng.random() < 0.45]
        p = rng.uniform(0.05, 1, [size[other] for other in (*parents, name)]) ** 2
        p *= (rng.random(p.shape) >= zeros) | (p == p.max(axis=-1, keepdims=True))
        tables.append(Table(describe([name], parents), p / p.sum(axis=-1, keepdims=True)))
    return BayesNet(tables)


def enumerated(net, names, evidence):
    """P(names, evidence), one assignment at a time."""
    total = np.zeros([net.size[name] for name in names])
    for values in product(*(range(net.size[name]) for name in net.variables)):
        state = dict(zip(net.variables, values, strict=True))
        if all(state[name] == value for name, value in evidence.items()):
            entries = [net.cpt[name][tuple(state[v] for v in (*net.parents[name], name))] for name in state]
            total[tuple(state[name] for name in names)] += np.prod(entries)
    return total


def in_order(table, names):
    return table.p.transpose([table.variables.index(name) for name in names])
