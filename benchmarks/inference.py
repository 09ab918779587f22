"""The solution beside pyAgrum, pgmpy and networkx. It runs in the peers' environment, started by run.py."""

import gc
import multiprocessing
import resource
import signal
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

import numpy as np

import submission
from bayeslab import BayesNet
from bayeslab_staff.bif import read_bif
from contenders import DRAWS, SWEEPS, Contender, Query, contenders
from table import Row, compared, figure

ROUNDS = 3
CAP_SECONDS, CAP_GB = 30, 6
FEWEST_KEPT = 20
SPARSE, LEAVES = "sparse evidence", "every leaf observed"

Case = tuple[str, str]  # a network's name, and a kind of evidence


@dataclass(frozen=True)
class Task:
    unit: str
    targets: dict[str, float | None]  # by peer
    batch: dict[str, int]  # by kind of evidence: queries in a round, times the network's variables
    exact: bool = False


TASKS = {
    "exact_inference": Task("a query", {"pyAgrum": 1, "pgmpy": 1}, {SPARSE: 800, LEAVES: 300}, exact=True),
    "forward_sample": Task(f"{DRAWS:,} draws", {"pyAgrum": 1, "pgmpy": 1}, {"": 1}),
    "rejection_inference": Task(f"{DRAWS:,} draws", {"pyAgrum": None, "pgmpy": 1}, {SPARSE: 1, LEAVES: 1}),
    "gibbs_inference": Task("an update", {"pyAgrum": None}, {SPARSE: 1, LEAVES: 1}),
    "d_separated": Task(
        "a query", {"pyAgrum": None, "networkx": 1}, {SPARSE: 9000, LEAVES: 9000}, exact=True
    ),
}


def queries(net: BayesNet, kind: str, count: int, rng: np.random.Generator) -> Iterator[Query]:
    """Evidence is read from a forward draw, so it is never impossible."""
    draws = submission.forward_sample(net, count, rng)
    leaves = [name for name in net.variables if not net.children[name]]
    for index in range(count):
        state = {name: int(values[index]) for name, values in draws.items()}
        names = [net.variables[position] for position in rng.permutation(len(net.variables))]
        observed = leaves if kind == LEAVES else names[: rng.integers(1, 4)]
        evidence = {name: state[name] for name in observed}
        target, other, *_ = (name for name in names if name not in evidence)
        yield Query(target, other, evidence, state)


def within_reach(net: BayesNet, kind: str, rng: np.random.Generator) -> list[Query]:
    """One query on which rejection keeps enough draws to give an answer, if a hundred tries find one."""
    draws = submission.forward_sample(net, 5 * DRAWS, rng)
    for query in queries(net, kind, 100, rng):
        agrees = np.all([draws[name] == value for name, value in query.evidence.items()], axis=0)
        if (kept := round(agrees.mean() * DRAWS)) >= FEWEST_KEPT:
            return [replace(query, kept=kept)]
    return []


def _timed(pipe: Connection, contender: Contender, batch: Sequence[Query], exact: bool) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP_GB << 30, CAP_GB << 30))
    signal.alarm(CAP_SECONDS)
    try:
        # A fork's first touch of each page is slow. A batch this short is run twice, and the second counts.
        for _ in range(2):
            calls = [contender(query) for query in batch]
            start = time.process_time()
            answers = [call() for call in calls]
            if (seconds := time.process_time() - start) > 0.1:
                break
        pipe.send((seconds / len(batch), answers if exact else []))
    except MemoryError:
        pipe.send(f"needs over {CAP_GB} GB")
    except Exception as error:
        pipe.send(f"raises {type(error).__name__} ({str(error).strip().splitlines()[0][:60]})")


