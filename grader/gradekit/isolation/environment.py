"""Making the environment in which code is graded: `python3 environment.py FOLDER [PYTHON | --or-this-one]`.

The Makefile and setup.sh both run this file, on whatever Python is there, so it imports nothing of ours.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PYTHON = "3.15"
_UV = "uv==0.14.1"


def _output(*command: object, seconds: float = 20, **variables: str) -> str:
    """What the command prints, or nothing if it is missing, fails or takes too long."""
    try:
        done = subprocess.run(
            list(map(str, command)),
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=seconds,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()


def _usable(python: object) -> str:
    """The interpreter's own path, if it is the right version and can make an environment."""
    probe = f"import ensurepip, sys; assert sys.version.startswith('{PYTHON}.'); print(sys.executable)"
    return _output(python, "-c", probe, PYENV_VERSION=PYTHON)  # pyenv's shims run only a chosen version


def _on_path() -> str:
    candidates = [sys.executable, *(Path(folder, f"python{PYTHON}") for folder in os.get_exec_path())]
    return next(filter(None, map(_usable, candidates)), "")


def _from_uv(uv: object) -> str:
    """One that uv has or can download. Without the network it gives up within seconds."""
    impatient = {"UV_HTTP_RETRIES": "0", "UV_HTTP_TIMEOUT": "10", "UV_HTTP_CONNECT_TIMEOUT": "5"}
    find = (uv, "python", "find", "--system", PYTHON)
    if not _output(*find):
        _output(uv, "python", "install", "--no-bin", PYTHON, seconds=180, **impatient)
    return _usable(_output(*find))


def find_python() -> str:
    if found := _on_path():
        return found
    if _output("uv", "--version"):
        return _from_uv("uv")
    with tempfile.TemporaryDirectory() as folder:
        _output(sys.executable, "-m", "venv", folder, seconds=60)
        _output(f"{folder}/bin/pip", "install", "--retries", 0, "--timeout", 5, _UV, seconds=90)
        return _from_uv(f"{folder}/bin/uv")


def main(folder: str, python: str = "") -> None:
    may_fall_back = python == "--or-this-one"
    if may_fall_back or not python:
        python = find_python()
    if not python and not may_fall_back:
        sys.exit(f"This needs Python {PYTHON}. None is on PATH, and uv could not get one.")
    if not python:
        python = sys.executable
        print(
            f"Python {PYTHON} cannot be had here, so grading uses {sys.version.split()[0]}. "
            "A submission that needs a newer one will be held back, not marked down.",
            file=sys.stderr,
        )
    sys.exit(subprocess.run([python, "-m", "venv", "--clear", folder], check=False).returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
