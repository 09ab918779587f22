"""The one format that passes between the judge and a worker."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradekit.model.calls import Answer, Call, read_calls, write_calls
from gradekit.model.show import show
from gradekit.model.wire import Decoder, Encoder, Record, TooLarge, to_json
from gradekit.runtime.verdicts import verdict_on

quick = settings(derandomize=True, database=None, deadline=None, max_examples=150)
atoms = (
    st.none()
    | st.booleans()
    | st.integers(-(2**70), 2**70)
    | st.binary(max_size=2)
    | st.complex_numbers(allow_nan=False, allow_infinity=False)
    | st.floats(allow_nan=False)
    | st.text(max_size=3)
)
keys = atoms | st.just("$") | st.tuples(atoms, atoms)
plain = st.recursive(
    atoms | st.frozensets(keys, max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(keys, inner, max_size=3)
    ),
    max_leaves=8,
)


def sent(value):
    return Decoder().decode(to_json(Encoder().encode(value)))


@quick
@given(plain)
def test_plain_data_arrives_unchanged(value):
    assert sent(value) == value and type(sent(value)) is type(value)


def test_numpy_values_arrive_as_plain_ones():
    assert [type(value) for value in sent([np.bool_(1), np.int8(1), np.float32(1)])] == [bool, int, float]
    assert sent(np.arange(6).reshape(2, 3).T).tolist() == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128", "<U3"])
def test_an_array_argument_keeps_its_dtype(dtype):
    array = np.arange(6).reshape(2, 3).astype(dtype)
    (call,) = read_calls(write_calls([Call("f", (array,))]))
    np.testing.assert_array_equal(call.args[0], array, strict=True)


def test_a_value_that_is_too_large_to_send_is_never_referred_to():
    encoder, record = Encoder(share=True), Record("sample", (1,))
    with pytest.raises(TooLarge):
        encoder.encode([record, list(range(100))], max_items=10)
    first, second = Decoder(share=True).decode(to_json(encoder.encode([record, record])))
    assert first is second and first.fields == (1,)


def test_a_worker_cannot_name_a_class_to_build():
    with pytest.raises(ValueError, match="malformed"):
        Decoder().decode('{"$": "class", "name": "builtins:dict", "items": []}')


arrays = st.lists(st.floats(), max_size=4).map(np.array)
names = st.lists(st.sampled_from(["A", "B", "R", "S"]), max_size=2)
parts = st.lists(plain | arrays | names, max_size=4).map(tuple)
records = st.builds(Record, st.sampled_from(["table", "network", "net", "opaque"]), parts)
results = (
    plain
    | arrays
    | records
    | st.tuples(records, plain | names, plain)
    | st.dictionaries(st.text("ABE"), arrays)
)


@settings(quick, max_examples=60)
@given(results)
def test_no_result_makes_the_judge_itself_fail(grader, value):
    value = sent(value)
    assert isinstance(show(value), str)
    for task in grader.plan.tasks:
        for check in task.checks:
            answers = [Answer([value] * case.call.repeat) for case in check.cases[:1]]
            assert len(verdict_on(check, answers).signatures) == 1
