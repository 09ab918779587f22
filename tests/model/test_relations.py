"""What is said of a wrong result is true of it."""

import numpy as np
import pytest

from gradekit.model.relations import relations
from gradekit.model.show import literal

GRID = np.arange(6.0).reshape(2, 3)


def said(returned, expected):
    return [relation.text for relation in relations(returned, expected)]


@pytest.mark.parametrize(
    ("returned", "expected", "first"),
    [
        (GRID.T, GRID, "transposed"),
        (GRID.ravel(), GRID, "array of another shape"),
        ([2.0, 6.0], [0.25, 0.75], "not normalised"),
        ([0.25, 0.75], [0.1, 0.3], "rescaled to sum to 1"),
        ({"a": 4, "b": 6}, {"a": 2, "b": 3}, "times 2"),
        ([3, 4, 7], [2, 3, 6], "plus 1"),
        ([0.33, 0.67], [1 / 3, 2 / 3], "rounded"),
        ([1e-9, 1 - 1e-9], [0.0, 1.0], "tiny number where 0 is right"),
        (np.log([0.2, 0.8]), np.array([0.2, 0.8]), "logarithm"),
        ([0.5, float("nan")], [0.5, 0.5], "NaN"),
        ({1, 2}, {1, 2, 3}, "one member short"),
        ({1, 2, 3, 4}, {1, 2}, "too many members"),
        ({"a": 1}, {"a": 1, "b": 2}, "one key short"),
        ("cba", "abc", "backwards"),
        (["b", "c", "a"], ["a", "b", "c"], "in another order"),
        ([1, 2], [1, 2, 3], "without its last item"),
        (True, False, "True where False is right"),
        ("3", 3, "another type"),
    ],
)
def test_the_most_telling_relation_comes_first(returned, expected, first):
    assert first in said(returned, expected)[0]


def test_unrelated_numbers_have_no_relation():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = rng.integers(2, 4, rng.integers(1, 4))
        assert said(rng.random(shape), rng.random(shape)) == []


@pytest.mark.parametrize(
    ("returned", "expected"),
    [({1, 4}, {1, 2}), ([1e-12, 0.25], [0.0, 0.5]), (float("nan"), 0.5), (GRID, GRID.T + 9)],
)
def test_a_near_miss_is_not_taken_for_a_relation(returned, expected):
    assert set(said(returned, expected)) <= {"the result holds NaN", "the result has another shape"}


@pytest.mark.parametrize(
    "value",
    [
        [0.1 + 0.2, 1e-30, -0.0, float("inf"), 2**80, 1j, b"\x00", None, True],
        {'a\n"': ("é\ud800",), (1, 2): frozenset({1}), 3: set()},
        [0] * 2000 + [9],
        [[]] * 30,
    ],
)
def test_a_literal_gives_the_very_value(value):
    assert repr(eval(literal(value))) == repr(value) and len(literal(value)) < 200


@pytest.mark.parametrize(
    "array", [GRID / 7, np.zeros((0, 2)), np.array([1, 2], np.uint8), np.array([np.nan])]
)
def test_a_literal_array_keeps_its_shape_and_dtype(array):
    np.testing.assert_array_equal(eval(literal(array), {"np": np}), array, strict=True)
