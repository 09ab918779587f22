"""Running each zip as its users will, with nothing but its own files and the libraries that it lists."""

import io
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gradekit.isolation.libraries import installed_paths
from gradekit.model.errors import UsageError


def rehearse_student_zip(data: bytes, solution: str) -> None:
    with _unpacked(data) as (root, source):
        (kit,) = source.iterdir()
        (kit / "submission.py").write_text(solution, "utf-8")
        _run("student.zip", root, kit, "-m", "pytest", "--runxfail", "-x")


def rehearse_autograder_zip(data: bytes, solution: str, full_marks: float) -> None:
    with _unpacked(data) as (root, source):
        (root / "submission").mkdir()
        (root / "submission/submission.py").write_text(solution, "utf-8")
        on_time = "2000-01-01T00:00:00Z"
        times = {"created_at": on_time, "assignment": {"due_date": on_time}}
        (root / "submission_metadata.json").write_text(json.dumps(times))
        _run("autograder.zip", root, source, "-m", "gradekit.bundles.autograder", "grade")
        results = json.loads((root / "results/results.json").read_bytes())
    if results["score"] != full_marks:
        said = next(
            (test.get("output", "") for test in results["tests"] if test.get("status") != "passed"), ""
        )
        raise UsageError(f"nothing was built, because the solution loses points in autograder.zip:\n{said}")


@contextmanager
def _unpacked(data: bytes) -> Iterator[tuple[Path, Path]]:
    with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(Path(folder, "source"))
        yield Path(folder), Path(folder, "source")


def _run(name: str, root: Path, folder: Path, *arguments: str) -> None:
    libraries = root / "libraries"
    libraries.mkdir()
    for path in installed_paths((folder / "requirements.txt").read_text("utf-8").splitlines()):
        (libraries / path.name).symlink_to(path)
    kept = {key: os.environ[key] for key in ("PATH", "HOME", "LD_LIBRARY_PATH") if key in os.environ}
    own = {"PYTHONPATH": str(libraries), "XDG_CACHE_HOME": str(root / "cache"), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-S", *arguments],
        cwd=folder,
        env=kept | own | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode:
        raise UsageError(
            f"nothing was built, because {name} fails on the solution. Whatever its checks import has to be "
            f"in libraries, in public_packages or, for hidden checks alone, in staff_packages.\n"
            + done.stdout[-2500:]
        )
