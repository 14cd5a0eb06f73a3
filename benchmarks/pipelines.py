"""The counting recipes on a text of your own, beside the GNU tools: python -m benchmarks.pipelines TEXT_FILE"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from engine import catalog
from engine.inputs.files import read_text

RUNS = 3
TARGET = 3.0  # seconds, for the bigrams of a megabyte
WORDS = r"tr -sc 'A-Za-z' '\n' < text.txt | tr A-Z a-z"
RANKED = "sort | uniq -c | sort -nr"
RECIPES = {
    "words": f"{WORDS} | {RANKED}",
    "bigrams": f"{WORDS} > words; tail -n +2 words > next; paste words next | {RANKED}",
    "-ing words": f"{WORDS} | grep '[aeiou].*ing$' | sed 's/ing$//' | {RANKED} | awk '$1 > 1 {{print $2, $1}}'",
}


def in_tutor(command: str, text: str) -> str:
    return str(catalog.run("pipeline", {"command": command, "files": {"text.txt": text}}).trace.result["stdout"])


def in_bash(command: str, folder: str) -> str:
    settings = os.environ | {"LC_ALL": "C"}
    return subprocess.run(["bash", "-c", command], cwd=folder, env=settings, capture_output=True).stdout.decode()


def timed(work: Callable[[], str]) -> tuple[str, str]:
    """CPU time counts finished child processes, and so leaves out the tutor's worker for patterns."""
    clocks = []
    for _ in range(RUNS):
        wall, cpu = time.perf_counter(), sum(os.times()[:4])
        output = work()
        clocks.append((time.perf_counter() - wall, sum(os.times()[:4]) - cpu))
    wall, cpu = map(median, zip(*clocks, strict=True))
    return output, f"{wall:.2f} s ({cpu:.2f} s CPU)"


def main(path: str) -> int:
    text, differences = read_text(path), 0
    print(f"{len(text.encode()):,} bytes; median of {RUNS} runs; the target for bigrams is {TARGET:.0f} s")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "text.txt").write_text(text, encoding="utf-8")
        for name, command in RECIPES.items():
            ours, our_time = timed(partial(in_tutor, command, text))
            theirs, their_time = timed(partial(in_bash, command, folder))
            differences += ours != theirs
            verdict = "the same" if ours == theirs else "DIFFERENT"
            print(f"{name}: tutor {our_time}, GNU {their_time}; {len(ours.splitlines()):,} lines, {verdict}")
    return differences


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
