"""Where the grader keeps its own files, and how it writes any file."""

import importlib.util
import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """It holds hidden answers, so only its owner may enter. It is safe to delete."""
    folder = platformdirs.user_cache_path("gradekit")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # it was deleted, and made again by the way
        folder.chmod(0o700)
    return folder


def package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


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
