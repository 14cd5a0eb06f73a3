"""The whole command, from start to exit, against the same job as a scikit-learn script."""

import json
from pathlib import Path

from benchmarks.labs import reporting
from benchmarks.labs.measuring import NLPTUTOR, command, corpus, first_tenth, lab

MODELS = ("naive-bayes", "perceptron", "voted-perceptron", "logistic-regression")
CORPORA = {  # the script's layout, the training files and the test files
    "SMS": ("label-text", ["SMSSpamCollection"], []),
    "sentiment": ("text-label", ["amazon_cells_labelled.txt", "imdb_labelled.txt", "yelp_labelled.txt"], []),
    "TREC": ("trec", ["train_5500.label"], ["TREC_10.en.label"]),
}
MARGIN = 0.005
PEER = "scikit-learn"


def run(folder: Path) -> None:
    for name, (layout, *parts) in CORPORA.items():
        train, test = ([corpus(folder, f"classify/{file}") for file in part] for part in parts)
        files = [*train, *(["--test", *test] if test else [])]
        for model in MODELS:
            ours = command(*NLPTUTOR, "lab", "classify", "--model", model, "--format", "json", "--train", *files)
            theirs = command("-m", "benchmarks.labs.classify_script", model, layout, *files)
            accuracy, peers = json.loads(ours.value)["metrics"]["accuracy"], float(theirs.value)
            reporting.score(f"{name}, {model}", accuracy, PEER, peers, least=peers - MARGIN)
            reporting.speed("  the whole command", ours.seconds, PEER, theirs.seconds, target=1)
            reporting.memory("  peak memory", ours.megabytes, PEER, theirs.megabytes)
    whole = corpus(folder, "classify/SMSSpamCollection")
    with first_tenth(whole) as tenth:
        for model in MODELS:
            reporting.growth(model, lab("classify", model, tenth), lab("classify", model, [whole]))
