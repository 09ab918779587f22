"""A root folder for workers that holds copies of the readable paths and nothing else.

With it, dropping to another user protects files whatever their modes are, and wherever Python is installed.
"""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gradekit.files import cache_folder
from gradekit.sandbox.policy import version_of

SCRATCH = "scratch"


def jail_for(readable: Sequence[str]) -> Path | None:
    """Builds it the first time. There is none where extension modules could not be loaded from it."""
    jail = cache_folder() / f"jail-{version_of(readable)}"
    if os.statvfs(jail.parent).f_flag & getattr(os, "ST_NOEXEC", 0):
        return None
    if not jail.exists():
        with tempfile.TemporaryDirectory(dir=jail.parent) as draft:
            _fill(Path(draft, "root"), readable)
            with suppress(OSError):  # another process has built it meanwhile
                os.rename(Path(draft, "root"), jail)
    return jail


def _fill(root: Path, readable: Sequence[str]) -> None:
    unwanted = shutil.ignore_patterns("tests", "*.opt-?.pyc", "*.pyi", "*.a")
    for path in map(Path, readable):
        copy = root / path.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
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
