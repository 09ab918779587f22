"""Running the statements that a survey kept, so that one which fails costs only what depends on it."""

import base64
import marshal
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from gradekit.program.repair import Problem


class Missing(NotImplementedError):
    """The submission does not define a graded function."""


@dataclass
class Loaded:
    namespace: dict[str, Any]
    owners: Mapping[str, str]
    interactive: bool = False  # whether someone can press Ctrl-C
    problems: list[Problem] = field(default_factory=list)

    def function(self, name: str) -> Callable[..., Any]:
        owner = self.owners[name]
        found: Any = getattr(self.namespace.get(owner), name, None) if owner else self.namespace.get(name)
        for other in self.owners.values():  # a function may also be written inside a graded class
            found = found or getattr(self.namespace.get(other), name, None)
        if not callable(found):
            raise Missing(f"{owner}.{name}" if owner else name)
        return found  # type: ignore[no-any-return]

    def replace(self, name: str, function: Callable[..., Any]) -> None:
        if not self.owners[name]:
            self.namespace[name] = function
        elif isinstance(owner := self.namespace.get(self.owners[name]), type):
            setattr(owner, name, function)


def load(
    program: str,
    owners: Mapping[str, str],
    *,
    skip: Collection[int] = (),
    stand_ins: Mapping[str, Callable[..., Any]] | None = None,
    announce: Callable[[int, Problem], None] = lambda index, suspect: None,
) -> Loaded:
    """`announce` is told of each statement before it runs, in case the process does not outlive it."""
    module = sys.modules["submission"] = ModuleType("submission")
    module.__file__ = "submission.py"
    loaded = Loaded(vars(module), owners)
    statements = marshal.loads(base64.b64decode(program))
    bound_at: dict[str, int] = {}

    def run(index: int) -> BaseException | None:
        code, line, binds = statements[index]
        graded = {name: loaded.namespace.get(name) for name in binds if name in owners}
        announce(index, Problem(code.co_filename, line, "", tuple(binds)))
        try:
            exec(code, loaded.namespace)
        except BaseException as error:
            return error
        for name, earlier in graded.items():  # scratch work such as `total = total(data)`
            if callable(earlier) and not callable(loaded.namespace.get(name)):
                loaded.namespace[name] = earlier
        for name, stand_in in (stand_ins or {}).items():  # at once, so that aliases of it are stand-ins too
            loaded.replace(name, stand_in)
        bound_at.update(dict.fromkeys(binds, index))
        return None

    def worth_retrying(index: int) -> bool:
        _, _, binds = statements[index]
        replaced = any(bound_at.get(name, -1) > index for name in binds)
        error = errors[index]
        return isinstance(error, NameError) and (error.name in binds or not replaced)

    # A notebook's cells may be out of order, so what missed a name is tried again while that helps.
    errors: dict[int, BaseException | None] = {}
    waiting = [index for index in range(len(statements)) if index not in skip]
    while waiting:
        errors |= {index: run(index) for index in waiting}
        progress = any(errors[index] is None for index in waiting)
        waiting = [index for index in waiting if progress and worth_retrying(index)]

    for index, error in errors.items():
        if error is not None:
            code, line, binds = statements[index]
            message = f"{type(error).__name__}: {error}"[:300]
            loaded.problems.append(Problem(code.co_filename, line, message, tuple(sorted(binds))))
    return loaded
