"""Facts about a task's failures: which cases fail, and how their results relate to the right ones."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from gradekit.model.expectations import Relation
from gradekit.model.plan import Case, Check
from gradekit.runtime.verdicts import Failure, Verdict

Verdicts = Sequence[tuple[Check, Verdict]]

# The chance that failures which fell at random would fit a split as well, up to which "it fails only where"
# is worth stating; worth a hint if all such cases fail; and worth a hint if only some do. Any other statement
# needs the last.
_WORTH_STATING, _SURE_IF_ALL, _SURE_IF_SOME = 0.2, 0.1, 0.01
# How much less likely a less plain statement has to be, to be preferred.
_TWO_FEATURES, _NOT_ONLY = 200, 1000
_NEARLY_ALL = 0.9
_AS_GOOD = 3  # a split that is at most this much likelier is a rival explanation


@dataclass(frozen=True)
class Pattern:
    text: str
    hint: str = ""
    is_exact: bool = False  # whether it is true of all the failing cases and of no other


@dataclass(frozen=True)
class _Split:
    """The cases that have all of these features, against the rest."""

    features: Sequence[str]
    having: int
    failing: int  # of those
    others: int
    others_failing: int

    @cached_property
    def chance(self) -> float:
        ways = comb(self.having, self.failing) * comb(self.others, self.others_failing)
        return ways / comb(self.having + self.others, self.failing + self.others_failing)

    @property
    def is_exact(self) -> bool:
        return self.failing == self.having and not self.others_failing

    @property
    def is_worth_stating(self) -> bool:
        if self.others_failing:
            return self.chance <= _SURE_IF_SOME
        # A lone failing case has many features, and most of them by coincidence.
        return self.chance <= _WORTH_STATING and (
            self.failing > 1 or (self.is_exact and not self.features[1:])
        )

    def statements(self) -> Iterator[tuple[float, str]]:
        """Each true one, with a cost: the least is the most worth saying."""
        inside, outside = _share(self.failing, self.having), _share(self.others_failing, self.others)
        tally = f"Of the cases tried, it fails {inside} of that kind, and {outside} of the rest."
        where = f"{' and '.join(self.features)}. {tally}"
        cost = self.chance * (_TWO_FEATURES if self.features[1:] else 1)
        if not self.others_failing:
            yield cost, f"It fails only where {where}"
        if self.others_failing == self.others:
            yield cost * _NOT_ONLY, f"It passes only where {where}"
        if self.failing == self.having:
            yield cost * _NOT_ONLY, f"It fails wherever {where}"
        if not self.failing:
            yield cost * _NOT_ONLY, f"It passes wherever {where}"


def _share(part: int, whole: int) -> str:
    return f"all {whole}" if part == whole > 1 else f"{part} of {whole}"


def of_the_cases(verdicts: Verdicts, hints: Mapping[str, str]) -> Pattern | None:
    """The feature, or pair of them, that best separates the failing cases from the passing ones."""
    cases = {(c.number, n) for c, verdict in verdicts for n in range(len(verdict.signatures))}
    failing = {(c.number, each.position) for c, verdict in verdicts for each in verdict.failures} & cases
    having: dict[str, set[tuple[str, int]]] = {feature: set() for feature in hints}
    for check, _ in verdicts:
        for feature, positions in check.features.items():
            having.setdefault(feature, set()).update({(check.number, n) for n in positions} & cases)

    def split(*features: str) -> _Split:
        members = set.intersection(*(having[feature] for feature in features))
        inside = len(members & failing)
        return _Split(features, len(members), inside, len(cases) - len(members), len(failing) - inside)

    singles = [split(feature) for feature in having]
    needed = [each for each in singles if not each.others_failing]
    pairs = [split(*first.features, *second.features) for first, second in combinations(needed, 2)]
    options = [
        (cost, each, text)
        for each in (*singles, *pairs)
        for cost, text in each.statements()
        if each.is_worth_stating
    ]
    if not options:
        return None
    _, best, text = min(options, key=lambda option: option[0])
    return Pattern(text, _hint(best, needed, hints), best.is_exact)


def _hint(best: _Split, needed: Sequence[_Split], hints: Mapping[str, str]) -> str:
    """That of a feature without which no case fails, unless chance or another feature could explain that."""
    if best.others_failing or best.chance > (_SURE_IF_ALL if best.is_exact else _SURE_IF_SOME):
        return ""
    sharpest = min((each for each in needed if each.features[0] in best.features), key=lambda e: e.chance)
    rivals = [each for each in needed if each.chance <= sharpest.chance * _AS_GOOD]
    hint = hints.get(sharpest.features[0], "")
    return hint if all(hints.get(each.features[0], "") in ("", hint) for each in rivals) else ""


def of_the_results(verdicts: Verdicts) -> Pattern | None:
    """The most telling relation that holds of every wrong result, of most of them, or of all of one kind."""
    wrong = [(c.cases[f.position], f) for c, verdict in verdicts for f in verdict.failures if f.results]
    found = [(type(case.expectation), _relations(case, failure)) for case, failure in wrong]
    counts = Counter(relation for _, relations in found for relation in relations)

    def is_sure(relation: Relation) -> bool:
        """It holds of nearly every wrong result that is of a kind of which it can hold."""
        kinds = {kind for kind, relations in found if relation in relations}
        return counts[relation] >= _NEARLY_ALL * sum(kind in kinds for kind, _ in found)

    common = [relation for relation, count in counts.items() if count > len(found) / 2]
    if found and not common:  # then the case that is shown decides
        common = [relation for relation in found[0][1] if relation.hint and is_sure(relation)]
    if not common:
        return None
    best = max(common, key=lambda relation: (bool(relation.hint) and is_sure(relation), counts[relation]))
    where = f"{_share(counts[best], len(found))} cases" if len(found) > 1 else "the one case"
    if counts[best] < len(found):  # other kinds of case may not look for it
        where = f"at least {where}"
    return Pattern(f"In {where} with a wrong result, {best.text}.", best.hint if is_sure(best) else "")


def _relations(case: Case, failure: Failure) -> list[Relation]:
    relations = []
    # A result may have any form at all, and no slip in describing one may cost a grade.
    with suppress(Exception), np.errstate(all="ignore"):
        for each in case.expectation.relate(failure.results):
            relations.append(Relation(each) if isinstance(each, str) else Relation(*each))
    return list(dict.fromkeys(relations))
