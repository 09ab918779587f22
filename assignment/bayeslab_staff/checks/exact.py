"""Part 2: exact inference."""

from collections.abc import Iterator
from itertools import permutations

from bayeslab import BayesNet, Table
from bayeslab.examples import alarm, locked_pair, medical, telephone
from bayeslab_staff.features import networks as features
from bayeslab_staff.networks import COLLIDERS, DIAMOND, SHAPES, TWO_PIECES, Networks, chain
from bayeslab_staff.reference import answered
from bayeslab_staff.rivals import explained
from gradekit import Task
from gradekit.authoring.tasks import Cases
from gradekit.model.calls import Call

joint_probability = Task("joint_probability", part=2, features=features.JOINT_PROBABILITY)
joint = Task("joint", part=2, features=[*features.NETWORK, *features.NAMES])
exact_inference = Task("exact_inference", part=2, features=[*features.QUESTION, *features.NAMES])
tracking_network = Task("tracking_network", part=2, features=features.TRACKING)

TASKS = [joint_probability, joint, exact_inference, tracking_network]

# Unlike the lectures' networks, it has a three-valued variable, lopsided tables and unsorted parents.
PICNIC = BayesNet(
    [
        Table("Sky", [0.5, 0.3, 0.2]),
        Table("Ants", [0.7, 0.3]),
        Table("Fun | Sky Ants", [[[0.1, 0.9], [0.6, 0.4]], [[0.4, 0.6], [0.8, 0.2]], [[0.9, 0.1], [1.0, 0]]]),
        Table("Photos | Fun", [[0.8, 0.2, 0], [0.1, 0.3, 0.6]]),
    ]
)
FAINT = BayesNet([Table("A", [0.5, 0.5]), Table("B | A", [[1, 1e-30], [1, 3e-30]])])
SMOKE = BayesNet(
    [
        Table("Fire", [0.9, 0.1]),
        *(Table(f"{room} | Fire", [[0.8, 0.2], [0.1, 0.9]]) for room in ("Hall", "Attic")),
    ]
)


@joint_probability.public()
def single_assignments(networks: Networks) -> Cases:
    """Possible and impossible assignments"""
    yield explained(joint_probability(alarm, {"B": 1, "E": 0, "A": 1}))
    yield explained(joint_probability(alarm, {"B": 0, "E": 0, "A": 1}))
    yield explained(joint_probability(telephone, {"C": 0, "A": 1, "B": 1}))
    yield explained(joint_probability(FAINT, {"A": 1, "B": 1}))
    yield explained(joint_probability(SMOKE, {"Fire": 1, "Hall": 1, "Attic": 1}))
    for _ in range(6):
        yield explained(joint_probability(PICNIC, networks.possible(PICNIC)))
    yield explained(joint_probability(PICNIC, {"Sky": 2, "Ants": 1, "Fun": 1, "Photos": 1}))
    for chance in (1e-9, 1e-14, 1e-20):
        net = BayesNet([Table("A", [0.6, 0.4]), Table("B | A", [[1 - chance, chance], [0.5, 0.5]])])
        for value in (0, 1):
            yield explained(joint_probability(net, {"A": value, "B": 1}))
    for net in (networks := networks.public()).small():
        values = networks.possible(net)
        yield explained(joint_probability(net, {name: values[name] for name in net.variables}))
        for _ in range(2):
            yield explained(joint_probability(net, networks.possible(net)))
    for net in networks.twins():
        for order in (net.variables, net.variables[::-1]):
            yield explained(joint_probability(net, dict(zip(order, (0, 0, 1), strict=True))))


@joint_probability.hidden(weight=3)
def assignments_of_any_network(networks: Networks) -> Cases:
    """Networks with mixed sizes, zeros and unsorted parents"""
    for net in networks.assorted():
        for _ in range(3):
            yield answered(joint_probability(net, networks.possible(net)))
        yield answered(joint_probability(net, {n: networks.between(0, s - 1) for n, s in net.size.items()}))
    for net in (*networks.twins(), *networks.near_twins()):
        yield answered(joint_probability(net, dict.fromkeys(net.variables, 0)))
    net = networks.twins()[0]
    for order in permutations(net.variables):
        yield answered(joint_probability(net, dict(zip(order, (0, 0, 1), strict=True))))
    for net, _, evidence in networks.repetitive():
        yield answered(joint_probability(net, dict.fromkeys(net.variables, 1) | evidence))
    net, evidence = networks.with_rare_signs(chain(3), 1e-25)
    yield answered(joint_probability(net, networks.possible(net) | evidence))


@joint.public()
def joints(networks: Networks) -> Cases:
    """The joints of the examples and of other small networks"""
    networks = networks.public()
    for net in (alarm, medical, telephone, PICNIC, SMOKE, FAINT, *networks.small(), *networks.twins()):
        yield explained(joint(net))


@joint.hidden(weight=3)
def joints_of_any_network(networks: Networks) -> Cases:
    """Networks with mixed sizes, zeros, isolated nodes and unsorted parents"""
    for net in (*networks.assorted(), *networks.twins(), *networks.near_twins()):
        yield answered(joint(net))


