"""Where the course's files are: inside this package when it is installed, and otherwise in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / "files"

ROOT = _INSTALLED if (_INSTALLED / "solution" / "submission.py").is_file() else _PACKAGE.parents[1]
CONFIG = ROOT / "assignment" / "course.toml"
HANDOUT = ROOT / "assignment" / "handout.md"
NETWORKS = ROOT / "assignment" / "networks"
SOLUTION = ROOT / "solution" / "submission.py"
