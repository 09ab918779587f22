"""Where the course's files are: inside this package when it is installed, and otherwise in the checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_INSTALLED = PACKAGE / "files"

ROOT = _INSTALLED if (_INSTALLED / "solution" / "submission.py").is_file() else PACKAGE.parents[1]
_OWN_CONFIG = Path("course.toml").absolute()  # where an installed copy's `dist` saves the secret seed
CONFIG = _OWN_CONFIG if ROOT == _INSTALLED and _OWN_CONFIG.is_file() else ROOT / "assignment" / "course.toml"
HANDOUT = ROOT / "assignment" / "handout.md"
NETWORKS = ROOT / "assignment" / "networks"
SOLUTION = ROOT / "solution" / "submission.py"
LARGE_NETWORKS = ROOT / "solution" / "large_networks.py"
