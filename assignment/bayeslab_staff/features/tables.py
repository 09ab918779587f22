"""Features of the cases of part 1."""

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np

from bayeslab import Table
from bayeslab.table import Array
from gradekit.authoring.features import Feature
from gradekit.model.calls import Raised

TINY = 1e-8

NOT_BINARY = (
    "It is right for two values and wrong for any other number. Look for a step that works only with two."
)
BY_NAME = "It is right when the names come in one order, and wrong in another. They may come in any."
WHOLE_NAMES = "The result depends on what the variables are called. A name is a whole word, in its own case."
NO_AXES = (
    "A table may have no axes at all. Its description then has no plain name, and its .p has the shape ()."
)
IMPOSSIBLE = "Evidence of probability 0 has no answer, so it has to raise ValueError."
UNLIKELY = (
    "It goes wrong with tiny probabilities, which are not 0. Is there a threshold, an isclose, "
    "rounding or an epsilon?"
)

NO_EVIDENCE = Feature(
    "the evidence is empty",
    lambda evidence: not evidence,
    "The evidence may be empty, and then all agrees with it.",
)
ZERO_EVIDENCE = Feature(
    "the evidence holds a 0",
    lambda evidence: 0 in evidence.values(),
    "An observed 0 is mishandled. It is a value like any other, though Python takes it for false.",
)
SEVERAL_OBSERVED = Feature(
    "several variables are observed",
    lambda evidence: len(evidence) > 1,
    "One observation is handled, but several together are not. All of them have to hold at once.",
)
HIGH_EVIDENCE = Feature(
    "an observed value is 2 or more", lambda evidence: max(evidence.values(), default=0) > 1, NOT_BINARY
)


def are_alike(names: Sequence[str]) -> bool:
    return any(first.lower() in second.lower() for first, second in permutations(names, 2))


def share_an_initial(names: Sequence[str]) -> bool:
    return len({name[0] for name in names}) < len(names)


def is_in_order(names: Sequence[str], order: Sequence[str]) -> bool:
    return [name for name in names if name in order] == [name for name in order if name in names]


def has_tiny_entries(p: Array) -> bool:
    return bool(((p > 0) & (p < TINY)).any())


def _own(table: Table, evidence: dict[str, int]) -> list[str]:
    return [name for name in evidence if name in table.variables]


_OF_THE_TABLE = [
    Feature(
        "the table has variables behind the bar",
        lambda self: self.cond_vars,
        "The variables behind the bar have axes too, and theirs come first: .variables lists them all, "
        "in order.",
    ),
    Feature(
        "the table has a fixed value",
        lambda self: self.gen_vals or self.cond_vals,
        "A fixed value, such as R=1, is in the description but has no axis. .variables names only the axes.",
    ),
    Feature("a variable has three or more values", lambda self: max(self.p.shape, default=0) > 2, NOT_BINARY),
    Feature("the table has three or more axes", lambda self: self.p.ndim > 2),
    Feature("the table's axes differ in size", lambda self: len(set(self.p.shape)) > 1),
    Feature(
        "the table's names are not in sorted order",
        lambda self: not is_in_order(self.variables, sorted(self.variables)),
    ),
    Feature("a name has several letters", lambda self: any(name[1:] for name in self.variables), WHOLE_NAMES),
    Feature(
        "one name is part of another, or differs only in case",
        lambda self: are_alike(self.variables),
        WHOLE_NAMES,
    ),
    Feature(
        "the table does not sum to 1",
        lambda self: not np.isclose(self.p.sum(), 1),
        "A table need not sum to 1, and nor need the result. Only `condition` rescales.",
    ),
    Feature(
        "two entries of the table are equal",
        lambda self: np.unique(self.p).size < self.p.size,
        "Entries may be equal, and then each of them counts.",
    ),
    Feature("the table holds a 0", lambda self: not self.p.all()),
    Feature(
        "a variable has only one value",
        lambda self: 1 in self.p.shape,
        "A variable with only one value still has its axis, of length 1.",
        unusual=True,
    ),
    Feature("the table has tiny entries", lambda self: has_tiny_entries(self.p), UNLIKELY, unusual=True),
]

MARGINALIZE = [
    Feature(
        "no name is given", lambda names: not names, "With no names, nothing is summed out.", unusual=True
    ),
    Feature(
        "several names are given",
        lambda names: len(names) > 1,
        "One name is summed out correctly, but several are not. "
        "Watch the array and its names after each one goes.",
    ),
    Feature(
        "every variable is summed out", lambda self, names: len(names) == self.p.ndim, NO_AXES, unusual=True
    ),
    Feature(
        "the names are not in the order of the axes",
        lambda self, names: not is_in_order(names, self.variables),
    ),
    Feature("two or more axes remain", lambda self, names: self.p.ndim - len(names) > 1),
    Feature(
        "a summed axis comes before one that stays",
        lambda self, names: set(names) != set(self.variables[self.p.ndim - len(names) :]),
    ),
    *_OF_THE_TABLE,
]

