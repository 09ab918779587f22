"""How tables, networks and scripted programs travel between the checks and your code."""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from bayeslab import examples
from bayeslab.network import BayesNet
from bayeslab.table import Table, describe
from gradekit import Adapter
from gradekit.model.show import show
from gradekit.model.wire import Record, describe_object

_TABLES_SHOWN = 10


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
            return "table", f"= ProbTable({show(record.fields[0])}, {show(_listed(record.fields[2]), 8)})"
        if record.kind == "network":
            return _show_network(*record.fields)
        if record.kind == "program":
            return "program", f"returns in turn: {show(record.fields[0])}"
        if record.kind == "query":
            items = ", ".join(f"s[{show(key)}]" for key in record.fields) or "s"
            return f"lambda s: ({items})" if len(record.fields) > 1 else f"lambda s: {items}", ""
        key, values = record.fields
        return f"lambda s: {'s' if key is None else f's[{show(key)}]'} in {show(values)}", ""


def _is_prob_table(table: Table) -> bool:
    named = any(kind.__name__ == "ProbTable" for kind in type(table).__mro__)
    return named or any(hasattr(table, method) for method in ("marginalize", "select", "condition"))


def _listed(p: Any) -> Any:
    return p.tolist() if hasattr(p, "tolist") else p


def _show_network(title: str, tables: Sequence[Any]) -> tuple[str, str]:
    linked = {parent for _, parents, _ in tables for parent in parents}
    arrows = [
        f"{', '.join(parents)} -> {name}" if parents else f"{name} alone"
        for name, parents, _ in tables
        if parents or name not in linked
    ]
    graph = "is  " + ";  ".join(arrows[:40]) + (f";  ... ({len(tables)} variables)" if arrows[40:] else "")
    if title:
        return f"examples.{title}", graph
    if len(tables) > _TABLES_SHOWN or all(p.min() == p.max() for _, _, p in tables):
        return "net", graph
    lines = [
        f"  Table({show(describe([name], parents))}, {show(p.tolist(), 8)})," for name, parents, p in tables
    ]
    return "net", "\n".join([f"{graph}, with tables", *lines])


ADAPTER = BayesAdapter()