@exact_inference.public(weight=2, seconds=2)
def lecture_queries(networks: Networks) -> Cases:
    """The lectures' queries and others, and unlikely and impossible evidence"""
    for net, query, evidence in (
        (alarm, ["A"], {}),
        (alarm, ["B"], {"A": 1}),
        (alarm, ["B"], {"A": 1, "E": 1}),
        (alarm, ["B"], {"A": 0, "E": 1}),
        (medical, ["C"], {"H": 1}),
        (medical, ["C"], {"I": 1, "H": 1}),
        (telephone, ["A"], {"C": 1}),
        (telephone, ("C", "A"), {"B": 0}),
        (PICNIC, ["Sky"], {"Photos": 2, "Ants": 0}),
        (PICNIC, ["Photos", "Sky"], {}),
        (PICNIC, ["Sky"], {"Fun": 0, "Photos": 2}),
        (locked_pair, ["B"], {"A": 0}),
        (FAINT, ["A"], {"B": 1}),
        (SMOKE, ["Fire"], {"Hall": 1, "Attic": 1}),
    ):
        yield explained(exact_inference(net, query, evidence))
    for net in (networks := networks.public()).small():
        for queried, observed in ((1, 1), (2, 1), (1, 2), (3, 0)):
            yield explained(exact_inference(net, *networks.question(net, queried, observed)))
    for net in networks.twins():
        for value in (0, 1):
            yield explained(exact_inference(net, net.variables[:1], {net.variables[-1]: value}))
    for question in networks.repetitive():
        yield explained(exact_inference(*question))
    for order in permutations(("Sky", "Ants", "Fun")):
        yield explained(exact_inference(PICNIC, order, {"Photos": 1}))
    for order in permutations("CAH"):
        yield explained(exact_inference(medical, list(order), {"I": 0}))
    for chance in (1e-10, 1e-30, 0):
        net, evidence = networks.with_rare_signs(chain(3), chance, [2] * 3)
        yield explained(exact_inference(net, net.variables[:1], evidence))
    yield from _contradictions(networks)
    yield from map(explained, _on_namesakes(networks))


@exact_inference.hidden(weight=4, seconds=3)
def queries_on_any_network(networks: Networks) -> Cases:
    """One or several query variables, with evidence above, below and beside them"""
    for net in networks.assorted():
        for queried, observed in ((1, 1), (2, 2), (1, 3), (3, 0)):
            yield answered(exact_inference(net, *networks.question(net, queried, observed)))
    for net in networks.twins():
        for value in (0, 1):
            yield answered(exact_inference(net, net.variables[:1], {net.variables[-1]: value}))
    for net in networks.near_twins():
        for asked, seen in permutations(sorted(net.variables), 2):
            yield answered(exact_inference(net, [asked], {seen: 1}))
        for asked, first, second in permutations(net.variables):
            yield answered(exact_inference(net, [asked], {first: 0, second: 1}))
    for question in networks.repetitive():
        yield answered(exact_inference(*question))
    for shape in (COLLIDERS, DIAMOND, chain(7)):  # from a root to a far descendant, and back
        names = networks.names(len(shape))
        net = networks.on(shape, networks.sizes(len(shape), 100), names=names)
        root, far = names[0], names[3 if shape is COLLIDERS else -1]
        yield answered(
            exact_inference(net, [root], {far: 0, names[1]: 1} if shape is COLLIDERS else {far: 0})
        )
        yield answered(exact_inference(net, [far], {root: 1}))
    yield from map(answered, _on_namesakes(networks))


@exact_inference.hidden(weight=2, seconds=2)
def unlikely_and_impossible(networks: Networks) -> Cases:
    """Unlikely evidence has an answer, and impossible evidence has none, however far from the query"""
    for shape in (chain(2), *SHAPES[1:]):
        for chance in (1e-30, 1e-10, 0):
            net, evidence = networks.with_rare_signs(shape, chance, networks.sizes(len(shape), 50))
            roots = [name for name in net.variables if not net.parents[name]]
            for name in roots if shape is TWO_PIECES else roots[:1]:
                yield answered(exact_inference(net, [name], evidence))
    yield from _contradictions(networks)


def _on_namesakes(networks: Networks) -> Iterator[Call]:
    net = networks.namesakes()
    for asked, seen in permutations(net.variables, 2):
        yield exact_inference(net, [asked], {seen: 1})


def _contradictions(networks: Networks) -> Cases:
    """Two observations contradict each other, through a variable that the query does not depend on."""
    first, middle, last, apart = networks.names(4)
    copies = [Table(f"{b} | {a}", [[1, 0], [0, 1]]) for a, b in ((first, middle), (middle, last))]
    net = BayesNet([Table(first, networks.rows([2])), Table(apart, networks.rows([3])), *copies])
    for evidence in ({first: 0, last: 1}, {first: 1, middle: 0}, {first: 1, last: 1}):
        yield answered(exact_inference(net, [apart], evidence))
    net = BayesNet([Table(first, networks.rows([2])), copies[0], Table(apart, [0.4, 0, 0.6])])
    for value in (1, 2):  # on a variable without arrows
        yield answered(exact_inference(net, [first], {middle: 0, apart: value}))


@tracking_network.public(weight=2)
def short_tracks(networks: Networks) -> Cases:
    """Tracks of one to eleven steps"""
    for steps in (2, 1, 5, 3, 9, 4, 10, 11):
        yield answered(tracking_network(steps))


@tracking_network.hidden(weight=3)
def longer_tracks(networks: Networks) -> Cases:
    """Tracks of other lengths"""
    for steps in (4, networks.between(6, 9), 3, 12):
        yield answered(tracking_network(steps))
