"""A framework for autograded assignments. docs/reference.md explains these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gradekit.authoring.assignment import Assignment
    from gradekit.authoring.recipes import like_solution, outcomes
    from gradekit.authoring.tasks import Task
    from gradekit.cli import commands
    from gradekit.model.calls import RNG, Adapter
    from gradekit.model.comparisons import Close, Equal, Raises, SameSet
    from gradekit.model.expectations import Expectation, Mismatch

__all__ = [
    "RNG",
    "Adapter",
    "Assignment",
    "Close",
    "Equal",
    "Expectation",
    "Mismatch",
    "Raises",
    "SameSet",
    "Task",
    "commands",
    "like_solution",
    "outcomes",
]

# Each is imported at its first use, since a worker and a student's kit have only some of these modules.
_HOMES = {
    "authoring.assignment": ["Assignment"],
    "authoring.recipes": ["like_solution", "outcomes"],
    "authoring.tasks": ["Task"],
    "cli": ["commands"],
    "model.calls": ["RNG", "Adapter"],
    "model.comparisons": ["Close", "Equal", "Raises", "SameSet"],
    "model.expectations": ["Expectation", "Mismatch"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"gradekit.{home}"), name)
    raise AttributeError(f"gradekit has no {name}. Its names are {', '.join(__all__)}.")


def __dir__() -> list[str]:
    return __all__
