"""Bayesian networks: tables, exact inference, sampling and independence."""

import itertools

import numpy as np

from bayeslab import BayesNet, Table, describe


def all_assignments(names, size):
    """Every assignment of values to the names, as dicts."""
    for values in itertools.product(*[range(size[name]) for name in names]):
        yield dict(zip(names, values, strict=False))


def index_of(names, assignment):
    return tuple(assignment[name] for name in names)


def local_probability(net, name, assignment):
    """p(name's value | its parents' values)."""
    return net.cpt[name][index_of(net.parents[name], assignment)][assignment[name]]


class ProbTable(Table):
    """A table that can answer questions about itself."""

    def marginalize(self, *names):
        """The table with these variables summed out."""
        axes = tuple(self.variables.index(name) for name in names)
        gen_vars = [v for v in self.gen_vars if v not in names]
        description = describe(gen_vars, self.cond_vars, self.gen_vals, self.cond_vals)
        return ProbTable(description, self.p.sum(axis=axes))

    def select(self, evidence):
        """The entries that agree with the evidence, not normalised."""
        index = []
        for name in self.variables:
            if name in evidence:
                index.append(evidence[name])
            else:
                index.append(slice(None))
        gen_vars, gen_vals = [], dict(self.gen_vals)
        for name in self.gen_vars:
            if name in evidence:
                gen_vals[name] = evidence[name]
            else:
                gen_vars.append(name)
        cond_vars, cond_vals = [], dict(self.cond_vals)
        for name in self.cond_vars:
            if name in evidence:
                cond_vals[name] = evidence[name]
            else:
                cond_vars.append(name)
        return ProbTable(describe(gen_vars, cond_vars, gen_vals, cond_vals), self.p[tuple(index)])

    def condition(self, evidence):
        """Of a joint table, the distribution of the other variables given the evidence."""
        selected = self.select(evidence)
        total = selected.p.sum()
        if total == 0:
            raise ValueError("the evidence has probability 0")
        cond_vals = {**selected.cond_vals, **selected.gen_vals}
        return ProbTable(describe(selected.gen_vars, selected.cond_vars, {}, cond_vals), selected.p / total)


def multiply(*tables):
    """The product of one or more tables, with axes matched by variable name."""
    size = {}
    for table in tables:
        for name, n in zip(table.variables, table.p.shape, strict=False):
            size[name] = n
    names = list(size)
    p = np.zeros([size[name] for name in names])
    for assignment in all_assignments(names, size):
        product = 1.0
        for table in tables:
            product *= table.p[index_of(table.variables, assignment)]
        p[index_of(names, assignment)] = product
    return ProbTable(" ".join(names), p)


def joint_probability(net, assignment):
    """The probability of a full assignment."""
    product = 1.0
    for name in net.variables:
        product *= local_probability(net, name, assignment)
    return float(product)


def joint(net):
    """The joint table over all of the network's variables."""
    p = np.zeros([net.size[name] for name in net.variables])
    for assignment in all_assignments(net.variables, net.size):
        p[index_of(net.variables, assignment)] = joint_probability(net, assignment)
    return ProbTable(" ".join(net.variables), p)


def exact_inference(net, query, evidence):
    """P(query | evidence), exactly. Raises ValueError if the evidence is impossible."""
    posterior = joint(net).condition(evidence)
    others = [name for name in posterior.variables if name not in query]
    return posterior.marginalize(*others)


def tracking_network(steps):
    """The tracking program as a network over H1..Hn and E1..En."""
    tables = [Table("H1", [0.5, 0.5])]
    for t in range(2, steps + 1):
        move = np.zeros((t, t + 1))
        for h in range(t):
            move[h, h] = 0.5
            move[h, h + 1] = 0.5
        tables.append(Table(f"H{t} | H{t - 1}", move))
    for t in range(1, steps + 1):
        sense = np.zeros((t + 1, t + 2))
        for h in range(t + 1):
            sense[h, h] = 0.5
            sense[h, h + 1] = 0.5
        tables.append(Table(f"E{t} | H{t}", sense))
    return BayesNet(tables)


def forward_sample(net, num_samples, rng):
    """Independent draws from the joint: an integer array for each variable."""
    samples = {name: np.zeros(num_samples, dtype=int) for name in net.variables}
    for i in range(num_samples):
        draw = {}
        for name in net.variables:
            row = net.cpt[name][index_of(net.parents[name], draw)]
            draw[name] = rng.choice(net.size[name], p=row)
            samples[name][i] = draw[name]
    return samples


