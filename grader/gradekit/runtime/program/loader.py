"""Running a submission's top-level statements, so that one which fails costs only what depends on it."""

import base64
import builtins
import marshal
import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from gradekit.runtime.program.repair import Problem
from gradekit.runtime.program.scalars import AS_SCALAR, as_scalar
from gradekit.runtime.program.surroundings import STUDENTS

LOAD_SECONDS = 5  # for all the top-level statements, before a check's own limit starts
HURRIED_SECONDS = 0.1  # for one that is probably scratch work

Announce = Callable[[int, Problem, dict[str, Any]], None]

_ABSENT = object()


class Step(NamedTuple):
    """One top-level statement."""

    module: str  # a helper's name, or "" for the submission itself
    code: CodeType
    unannotated: CodeType | None  # to try if that fails
    line: int
    binds: frozenset[str]
    rebinds: frozenset[str]  # these two as in dependencies.Rebinding
    trials: frozenset[str]


@dataclass(frozen=True)
class Reading:
    """How to run the statements. The default is Python's way, but for going on after an error."""

    skip: Collection[int] = ()
    hurried: Collection[int] = ()
    tidy: bool = False  # whether to undo what scratch work does to names that functions use
    as_script: bool = False

    def seconds_for(self, index: int, used: float = 0) -> float:
        """A statement's limit, if those before it have used this much."""
        return HURRIED_SECONDS if index in self.hurried else max(LOAD_SECONDS - used, HURRIED_SECONDS)


AS_PYTHON_WOULD = Reading()


class Missing(NotImplementedError):
    """The submission does not define a graded function."""


@dataclass
class Loaded:
    namespace: dict[str, Any]
    owners: Mapping[str, str]
    interactive: bool = False  # whether someone can press Ctrl-C
    errors: dict[int, tuple[BaseException, Problem]] = field(default_factory=dict)  # by statement
    helpers: list[dict[str, Any]] = field(default_factory=list)  # the namespaces of those that were imported

    @property
    def problems(self) -> list[Problem]:
        return [problem for _, problem in self.errors.values()]

    def function(self, name: str) -> Callable[..., Any]:
        owner = self.owners[name]
        found: Any = getattr(self.find(owner), name, None) if owner else self.namespace.get(name)
        for other in self.owners.values():  # a function may also be written inside a graded class
            found = found or getattr(self.namespace.get(other), name, None)
        found = found or (None if owner else self.find(name))
        if not callable(found):
            raise Missing(f"{owner}.{name}" if owner else name)
        return found  # type: ignore[no-any-return]

    def find(self, name: str) -> Any:
        """What the submission defines under this name, or else one of its helpers does."""
        return next((each[name] for each in (self.namespace, *self.helpers) if name in each), None)

    def is_students(self, namespace: dict[str, Any]) -> bool:
        return namespace is self.namespace or STUDENTS in namespace


def load(
    program: str,
    owners: Mapping[str, str],
    reading: Reading = AS_PYTHON_WOULD,
    *,
    stand_ins: Mapping[str, Callable[..., Any]] | None = None,
    announce: Announce = lambda index, suspect, namespace: None,
) -> Loaded:
    """`announce` is told of each statement before it runs, in case the process does not outlive it."""
    return _Loader(program, owners, reading, stand_ins or {}, announce).load()


