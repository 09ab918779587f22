"""Part 6: networks that defeat one sampler. They are judged exactly, with no sampling."""

from bayeslab.expect.networks import Design
from bayeslab_staff.networks import Networks
from bayeslab_staff.statistics.designs import Contrast
from gradekit import Task
from gradekit.authoring.tasks import Cases

hard_for_rejection = Task("hard_for_rejection", part=6)
hard_for_gibbs = Task("hard_for_gibbs", part=6)

TASKS = [hard_for_rejection, hard_for_gibbs]


RARE_BUT_MIXING = {"evidence_range": (0, 0.001), "error_range": (0, 0.02)}
LIKELY_BUT_STUCK = {"evidence_range": (0.05, 1), "error_range": (0.1, 1)}


# Judging a design takes its joint. That is an answer, so the kit checks only its form and bounds.
@hard_for_rejection.public()
def rejection_design_is_well_formed(networks: Networks) -> Cases:
    """The design is a network, a query and evidence that fit together"""
    yield hard_for_rejection(), Design(**RARE_BUT_MIXING)


@hard_for_rejection.public(weight=7, in_kit=False)
def rejection_fails(networks: Networks) -> Cases:
    """Rejection keeps almost nothing, and Gibbs does well"""
    yield hard_for_rejection(), Contrast(**RARE_BUT_MIXING)


@hard_for_gibbs.public()
def gibbs_design_is_well_formed(networks: Networks) -> Cases:
    """The design is a network, a query and evidence that fit together"""
    yield hard_for_gibbs(), Design(**LIKELY_BUT_STUCK)


@hard_for_gibbs.public(weight=7, in_kit=False)
def gibbs_fails(networks: Networks) -> Cases:
    """Gibbs is far off, and rejection keeps plenty"""
    yield hard_for_gibbs(), Contrast(**LIKELY_BUT_STUCK)
