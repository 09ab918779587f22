import numpy as np
import pytest

from gradekit import Close, Equal, Mismatch, Raises, SameSet
from gradekit.model.calls import Raised
from gradekit.model.comparisons import SameAnswer
from gradekit.model.expectations import Expectation

NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("expectation", "right", "wrong"),
    [
        (Close(100), [100.00001, 100], [100.001, True, "100", None, [100], NAN, 10**400]),
        (Close(100, atol=1e-9), [100 + 1e-10], [100.00001]),
        (Close(100, rtol=0.1), [109], [111]),
        (Close(100, atol=1, rtol=0.1), [110.9], [111.1]),
        (Close(0.0), [1.2e-16], [1e-9]),
        (Close(0.0, rtol=1e-6), [0], [1e-30]),
        (SameSet([[1], []]), [[(), (1,)]], [[[1]], [{"a": [1]}, []]]),
        (SameSet([2, 2, 3]), [(2, 3, 2)], [[2, 3]]),
        (SameSet([2, 3], counted=True), [{2, 3}], [[2, 2, 3]]),
        (Close(1e-30), [1.0000001e-30], [0.0]),
        (Close([1, 0]), [(1, 1e-17), np.array([1.0, 0.0])], [[1], [1, 0, 0], 1, [1, None], np.ones((2, 2))]),
        (
            Close([(1, [2.0]), (3, [])]),
            [[[1, (2.0000001,)], [3, ()]]],
            [[(1, [2.1]), (3, [])], [(1, 2), (3, [])]],
        ),
        (Close(np.eye(2)), [[[1, 0], [0, 1]], np.eye(2)], [np.ones(2), np.eye(2).ravel(), np.eye(3)]),
        (Close({"a": ("x", 0.3)}), [{"a": ["x", 0.1 + 0.2]}], [{"a": ("y", 0.3)}, {"b": ("x", 0.3)}, {}]),
        (
            Close([INF, NAN, 1]),
            [[INF, NAN, 1]],
            [[1e308, NAN, 1], [INF, 0, 1], [INF, NAN, 2], [-INF, NAN, 1]],
        ),
        (Close(1 + 2j), [1 + 2.0000001j], [1, 1 - 2j]),
        (Equal(np.arange(3)), [np.arange(3)], [np.arange(4), np.zeros(3), [0, 1, 2]]),
        (Equal([(1, "a")]), [[(1, "a")]], [[[1, "a"]], ((1, "a"),), [(1, np.zeros(2))]]),
        (Equal(0), [0], [False, 0.0]),
        (SameAnswer(10**20), [10**20], [10**20 + 1]),
        (SameAnswer(3), [3.0, 2.9999999999999996], [3.0000001, "3"]),
        (SameAnswer(0.0), [0, 1e-16], [1e-9, False]),
        (SameAnswer([0.3]), [[0.1 + 0.2], np.array([0.3])], [(0.3,)]),
        (SameAnswer(True), [True], [1]),
        (SameAnswer({1, 2}), [frozenset({1, 2})], [[1, 2], {1}]),
        (SameSet([(1, 2), (3, 4)]), [{(3, 4), (1, 2)}, [(3, 4), (1, 2)]], [[[2, 1], [3, 4]], [(1, 2)], None]),
        (SameSet({1, 2}), [np.array([2, 1])], [np.eye(2), "12"]),
    ],
)
def test_what_passes_and_what_does_not(expectation, right, wrong):
    expectation.verify(right)
    for value in wrong:
        with pytest.raises(Mismatch):
            expectation.verify([value])


def test_every_repeat_is_compared():
    with pytest.raises(Mismatch) as caught:
        Equal(1).verify([1, 1, 2])
    assert "call 3" in caught.value.reason
    with pytest.raises(Mismatch):
        Raises(KeyError).verify([Raised("KeyError", ""), 5])


def test_the_place_of_a_difference_in_a_long_result_is_named():
    with pytest.raises(Mismatch) as caught:
        Close([list(range(50))]).compare([[*range(49), 0]])
    assert "[0][49]: expected 49 and returned 0" in caught.value.reason


@pytest.mark.parametrize("verdict", [False, np.False_, "too small", Mismatch("too small")])
def test_a_failure_that_is_returned_and_not_raised_still_fails(verdict):
    class Own(Expectation):
        def compare(self, value):
            return value == 1 or verdict

    Own().verify([1])
    with pytest.raises(Mismatch):
        Own().verify([2])
