"""The installed libraries that an assignment lists, and those that they need in turn."""

import sys
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from gradekit.isolation.cache import cached
from gradekit.isolation.files import module_path
from gradekit.model.digests import digest_of


def installed_versions(modules: Collection[str]) -> dict[str, str]:
    """By its name on PyPI, the version of each library that gives one of these modules."""
    from importlib import metadata  # slow to import, as packaging is

    # Before Python 3.11 this knows only the libraries that list their modules.
    providers = metadata.packages_distributions() if modules else {}
    names = (name for module in modules for name in providers.get(module, [module]))
    return {name: found.version for name in names for found in metadata.distributions(name=name)}


def installed_paths(requirements: Iterable[str]) -> set[Path]:
    """The top-level files and folders of those libraries, and of theirs in turn, that are installed here."""
    from importlib import metadata

    from packaging.requirements import Requirement

    paths: set[Path] = set()
    seen: set[str] = set()
    waiting = list(requirements)
    for requirement in map(Requirement, waiting):
        is_wanted = not requirement.marker or requirement.marker.evaluate({"extra": ""})
        if requirement.name in seen or not is_wanted:
            continue
        seen.add(requirement.name)
        for library in list(metadata.distributions(name=requirement.name))[:1]:
            tops = {file.parts[0] for file in library.files or ()} - {"..", "__pycache__"}
            if "gradekit" not in tops:  # whatever came with the grader may hold answers
                paths.update(Path(str(library.locate_file(top))) for top in tops)
                waiting += library.requires or ()
    return paths


def library_paths(libraries: Sequence[str]) -> list[str]:
    """All that a worker has to read in order to use them, such as scipy.libs beside scipy."""
    own = [module_path(name) for name in libraries]
    installs = [sys.executable, *((path, path.parent.stat().st_mtime_ns) for path in own)]

    def find() -> list[str]:
        return sorted(map(str, {*own, *installed_paths(installed_versions(libraries))}))

    return cached(f"libraries-{digest_of(installs)}", find) if own else []
