"""A root folder for workers that holds copies of the readable paths and nothing else.

With it, dropping to another user protects files whatever their modes are, and wherever Python is installed.
"""

import fcntl
import hashlib
import json
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gradekit.isolation.files import cache_folder

SCRATCH = "scratch"

_MANIFEST = "manifest.json"
_JAILS_KEPT = 4  # for different assignments and installations
# Not whole folders of tests: numpy.testing imports from one, and `from numpy import *` imports that.
_UNWANTED = ("test_*.py", "test_*.pyc", "*.opt-?.pyc", "*.pyi", "*.a")


class Jail:
    """Builds it unless a sound one is there, and keeps others from clearing it until `release`."""

    def __init__(self, readable: Sequence[str]) -> None:
        family = f"jail-{_digest([sys.version, *readable])}"
        self.root = cache_folder() / f"{family}-{_digest([_UNWANTED, _versions(readable)])}"
        with _locked(self.root.parent, fcntl.LOCK_EX):
            self._manifest = _read_manifest(self.root)
            if not self.is_sound():
                self._build(readable)
            self._hold = os.open(self.root, os.O_RDONLY)
            fcntl.flock(self._hold, fcntl.LOCK_SH)
            os.utime(self.root)
            _clear_old(self.root.parent, family)

    @staticmethod
    def is_possible() -> bool:
        """Not where extension modules could not be loaded from it."""
        is_root = os.geteuid() == 0 and sys.platform == "linux"
        return is_root and not os.statvfs(cache_folder()).f_flag & getattr(os, "ST_NOEXEC", 0)

    def is_sound(self) -> bool:
        root = str(self.root)
        try:
            return bool(self._manifest) and all(_facts(root + p) == facts for p, facts in self._manifest)
        except (OSError, TypeError, ValueError):
            return False

    def release(self) -> None:
        os.close(self._hold)

    def _build(self, readable: Sequence[str]) -> None:
        with tempfile.TemporaryDirectory(prefix="jail-draft-", dir=self.root.parent) as folder:
            draft = Path(folder, "root")
            _fill(draft, readable)
            inside = (str(path).removeprefix(str(draft)) for path in [draft, *draft.rglob("*")])
            self._manifest = [(path, _facts(f"{draft}{path}")) for path in inside]
            (draft / _MANIFEST).write_text(json.dumps(self._manifest))
            if os.path.lexists(self.root):
                self.root.rename(Path(folder, "damaged"))
            draft.rename(self.root)


def _digest(parts: Sequence[object]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _facts(path: str) -> list[int]:
    """Times are in whole seconds, which is all that a Docker image keeps."""
    info = os.stat(path)
    return [info.st_mode, info.st_size, int(info.st_mtime)] if stat.S_ISREG(info.st_mode) else [info.st_mode]


def _versions(readable: Sequence[str]) -> list[object]:
    """Changes with any file that would be copied, except for compiled ones, which come and go."""
    files = list(readable)
    for path in readable:
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = set(subfolders) - {"__pycache__", "tests"}
            files += [f"{folder}/{name}" for name in names if not name.endswith(".pyi")]
    return [(file, _facts(file)) for file in sorted(files) if os.path.exists(file)]


def _read_manifest(root: Path) -> list[tuple[str, list[int]]]:
    try:
        return list(json.loads((root / _MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return []


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def _clear_old(cache: Path, family: str) -> None:
    """Those that nobody is using, if they are outdated, unfinished or long unused."""
    jails = sorted(cache.glob("jail-*"), key=lambda jail: -jail.stat().st_mtime)
    for age, jail in enumerate(jails):
        if jail.name.startswith(family) or not (jail / _MANIFEST).exists() or age >= _JAILS_KEPT:
            with suppress(OSError), _locked(jail, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(jail)


def _fill(root: Path, readable: Sequence[str]) -> None:
    for path in map(Path, readable):
        copy = root / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            unwanted = shutil.ignore_patterns(*_UNWANTED)
            shutil.copytree(path, copy, ignore=unwanted, dirs_exist_ok=True, ignore_dangling_symlinks=True)
        else:
            shutil.copy2(path, copy)
    (root / "dev").mkdir()
    for path in [root, *root.rglob("*")]:
        path.chmod(0o755)
    (root / SCRATCH).mkdir()
    (root / SCRATCH).chmod(0o711)
    for device in ("/dev/null", "/dev/urandom"):
        with suppress(PermissionError):
            os.mknod(f"{root}{device}", stat.S_IFCHR, os.stat(device).st_rdev)
            os.chmod(f"{root}{device}", 0o666)
