"""Answers about a graph, and what their errors have in common."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gradekit import Equal, SameSet
from gradekit.model.expectations import Relation

PARENT, CHILD, CO_PARENT = "a parent", "a child", "another parent of a child"
ITSELF, STRANGER = "the variable itself", "in no table together with the variable"

_RULES = {
    PARENT: "A variable's own table mentions its parents, so every one of them is in its blanket.",
    CHILD: "A variable appears in its children's tables, so every one of them is in its blanket.",
    CO_PARENT: "Some of the children's other parents are left out. Every parent of every child counts.",
    ITSELF: "A variable is one of its children's parents, but it is not in its own blanket.",
    STRANGER: (
        "The result holds variables that share no table with this one, as siblings and grandparents do not."
    ),
}


@dataclass(frozen=True)
class Blanket(SameSet):
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of each variable of the network

    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        if isinstance(results[0], (set, frozenset, list, tuple)):
            returned = set(results[0])
            for which, names in (("missing", self.value - returned), ("extra", returned - self.value)):
                for role, rule in _RULES.items():
                    if names and all(role in self.roles.get(name, ()) for name in names):
                        yield Relation(f"each {which} member is {role}", rule)
            if not returned <= self.roles.keys():
                yield Relation(
                    "the result holds something that is no variable's name",
                    "Each member is one whole name. set(name) and update(name) split a name into its "
                    "letters.",
                )
        yield from super().relate(results)


@dataclass(frozen=True)
class Separated(Equal):
    def relate(self, results: Sequence[Any]) -> Iterator[Relation]:
        if results[0] is True:
            yield Relation(
                "it answers True although a path is open",
                "It overlooks open paths, and never sees one that is not there. "
                "Find the open path in the case "
                "above by hand, and watch at which variable or link your code gives it up.",
            )
        elif results[0] is False:
            yield Relation(
                "it answers False although no path is open",
                "It lets blocked paths through, and never misses an open one. "
                "Find what blocks each path in the "
                "case above, and watch how your code gets past that.",
            )
        else:
            yield Relation("the result is no bool", "Return just True or False.")
