"""What students are given: Table and BayesNet."""

import doctest

import numpy as np
import pytest

from bayeslab import BayesNet, Table, examples, mixing, network, table

COIN = [0.5, 0.5]
COPY = [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("description", "variables", "gen_vals", "cond_vals"),
    [
        ("S R", ("S", "R"), {}, {}),
        ("A | B E", ("B", "E", "A"), {}, {}),
        ("B A=1", ("B",), {"A": 1}, {}),
        ("B | A=1 E=1", ("B",), {}, {"A": 1, "E": 1}),
        ("R=1", (), {"R": 1}, {}),
        ("", (), {}, {}),
    ],
)
def test_descriptions(description, variables, gen_vals, cond_vals):
    made = Table(description, np.ones([2] * len(variables), dtype=int))
    assert (made.variables, made.gen_vals, made.cond_vals) == (variables, gen_vals, cond_vals)
    assert made.description == description
    assert made.p.dtype == np.float64


def test_a_function_gets_the_conditioning_values_first():
    assert Table("A | B", lambda b, a: 10 * b + a, shape=(2, 3)).p.tolist() == [[0, 1, 2], [10, 11, 12]]


@pytest.mark.parametrize(
    ("description", "data", "message"),
    [
        ("A, B", COPY, "cannot read 'A,'"),
        ("A | B | C", COPY, "at most one bar"),
        ("A=x", 1, "cannot read 'A=x'"),
        ("A | A", COPY, "A appears twice"),
        ("A B", COIN, "names 2 axes"),
        ("A", lambda a: 0.5, "needs a shape"),
    ],
)
def test_a_bad_table_says_why(description, data, message):
    with pytest.raises(ValueError, match=message):
        Table(description, data)


def test_a_table_prints_in_a_terminal_and_as_escaped_html():
    assert repr(Table("A", [0.25, 0.75])) == "A  P(A)\n0  0.25\n1  0.75"
    assert "<th>&lt;b&gt;</th>" in Table("<b>", COIN)._repr_html_()


def test_a_network_sorts_its_tables():
    net = BayesNet([Table("C | B A", np.full((2, 2, 4), 0.25)), Table("B | A", COPY), Table("A", COIN)])
    assert net.variables == ("A", "B", "C")
    assert (net.parents["C"], net.children["A"], net.size["C"]) == (("B", "A"), ("B", "C"), 4)


def test_a_cpt_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        examples.alarm.cpt["B"][0] = 1


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([("A | B", COPY), ("B | A", COPY)], "cycle: . -> . -> ."),
        ([("A | B", COPY)], "table of B.* is missing"),
        ([("A", COIN), ("A", COIN)], "A has two tables"),
        ([("A", [0.2, 0.3, 0.5]), ("B | A", COPY)], "size mismatch: A has 3 values"),
        ([("A", [1.5, -0.5])], "A has a negative entry"),
        ([("A", COIN), ("B | A", [COIN, [0.5, 0.50001]])], "row A=1 in the table of B sums to 1.00001"),
        ([("A", [np.nan, 1])], "A sums to nan"),
        ([("A B", COPY)], "not a local conditional"),
    ],
)
def test_a_bad_network_says_why(tables, message):
    with pytest.raises(ValueError, match=message):
        BayesNet([Table(*parts) for parts in tables])


@pytest.mark.parametrize("module", [table, network, mixing])
def test_docstring_examples(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed
