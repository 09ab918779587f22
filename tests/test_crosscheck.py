"""The reference against other libraries' answers on public networks, which are kept outside the project."""

import json
from pathlib import Path

import numpy as np
import pytest

from bayeslab import BayesNet, Table, describe
from bayeslab_staff.reference import reference
from sample_networks import in_order

pytestmark = pytest.mark.crosscheck

SHARED = Path(__file__).parents[2] / "shared"
ANSWERS = sorted((SHARED / "answers").glob("*.json"))


def test_the_answers_are_there():
    assert ANSWERS, f"make crosscheck needs the folder {SHARED}"


@pytest.mark.parametrize("path", ANSWERS, ids=lambda path: path.stem)
def test_outside_answers(path):
    answers = json.loads(path.read_text("utf-8"))
    variables = json.loads((SHARED / "networks" / path.name).read_text("utf-8"))["variables"]
    net = BayesNet(Table(describe([v["name"]], v["parents"]), v["p"]) for v in variables)
    assert answers["posteriors"] and answers["blankets"] and answers["separations"]
    for case in answers["posteriors"]:
        table = reference.exact_inference(net, case["query"], case["evidence"])
        np.testing.assert_allclose(in_order(table, case["query"]), case["p"], rtol=0, atol=1e-9)
    for name, blanket in answers["blankets"].items():
        assert reference.markov_blanket(net, name) == set(blanket)
    for case in answers["separations"]:
        assert reference.d_separated(net, case["x"], case["y"], case["given"]) == case["separated"]
