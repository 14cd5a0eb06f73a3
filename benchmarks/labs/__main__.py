"""The labs beside their peers: python -m benchmarks.labs FOLDER [TASK...]

FOLDER holds the corpora, under the names that each task's module gives.
"""

import argparse
import os
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter

from engine.labs import registry


def main() -> None:
    rows = [task for task in registry.tasks() if find_spec(f"{__package__}.{task}")]
    parser = argparse.ArgumentParser("python -m benchmarks.labs")
    parser.add_argument("folder", type=Path)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"any of {', '.join(rows)}; all, if left out")
    given = parser.parse_args()
    if unknown := [task for task in given.tasks if task not in rows]:
        parser.error(f"there is no benchmark of {unknown[0]}; choose from {', '.join(rows)}")
    for library in ("OMP", "OPENBLAS", "MKL"):  # idle threads spin, which would count as CPU time
        os.environ[f"{library}_NUM_THREADS"] = "1"
    for task in given.tasks or rows:
        print(f"{task}: CPU seconds on one thread, and peak resident memory", flush=True)
        began = perf_counter()
        import_module(f"{__package__}.{task}").run(given.folder)
        print(f"  ({perf_counter() - began:.0f} s in all)\n")


if __name__ == "__main__":
    main()
