"""Comparing a total with the score that Gradescope gave, which may know of an extension that we do not."""

from dataclasses import dataclass

from gradekit.model.late import LatePolicy, Penalty

_ROUNDING = 0.011  # Gradescope's export may hold two decimals


@dataclass(frozen=True)
class Difference:
    theirs: float
    cause: str
    withheld: bool  # whether our total stays out of the files for upload


def difference(
    theirs: float | None, score: float, penalty: Penalty, total: float, policy: LatePolicy, accepted: bool
) -> Difference | None:
    """`score` is what the checks gave, and `total` is that after the penalty and the staff's points."""
    if theirs is None or abs(total - theirs) < _ROUNDING:
        return None
    automatic = penalty.applied_to(score)
    if abs(automatic - theirs) < _ROUNDING:
        return Difference(theirs, "your adjustment of points", withheld=False)

    percent = 100 * (1 - theirs / score) if score else 0
    days = round(percent / policy.percent_per_day) if policy.percent_per_day else 0
    as_if_late = Penalty(min(max(days, 0) * policy.percent_per_day, policy.max_percent))
    candidates = (as_if_late, Penalty(policy.max_percent)) if policy.percent_per_day else (as_if_late,)
    if theirs == 0:
        cause = "Gradescope's run failed or timed out, or the work was very late there"
    elif any(abs(each.applied_to(score) - theirs) < _ROUNDING for each in candidates):
        cause = "an extension" if theirs > automatic else "a late penalty"
        cause += " on Gradescope that does not apply here"
    else:
        cause = "another seed, other checks or points, or marks given by hand on Gradescope"
    return Difference(theirs, cause, withheld=max(total, automatic) < theirs and not accepted)
