"""What a worker may touch, and which of the guards to try."""

import importlib.machinery
import os
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from gradekit.isolation.cache import cached
from gradekit.model.digests import digest_of

# Every guard that the platform offers is used. Only tests leave any out, to show what each does alone.
GUARDS = ("jail", "user", "landlock", "seccomp", "audit")

_NOT_FOR_STUDENTS = re.compile(
    r"(site|dist)-packages|test|idlelib|tkinter|turtledemo|lib2to3|ensurepip|config-.*"
)


def readable_paths(permitted: Iterable[str | Path]) -> list[str]:
    """The standard library, the shared objects that it loads, and these files and folders.

    No folder here contains site-packages, so it does not matter where the hidden checks are installed.
    """
    stdlib = Path(os.__file__).parent
    paths = [entry for entry in stdlib.iterdir() if not _NOT_FOR_STUDENTS.fullmatch(entry.name)]
    extensions = Path(
        next((entry for entry in sys.path if entry.endswith("lib-dynload")), stdlib / "lib-dynload")
    )
    paths += [extensions, *map(Path, permitted)]
    libraries = cached(f"libraries-{_version_of(extensions)}", lambda: _shared_libraries(extensions))
    paths += map(Path, libraries)
    return sorted({str(path) for path in paths if os.path.exists(path)})


def _version_of(extensions: Path) -> str:
    """Changes when Python is upgraded, or a library that it loads."""
    markers = (extensions, Path("/etc/ld.so.cache"))
    facts = [sys.version, *((path, int(path.stat().st_mtime)) for path in markers if path.exists())]
    return digest_of(facts)


def _shared_libraries(extensions: Path) -> list[str]:
    if sys.platform != "linux":
        return []
    suffixes = tuple(importlib.machinery.EXTENSION_SUFFIXES)
    files = [
        str(f) for f in extensions.glob("[!.]*") if f.name.endswith(suffixes) and "tkinter" not in f.name
    ]
    listing = subprocess.run(["ldd", *files], capture_output=True, text=True, check=False).stdout
    return ["/etc/ld.so.cache", *sorted(set(map(os.path.normpath, re.findall(r"=> (/\S+)", listing))))]
