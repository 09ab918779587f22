"""Replacing a seed that anyone could know. Whoever has the seed can work out every hidden check."""

import re
import secrets
import tomllib
from pathlib import Path

from gradekit.isolation.files import is_installed, write_atomically
from gradekit.model.errors import UsageError

# Every seed that has been in this project's repository.
PUBLISHED = ("070815881eb724b17383c475c79af4d7", "sample seed")


def with_secret_seed(config: Path, published: str) -> Path:
    """Save a new seed in place of this one, and return the file that holds it.

    An installed package's file is left alone, since the next upgrade would lose the seed.
    """
    target = Path("course.toml") if is_installed(config) else config.resolve()
    if is_installed(config) and target.exists():
        raise UsageError(f"{config} has a published seed. Name your own file with --course {target}.")
    seed = secrets.token_hex(16)
    setting = rb"""(?m)^((?:\xef\xbb\xbf)?\s*["']?seed["']?\s*=\s*["']+)""" + re.escape(published.encode())
    text = re.sub(setting, rb"\g<1>" + seed.encode(), config.read_bytes())
    if tomllib.loads(text.decode("utf-8-sig", errors="replace"))["seed"] != seed:
        raise UsageError(f"{config}: its seed is published. Put a secret of your own in its place.")
    write_atomically(target, text)
    return target
