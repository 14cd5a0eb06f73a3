"""The neural models with their usual settings: python -m benchmarks.labs.neural FOLDER [MODEL...]

Each is the command that a learner would type, on every core and by the clock, so the machine should be quiet.
"""

import argparse
import json
import os
import shlex
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from benchmarks.labs import reporting
from benchmarks.labs.measuring import NLPTUTOR, command, corpus


class Trial(NamedTuple):
    task: str
    files: tuple[str, ...]  # to train on, and perhaps as many to test on
    peer: str  # a model of the same task, which gets the same split and vocabulary
    minutes: int
    least: float | None = None


BOOK = ("text/war-and-peace.txt",)
MULTI30K = tuple(f"mt/{part}.lc.norm.tok.{side}" for part in ("train", "test_2016_flickr") for side in ("de", "en"))
TRIALS = {
    "cnn": Trial(
        "classify", ("classify/train_5500.label", "classify/TREC_10.en.label"), "logistic-regression", 3, 0.89
    ),
    "bilstm": Trial("tag", ("pos/en_ewt-ud-train.conllu.gz", "pos/en_ewt-ud-test.conllu"), "crf", 3, 0.95),
    "lstm": Trial("lm", BOOK, "kneser-ney", 10),
    "rnn": Trial("lm", BOOK, "kneser-ney", 10),
    "gpt": Trial("lm", BOOK, "kneser-ney", 10),
    "transformer": Trial("translate", MULTI30K, "ibm1", 10, 0.25),
    "seq2seq": Trial("translate", MULTI30K, "ibm1", 10),
}
USUAL = ("cnn", "bilstm", "lstm", "transformer")


def report(model: str, folder: Path) -> None:
    trial = TRIALS[model]
    paths = [str(corpus(folder, name)) for name in trial.files]
    files = [word for at, path in enumerate(paths) for word in ("--train" if 2 * at < len(paths) else "--test", path)]
    ours, theirs = (["lab", trial.task, "--model", name, *files] for name in (model, trial.peer))
    print(shlex.join(["nlptutor", *ours]), flush=True)
    began = perf_counter()
    done = command(*NLPTUTOR, *ours, "--format", "json")
    seconds = perf_counter() - began
    metric, value = next(iter(json.loads(done.value)["metrics"].items()))
    peers = json.loads(command(*NLPTUTOR, *theirs, "--format", "json").value)["metrics"][metric]
    reporting.score(metric, value, trial.peer, peers, least=trial.least)
    reporting.duration(f"start to exit, on {os.cpu_count()} cores", seconds, done.seconds, 60 * trial.minutes)
    reporting.memory("peak memory", done.megabytes)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.labs.neural")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help=f"{', '.join(USUAL)} if left out; or rnn, gpt, seq2seq"
    )
    given = parser.parse_args()
    if unknown := [model for model in given.models if model not in TRIALS]:
        parser.error(f"there is no benchmark of {unknown[0]}; choose from {', '.join(TRIALS)}")
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = str(os.cpu_count())
    for model in given.models or USUAL:
        report(model, given.folder)


if __name__ == "__main__":
    main()
