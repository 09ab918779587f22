"""Each library's way to answer a query.

A contender takes a query and returns a call with no arguments. Only that call is timed, so building a
model and translating names cost nobody anything.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import networkx
import numpy as np
import pyagrum
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork
from pgmpy.sampling import BayesianModelSampling

import large_networks
import submission
from bayeslab import BayesNet

DRAWS = 10_000
SWEEPS = 200

logging.getLogger("pgmpy").setLevel(logging.ERROR)
pyagrum.setNumberOfThreads(1)


@dataclass(frozen=True)
class Query:
    target: str
    other: str  # the second end of a d-separation query
    evidence: dict[str, int]
    state: dict[str, int]  # the forward draw that the evidence was read from
    kept: int = 0  # for rejection: how many of DRAWS draws are expected to agree with the evidence


Call = Callable[[], Any]
Contender = Callable[[Query], Call]
Entries = dict[str, dict[str, Contender]]  # by task, and then by "library" or "library, form"


def ours(net: BayesNet) -> Entries:
    rng = np.random.default_rng(0)

    def exact(q: Query) -> Call:
        return lambda: large_networks.exact_inference(net, [q.target], q.evidence).p

    def rejection(q: Query) -> Call:
        return partial(submission.rejection_inference, net, [q.target], q.evidence, DRAWS, rng)

    def gibbs(q: Query) -> Call:
        return partial(submission.gibbs_inference, net, [q.target], q.evidence, q.state, SWEEPS, rng)

    def separated(q: Query) -> Call:
        return partial(submission.d_separated, net, [q.target], [q.other], list(q.evidence))

    return {
        "exact_inference": {"ours": exact},
        "forward_sample": {"ours": lambda q: partial(submission.forward_sample, net, DRAWS, rng)},
        "rejection_inference": {"ours": rejection},
        "gibbs_inference": {"ours": gibbs},
        "d_separated": {"ours": separated},
    }


def with_pyagrum(net: BayesNet) -> Entries:
    model = pyagrum.BayesNet()
    ids = {name: model.add(pyagrum.RangeVariable(name, "", 0, net.size[name] - 1)) for name in net.variables}
    for name in net.variables:
        for parent in reversed(net.parents[name]):  # its first axis changes fastest
            model.addArc(parent, name)
        model.cpt(name).fillWith(net.cpt[name].ravel().tolist())
    dag, generator = model.dag(), pyagrum.BNDatabaseGenerator(model)

    def exact(engine: Any, q: Query) -> Call:
        def call() -> Any:
            engine.setEvidence(q.evidence)
            engine.setTargets({q.target})
            return engine.posterior(q.target).toarray()

        return call

    def gibbs(q: Query) -> Call:
        engine = pyagrum.GibbsSampling(model)
        engine.setEvidence(q.evidence)
        engine.setDrawnAtRandom(False)
        engine.setNbrDrawnVar(len(net.variables) - len(q.evidence))
        engine.setBurnIn(0)
        engine.setMaxIter(SWEEPS)
        engine.setPeriodSize(SWEEPS)  # so that it never stops early to test for convergence

        def call() -> None:
            engine.makeInference()
            if engine.nbrIterations() != SWEEPS:
                raise RuntimeError(f"it made {engine.nbrIterations()} sweeps")

        return call

    def separated(test: Callable[..., bool], q: Query) -> Call:
        return partial(test, [ids[q.target]], [ids[q.other]], [ids[name] for name in q.evidence])

    return {
        "exact_inference": {
            "pyAgrum, VariableElimination": partial(exact, pyagrum.VariableElimination(model)),
            "pyAgrum, LazyPropagation": partial(exact, pyagrum.LazyPropagation(model)),
        },
        "forward_sample": {"pyAgrum": lambda q: partial(generator.drawSamples, DRAWS)},
        # It draws until enough are kept, and gives up on a draw at the first value that disagrees.
        "rejection_inference": {"pyAgrum": lambda q: partial(generator.drawSamples, q.kept, q.evidence)},
        "gibbs_inference": {"pyAgrum": gibbs},
        "d_separated": {
            "pyAgrum, dSeparation": partial(separated, dag.dSeparation),
            "pyAgrum, isIndependent": partial(separated, model.isIndependent),
        },
    }


def _graph(graph: Any, net: BayesNet) -> Any:
    graph.add_nodes_from(net.variables)
    graph.add_edges_from([(parent, name) for name in net.variables for parent in net.parents[name]])
    return graph


def with_pgmpy(net: BayesNet) -> Entries:
    model = _graph(DiscreteBayesianNetwork(), net)
    for name, parents in net.parents.items():
        columns = net.cpt[name].reshape(-1, net.size[name]).T
        model.add_cpds(TabularCPD(name, net.size[name], columns, parents, [net.size[p] for p in parents]))
    engine = VariableElimination(model)
    draw = partial(BayesianModelSampling(model).forward_sample, DRAWS, show_progress=False, n_jobs=1)

    def exact(q: Query) -> Call:
        return lambda: engine.query([q.target], q.evidence, show_progress=False).values

    def rejection(q: Query) -> Call:
        def call() -> Any:
            frame = draw()
            agrees = (frame[list(q.evidence)] == list(q.evidence.values())).all(axis=1)
            return frame[q.target][agrees].value_counts(normalize=True)

        return call

    return {
        "exact_inference": {"pgmpy": exact},
        "forward_sample": {"pgmpy": lambda q: draw},
        "rejection_inference": {"pgmpy": rejection},
    }


def with_networkx(net: BayesNet) -> Entries:
    graph = _graph(networkx.DiGraph(), net)

    def separated(q: Query) -> Call:
        return partial(networkx.is_d_separator, graph, {q.target}, {q.other}, set(q.evidence))

    return {"d_separated": {"networkx": separated}}


def contenders(net: BayesNet) -> Entries:
    merged: Entries = {}
    for library in (ours, with_pyagrum, with_pgmpy, with_networkx):
        for task, entries in library(net).items():
            merged.setdefault(task, {}).update(entries)
    return merged
