"""The one folder that a worker may write to."""

import os
import subprocess
from contextlib import suppress

MAX_FILES = 200
MAX_BYTES = 32_000_000


def is_overfull(folder: str) -> bool:
    files = size = 0
    waiting = [folder]
    try:
        while waiting:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if files > MAX_FILES or size > MAX_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
    except FileNotFoundError:  # the worker is still at work
        return False
    except OSError:  # too deep to reach, or closed to us
        return True
    return False


def empty(folder: str) -> None:
    """These tools cope with any depth and any modes, and follow no links."""
    if names := os.listdir(folder):
        subprocess.run(["chmod", "-R", "u+rwX", folder], check=False)
        for start in range(0, len(names), 500):
            subprocess.run(["rm", "-rf", "--", *names[start : start + 500]], cwd=folder, check=True)


def remove(folder: str) -> None:
    with suppress(OSError, subprocess.CalledProcessError):  # it may be gone already
        empty(folder)
        os.rmdir(folder)
