"""`gradekit new`: a copy of the sample assignment, under its own name and with a secret seed."""

import re
import secrets
from pathlib import Path

from gradekit.isolation.files import files_of, write_atomically
from gradekit.model.errors import UsageError

_TEMPLATE = Path(__file__).with_name("template")


def write_assignment(folder: Path) -> list[Path]:
    if folder.exists() and (not folder.is_dir() or any(path.name[0] != "." for path in folder.iterdir())):
        raise UsageError(f"{folder} is not an empty folder, so nothing was written. Name a new one.")
    name = re.sub(r"[^\w-]+", "-", folder.resolve().name).strip("-") or "assignment"
    written = []
    for file in files_of(_TEMPLATE):
        text = file.read_text("utf-8").replace("NAME_OF_THE_ASSIGNMENT", name)
        write_atomically(folder / file.name, text.replace("SECRET_SEED", secrets.token_hex(16)))
        written.append(folder / file.name)
    return written
