"""Part 1: tables."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from bayeslab import Table, describe
from bayeslab.examples import sun_and_rain
from bayeslab_staff.features import tables as features
from bayeslab_staff.networks import Networks, local_tables
from bayeslab_staff.reference import answered
from bayeslab_staff.rivals import explained
from gradekit import Task
from gradekit.authoring.tasks import Cases
from gradekit.model.calls import Call

multiply = Task("multiply", part=1, features=features.MULTIPLY)
marginalize = Task("marginalize", part=1, owner="ProbTable", features=features.MARGINALIZE)
select = Task("select", part=1, owner="ProbTable", features=features.SELECT)
condition = Task("condition", part=1, owner="ProbTable", features=features.CONDITION)

TASKS = [marginalize, select, condition, multiply]

SKY = Table("Wind Sky Rain", np.array([1, 2, 0, 4, 9, 3, 7, 6, 0, 10, 3, 5]).reshape(2, 3, 2) / 50)
LATE = Table("Late | Rain Bus", [[[0.9, 0.1], [0.6, 0.4]], [[0.7, 0.3], [0.2, 0.8]]])
PARTLY_SEEN = Table("Sky Rain Wind=1", SKY.p[1])


def _joints(networks: Networks) -> Iterator[Table]:
    for sizes in ([3], [2, 3], [3, 3], [2, 2, 2], [2, 1, 4], networks.sizes(3, 60, 5), networks.sizes(4, 60)):
        names = networks.names(len(sizes))
        yield networks.table(names, [], dict(zip(names, sizes, strict=True)), zeros=0.15)
    for alike in (["Rain", "rain", "R"], ["x10", "x1", "x"]):
        for names in (alike, alike[::-1]):
            yield networks.table(names, [], dict.fromkeys(names, 2))
    yield Table(describe(networks.names(2)), np.full((2, 3), 1 / 6))
    yield Table(describe(networks.names(2)), np.array([[2, 2, 1], [2, 2, 1], [4, 4, 2]]) / 20)  # with ties


def _tables(networks: Networks) -> Iterator[Table]:
    """Joint, not normalised, conditional, and with values fixed."""
    yield from _joints(networks)
    yield Table(describe(networks.names(3)), networks.rows([2, 3, 2]))
    for sizes in ([3, 2], [2, 2, 2], [3, 3, 2], [2, 3, 2, 3]):
        *names, seen, assumed = networks.names(len(sizes) + 2)
        given = len(sizes) // 2
        table = networks.table(names[given:], names[:given], dict(zip(names, sizes, strict=True)))
        yield table
        yield Table(describe(table.gen_vars, table.cond_vars, {seen: 1}, {assumed: 0}), table.p * 0.3)


def _small_joints(networks: Networks) -> Iterator[Table]:
    """The public siblings of `_joints`."""
    for sizes in ([3], [2, 2, 2], [2, 1, 3], [2, 3, 2, 2]):
        names = networks.names(len(sizes))
        yield networks.table(names, [], dict(zip(names, sizes, strict=True)), zeros=0.15)
    for alike in (["sun", "Sun", "S"], ["y", "y1", "y10"]):
        yield networks.table(alike, [], dict.fromkeys(alike, 2))
    yield Table("Tide Mist", np.array([[1, 1], [1, 1], [2, 2]]) / 8)  # with ties


def _small_tables(networks: Networks) -> Iterator[Table]:
    """And those of `_tables`."""
    yield from _small_joints(networks)
    yield networks.table(["Tide", "Car"], ["Snow", "Mist"], dict.fromkeys(["Tide", "Car", "Snow", "Mist"], 2))
    yield Table("Late Bus=1 | Sky Wind=0", networks.rows([3, 2]) / 4)
    yield Table("Snow ice", networks.rows([2, 2]) / 1e12)


def _subsets(networks: Networks, names: tuple[str, ...]) -> Iterator[list[str]]:
    for count in range(len(names) + 1):
        for subset in combinations(names, count):
            yield list(subset[::-1]) if count == 2 else networks.some(subset)


def _evidence(networks: Networks, table: Table) -> Iterator[dict[str, int]]:
    size = dict(zip(table.variables, table.p.shape, strict=True))
    for names in _subsets(networks, table.variables):
        yield {name: networks.between(0, size[name] - 1) for name in names}
    yield {table.variables[0]: 0}
    yield {table.variables[-1]: table.p.shape[-1] - 1}


@marginalize.public()
def summing_out(networks: Networks) -> Cases:
    """Summing out none, one, several or all of the variables"""
    for names in (["R"], ["S"], [], ["R", "S"]):
        yield explained(marginalize(sun_and_rain, *names))
    for names in (["Wind"], ["Sky"], ["Rain"], ["Rain", "Wind"], ["Wind", "Sky"]):
        yield explained(marginalize(SKY, *names))
    yield explained(marginalize(PARTLY_SEEN, "Rain"))
    yield explained(marginalize(Table("Sky Rain | Wind", SKY.p / SKY.p.sum((1, 2), keepdims=True)), "Sky"))
    for table in _small_tables(networks := networks.public()):
        for names in _subsets(networks, table.gen_vars):
            yield explained(marginalize(table, *names))
    yield explained(marginalize(Table("Rain=1", 0.2)))


@marginalize.hidden(weight=3)
def summing_out_of_any_table(networks: Networks) -> Cases:
    """Tables of mixed sizes, conditional tables, and tables with fixed values"""
    for table in _tables(networks):
        for names in _subsets(networks, table.gen_vars):
            yield answered(marginalize(table, *names))


@select.public()
def selecting(networks: Networks) -> Cases:
    """Selecting by none, one, several or all of the variables"""
    for evidence in ({"R": 1}, {"S": 0}, {}, {"R": 0, "S": 1}, {"R": 1, "Other": 0}):
        yield explained(select(sun_and_rain, evidence))
    for evidence in ({"Sky": 2}, {"Rain": 1, "Wind": 0}, {"Wind": 1, "Sky": 2}, {"Sky": 1, "Rain": 0}):
        yield explained(select(SKY, evidence))
    yield explained(select(LATE, {"Bus": 1}))
    yield explained(select(LATE, {"Late": 1}))
    for evidence in ({"Other": 1}, {"Other": 1, "Sky": 1}, {"Other": 0, "Rain": 1, "Wind": 1}):
        yield explained(select(SKY, evidence))
    for evidence in ({"Rain": 1}, {"Wind": 1, "Sky": 0}, {"Sk": 1, "rain": 0, "Rains": 1}):
        yield explained(select(PARTLY_SEEN, evidence))
    for table in _small_tables(networks := networks.public()):
        for evidence in _evidence(networks, table):
            yield explained(select(table, evidence))
    yield explained(select(Table("Rain=1", 0.2), {"Bus": 0}))


@select.hidden(weight=3)
def selecting_from_any_table(networks: Networks) -> Cases:
    """Evidence in any order, on either side of the bar, and on other variables"""
    for table in _tables(networks):
        for evidence in _evidence(networks, table):
            yield answered(select(table, evidence))
        yield answered(select(table, {"Elsewhere": 1, table.variables[-1]: 0}))
        if table.gen_vals:  # evidence that the table has been given already
            yield answered(select(table, {**table.gen_vals, table.variables[0]: 1, **table.cond_vals}))
        for stranger in (table.variables[0] + "s", table.variables[0][0], table.variables[0].swapcase()):
            if stranger not in (*table.variables, *table.gen_vals, *table.cond_vals):
                yield answered(select(table, {stranger: 1}))


@condition.public()
def conditioning(networks: Networks) -> Cases:
    """Conditioning on likely, unlikely and impossible evidence"""
    for evidence in ({"R": 1}, {"S": 0}, {}):
        yield explained(condition(sun_and_rain, evidence))
    for evidence in ({"Sky": 2}, {"Rain": 1, "Wind": 0}, {"Wind": 1, "Sky": 2}, {"Sky": 1, "Rain": 0}):
        yield explained(condition(SKY, evidence))
    for scale in (0, 1e-10, 1e-30):
        yield explained(condition(Table("A B", [[0.5, scale], [0.5, 3 * scale]]), {"B": 1}))
        yield explained(condition(Table("A B", [[scale, 3 * scale], [0.5, 0.5]]), {"A": 0}))
    yield explained(condition(SKY, {"Wind": 0, "Sky": 1, "Rain": 0}))
    for table in _small_joints(networks := networks.public()):
        for evidence in _evidence(networks, table):
            yield explained(condition(table, evidence))
    # As floats these sum to just under 1, so normalising the table itself would show.
    yield explained(condition(Table("Sky", [0.7, 0.2, 0.1]), {}))


@condition.hidden(weight=2)
def conditioning_any_joint(networks: Networks) -> Cases:
    """Joint tables of mixed sizes, with evidence in any order"""
    for table in _joints(networks):
        for evidence in _evidence(networks, table):
            yield answered(condition(table, evidence))


@condition.hidden()
def unlikely_and_impossible(networks: Networks) -> Cases:
    """Unlikely evidence has an answer, and impossible evidence has none"""
    for table in _joints(networks):
        for axis, name in enumerate(table.variables):
            for scale in (0, 1e-9, 1e-30) if table.p.shape[axis] > 1 else ():
                p = table.p + 0.01
                np.moveaxis(p, axis, 0)[1] *= scale
                yield answered(condition(Table(table.description, p / p.sum()), {name: 1}))


@multiply.public()
def multiplying(networks: Networks) -> Cases:
    """Products of tables that share some, all or none of their variables"""
    rain, bus = Table("Rain", [0.8, 0.2]), Table("Bus | Rain", [[0.9, 0.1], [0.4, 0.6]])
    for tables in (
        [rain],
        [rain, bus],
        [bus, rain],
        [rain, rain],
        [LATE, rain],
        [LATE, bus, rain],
        [rain, Table("Road", [0.5, 0.3, 0.2])],
        [sun_and_rain, Table("R S", [[0.1, 0.2], [0.3, 0.4]])],
        [Table("Rain=1", 0.2), Table("Bus | Rain=1", [0.4, 0.6])],
        [SKY, Table("Late=1 | Rain", [0.3, 0.7])],
        [rain, Table("rain", [0.3, 0.7]), Table("R", [0.6, 0.4])],
        [rain, bus, Table("Late | Bus", [[1, 1e-30], [1e-10, 1]])],
        [LATE],
        [Table("Rain=1", 0.2)],
    ):
        yield explained(multiply(*tables))
    yield from map(explained, _products(networks.public(), [2, 2, 2, 2], [2, 2, 2, 2], [2, 3, 2, 1]))
    yield explained(multiply(bus, Table("Bus | Rain", [[0.2, 0.8], [0.7, 0.3]])))
    for order in permutations(["Bus", "Late", "Rain"]):
        yield explained(multiply(LATE, Table(describe(order), networks.rows([2, 2, 2]))))


@multiply.hidden(weight=2)
def multiplying_local_tables(networks: Networks) -> Cases:
    """The tables of a network, in any order"""
    for net in networks.assorted():
        for count in (2, 3, None):
            yield answered(multiply(*networks.some(local_tables(net), count)))


@multiply.hidden(weight=2)
def multiplying_any_tables(networks: Networks) -> Cases:
    """Shared variables on different axes, repeated tables, and tables without axes"""
    yield from map(answered, _products(networks, [2, 2, 2, 2], [3, 3, 3, 2], [2, 3, 4, 1], [5, 2, 3, 2]))


def _products(networks: Networks, *each_sizes: list[int]) -> Iterator[Call]:
    for sizes in each_sizes:
        size = dict(zip(networks.names(4), sizes, strict=True))
        for count in (1, 2, 2, 3, 4):
            scopes = [networks.some(list(size), networks.between(1, 3)) for _ in range(count)]
            yield multiply(*(networks.table(scope, [], size, zeros=0.1) for scope in scopes))
        first, second, third, _ = size
        table = networks.table([first, second, third], [], size)
        yield multiply(table, networks.table([second, third, first], [], size))
        yield multiply(table, table)
        yield multiply(table, Table(table.description, table.p))
        yield multiply(Table(first, p := networks.rows([size[first]])), table, Table(first, p))
        yield multiply(Table("Seen=0", 0.25), table, Table("", 0.5))
    yield multiply(Table("Seen=0", 0.25), Table("Heard=1 | Seen=0", 0.5))
