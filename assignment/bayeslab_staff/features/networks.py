"""Features of the cases of parts 2 to 4."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from bayeslab import BayesNet
from bayeslab_staff.features.tables import (
    BY_NAME,
    HIGH_EVIDENCE,
    IMPOSSIBLE,
    NO_EVIDENCE,
    NOT_BINARY,
    SEVERAL_OBSERVED,
    TINY,
    UNLIKELY,
    WHOLE_NAMES,
    ZERO_EVIDENCE,
    are_alike,
    has_tiny_entries,
    is_in_order,
    share_an_initial,
)
from bayeslab_staff.statistics.laws import Model
from gradekit.authoring.features import Feature

_PARENTS_ORDER = (
    "A table's axes follow net.parents[name], in just that order, and then comes the variable's own."
)


def _chance(net: BayesNet, evidence: dict[str, int]) -> float:
    return float(Model(net, evidence).weights.sum())


def _has_equal_tables(net: BayesNet) -> bool:
    return any(np.array_equal(*pair) for pair in combinations(net.cpt.values(), 2))


NAMES = [
    Feature("a name has several letters", lambda net: any(name[1:] for name in net.variables), WHOLE_NAMES),
    Feature("two names begin with the same letter", lambda net: share_an_initial(net.variables), WHOLE_NAMES),
    Feature(
        "one name is part of another, or differs only in case",
        lambda net: are_alike(net.variables),
        WHOLE_NAMES,
    ),
]

NETWORK = [
    Feature("a variable has three or more values", lambda net: max(net.size.values()) > 2, NOT_BINARY),
    Feature("a variable is not binary", lambda net: set(net.size.values()) != {2}, NOT_BINARY),
    Feature(
        "a variable has four or more values",
        lambda net: max(net.size.values()) > 3,
        "Up to three values are handled. A variable may have any number.",
    ),
    Feature(
        "a variable has a parent",
        lambda net: any(net.parents.values()),
        "Variables without parents are handled, so look at what your code does with a parent.",
    ),
    Feature(
        "a variable has several parents",
        lambda net: any(parents[1:] for parents in net.parents.values()),
        "It is right with one parent, and wrong with several. Follow such a variable through your code.",
    ),
    Feature(
        "a variable has three or more parents",
        lambda net: any(parents[2:] for parents in net.parents.values()),
    ),
    Feature(
        "a variable's parents are not in sorted order",
        lambda net: any(not is_in_order(parents, sorted(parents)) for parents in net.parents.values()),
        _PARENTS_ORDER,
    ),
    Feature(
        "a variable's parents are not in the order of net.variables",
        lambda net: any(not is_in_order(parents, net.variables) for parents in net.parents.values()),
        _PARENTS_ORDER,
    ),
    Feature(
        "a child's name sorts before its parent's",
        lambda net: any(name < parent for name in net.variables for parent in net.parents[name]),
        "It depends on how the names sort. Only net.variables puts parents before their children.",
    ),
    Feature(
        "net.variables is not in sorted order",
        lambda net: not is_in_order(net.variables, sorted(net.variables)),
    ),
    Feature("a variable has several children", lambda net: any(each[1:] for each in net.children.values())),
    Feature(
        "a variable has no arrows",
        lambda net: any(not net.parents[name] and not net.children[name] for name in net.variables),
        "A variable without parents or children is still part of the network.",
    ),
    Feature(
        "a table holds a 0",
        lambda net: not all(p.all() for p in net.cpt.values()),
        "It goes wrong with a probability of 0. Such a value is impossible, "
        "and yet keeps its place among the values.",
    ),
    Feature("two variables have equal tables", _has_equal_tables),
    Feature("there is only one variable", lambda net: len(net.variables) == 1),
    Feature("a variable has only one value", lambda net: 1 in net.size.values(), unusual=True),
    Feature("a variable has more than ten values", lambda net: max(net.size.values()) > 10, unusual=True),
    Feature(
        "a table has tiny entries",
        lambda net: any(map(has_tiny_entries, net.cpt.values())),
        UNLIKELY,
        unusual=True,
    ),
]

JOINT_PROBABILITY = [
    Feature(
        "the right answer is 0",
        lambda answer: answer == 0,
        "An entry of 0 is a factor like any other, and makes the product exactly 0.",
    ),
    Feature("the right answer is tiny", lambda answer: 0 < answer < TINY, UNLIKELY),
    Feature(
        "the assignment is not in the order of net.variables",
        lambda net, assignment: list(assignment) != list(net.variables),
        "The result depends on the order of the assignment's keys. Look each value up by its name.",
    ),
    Feature("the assignment holds a 0", lambda assignment: 0 in assignment.values()),
    Feature(
        "the assignment holds a value of 2 or more",
        lambda assignment: max(assignment.values()) > 1,
        NOT_BINARY,
    ),
    *NETWORK,
]

QUESTION = [
    Feature(
        "the evidence is impossible",
        lambda net, evidence: not _chance(net, evidence),
        IMPOSSIBLE,
        unusual=True,
    ),
    Feature(
        "the evidence is very unlikely",
        lambda net, evidence: 0 < _chance(net, evidence) < TINY,
        UNLIKELY,
        unusual=True,
    ),
    NO_EVIDENCE,
    Feature(
        "something is observed",
        lambda evidence: evidence,
        "Without evidence the result is right, so look at how the evidence is applied.",
    ),
    ZERO_EVIDENCE,
    SEVERAL_OBSERVED,
    HIGH_EVIDENCE,
    Feature(
        "an observed variable has a parent",
        lambda net, evidence: any(net.parents[name] for name in evidence),
        "An observation tells about its causes too, through the observed variable's own table.",
    ),
    Feature(
        "a variable without parents is observed",
        lambda net, evidence: any(not net.parents[name] for name in evidence),
    ),
    Feature(
        "the evidence is not in the order of net.variables",
        lambda net, evidence: not is_in_order(list(evidence), net.variables),
        "The result depends on the order of the evidence. Match each value to its variable by name.",
    ),
    Feature(
        "the query holds several names",
        lambda query: len(query) > 1,
        "With several names, the result is their joint table: one axis for each, "
        "and one entry for each combination.",
    ),
    Feature(
        "the query is not in the order of net.variables",
        lambda net, query: not is_in_order(query, net.variables),
        BY_NAME,
    ),
    Feature("the query is not in sorted order", lambda query: list(query) != sorted(query), BY_NAME),
    Feature(
        "the query is a tuple", lambda query: isinstance(query, tuple), "The query may be a list or a tuple."
    ),
    Feature(
        "a queried variable has three or more values",
        lambda net, query: any(net.size[name] > 2 for name in query),
        NOT_BINARY,
    ),
    Feature(
        "a variable is neither queried nor observed",
        lambda net, query, evidence: len(query) + len(evidence) < len(net.variables),
        "It goes wrong with the variables that are neither queried nor observed. "
        "Each takes all of its values.",
    ),
    Feature(
        "every variable is queried or observed",
        lambda net, query, evidence: len(query) + len(evidence) == len(net.variables),
    ),
    *NETWORK,
]

TRACKING = [
    Feature(
        "steps is 1",
        lambda steps: steps == 1,
        "With one step there are only H1, which has no parent, and E1.",
    ),
    Feature("steps is 2 or more", lambda steps: steps > 1),
    Feature("steps is 3 or more", lambda steps: steps > 2),
    Feature(
        "steps is 10 or more",
        lambda steps: steps > 9,
        "It goes wrong once names have two digits, as H10 has. Take the step from a number, "
        "and not from a name.",
    ),
]

DRAWS = [
    Feature("num_samples is 1", lambda num_samples: num_samples == 1),
    Feature("num_samples is above 1", lambda num_samples: num_samples > 1),
    Feature("num_samples is above 1,000", lambda num_samples: num_samples > 1000),
]


def _rejects_some(program: Callable[[], Any], evidence: Callable[[Any], bool], num_samples: int) -> bool:
    return not all(evidence(program()) for _ in range(num_samples))


REJECTION_SAMPLING = [
    Feature(
        "no sample is kept",
        lambda answer: not answer,
        "If nothing is kept, the result is exactly {}.",
        unusual=True,
    ),
    Feature("some sample is rejected", _rejects_some),
    Feature("the query takes several values", lambda answer: len(answer) > 1),
    Feature(
        "a value of the query is 0, False, None or empty",
        lambda answer: not all(answer),
        "A value that Python takes for false is an outcome like any other.",
    ),
    Feature(
        "a value of the query is not an integer",
        lambda answer: any(type(value) is not int for value in answer),
        "A value of the query may be anything hashable. Use it as a key, just as it is.",
    ),
    Feature(
        "a value of the query is None",
        lambda answer: None in answer,
        "None is an outcome like any other, so it cannot also mark a rejected sample.",
    ),
    Feature("a value of the query is a tuple", lambda answer: any(type(value) is tuple for value in answer)),
    Feature(
        "the query's values are of different types",
        lambda answer: len(set(map(type, answer))) > 1,
        unusual=True,
    ),
    *DRAWS,
]


def _co_parents(net: BayesNet, name: str) -> set[str]:
    return {parent for child in net.children[name] for parent in net.parents[child]} - {name}


def _is_doubly_related(net: BayesNet, name: str) -> bool:
    others = [parent for child in net.children[name] for parent in net.parents[child] if parent != name]
    related = [*net.parents[name], *net.children[name], *others]
    return len(set(related)) < len(related)


BLANKET = [
    Feature(
        "the variable has no children",
        lambda net, name: not net.children[name],
        "A variable may have no children.",
    ),
    Feature(
        "the variable has no parents",
        lambda net, name: not net.parents[name],
        "A variable may have no parents.",
    ),
    Feature(
        "another variable is related to it in two ways, such as both child and co-parent",
        _is_doubly_related,
        "One variable can be related to another in two ways. It is then in the blanket once, "
        "as are the parents "
        "of every child.",
    ),
    Feature("the variable has a child", lambda net, name: net.children[name]),
    Feature("the variable has a parent", lambda net, name: net.parents[name]),
    Feature(
        "the variable has several children",
        lambda net, name: net.children[name][1:],
        "One child is handled, but several are not. Every child counts, each in the same way.",
    ),
    Feature("the variable has several parents", lambda net, name: net.parents[name][1:]),
    Feature(
        "a child of the variable has another parent",
        _co_parents,
        "It goes wrong with the children's other parents. They pick the row of a child's table, "
        "so each one counts.",
    ),
    Feature(
        "a child of the variable has three or more parents",
        lambda net, name: any(net.parents[c][2:] for c in net.children[name]),
    ),
    Feature(
        "the variable has a sibling", lambda net, name: any(net.children[p][1:] for p in net.parents[name])
    ),
    Feature(
        "the variable has a grandchild", lambda net, name: any(net.children[c] for c in net.children[name])
    ),
    Feature(
        "the variable has a grandparent", lambda net, name: any(net.parents[p] for p in net.parents[name])
    ),
    Feature(
        "the variable has no arrows",
        lambda net, name: not net.parents[name] and not net.children[name],
        unusual=True,
    ),
    *NAMES,
]

CONDITIONAL = [
    Feature(
        "assignment holds name",
        lambda name, assignment: name in assignment,
        "The value that `assignment` holds for the variable itself must play no part. "
        "Each candidate takes its place.",
    ),
    Feature(
        "assignment lacks name",
        lambda name, assignment: name not in assignment,
        "`assignment` may lack the variable itself, whose current value plays no part.",
    ),
    Feature(
        "assignment lacks a variable outside the blanket",
        lambda net, name, assignment: len({name, *assignment}) < len(net.variables),
        "`assignment` may hold the blanket alone. "
        "Only the variable's own table and its children's are needed.",
    ),
    Feature("the variable has three or more values", lambda net, name: net.size[name] > 2, NOT_BINARY),
    Feature(
        "a value of the variable is impossible",
        lambda answer: not answer.all(),
        "An impossible value has a weight of exactly 0.",
    ),
    Feature(
        "the variable is not the first parent of each of its children",
        lambda net, name: any(net.parents[child][0] != name for child in net.children[name]),
        "The variable's axis in a child's table is wherever it stands in net.parents[child].",
    ),
    Feature(
        "the variable is not the last parent of each of its children",
        lambda net, name: any(net.parents[child][-1] != name for child in net.children[name]),
        "The variable's axis in a child's table is wherever it stands in net.parents[child].",
    ),
    *BLANKET,
    *NETWORK,
]

SWEEP = [
    Feature(
        "free is empty",
        lambda free: not free,
        "`free` may be empty, and then nothing is resampled.",
        unusual=True,
    ),
    Feature("free holds several names", lambda free: len(free) > 1),
    Feature("free is a tuple", lambda free: isinstance(free, tuple), "`free` may be a list or a tuple."),
    Feature("a variable is not in free", lambda net, free: len(free) < len(net.variables)),
    Feature(
        "free is not in the order of net.variables", lambda net, free: not is_in_order(free, net.variables)
    ),
    Feature(
        "a free variable has three or more values",
        lambda net, free: any(net.size[name] > 2 for name in free),
        NOT_BINARY,
    ),
    *NETWORK,
]

CHAIN = [
    Feature("several variables are unobserved", lambda net, evidence: len(net.variables) - len(evidence) > 1),
    Feature("the run is short, of at most 20 sweeps", lambda num_iterations: num_iterations <= 20),
    Feature("the run is long, of over 1,000 sweeps", lambda num_iterations: num_iterations > 1000),
    *QUESTION,
    *NAMES,
]
