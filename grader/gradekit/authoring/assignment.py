"""What staff write: an assignment, its tasks and their checks."""

import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from numpy.random import Generator

from gradekit.grading.settings import read_course
from gradekit.model.calls import Call
from gradekit.model.course import Course
from gradekit.model.expectations import Expectation

LOADED_AT = time.time()  # about when this process read the checks

# A statistical expectation is made once its share of the false-failure budget is known.
Budgeted = Callable[[float], Expectation]
Draft = tuple[Call, Expectation | Budgeted]  # a case, as a check yields it
Cases = Iterable[Draft]
CheckFunction = TypeVar("CheckFunction", bound=Callable[[Any], Cases])


@dataclass(frozen=True)
class CheckDefinition:
    cases: Callable[[Any], Cases]
    title: str
    hidden: bool
    weight: float
    seconds: float
    gate: bool
    name: str  # from which its inputs are drawn, so that they outlast a change of title
    file: Path  # where it was added


@dataclass
class Task:
    """One graded piece of the assignment. Calling it describes a call of the student's function.

    `function` is the function's name, if that is not the id, and `owner` is the class that holds it.
    """

    id: str
    part: int = 1
    function: str = ""
    owner: str = ""
    checks: list[CheckDefinition] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        self.function = self.function or self.id

    def __call__(self, *args: Any, repeat: int = 1) -> Call:
        return Call(self.function, args, repeat)

    def public(
        self, weight: float = 1, seconds: float = 1, gate: bool = False, title: str = ""
    ) -> Callable[[CheckFunction], CheckFunction]:
        """Add a check that students can run and see. Its title is its docstring, unless one is given.

        The task's points are shared by `weight`. `seconds` is the CPU limit for all of the check's cases.
        If a `gate` fails, the task's later checks fail without being run.
        """
        return self._adding(False, weight, seconds, gate, title)

    def hidden(
        self, weight: float = 1, seconds: float = 1, title: str = ""
    ) -> Callable[[CheckFunction], CheckFunction]:
        """Add a check whose inputs come from the course's seed, and whose result waits for publication."""
        return self._adding(True, weight, seconds, False, title)

    def _adding(
        self, hidden: bool, weight: float, seconds: float, gate: bool, title: str
    ) -> Callable[[CheckFunction], CheckFunction]:
        def add(cases: CheckFunction) -> CheckFunction:
            heading = title or (cases.__doc__ or "").strip().partition("\n")[0]
            name = getattr(cases, "__name__", "")
            namesakes = sum(c.hidden == hidden and c.name.rpartition(" ")[0] == name for c in self.checks)
            file = Path(sys._getframe(1).f_code.co_filename)
            self.checks.append(
                CheckDefinition(cases, heading, hidden, weight, seconds, gate, f"{name} {namesakes}", file)
            )
            return cases

        return add


@dataclass(frozen=True)
class Mistake:
    """A known way to get one task wrong. A result that matches its results earns its hint."""

    id: str
    task: str
    title: str  # completes "14 students ...", as in "left out co-parents"
    hint: str
    source: str  # a whole submission that makes this mistake and no other


@dataclass(frozen=True)
class Assignment:
    name: str
    config: Path  # course.toml
    solution: Path
    tasks: Sequence[Task]
    # A check is called with `fixture(rng)`.
    fixture: Callable[[Generator], Any] = lambda rng: rng
    mistakes: Callable[[], Sequence[Mistake]] = tuple
    # The public module that carries the subject's own objects to and from a worker: see worker/calls.py.
    adapter: str = ""
    # What students may import besides numpy and the standard library: our packages, and those from PyPI.
    public_packages: Sequence[str] = ()
    libraries: Sequence[str] = ()
    staff_packages: Sequence[str] = ()
    # Files and folders that the checks read, beyond the solution, the packages and the checks' own files.
    data: Sequence[Path] = ()
    # More files for student.zip, by their path in its folder.
    kit_files: Callable[[Course], Mapping[str, str | bytes]] = lambda course: {}
    # What students install besides numpy, pytest and `libraries`.
    kit_requirements: Sequence[str] = ()

    @property
    def modules(self) -> list[str]:
        return ["numpy", *self.libraries, *self.public_packages]

    def course(self) -> Course:
        return read_course(self.config, [task.id for task in self.tasks])
