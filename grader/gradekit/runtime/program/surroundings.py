"""What student code finds around it, alike in a worker and in the self-check."""

import builtins
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from gradekit.model.plan import Imports

STUDENTS = "__submitted__"  # in the namespace of each of the student's modules

_NOT_GRADED_WITH = ("idlelib", "tkinter", "turtle", "turtledemo", "lib2to3", "ensurepip")
_IMITATED = ("IPython", "ipdb", "pudb", "pdb")


def grader_has(module: str, libraries: Collection[str]) -> bool:
    package = module.partition(".")[0]
    in_python = package in sys.stdlib_module_names and package not in _NOT_GRADED_WITH
    return in_python or package in libraries or package in (*_IMITATED, "__main__")


def _display(*values: object, **options: object) -> None:
    for value in values:
        print(repr(value))


class _Imitation(ModuleType):
    """Stands for IPython or a debugger: it can display and set a breakpoint, and the rest does nothing."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("set_trace", "embed"):
            return breakpoint
        return _Display(name) if name == "display" else _Imitation(name)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return None if self.__name__ == "get_ipython" else self


class _Display(_Imitation):
    """`display` is both a module of IPython and a function in that module."""

    def __call__(self, *args: object, **kwargs: object) -> None:
        _display(*args)


def surround(imports: Imports) -> None:
    """From now on student code cannot import what the grader lacks, and has what a notebook offers."""
    usual_import, usual_input, libraries = builtins.__import__, builtins.input, imports.modules

    def checked_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        importer, package = sys._getframe(1).f_globals, name.partition(".")[0]
        if not level and STUDENTS in importer:
            if package in _IMITATED:
                return _Imitation(name)
            if not grader_has(package, libraries) and not _is_students(package):
                raise _lacking(package, libraries)
        elif not level and package not in sys.modules:
            is_ours = (
                str(importer.get("__name__")).partition(".")[0] in imports.packages
            )  # as to draw a picture
            if is_ours and not grader_has(package, libraries):
                raise _lacking(package, libraries)
        return usual_import(name, globals, locals, fromlist, level)

    def checked_input(prompt: object = "") -> str:
        if STUDENTS in sys._getframe(1).f_globals:
            raise EOFError("input() was called, but nobody is there to type. Use the function's arguments.")
        return usual_input(prompt)  # a debugger's prompt

    vars(builtins).update(__import__=checked_import, input=checked_input, display=_display)


def being_graded() -> bool:
    """Whether this is a submission's own code at work, where demonstrations only waste time."""
    return vars(builtins).get("display") is _display


@contextmanager
def surrounded(imports: Imports) -> Iterator[None]:
    """`surround` for a while. Afterwards the student's modules are forgotten."""
    names, modules, finders, path = dict(vars(builtins)), dict(sys.modules), sys.meta_path[:], sys.path[:]
    surround(imports)
    try:
        yield
    finally:
        del vars(builtins)["display"]
        vars(builtins).update(names)
        sys.meta_path[:], sys.path[:] = finders, path
        for name, module in list(sys.modules.items()):
            if STUDENTS in getattr(module, "__dict__", ()):
                del sys.modules[name]
        for name, module in modules.items():
            sys.modules.setdefault(name, module)


def _is_students(package: str) -> bool:
    if package in sys.modules:
        return STUDENTS in vars(sys.modules[package])
    return any(package in getattr(finder, "helpers", ()) for finder in sys.meta_path)


def _lacking(package: str, libraries: Collection[str]) -> ModuleNotFoundError:
    return ModuleNotFoundError(
        f"the grader has no module {package!r}. It has the standard library, {', '.join(libraries)}, "
        "and the .py files that you upload",
        name=package,
    )
