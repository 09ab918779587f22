"""Extra credit: exact inference where the joint cannot be formed."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from bayeslab import BayesNet, Table, describe, examples
from bayeslab.table import Array
from bayeslab_staff.bif import read_bif
from bayeslab_staff.checks.exact import PICNIC
from bayeslab_staff.networks import Networks, Shape, chain, local_tables
from bayeslab_staff.paths import NETWORKS
from bayeslab_staff.reference import answered
from gradekit import Task
from gradekit.authoring.tasks import Cases, Draft

large_networks = Task("large_networks", part=7, function="exact_inference")

TASKS = [large_networks]


# A gate with a short limit, so that the usual solution, which forms the joint, costs the grader little time.
@large_networks.public(seconds=0.5, gate=True)
def long_chain(networks: Networks) -> Cases:
    """A chain of 70 variables"""
    yield answered(large_networks(examples.long_chain, ["X1"], {"X70": 1}))


Piece = tuple[Shape, Shape]  # the unobserved nodes, and then the observed ones


def _spokes(count: int) -> Piece:
    """Summing the hub out before its spokes joins them all in one table."""
    return [(), *[(0,)] * count], [(1 + spoke,) for spoke in range(count)]


def _shared_cause(count: int) -> Piece:
    """The same from below: each cause shares an observed effect with a hub that comes after them all."""
    return [*[()] * (count + 1), (count,), (count + 1,)], [(cause, count + 2) for cause in range(count)]


def _centipede(count: int) -> Piece:
    """A spine with legs, each in a group of five. The spine has fewest neighbours, but joins all the legs."""
    feet = [(count + leg, *range(2 * count + 4 * leg, 2 * count + 4 * leg + 4)) for leg in range(count)]
    return [*chain(count), *((node,) for node in range(count)), *[()] * 4 * count], feet


def _families(count: int) -> Piece:
    """A hub that looks harmless if the links between co-parents, or those of earlier steps, are forgotten."""
    children = [range(3 * family, 3 * family + 3) for family in range(count)]
    links = [(3 * count + family,) for family in range(count)]
    return [*[()] * 3 * count, *children, (), *links], [(4 * count, 4 * count + 1 + n) for n in range(count)]


def _side_by_side(*pieces: Piece) -> Piece:
    unobserved: list[Sequence[int]] = []
    observed: list[Sequence[int]] = []
    for own_unobserved, own_observed in pieces:
        start = len(unobserved)
        unobserved += [[start + parent for parent in parents] for parents in own_unobserved]
        observed += [[start + parent for parent in parents] for parents in own_observed]
    return unobserved, observed


@large_networks.public(seconds=2)
def order_and_underflow(networks: Networks) -> Cases:
    """Hubs, evidence too unlikely for a float, and impossible evidence far from the query"""
    networks = networks.public()
    for piece, sizes in ((_spokes(40), (2, 2)), (_shared_cause(40), (2, 2)), (_families(22), (3, 3))):
        yield _question_on(networks, piece, sizes)
    for count in (3, 14):  # the signs pull both ways, and 14 of either kind are too unlikely for a float
        strong = [[1e-25, 1 - 1e-25], [1 - 1e-25, 1e-25]]
        signs = {f"Sign{n:02}": n // count for n in range(2 * count)}
        net = BayesNet([Table("Cause", [0.3, 0.7]), *(Table(f"{sign} | Cause", strong) for sign in signs)])
        yield answered(large_networks(net, ["Cause"], signs))
    yield _under_faint_signs(networks, PICNIC, "Fun", ["Photos", "Sky"], {"Ants": 0})
    apart = BayesNet([*local_tables(examples.locked_pair), Table("Snow", [0.4, 0.6])])
    yield answered(large_networks(apart, ["Snow"], {"A": 0, "B": 1}))


def _question_on(networks: Networks, piece: Piece, sizes: tuple[int, int]) -> Draft:
    unobserved, observed = piece
    names = networks.names(len(unobserved) + len(observed))
    net = networks.on([*unobserved, *observed], [networks.between(*sizes) for _ in names], names=names)
    values = networks.possible(net)
    query = [names[len(unobserved) - 4], names[2]]
    return answered(large_networks(net, query, {name: values[name] for name in names[len(unobserved) :]}))


@large_networks.hidden(weight=1.5, seconds=5)
def wide_and_deep(networks: Networks) -> Cases:
    """Large networks, in some of which the order of elimination matters"""
    ladder: Shape = [(), (0,), *((node - 2, node - 1) if node % 2 else (node - 2,) for node in range(2, 80))]
    for piece, sizes in (
        (_spokes(60), (2, 3)),
        (_shared_cause(40), (2, 3)),
        ((ladder[:-2], ladder[-2:]), (2, 3)),
        (_families(22), (3, 3)),
        (_side_by_side(_spokes(20), _shared_cause(20), _centipede(20)), (3, 3)),  # no fixed order suits all
    ):
        yield _question_on(networks, piece, sizes)
    for path in sorted(NETWORKS.glob("*")):
        if path.name.lower().endswith((".bif", ".bif.gz")):
            net = _with_plain_names(read_bif(path))
            yield answered(large_networks(net, *networks.question(net, 1, 3)))


@large_networks.hidden(weight=1.5, seconds=5)
def hundreds_of_observations(networks: Networks) -> Cases:
    """Evidence too unlikely for a float, and impossible evidence far from the query"""
    # 200 strong signs point one way and 200 the other, so neither may be rounded away before both are in.
    cause, *signs = networks.names(401)
    tables = [Table(f"{sign} | {cause}", [[0.999, 0.001], [0.001, 0.999]]) for sign in sorted(signs)]
    net = BayesNet([Table(cause, networks.rows([2], floor=0.3)), *tables])
    yield answered(large_networks(net, [cause], {sign: n // 200 for n, sign in enumerate(sorted(signs))}))

    # A hidden chain with a rare sign at each step. The last sign never has the value 2.
    def rows(node: int, axes: list[int]) -> Array:
        if node < 100:
            return networks.rows(axes, floor=0.002)
        rare = networks.rows(axes)[..., 0] * 1e-5
        return np.stack([rare, 1 - rare, 0 * rare], axis=-1)

    names = networks.names(200)
    net = networks.on(
        [*chain(100), *((step,) for step in range(100))], [2] * 100 + [3] * 100, rows=rows, names=names
    )
    evidence = dict.fromkeys(names[100:], 0)
    yield answered(large_networks(net, [names[60], names[3]], evidence))
    yield answered(large_networks(net, [names[0]], {names[98]: 1, names[-1]: 2}))

    # Two camps again, on either side of a link, so that one shift for a whole factor fails too.
    first, second = signs[:2]
    tables = [Table(f"s{n} | {signs[n // 200]}", [[0.999, 0.001], [0.001, 0.999]]) for n in range(400)]
    net = BayesNet(
        [Table(first, networks.rows([2], floor=0.3)), Table(f"{second} | {first}", np.eye(2)), *tables]
    )
    yield answered(large_networks(net, [first], {f"s{n}": n // 200 for n in range(400)}))

    for small in networks.assorted():
        for queried in (1, 2):
            query, evidence = networks.question(small, queried, 1)
            yield _under_faint_signs(networks, small, networks.some(small.variables)[0], query, evidence)
    triangle = networks.on(((), (0,), (0, 1)))
    for asked, observed in permutations(triangle.variables, 2):
        yield _under_faint_signs(networks, triangle, asked, [asked], {observed: 0})
    # The whole triangle is summed out, since the query lies apart from it.
    for pair in permutations(networks.names(2)):
        net = networks.on(((), (0,), (0, 1), ()), [2] * 4, names=[*pair, "Seen", "Apart"])
        yield _under_faint_signs(networks, net, "Apart", ["Apart"], {"Seen": 0})


def _under_faint_signs(
    networks: Networks, net: BayesNet, parent: str, query: Sequence[str], evidence: dict[str, int]
) -> Draft:
    """An ordinary question, with more evidence that is too unlikely for a float."""
    faint = {f"sign{n}": networks.rows([net.size[parent], 2])[:, 0] * 1e-25 for n in range(14)}
    signs = [Table(f"{name} | {parent}", np.transpose([p, 1 - p])) for name, p in faint.items()]
    return answered(
        large_networks(BayesNet([*local_tables(net), *signs]), query, evidence | dict.fromkeys(faint, 0))
    )


def _with_plain_names(net: BayesNet) -> BayesNet:
    """The handout promises names that are identifiers, which einops needs."""
    plain = {
        n: n if n.isidentifier() and n == n.strip("_") else f"node{i}" for i, n in enumerate(net.variables)
    }
    return BayesNet(
        Table(describe([plain[n]], map(plain.__getitem__, net.parents[n])), net.cpt[n]) for n in plain
    )
