"""Sample classes, laid out as each platform lays out its download."""

import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

Files = Mapping[str, str | bytes]
LAYOUTS = ("plain", "gradescope", "canvas", "moodle")


def write_folder(path: Path, files: Files) -> Path:
    """A name that ends in a slash is an empty folder."""
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (path / name).mkdir(exist_ok=True)
        else:
            (path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_zip(path: Path, files: Files) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def metadata_entry(number: int, sids: Sequence[object], created: str = "2026-03-01 10:00:00.5 Z") -> str:
    people = "".join(
        f"  - :name: Sample Student {sid}\n    :sid: '{sid}'\n    :email: sample{sid}@example.edu\n"
        for sid in sids
    )
    return f"submission_{number}:\n  :submitters:\n{people}  :created_at: {created}\n  :score: 7.0\n"


def export(layout: str, uploads: Sequence[Files]) -> dict[str, str | bytes]:
    """In every layout, the students' ids are 1, 2, 3 and so on."""
    files: dict[str, str | bytes] = {}
    for n, upload in enumerate(uploads, 1):
        for index, (name, content) in enumerate(upload.items()):
            prefix = {
                "plain": f"{n}/",
                "gradescope": f"assignment_7_export/submission_{500 + n}/",
                "canvas": f"studentsample{n}_{n}_{9000 + 10 * n + index}_",
                "moodle": f"Sample Student {n}_{n}_assignsubmission_file/",
            }[layout]
            files[prefix + name] = content
    if layout == "gradescope":
        entries = (metadata_entry(500 + n, [n]) for n in range(1, len(uploads) + 1))
        files["assignment_7_export/submission_metadata.yml"] = "---\n" + "".join(entries)
    return files
