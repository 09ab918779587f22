"""Names that change whenever a plan, a grade, or what a worker says could."""

import hashlib
import importlib.machinery
import importlib.util
import inspect
import re
import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gradekit.authoring.assignment import LOADED_AT, Assignment
from gradekit.authoring.catalogue import mistake_files
from gradekit.authoring.drafting import cases_as_text
from gradekit.isolation.files import files_of, is_installed, module_path
from gradekit.model.digests import digest_of

_IMPORT = re.compile(
    rb"""(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import\b|import[ \t]+([\w., \t]+))"""
    rb"""|(?:import_module|__import__)\(\s*["']([\w.]+)""",
    re.MULTILINE,
)


def plan_fingerprint(assignment: Assignment) -> str:
    """Changes with anything that the unpriced plan, or a mistake's results on it, could depend on."""
    own = {assignment.solution, *assignment.improvements, *assignment.check_files, *mistake_files(assignment)}
    functions = [assignment.fixture, *(check.cases for task in assignment.tasks for check in task.checks)]
    unwrapped = (getattr(function, "__wrapped__", function) for function in functions)
    own.update(Path(inspect.getfile(f)) for f in unwrapped if inspect.isfunction(f))
    packages = [*assignment.public_packages, *assignment.staff_packages]
    own.update(file for name in packages for file in files_of(module_path(name)))
    files, libraries = _with_imports(own, known={"gradekit", *packages})

    files.update(files_of(module_path("gradekit")))
    files.discard(assignment.config)
    for path in assignment.data:
        files.update(file for file in [path, *path.rglob("*")] if file.is_file())
    contents = _contents(files)
    checks = [
        (replace(task, checks=[]), c.title, c.hidden, c.in_kit, c.weight, c.seconds, c.gate)
        for task in assignment.tasks
        for c in task.checks
    ]
    features = [(task.id, f.text, f.hint, f.unusual) for task in assignment.tasks for f in task.features]
    course = assignment.course()
    versions = sorted(map(_version, {*libraries, module_path("numpy")}))
    # Unless the author has listed what the checks read, only running them shows that it is unchanged.
    cases = [] if assignment.data else list(cases_as_text(assignment, course))
    settings = [assignment.imports, course.seed, course.false_failure_budget]
    return digest_of(settings, sys.version_info[:2], versions, checks, features, contents, cases)


def worker_fingerprint(assignment: Assignment) -> str:
    """Changes whenever a worker could answer the same job otherwise. No check or mistake bears on it."""
    files = {
        file for name in ("gradekit", *assignment.public_packages) for file in files_of(module_path(name))
    }
    versions = [_version(module_path(name)) for name in ("numpy", *assignment.libraries)]
    return digest_of(assignment.imports, sys.version, versions, assignment.course().limits, _contents(files))


def _contents(files: Iterable[Path]) -> list[tuple[str, bytes]]:
    found = [file for file in files if file.is_file()]
    contents = sorted((file.name, hashlib.sha256(file.read_bytes()).digest()) for file in found)
    # After an edit, this process still runs the old code. No later one may take what it stores for the new.
    if any(LOADED_AT < file.stat().st_mtime <= time.time() for file in found):
        contents.append((str(LOADED_AT), b""))
    return contents


def _version(module: Path) -> tuple[str, int]:
    """An upgrade rewrites a library's files."""
    file = module / "__init__.py" if (module / "__init__.py").exists() else module
    return str(file), file.stat().st_mtime_ns


def _with_imports(files: set[Path], known: set[str]) -> tuple[set[Path], set[Path]]:
    """These files and all that they import, also inside functions; and, apart, the libraries that they do."""
    found, libraries = set(files), set[Path]()
    unread = [file for file in files if file.is_file()]
    seen = set[tuple[str, Path]]()
    while unread:
        file = unread.pop()
        for name in _imported_by(file) - known - sys.stdlib_module_names if file.suffix == ".py" else ():
            if (name, file.parent) in seen:
                continue
            seen.add((name, file.parent))
            for path in _locations(name, file.parent):
                if is_installed(path):
                    libraries.add(path)
                else:
                    new = set(files_of(path)) - found
                    found |= new
                    unread += new
    return found, libraries


def _imported_by(file: Path) -> set[str]:
    """The top-level names, with "" for a relative import."""
    lists = (b"".join(groups).decode() for groups in _IMPORT.findall(file.read_bytes()))
    return {each.split()[0].partition(".")[0] for names in lists for each in names.split(",") if each.strip()}


def _locations(name: str, beside: Path) -> list[Path]:
    """A module's file, or a package's folders. Nothing is imported."""
    if not name:
        return [beside] if (beside / "__init__.py").exists() else []
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # such as __main__
        spec = None
    spec = spec or importlib.machinery.PathFinder.find_spec(name, [str(beside)])
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return [Path(place) for place in places or () if place and Path(place).exists()]
