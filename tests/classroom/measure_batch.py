"""The figures in docs/grading.md. Run as `python tests/classroom/measure_batch.py formats|memory|real`."""

import runpy
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from bayeslab_staff.assignment import ASSIGNMENT
from gradekit.authoring.catalogue import mistakes_of
from gradekit.authoring.judges import judge_for
from gradekit.grading.upload import files_at
from sample_exports import export, write_folder, write_zip
from sample_runs import DICE, finished, mixed, running, start, totals, wait_until


def timed(path, out, **how):
    """Seconds, and the peak resident MB of the main process and of the largest grading process."""
    began, main, pool = time.monotonic(), 0, 0
    with start(path, out, **how) as run:
        process = psutil.Process(run.pid)
        printed = ThreadPoolExecutor().submit(run.stdout.read)
        while run.poll() is None:
            with suppress(psutil.Error):
                main = max(main, process.memory_info().rss)
                pool = max([pool, *(child.memory_info().rss for child in process.children())])
            time.sleep(0.05)
        first_line = printed.result().splitlines()[0]
    assert run.returncode == 0, first_line
    return f"{time.monotonic() - began:.1f} s, {main / 1e6:.0f} MB and {pool / 1e6:.0f} MB. {first_line}"


def killed_halfway(path, out, size, **how):
    with start(path, out, **how) as run:
        wait_until(lambda: finished(out) >= size // 2, seconds=1200)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    wait_until(lambda: not running(family), seconds=5)
    return f"killed at {finished(out)}; then {timed(path, out, **how)}"


def each_alone(assignment, uploads, root):
    with judge_for(assignment) as grader:
        folders = (write_folder(root / f"alone/{n}", upload) for n, upload in enumerate(uploads))
        return [grader.grade(files_at(folder)).score for folder in folders]


def formats(root):
    uploads = mixed(300)
    expected = each_alone(runpy.run_path(str(DICE / "assignment.py"))["ASSIGNMENT"], uploads, root)
    for layout in ("gradescope", "canvas", "moodle"):
        path = write_zip(root / f"{layout}.zip", export(layout, uploads))
        print(layout, timed(path, whole := root / layout))
        print(layout, killed_halfway(path, resumed := root / f"{layout}-killed", 300))
        assert list(totals(whole).values()) == list(totals(resumed).values()) == expected
        print(layout, "again", timed(path, whole))


def memory(root):
    for size in (300, 3000):
        path = write_zip(root / f"{size}.zip", export("canvas", mixed(size)))
        print(size, timed(path, root / str(size)), flush=True)
        print(size, "again", timed(path, root / str(size)), flush=True)


def real(root):
    sources = [ASSIGNMENT.solution.read_text(), *(mistake.source for mistake in mistakes_of(ASSIGNMENT)[::4])]
    kinds = [{"submission.py": source} for source in sources]
    expected = each_alone(ASSIGNMENT, kinds, root)
    path = write_zip(root / "real.zip", export("gradescope", mixed(300, kinds)))
    main = "import bayeslab_staff.assignment as a, gradekit.cli as c; c.commands(lambda: a.ASSIGNMENT)()"
    print(len(kinds), "kinds:", timed(path, root / "out", command=[sys.executable, "-c", main]))
    assert list(totals(root / "out").values()) == [expected[n % len(kinds)] for n in range(300)]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"formats": formats, "memory": memory, "real": real}[sys.argv[1]](Path(folder))
