"""Kinds of wrong answer. A case stores a digest of each such answer, and so can tell when it is given one."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gradekit.model.expectations import RELATIVE_TOLERANCE, Relation, digest

Rivals = Mapping[str, Sequence[float]]  # by kind

_KINDS = {
    "prior": Relation(
        "the result is the prior: what is right when nothing is observed",
        "In these cases, what was observed has no effect on the result.",
    ),
    "own row": Relation(
        "the result is the prior: the variable's own row, given its parents",
        "In these cases the children make no difference to the result. Each child's table mentions the "
        "variable, and has to be looked up with each candidate value in place.",
    ),
    "less evidence": Relation(
        "the result is what is right for only a part of the evidence",
        "Some of what was observed has no effect on the result. Every observation has to count.",
    ),
    "marginals": Relation(
        "the result is the product of each queried variable's own answer",
        "The queried variables are treated as independent, which they need not be. "
        "The answer is their joint table.",
    ),
    "not summed": Relation(
        "the result is what is right if some hidden variables are held at one value",
        "A variable that is neither queried nor observed has to be summed over all of its values.",
    ),
    "left out": Relation(
        "the result is what comes of leaving some of the tables out of the product",
        "A factor is missing from the product. Find which, in the case above. Is it skipped, overwritten, or "
        "merged with another?",
    ),
    "twice": Relation(
        "the result is what comes of counting some of the tables more than once",
        "A factor is in the product more than once. Each table belongs there exactly once.",
    ),
    "misread": Relation(
        "the result is what comes of reading a table with its axes in another order",
        "A table is being read along the wrong axes. Check, for a table with several, "
        "that each value or name "
        "meets the axis that belongs to it.",
    ),
    "other slice": Relation(
        "the result comes from other entries of the table than the evidence picks",
        "The evidence lands on the wrong axis, or with the wrong value. "
        "Match each value to its axis by name, "
        "and remember that axes move when one is dropped.",
    ),
    "other axes": Relation(
        "the result is a sum over other axes than those named",
        "The wrong axis is summed. A variable's axis is its position in .variables, and later axes move when "
        "one is dropped.",
    ),
}


def matching(rivals: Rivals, returned: Any) -> Iterator[Relation]:
    if (seen := digest(returned)) is not None:
        for kind, digests in rivals.items():
            if np.isclose(digests, seen, rtol=RELATIVE_TOLERANCE, atol=0).any():
                yield _KINDS[kind]
