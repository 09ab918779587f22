"""Judging the designs of part 6 exactly, with no sampling."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.expect.networks import Design
from bayeslab.table import Array
from bayeslab_staff.statistics.laws import Model
from gradekit.model.expectations import Mismatch

SWEEPS = 100


class _Rescaled(Model):
    """With the largest weight scaled to 1, since a design's evidence may be too unlikely for a float."""

    @cached_property
    def weights(self) -> Array:
        with np.errstate(divide="ignore"):
            logs = np.log(list(self.factors.values())).sum(axis=0)
        return np.asarray(np.exp(logs - np.nan_to_num(logs.max())))


@dataclass(frozen=True)
class Contrast(Design):
    """A design whose P(evidence) and Gibbs error lie in these ranges."""

    evidence_range: tuple[float, float]
    error_range: tuple[float, float]

    def compare(self, value: Any) -> None:
        net, query, evidence = self.parts(value)
        model = _Rescaled(net, evidence)
        if not model.weights.any():
            raise Mismatch("the evidence is impossible, so there is nothing for either sampler to estimate")
        _require("P(evidence)", float(Model(net, evidence).weights.sum()), *self.evidence_range)
        _require(f"the Gibbs error over {SWEEPS} sweeps", model.gibbs_error(query, SWEEPS), *self.error_range)


def _require(what: str, value: float, low: float, high: float) -> None:
    if not low * (1 - 1e-4) <= value <= high * (1 + 1e-4):
        wanted = f"at least {low:g}" if value < low else f"at most {high:g}"
        raise Mismatch(f"{what} is {value:.4g}, and it has to be {wanted}", signature=what)