class _Loader:
    """It stays on sys.meta_path, to serve the student's own modules."""

    def __init__(
        self,
        program: str,
        owners: Mapping[str, str],
        reading: Reading,
        stand_ins: Mapping[str, Callable[..., Any]],
        announce: Announce,
    ) -> None:
        self._name, helpers, self._in_helpers, steps = marshal.loads(base64.b64decode(program))
        self.helpers = {name.rsplit(".", up)[0] for name in helpers for up in range(name.count(".") + 1)}
        if self._name in sys.stdlib_module_names or self._name in sys.modules:
            self._name = "submission"
        if self._name in self.helpers:
            self._name = "__main__"
        self._steps = [Step(*step) for step in steps]
        self._reading, self._stand_ins, self._announce = reading, stand_ins, announce
        self._module = ModuleType("__main__" if reading.as_script else self._name)
        self._loaded = Loaded(vars(self._module), owners)

    def load(self) -> Loaded:
        for name in self.helpers:
            sys.modules.pop(name, None)
        sys.modules[self._name] = sys.modules[self._module.__name__] = self._module
        sys.meta_path.insert(0, self)
        self._run_module("", self._module)
        self._announce = lambda index, suspect, namespace: None  # a function may yet import a helper
        for owner in filter(None, self._loaded.owners.values()):
            if (found := self._loaded.find(owner)) is not None:
                self._loaded.namespace.setdefault(owner, found)
        return self._loaded

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in self.helpers else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if not any(other.startswith(f"{name}.") for other in self.helpers):
            module.__package__ = name.rpartition(".")[0]
            module.__spec__ = ModuleSpec(name, self)  # type: ignore[arg-type]
        self._loaded.helpers.append(vars(module))
        self._run_module(name, module)

    def _run_module(self, name: str, module: ModuleType) -> None:
        namespace = vars(module)
        namespace.update(
            {"__file__": f"{name.replace('.', '/') or self._name}.py", STUDENTS: True, AS_SCALAR: as_scalar}
        )
        skip = set(self._reading.skip)
        waiting = [i for i, step in enumerate(self._steps) if step.module == name and i not in skip]
        errors: dict[int, BaseException | None] = {}
        bound_at: dict[str, int] = {}

        def worth_retrying(index: int) -> bool:
            binds, error = self._steps[index].binds, errors[index]
            replaced = any(bound_at.get(each, -1) > index for each in binds)
            return isinstance(error, NameError) and (error.name in binds or not replaced)

        # A notebook's cells may be out of order, so what missed a name is tried again while that helps.
        while waiting:
            for index in waiting:
                error = errors[index] = self._run(index, namespace, is_retry=index in errors)
                if error is None:
                    bound_at.update(dict.fromkeys(self._steps[index].binds, index))
                elif name and not self._reading.tidy:
                    raise error  # whoever imports it may have a fallback
            progress = any(errors[index] is None for index in waiting)
            waiting = [index for index in waiting if progress and worth_retrying(index)]
        self._loaded.errors |= {i: (e, self._problem(i, e)) for i, e in errors.items() if e is not None}

    def _run(self, index: int, namespace: dict[str, Any], is_retry: bool) -> BaseException | None:
        step = self._steps[index]
        guarded = step.binds if is_retry else step.rebinds if self._reading.tidy else ()
        before = {name: namespace.get(name, _ABSENT) for name in guarded}
        self._announce(index, self._problem(index, None), self._loaded.namespace)
        error = _execute(step.code, namespace)
        if isinstance(error, Exception) and step.unannotated:
            error = _execute(step.unannotated, namespace)
        for name, earlier in before.items():
            if _is_spoilt(name, earlier, namespace.get(name, _ABSENT), step.trials):
                namespace[name] = getattr(builtins, name) if earlier is _ABSENT else earlier
        self._put_stand_ins(namespace)  # at once, so that aliases of them are stand-ins too
        return error

    def _put_stand_ins(self, namespace: dict[str, Any]) -> None:
        is_main = namespace is self._loaded.namespace
        for name, stand_in in self._stand_ins.items():
            owner = self._loaded.owners[name]
            if not owner and (is_main or (name in namespace and name in self._in_helpers)):
                namespace[name] = stand_in
            elif isinstance(namespace.get(owner), type):
                setattr(namespace[owner], name, stand_in)

    def _problem(self, index: int, error: BaseException | None) -> Problem:
        step = self._steps[index]
        message = "" if error is None else f"{type(error).__name__}: {error}"[:300]
        return Problem(step.code.co_filename, step.line, message, tuple(sorted(step.binds)))


def _execute(code: CodeType, namespace: dict[str, Any]) -> BaseException | None:
    try:
        exec(code, namespace)
    except BaseException as error:
        return error
    return None


def _is_spoilt(name: str, earlier: object, now: object, trials: Collection[str]) -> bool:
    """As by `total = total(data)`, `sum = 0`, `for p in ...` or `del helper`."""
    if earlier is _ABSENT:
        return hasattr(builtins, name) and now is not _ABSENT and (name in trials or not _is_code(now))
    return (
        now is _ABSENT
        or (name in trials and earlier is not None)
        or (_is_code(earlier) and not _is_code(now))
    )


def _is_code(value: object) -> bool:
    return callable(value) or isinstance(value, ModuleType)