def rejection_sampling(program, query, evidence, num_samples):
    """Each value of query(sample) with its share of the kept samples."""
    counts = {}
    kept = 0
    for _ in range(num_samples):
        sample = program()
        if evidence(sample):
            value = query(sample)
            counts[value] = counts.get(value, 0) + 1
            kept += 1
    return {value: count / kept for value, count in counts.items()}


def rejection_inference(net, query, evidence, num_samples, rng):
    """Estimate P(query | evidence) from forward draws. Raises ValueError if none is kept."""
    samples = forward_sample(net, num_samples, rng)
    counts = np.zeros([net.size[name] for name in query])
    for i in range(num_samples):
        draw = {name: samples[name][i] for name in net.variables}
        if all(draw[name] == value for name, value in evidence.items()):
            counts[index_of(query, draw)] += 1
    if counts.sum() == 0:
        raise ValueError("no draw agreed with the evidence")
    return ProbTable(describe(query, [], {}, evidence), counts / counts.sum())


def markov_blanket(net, name):
    """A variable's parents, its children, and its children's other parents."""
    blanket = set(net.parents[name])
    for child in net.children[name]:
        blanket.add(child)
        blanket.update(net.parents[child])
    blanket.discard(name)
    return blanket


def gibbs_conditional(net, name, assignment):
    """P(name | all other variables), as an array."""
    state = dict(assignment)
    weights = np.zeros(net.size[name])
    for value in range(net.size[name]):
        state[name] = value
        weight = local_probability(net, name, state)
        for child in net.children[name]:
            weight *= local_probability(net, child, state)
        weights[value] = weight
    return weights / weights.sum()


def gibbs_sweep(net, assignment, free, rng):
    """A new assignment, in which each name in `free` has been resampled once, in that order."""
    state = dict(assignment)
    for name in free:
        p = gibbs_conditional(net, name, state)
        state[name] = int(rng.choice(len(p), p=p))
    return state


def gibbs_inference(net, query, evidence, init, num_iterations, rng):
    """Estimate P(query | evidence) by how often a chain visits each value."""
    free = [name for name in net.variables if name not in evidence]
    counts = np.zeros([net.size[name] for name in query])
    state = init
    for _ in range(num_iterations):
        state = gibbs_sweep(net, state, free, rng)
        counts[index_of(query, state)] += 1
    return ProbTable(describe(query, [], {}, evidence), counts / num_iterations)


def d_separated(net, xs, ys, given):
    """Whether the graph alone guarantees that `xs` is independent of `ys`, given `given`."""
    protected = set(xs) | set(ys) | set(given)
    remaining = set(net.variables)
    changed = True
    while changed:
        changed = False
        for name in list(remaining):
            if name not in protected and not any(child in remaining for child in net.children[name]):
                remaining.remove(name)
                changed = True
    links = {name: set() for name in remaining}
    for name in remaining:
        family = [*list(net.parents[name]), name]
        for a, b in itertools.combinations(family, 2):
            links[a].add(b)
            links[b].add(a)
    seen = set(xs)
    stack = list(xs)
    while stack:
        name = stack.pop()
        if name in ys:
            return False
        for other in links[name]:
            if other not in seen and other not in given:
                seen.add(other)
                stack.append(other)
    return True


def hard_for_rejection():
    """A problem on which rejection sampling fails and Gibbs sampling does well."""
    # A worn tyre or an icy road makes a skid likelier, but skids are very rare, so rejection keeps almost
    # nothing. The two causes are only loosely tied, so the chain moves freely.
    net = BayesNet(
        [
            Table("Worn", [0.7, 0.3]),
            Table("Ice", [0.8, 0.2]),
            Table(
                "Skid | Worn Ice", [[[0.9999, 0.0001], [0.9995, 0.0005]], [[0.9997, 0.0003], [0.999, 0.001]]]
            ),
        ]
    )
    return net, ["Worn"], {"Skid": 1}


def hard_for_gibbs():
    """A problem on which Gibbs sampling fails and rejection sampling does well."""
    # A stair light is on when exactly one of two switches is up. It is on half of the time, so rejection
    # is fine. Flipping one switch alone would turn it off, so the chain never moves.
    net = BayesNet(
        [
            Table("Top", [0.5, 0.5]),
            Table("Bottom", [0.5, 0.5]),
            Table("Light | Top Bottom", lambda top, bottom, light: light == (top != bottom), shape=(2, 2, 2)),
        ]
    )
    return net, ["Top"], {"Light": 1}
