"""A Bayesian network: a graph, and one local conditional table for each variable."""

from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter

import numpy as np

from bayeslab.table import Array, Table, describe

ROW_TOLERANCE = 1e-6


class BayesNet:
    """A network made from one table for each variable, in any order.

    `variables` is in topological order. `parents`, `children`, `size` and `cpt` are looked up by name.
    `cpt[name]` is a read-only array, with axes `(*parents[name], name)`. `table(name)` has it as a Table.

    >>> net = BayesNet([Table("B | A", [[0.8, 0.2], [0.2, 0.8]]), Table("A", [0.5, 0.5])])
    >>> net.variables, net.parents["B"]
    (('A', 'B'), ('A',))
    """

    def __init__(self, tables: Iterable[Table]) -> None:
        local: dict[str, Table] = {}
        for table in tables:
            name = _variable_of(table)
            if name in local:
                raise ValueError(f"{name} has two tables")
            local[name] = table

        self.variables = _topological_order(local)
        self.parents = {name: local[name].cond_vars for name in self.variables}
        self.size: dict[str, int] = {name: local[name].p.shape[-1] for name in self.variables}
        self.cpt = {name: _checked_cpt(name, local[name], self.size) for name in self.variables}
        self.children: dict[str, tuple[str, ...]] = dict.fromkeys(self.variables, ())
        for name in self.variables:
            for parent in self.parents[name]:
                self.children[parent] += (name,)

    def table(self, name: str) -> Table:
        """The variable's local conditional, as a new Table."""
        return Table(describe([name], self.parents[name]), self.cpt[name])

    def __repr__(self) -> str:
        factors = (
            f"p({name} | {', '.join(parents)})" if parents else f"p({name})"
            for name, parents in self.parents.items()
        )
        return f"BayesNet: {' '.join(factors)}"


def _variable_of(table: Table) -> str:
    if not isinstance(table, Table):
        raise TypeError(f"a BayesNet is made from a list of Tables, and {table!r} is not a Table")
    if len(table.gen_vars) != 1 or table.gen_vals or table.cond_vals:
        raise ValueError(
            f"{table.description!r} is not a local conditional: it needs one variable "
            "before the bar and no fixed values"
        )
    return table.gen_vars[0]


def _topological_order(local: dict[str, Table]) -> tuple[str, ...]:
    sorter: TopologicalSorter[str] = TopologicalSorter(dict.fromkeys(local, ()))
    for name, table in local.items():
        for parent in table.cond_vars:
            if parent not in local:
                raise ValueError(f"the table of {parent}, a parent of {name}, is missing")
        sorter.add(name, *table.cond_vars)
    try:
        return tuple(sorter.static_order())
    except CycleError as error:
        raise ValueError(f"the network has a cycle: {' -> '.join(error.args[1])}") from None


def _checked_cpt(name: str, table: Table, size: dict[str, int]) -> Array:
    p = table.p
    for parent, length in zip(table.cond_vars, p.shape, strict=False):
        if length != size[parent]:
            raise ValueError(
                f"size mismatch: {parent} has {size[parent]} values, but {length} in the table of {name}"
            )
    if (p < 0).any():
        raise ValueError(f"the table of {name} has a negative entry, {p[p < 0][0]:g}")
    sums = p.sum(axis=-1)
    good = abs(sums - 1) <= ROW_TOLERANCE
    if not good.all():
        row = np.unravel_index(good.argmin(), good.shape)
        where = ", ".join(f"{parent}={value}" for parent, value in zip(table.cond_vars, row, strict=True))
        place = f"the row {where} in the table" if where else "the table"
        raise ValueError(f"{place} of {name} sums to {sums[row]:.8g}, not to 1")
    return np.frombuffer(p.tobytes()).reshape(p.shape)  # backed by bytes, so it can never be written
