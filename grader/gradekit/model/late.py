"""The late policy."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone


@dataclass(frozen=True)
class Penalty:
    percent: float = 0
    explanation: str = ""  # names no score, which would give hidden results away

    def applied_to(self, score: float) -> float:
        return round(score * (1 - self.percent / 100), 4)


@dataclass(frozen=True)
class LatePolicy:
    grace_minutes: float = 0
    percent_per_day: float = 0
    max_percent: float = 100
    due: datetime | None = None  # for a downloaded class; on Gradescope, its own deadline is used

    def in_words(self) -> str:
        """For the handout. It names no date, because Gradescope's deadline or an extension may apply."""
        if not (self.percent_per_day and self.max_percent):
            return "The grader takes no points off for lateness. Ask the staff whether late work is accepted."
        return (
            f"Late work loses {self.percent_per_day:g}% of the points that it earns for each day, or part "
            f"of a day, after the deadline{self._grace}, up to {self.max_percent:g}%."
        )

    @property
    def _grace(self) -> str:
        unit = "minute" if self.grace_minutes == 1 else "minutes"
        return f" and {self.grace_minutes:g} {unit} of grace" if self.grace_minutes else ""

    def penalty(self, submitted: datetime, due: datetime) -> Penalty:
        """Each day begun after the grace period costs a share of the points earned."""
        days = math.ceil((submitted - due - timedelta(minutes=self.grace_minutes)) / timedelta(days=1))
        if days <= 0 or not self.percent_per_day:
            return Penalty()
        percent = min(days * self.percent_per_day, self.max_percent)
        return Penalty(
            percent,
            f"Late: submitted {shown_time(submitted.astimezone(due.tzinfo))}, on day {days} after the "
            f"deadline of {shown_time(due)}{self._grace}. At {self.percent_per_day:g}% a day, up to "
            f"{self.max_percent:g}%, your total is reduced by {percent:g}%.",
        )


def shown_time(time: datetime) -> str:
    """A zone that was read from an offset has no name, so each is written as in UTC-08:00."""
    return f"{time:%Y-%m-%d %H:%M} {timezone(time.utcoffset() or timedelta())}"
