"""How tables, networks and scripted programs travel between the checks and your code."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from bayeslab import examples
from bayeslab.advice import ADVICE
from bayeslab.network import BayesNet
from bayeslab.table import Table, describe
from gradekit import Adapter
from gradekit.model.show import literal, show
from gradekit.model.wire import Record, describe_object

_ARROWS_SHOWN = 12


def script(samples: Sequence[Any]) -> Record:
    """A program that returns these samples in turn."""
    return Record("program", (list(samples),))


def reading(*keys: Any) -> Record:
    """The function that gives a sample's item, a tuple of several, or with no keys the sample itself."""
    return Record("query", keys)


def requiring(key: Any, *values: Any) -> Record:
    """The function that tells whether a sample's item (with None, the sample) is one of these values."""
    return Record("evidence", (key, values))


def net_from(record: Record) -> BayesNet:
    return BayesNet(Table(describe([name], parents), p) for name, parents, p in record.fields[1])


def _program(samples: Sequence[Any]) -> Callable[[], Any]:
    remaining = list(reversed(samples))

    def program() -> Any:
        if not remaining:
            raise RuntimeError(f"program() was called more than num_samples = {len(samples)} times")
        return remaining.pop()

    return program


def _query(*keys: Any) -> Callable[[Any], Any]:
    return lambda s: tuple(s[key] for key in keys) if len(keys) > 1 else s[keys[0]] if keys else s


def _evidence(key: Any, values: Sequence[Any]) -> Callable[[Any], bool]:
    return lambda s: (s if key is None else s[key]) in values


_FUNCTIONS: dict[str, Callable[..., Any]] = {"program": _program, "query": _query, "evidence": _evidence}


class BayesAdapter(Adapter):
    def __init__(self) -> None:
        # Within a check, a network is sent and built once, however many calls use it.
        self._records: WeakKeyDictionary[BayesNet, Record] = WeakKeyDictionary()
        self._nets: WeakKeyDictionary[Record, BayesNet] = WeakKeyDictionary()

    def flatten(self, value: Any) -> Record:
        if isinstance(value, Table):
            return Record("table", (value.description, list(value.variables), value.p, _is_prob_table(value)))
        if not isinstance(value, BayesNet):
            return describe_object(value)
        if value not in self._records:
            title = next((name for name, example in vars(examples).items() if example is value), "")
            tables = [(name, value.parents[name], value.cpt[name]) for name in value.variables]
            self._records[value] = Record("network", (title, tables))
        return self._records[value]

    def build(self, record: Record, namespace: dict[str, Any]) -> Any:
        if record.kind == "table":
            description, _, p, _ = record.fields
            return namespace.get("ProbTable", Table)(description, p.copy() if hasattr(p, "copy") else p)
        if record.kind == "network":
            if record not in self._nets:
                self._nets[record] = net_from(record)
            return self._nets[record]
        return _FUNCTIONS[record.kind](*record.fields)

    def snapshot(self, value: Any) -> Any:
        if isinstance(value, Table):
            return value.description, tuple(value.variables), value.p.shape, value.p.tobytes()
        if isinstance(value, BayesNet):  # its arrays cannot be written, but its dictionaries can
            return value.variables, *map(dict.copy, (value.parents, value.children, value.size, value.cpt))  # type: ignore[arg-type]
        return None

    def show(self, record: Record) -> tuple[str, str]:
        if record.kind == "table":
            return "table", f"= ProbTable({literal(record.fields[0])}, {_data(record.fields[2])})"
        if record.kind == "network":
            return _show_network(*record.fields)
        if record.kind == "program":
            return "program", f"= iter({literal(record.fields[0])}).__next__  # returns these in turn"
        if record.kind == "query":
            items = ", ".join(f"s[{show(key)}]" for key in record.fields) or "s"
            return f"lambda s: ({items})" if len(record.fields) > 1 else f"lambda s: {items}", ""
        key, values = record.fields
        return f"lambda s: {'s' if key is None else f's[{show(key)}]'} in {literal(values)}", ""

    def advice(self) -> Mapping[str, str]:
        return ADVICE


def _is_prob_table(table: Table) -> bool:
    named = any(kind.__name__ == "ProbTable" for kind in type(table).__mro__)
    return named or any(hasattr(table, method) for method in ("marginalize", "select", "condition"))


def _data(p: Any) -> str:
    if isinstance(p, np.ndarray) and p.size > 2 and p.min() == p.max():
        return f"np.full({p.shape}, {literal(p.item(0))})"
    return literal(p.tolist() if hasattr(p, "tolist") else p)


def _show_network(title: str, tables: Sequence[Any]) -> tuple[str, str]:
    linked = {parent for _, parents, _ in tables for parent in parents}
    arrows = [
        f"{', '.join(parents)} -> {name}" if parents else f"{name} alone"
        for name, parents, _ in tables
        if parents or name not in linked
    ]
    graph = ";  ".join(arrows[:_ARROWS_SHOWN]) + (";  ..." if arrows[_ARROWS_SHOWN:] else "")
    if title:
        return f"examples.{title}", f"is  {graph}"
    lines = [f"    Table({literal(describe([name], parents))}, {_data(p)})," for name, parents, p in tables]
    return "net", "\n".join([f"= BayesNet([  # {graph}", *lines, "])"])


ADAPTER = BayesAdapter()
