"""What happens to the grader's own processes and files never lowers a score."""

import os
import shutil
import signal
import socket
import sys
import threading
import time
from contextlib import contextmanager

import psutil
import pytest

from gradekit.authoring.judges import judge_for
from gradekit.grading.upload import files_at
from gradekit.isolation import worker
from gradekit.isolation.cache import cached
from gradekit.isolation.sandbox.jail import Jail
from sample_runs import start, totals, wait_until
from sample_sources import CORRECT, lost, said

needs_a_jail = pytest.mark.skipif(not Jail.is_possible(), reason="only root has a jail")

IMPORTING = CORRECT.replace("count = 0", "import fractions; count = 0")
BUSY = """import time
def busy():
    end = time.process_time() + 0.3
    while time.process_time() < end: pass
"""
SLOW = BUSY + CORRECT.replace("count = 0", "count = 0\n    if (total, sides) == (7, 6): busy()")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/gradekit"


@pytest.fixture
def own_grader(dice, cache):
    with judge_for(dice) as grader:
        yield grader


def spawner_of(grader):
    return psutil.Process(grader.runner.spawner._process.pid)


def once(action):
    done = []
    return lambda grade: done or done.append(action())


def busy_worker(parent):
    found = []

    def look():
        for process in parent.children(recursive=True):
            try:
                if os.getpgid(process.pid) == process.pid != os.getsid(process.pid):
                    found.extend([process] * (sum(process.cpu_times()[:2]) > 0.08))
            except OSError, psutil.Error:
                continue
        return found

    wait_until(look)
    return found[0]


def test_a_dead_spawner_is_restarted(dice, tmp_path):
    (tmp_path / "a.py").write_text(CORRECT)
    with judge_for(dice) as grader:
        grade = grader.grade(files_at(tmp_path / "a.py"), once(spawner_of(grader).kill))
        assert grade.score == 10 and not grade.fault


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGSTOP])
def test_a_worker_that_is_killed_or_stopped_from_outside_costs_nothing(dice_grader, how):
    killer = threading.Thread(target=lambda: busy_worker(spawner_of(dice_grader)).send_signal(how))
    killer.start()
    grade = dice_grader.grade_text(SLOW)
    killer.join()
    assert not lost(grade)


@pytest.mark.parametrize("how", ["SIGKILL", "SIGSTOP"])
@pytest.mark.slow
def test_code_that_does_so_to_itself_still_pays(dice_grader, how):
    line = f"while (total, sides) == (7, 6): os.kill(os.getpid(), signal.{how})"
    source = "import os, signal\n" + CORRECT.replace("count = 0", f"count = 0\n    {line}")
    assert lost(dice_grader.grade_text(source)) == {"ways"}


def test_hours_that_pass_on_the_clock_cost_nothing(dice_grader, monkeypatch):
    hours = iter(range(0, 10**9, 3600))
    monkeypatch.setattr(worker, "time", type("Clock", (), {"monotonic": lambda: next(hours)}))
    assert not lost(dice_grader.grade_text(SLOW))


@pytest.mark.slow
def test_ctrl_z_and_fg_while_a_stand_in_is_awaited(tmp_path):
    relaying = BUSY + (
        "def ways(total, sides):\n    return -1\n"
        "def mean_roll(sides):\n    if sides < 1:\n        raise ValueError\n"
        "    if ways(2, 2) == 1 and sides == 6:\n        busy()\n"
        "    return (ways(sides + 1, sides) + 1) / 2\n"
    )
    (tmp_path / "class").mkdir()
    (tmp_path / "class/a.py").write_text(relaying)
    with start(tmp_path / "class", tmp_path / "out") as run:
        try:
            busy_worker(psutil.Process(run.pid))
            os.killpg(run.pid, signal.SIGSTOP)
            time.sleep(3)
        finally:
            os.killpg(run.pid, signal.SIGCONT)
        run.communicate(timeout=60)
    assert totals(tmp_path / "out") == {"a": 3}


@contextmanager
def starved(process):
    """Its children get about a tenth of one core."""
    core = process.cpu_affinity()[:1]
    process.cpu_affinity(core)
    process.nice(10)
    with psutil.Popen([sys.executable, "-c", "import signal; signal.alarm(60)\nwhile True: pass"]) as hog:
        try:
            hog.cpu_affinity(core)
            yield
        finally:
            hog.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="it sets a process's cores")
def test_threaded_code_on_a_busy_machine_is_not_taken_for_sleeping(dice):
    threaded = "import threading\n" + SLOW.replace(
        ": busy()", ": (thread := threading.Thread(target=busy)).start(); thread.join()"
    )
    with judge_for(dice) as grader, starved(spawner_of(grader)):
        assert not lost(grader.grade_text(threaded))


def test_a_worker_that_never_gets_its_turn_is_the_graders_fault(dice_grader, monkeypatch):
    monkeypatch.setattr(worker, "_BACKSTOP_SECONDS", -1000)
    grade = dice_grader.grade_text(SLOW)
    assert "overloaded" in grade.fault and "not your mistake" in said(grade)


def test_a_cache_that_is_deleted_during_a_run(own_grader, cache):
    assert not lost(own_grader.grade_text(IMPORTING))
    shutil.rmtree(cache)
    assert not lost(own_grader.grade_text(IMPORTING))


@needs_a_jail
def test_a_damaged_jail_is_rebuilt(own_grader, cache):
    for damage in (lambda path: path.unlink(), lambda path: path.write_text("1 / 0")):
        damage(next(cache.glob("jail-*/**/fractions.py")))
        assert not lost(own_grader.grade_text(IMPORTING))
    assert len(list(cache.glob("jail-*"))) == 1


@needs_a_jail
def test_a_stale_jail_is_replaced_and_cleared_once_nobody_uses_it(cache, tmp_path):
    (library := tmp_path / "library").mkdir()
    (library / "part.py").write_text("old")
    old = Jail([str(library)])
    (cache / "jail-from-an-earlier-release").mkdir()
    (library / "part.py").write_text("newer")
    new = Jail([str(library)])
    assert (new.root / str(library / "part.py").lstrip("/")).read_text() == "newer"
    assert set(cache.glob("jail-*")) == {old.root, new.root}
    old.release()
    Jail([str(library)]).release()
    assert list(cache.glob("jail-*")) == [new.root]
    new.release()


@pytest.mark.parametrize("damage", [b"", b"{}", b"1\n[1, 3]"])
def test_a_damaged_entry_of_the_cache_is_made_again(cache, damage):
    cached("sample", lambda: [1, 2])
    (cache / "plans/sample.json").write_bytes(damage)
    assert cached("sample", lambda: [1, 2]) == [1, 2]


def test_an_order_without_descriptors_does_not_send_any(dice_grader, monkeypatch):
    def as_on_older_macos(connection, buffers, fds, usual=socket.send_fds):
        assert fds
        return usual(connection, buffers, fds)

    monkeypatch.setattr(socket, "send_fds", as_on_older_macos)
    assert not lost(dice_grader.grade_text(CORRECT))
