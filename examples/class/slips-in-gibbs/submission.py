"""A sample submission. It attempts Part 4 alone, with two mistakes that each cost points once."""

import numpy as np

from bayeslab import Table


def markov_blanket(net, name):
    return {*net.parents[name], *net.children[name]}


def gibbs_conditional(net, name, assignment):
    own = net.cpt[name][tuple(assignment[parent] for parent in net.parents[name])]
    return own / own.sum()


def gibbs_sweep(net, assignment, free, rng):
    state = assignment.copy()
    for name in free:
        state[name] = rng.choice(net.size[name], p=gibbs_conditional(net, name, state))
    return state


class ProbTable(Table):
    pass


def gibbs_inference(net, query, evidence, init, num_iterations, rng):
    visits = np.zeros([net.size[name] for name in query])
    for _ in range(num_iterations):
        init = gibbs_sweep(net, init, [name for name in init if name not in evidence], rng)
        visits[tuple(init[name] for name in query)] += 1
    return ProbTable(" ".join(query), visits / num_iterations)
