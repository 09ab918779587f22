"""Recognising a known mistake by the results that it gives."""

from collections.abc import Mapping, Sequence
from typing import Any

from gradekit.model.plan import Check, MistakeProfile
from gradekit.runtime.verdicts import has_failed, observed

Signatures = Mapping[str, Sequence[Any]]  # by check number, for each case that was reached

_MOST_UNSTEADY = 3  # cases; a mistake with more could pass for many others


def diagnose(
    checks: Sequence[Check], seen: Signatures, profiles: Sequence[MistakeProfile]
) -> MistakeProfile | None:
    """The mistake that fares on every case as the submission does, unless one with another hint does too."""
    if not _is_telling([signature for check in checks for signature in seen[check.number]]):
        return None
    # In this order, as a profile may be learned only when it is looked at.
    fitting = [p for p in profiles if all(_fits(c, seen[c.number], p) for c in checks) and _is_steady(p)]
    return fitting[0] if len({profile.hint for profile in fitting}) == 1 else None


def _is_telling(signatures: Sequence[Any]) -> bool:
    """Any number of slips crash on every case. The signature of a crash is the exception's name."""
    crashes = [each for each in signatures if isinstance(each, str) and not each.startswith("changed")]
    return any(map(has_failed, signatures)) and len(crashes) < len(signatures)


def _is_steady(profile: MistakeProfile) -> bool:
    return sum(known.count(None) for known in profile.signatures.values()) <= _MOST_UNSTEADY


def _fits(check: Check, seen: Sequence[Any], profile: MistakeProfile) -> bool:
    known = profile.signatures.get(check.number, ())
    if len(seen) != len(known):
        return False
    pairs = [each for each in zip(check.cases, seen, known, strict=False) if each[2] is not None]
    # Two slight faults in a sampler are within noise of each other, but seldom fail the same cases.
    failed = [has_failed(ours) + has_failed(theirs) for _, ours, theirs in pairs]
    return failed.count(2) >= failed.count(1) and all(
        case.expectation.alike(observed(ours), observed(theirs)) for case, ours, theirs in pairs
    )
