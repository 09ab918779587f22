"""What course.toml says."""

from collections.abc import Mapping
from dataclasses import dataclass

from gradekit.model.late import LatePolicy


@dataclass(frozen=True)
class Limits:
    memory_mb: float = 300
    output_mb: float = 50
    time_factor: float = 1
    total_seconds: float = 130


@dataclass(frozen=True)
class Course:
    title: str
    seed: str
    false_failure_budget: float
    points: Mapping[str, float]
    extra_credit: Mapping[str, float]
    limits: Limits
    late: LatePolicy
    manual: Mapping[str, float]  # the written tasks, which staff mark

    def worth(self, task: str) -> float:
        """A task's points, whether regular or extra. 0 means that it is dropped."""
        return self.points.get(task) or self.extra_credit.get(task, 0)
