"""Judging the designs of part 6 exactly, with no sampling."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.expect.networks import IMPOSSIBLE, ON_ERROR, ON_EVIDENCE, Design, require
from bayeslab.mixing import SWEEPS
from bayeslab.table import Array
from bayeslab_staff.statistics.laws import Model
from gradekit.model.expectations import Mismatch


class _Rescaled(Model):
    """With the largest weight scaled to 1, since a design's evidence may be too unlikely for a float."""

    @cached_property
    def weights(self) -> Array:
        with np.errstate(divide="ignore"):
            logs = np.log(list(self.factors.values())).sum(axis=0)
        return np.asarray(np.exp(logs - np.nan_to_num(logs.max())))


@dataclass(frozen=True)
class Contrast(Design):
    """A design whose P(evidence) and Gibbs error, worked out in full, lie in their ranges."""

    def compare(self, value: Any) -> None:
        net, query, evidence = self.parts(value)
        model = _Rescaled(net, evidence)
        if not model.weights.any():
            raise Mismatch(IMPOSSIBLE)
        chance = float(Model(net, evidence).weights.sum())
        require("P(evidence)", chance, chance, self.evidence_range, ON_EVIDENCE)
        error = model.gibbs_error(query, SWEEPS)
        require(f"the Gibbs error over {SWEEPS} sweeps", error, error, self.error_range, ON_ERROR)