SELECT = [
    NO_EVIDENCE,
    ZERO_EVIDENCE,
    HIGH_EVIDENCE,
    Feature(
        "several of the table's variables are observed",
        lambda self, evidence: len(_own(self, evidence)) > 1,
        "One observation is handled, but several together are not. Watch what happens with the second.",
    ),
    Feature(
        "the evidence names a variable that is no axis of the table",
        lambda self, evidence: len(_own(self, evidence)) < len(evidence),
        "Evidence on a variable that is no axis of the table is to be ignored.",
    ),
    Feature(
        "a variable behind the bar is observed",
        lambda self, evidence: set(evidence) & set(self.cond_vars),
        "Evidence can fix a variable behind the bar too.",
    ),
    Feature(
        "every variable is observed",
        lambda self, evidence: len(_own(self, evidence)) == self.p.ndim,
        NO_AXES,
        unusual=True,
    ),
    Feature(
        "the evidence is not in the order of the axes",
        lambda self, evidence: not is_in_order(list(evidence), self.variables),
        "The result depends on the order of the evidence. Match each value to its axis by name.",
    ),
    Feature("two or more axes remain", lambda self, evidence: self.p.ndim - len(_own(self, evidence)) > 1),
    Feature(
        "an observed axis comes after one that stays",
        lambda self, evidence: set(_own(self, evidence)) != set(self.variables[: len(_own(self, evidence))]),
    ),
    *_OF_THE_TABLE,
]

CONDITION = [
    Feature(
        "the evidence is impossible", lambda answer: isinstance(answer, Raised), IMPOSSIBLE, unusual=True
    ),
    *SELECT,
]


def _names(tables: Sequence[Table]) -> list[str]:
    return list(dict.fromkeys(name for table in tables for name in table.variables))


def _are_equal(first: Table, second: Table) -> bool:
    return first.variables == second.variables and np.array_equal(first.p, second.p)


MULTIPLY = [
    Feature(
        "there is only one table",
        lambda tables: len(tables) == 1,
        "There may be just one table, which is its own product.",
        unusual=True,
    ),
    Feature(
        "there are three or more tables",
        lambda tables: len(tables) > 2,
        "Two tables are multiplied correctly, but more are not. Watch what happens with the third.",
    ),
    Feature("tables share a variable", lambda tables: len(_names(tables)) < sum(t.p.ndim for t in tables)),
    Feature(
        "a table's variables are in another order than they first appear in",
        lambda tables: any(not is_in_order(t.variables, _names(tables)) for t in tables),
        "It goes wrong when tables hold their variables in different orders. "
        "Axes have to be matched by name.",
    ),
    Feature(
        "a table's names are not in sorted order",
        lambda tables: any(not is_in_order(t.variables, sorted(t.variables)) for t in tables),
    ),
    Feature(
        "a table has variables behind the bar",
        lambda tables: any(table.cond_vars for table in tables),
        "The variables behind the bar have axes too, and theirs come first: .variables lists them all, "
        "in order.",
    ),
    Feature("a table has three or more axes", lambda tables: any(table.p.ndim > 2 for table in tables)),
    Feature(
        "a variable has three or more values",
        lambda tables: any(max(t.p.shape, default=0) > 2 for t in tables),
        NOT_BINARY,
    ),
    Feature(
        "two of the tables are equal",
        lambda tables: any(_are_equal(*pair) for pair in combinations(tables, 2)),
        "A table that is given twice is two factors of the product.",
    ),
    Feature(
        "two tables are over the same variables",
        lambda tables: len({frozenset(table.variables) for table in tables}) < len(tables),
    ),
    Feature(
        "two names begin with the same letter", lambda tables: share_an_initial(_names(tables)), WHOLE_NAMES
    ),
    Feature(
        "one name is part of another, or differs only in case",
        lambda tables: are_alike(_names(tables)),
        WHOLE_NAMES,
    ),
    Feature("a table has a fixed value", lambda tables: any(t.gen_vals or t.cond_vals for t in tables)),
    Feature(
        "a table has no axes",
        lambda tables: any(not table.variables for table in tables),
        NO_AXES + " It is still a factor.",
        unusual=True,
    ),
    Feature(
        "a variable has only one value",
        lambda tables: any(1 in table.p.shape for table in tables),
        unusual=True,
    ),
    Feature(
        "a table has tiny entries",
        lambda tables: any(has_tiny_entries(t.p) for t in tables),
        UNLIKELY,
        unusual=True,
    ),
]