def capped(contender: Contender, batch: Sequence[Query], exact: bool) -> tuple[float, list[Any]] | str:
    """CPU seconds a query and the answers, or else why there are none."""
    reader, writer = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(
        target=_timed, args=(writer, contender, batch, exact)
    )
    process.start()
    writer.close()
    try:
        result: tuple[float, list[Any]] | str = reader.recv()
    except EOFError:
        process.join()
        late = process.exitcode == -signal.SIGALRM
        result = f"needs over {CAP_SECONDS} s" if late else f"dies with status {process.exitcode}"
    process.join()
    return result


def race(
    task: str, net: BayesNet, case: Case, entries: dict[str, Contender], notes: list[str]
) -> dict[str, float]:
    """The median seconds of each contender that finishes every round. They take turns on the same queries."""
    kind, spec = case[1], TASKS[task]
    rng = np.random.default_rng(zlib.crc32(repr((task, case)).encode()))
    times: dict[str, list[float]] = {name: [] for name in entries}
    for _ in range(ROUNDS):
        if task == "rejection_inference":
            batch = within_reach(net, kind, rng)
        else:
            batch = list(queries(net, kind, max(1, spec.batch[kind] // len(net.variables)), rng))
        if not batch:
            return {}
        units = SWEEPS * (len(net.variables) - len(batch[0].evidence)) if task == "gibbs_inference" else 1
        agreed: list[Any] = []
        for name in list(times):
            result = capped(entries[name], batch, spec.exact)
            if isinstance(result, str):
                notes.append(f"`{task}` on {', '.join(filter(None, case))}: {name} {result}.")
                del times[name]
                continue
            seconds, answers = result
            agreed = agreed or answers
            if not all(np.allclose(a, b, rtol=0, atol=1e-9) for a, b in zip(agreed, answers, strict=True)):
                sys.exit(f"{task} on {case}: the answers of {name} differ from those of {next(iter(times))}")
            times[name].append(seconds / units)
    return {name: median(seconds) for name, seconds in times.items()}


def summary(task: str, kind: str, times: dict[str, dict[str, float]]) -> Iterator[Row]:
    """`times` is by network, and then by contender. A peer counts with its fastest form on each network."""
    for peer, target in TASKS[task].targets.items():
        pairs = {}
        for network, seconds in times.items():
            forms = [value for name, value in seconds.items() if name.split(",")[0] == peer]
            if forms and "ours" in seconds:
                pairs[network] = seconds["ours"], min(forms)
        what = ", ".join(filter(None, [f"`{task}`", kind, TASKS[task].unit]))
        what += f" ({len(pairs)} of {len(times)} networks)" if len(pairs) < len(times) else ""
        if not pairs:
            yield Row(what, "not measured", peer)
            continue
        ratio, worst = min((theirs / ours, network) for network, (ours, theirs) in pairs.items())
        ours, theirs = map(geometric_mean, zip(*pairs.values(), strict=True))
        yield compared(what, ours, peer, theirs, target, f"{worst}, {figure(ratio)}x")


def measure(folder: Path, tasks: Sequence[str]) -> Iterator[Row | str]:
    nets = {path.name.split(".")[0]: read_bif(path) for path in sorted(folder.glob("*.bif*"))}
    entries = {name: contenders(net) for name, net in nets.items()}
    gc.freeze()  # or a collection in a fork would walk every library's objects
    notes: list[str] = []
    for task in tasks:
        for kind in TASKS[task].batch:
            times = {n: race(task, net, (n, kind), entries[n][task], notes) for n, net in nets.items()}
            yield from summary(task, kind, times)
            if task == "rejection_inference" and (rare := [name for name in times if not times[name]]):
                notes.append(f"`{task}`, {kind}: too rare for any contender on {', '.join(rare)}.")
    yield from ["", *(f"- {note}" for note in notes)]


if __name__ == "__main__":
    if unknown := set(sys.argv[2:]) - set(TASKS):
        sys.exit(f"There is no benchmark for {unknown.pop()}. The tasks are {', '.join(TASKS)}.")
    for line in measure(Path(sys.argv[1]), sys.argv[2:] or list(TASKS)):
        print(line, flush=True)
