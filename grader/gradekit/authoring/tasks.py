"""What staff write: tasks, and their checks."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from gradekit.authoring.features import Feature
from gradekit.authoring.recipes import Recipe
from gradekit.model.calls import Call
from gradekit.model.errors import UsageError
from gradekit.model.expectations import Expectation

# A statistical expectation is made once its share of the false-failure budget is known.
Budgeted = Callable[[float], Expectation]
# What a check yields. A bare call, or a class in place of an expectation, takes the solution's answer.
Draft = Call | tuple[Call, Expectation | type[Expectation] | Recipe | Budgeted]
Cases = Iterable[Draft]
CheckFunction = TypeVar("CheckFunction", bound=Callable[[Any], Cases])


@dataclass(frozen=True)
class CheckDefinition:
    cases: Callable[[Any], Cases]
    title: str
    hidden: bool
    in_kit: bool
    weight: float
    seconds: float
    gate: bool
    name: str  # from which its inputs are drawn, so that they outlast a change of title
    file: Path  # where it was added


@dataclass
class Task:
    """One graded piece of the assignment. Calling it describes a call of the student's function.

    `function` is the function's name, if that is not the id, and `owner` is the class that holds it.
    With `in_place` it may change its arguments. If that is "required", they are judged with its result.
    """

    id: str
    part: int = 1
    function: str = ""
    owner: str = ""
    in_place: bool | Literal["required"] = False
    checks: list[CheckDefinition] = field(default_factory=list, repr=False)
    features: Sequence[Feature] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        self.function = self.function or self.id

    def __call__(self, /, *args: Any, repeat: int = 1, **kwargs: Any) -> Call:
        if repeat < 1:
            raise UsageError(f"a call of {self.function} has repeat={repeat}, which has to be 1 or more")
        return Call(self.function, args, int(repeat), kwargs, bool(self.in_place))

    def public(
        self, weight: float = 1, seconds: float = 1, gate: bool = False, title: str = "", in_kit: bool = True
    ) -> Callable[[CheckFunction], CheckFunction]:
        """Add a check that students can run and see. Its title is its docstring, unless one is given.

        The task's points are shared by `weight`. `seconds` is the CPU limit for all of the check's cases.
        If a `gate` fails, the task's later checks fail without being run.
        If judging it takes an answer, turn `in_kit` off: students then see its result on the grader alone.
        """
        return self._adding(False, in_kit, weight, seconds, gate, title)

    def hidden(
        self, weight: float = 1, seconds: float = 1, title: str = ""
    ) -> Callable[[CheckFunction], CheckFunction]:
        """Add a check whose inputs come from the course's seed, and whose result waits for publication."""
        return self._adding(True, False, weight, seconds, False, title)

    def feature(self, text: str, test: Callable[..., object], hint: str = "", unusual: bool = False) -> None:
        """Declare what may be true of a case, so that feedback can say "It fails only where <text>".

        `test` takes any of the solution's parameters, by name, and `answer` for what the solution gives.
        """
        self.features = [*self.features, Feature(text, test, hint, unusual)]

    def _adding(
        self, hidden: bool, in_kit: bool, weight: float, seconds: float, gate: bool, title: str
    ) -> Callable[[CheckFunction], CheckFunction]:
        if callable(weight):
            raise UsageError(
                f"a check of {self.id} lacks its brackets: write @{self.id}.public() or .hidden()"
            )
        if not (weight > 0 and seconds > 0):
            raise UsageError(f"a check of {self.id} needs a weight and seconds above 0")

        def add(cases: CheckFunction) -> CheckFunction:
            heading = title or (cases.__doc__ or "").strip().partition("\n")[0]
            name = getattr(cases, "__name__", "")
            namesakes = sum(c.hidden == hidden and c.name.rpartition(" ")[0] == name for c in self.checks)
            file = Path(sys._getframe(1).f_code.co_filename)
            name = f"{name} {namesakes}"
            self.checks.append(
                CheckDefinition(cases, heading, hidden, in_kit, weight, seconds, gate, name, file)
            )
            return cases

        return add
