"""Where the grader keeps its own files, and how it writes any file."""

import importlib.util
import os
from pathlib import Path

import platformdirs

from gradekit.model.errors import UsageError


def cache_folder() -> Path:
    """It holds hidden answers, so only its owner may enter. It is safe to delete."""
    folder = platformdirs.user_cache_path("gradekit")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # it was deleted, and made again by the way
        folder.chmod(0o700)
    return folder


def module_path(name: str) -> Path:
    """A package's folder, or a lone module's file. Nothing is imported."""
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    if not places or not (place := next(iter(places))):
        raise UsageError(
            f"the assignment lists {name!r}, which cannot be imported here. "
            "Install it, and list it by the name that code imports, such as sklearn."
        )
    return Path(place)


def files_of(module: Path) -> list[Path]:
    """All that a package holds, but for compiled and hidden files and the generated public checks."""
    inside = (path for path in module.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    own = [path for path in inside if not any(part[0] == "." for part in path.relative_to(module).parts)]
    own = [path for path in own if path.name != "public_checks.json"]
    return sorted(own) if module.is_dir() else [module]


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.resolve().parts)


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader, or a kill, never meets half of the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
