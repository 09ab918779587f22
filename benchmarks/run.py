"""`make bench`: prints the table of docs/performance.md. Arguments name the parts to run."""

import os
import subprocess
import tempfile
from pathlib import Path

import click

import graders
import regrades
import scaling
from bayeslab_staff.paths import ROOT
from peer_graders import PEERS
from table import HEADER

NETWORKS = ROOT.parent / "shared/networks"
PARTS = {
    "graders": graders.measure,
    "regrades": regrades.regrades,
    "overhead": regrades.overhead,
    "scaling": scaling.measure,
}


@click.command()
@click.argument("parts", nargs=-1)
@click.option("--networks", type=click.Path(path_type=Path), default=NETWORKS, help="A folder of BIF files.")
def main(parts: tuple[str, ...], networks: Path) -> None:
    """Each is `graders`, `regrades`, `overhead`, `scaling`, `inference`, or tasks such as `d_separated`."""
    tasks = [part for part in parts if part not in (*PARTS, "inference")]
    inference = bool(tasks) or not parts or "inference" in parts
    if inference and not any(networks.glob("*.bif*")):
        print(f"Skipping the inference benchmarks: {networks} holds no BIF files.\n")
        inference = False
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    print(HEADER, flush=True)
    for measure in (measure for name, measure in PARTS.items() if not parts or name in parts):
        with tempfile.TemporaryDirectory() as folder:
            for row in measure(Path(folder)):
                print(row, flush=True)
    if inference:
        ours = os.pathsep.join(str(ROOT / folder) for folder in ("solution", "assignment", "grader"))
        command = [
            PEERS / "python",
            "-Wignore::FutureWarning",
            ROOT / "benchmarks/inference.py",
            networks,
            *tasks,
        ]
        raise SystemExit(subprocess.run(command, env=os.environ | {"PYTHONPATH": ours}).returncode)


if __name__ == "__main__":
    main()
