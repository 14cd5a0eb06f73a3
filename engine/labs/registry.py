"""Every lab task and model by id. A module is imported only when it is first used."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from engine.errors import unknown

if TYPE_CHECKING:
    from engine.labs.lab import Model, Task


class Entry(NamedTuple):
    title: str
    module: str  # under engine.labs
    units: tuple[int, ...] = ()  # of a model: where the course map offers it


# "task" and "task/model", in teaching order. A task's first model is its default.
_ENTRIES = {
    "lm": Entry("Language models", "lm.task"),
    "lm/kneser-ney": Entry("Kneser-Ney", "lm.kneser_ney", (2,)),
    "lm/add-k": Entry("Add-k smoothing", "lm.add_k", (2,)),
    "lm/interpolation": Entry("Interpolation", "lm.interpolation", (2,)),
    "lm/modified-kneser-ney": Entry("Modified Kneser-Ney", "lm.modified_kneser_ney", (2,)),
    "lm/rnn": Entry("Recurrent network", "lm.rnn", (9,)),
    "lm/lstm": Entry("LSTM", "lm.lstm", (9,)),
    "lm/gpt": Entry("A small GPT", "lm.gpt", (11,)),
    "classify": Entry("Text classification", "classify.task"),
    "classify/naive-bayes": Entry("Naive Bayes", "classify.naive_bayes", (3,)),
    "classify/perceptron": Entry("Perceptron", "classify.perceptron", (3,)),
    "classify/voted-perceptron": Entry("Voted perceptron", "classify.voted_perceptron", (3,)),
    "classify/logistic-regression": Entry("Logistic regression", "classify.logistic_regression", (3,)),
    "classify/cnn": Entry("Convolutional network", "classify.cnn", (9,)),
    "tag": Entry("Tagging", "tag.task"),
    "tag/hmm": Entry("Hidden Markov model", "tag.hmm", (4,)),
    "tag/memm": Entry("Maximum entropy Markov model", "tag.memm", (4,)),
    "tag/crf": Entry("Conditional random field", "tag.crf", (5,)),
    "tag/bilstm": Entry("Bidirectional LSTM", "tag.bilstm", (9,)),
    "embed": Entry("Word vectors", "embed.task"),
    "embed/svd": Entry("PPMI and SVD", "embed.svd", (6,)),
    "embed/skipgram": Entry("Skip-gram", "embed.skipgram", (6,)),
    "embed/glove": Entry("GloVe", "embed.glove", (6,)),
    "translate": Entry("Translation", "translate.task"),
    "translate/ibm1": Entry("IBM Model 1", "translate.ibm1", (7,)),
    "translate/phrase": Entry("Phrase-based", "translate.phrase", (7,)),
    "translate/seq2seq": Entry("Sequence to sequence", "translate.seq2seq", (9,)),
    "translate/transformer": Entry("Transformer", "translate.transformer", (10,)),
    "qa": Entry("Question answering", "qa.task"),
    "qa/retrieval": Entry("Retrieval", "qa.retrieval", (8,)),
    "qa/watson": Entry("A small Watson", "qa.watson", (8,)),
    "pretrain": Entry("Pre-training", "pretrain.task"),
    "pretrain/elmo": Entry("ELMo", "pretrain.elmo", (11,)),
    "pretrain/bert": Entry("A small BERT", "pretrain.bert", (11,)),
}


def tasks() -> dict[str, Entry]:
    return {name: entry for name, entry in _ENTRIES.items() if "/" not in name}


def models(task: str) -> dict[str, Entry]:
    if task not in tasks():
        raise unknown("task", task, tasks())
    return {name.removeprefix(f"{task}/"): entry for name, entry in _ENTRIES.items() if name.startswith(f"{task}/")}


def of_unit(unit: int) -> dict[str, str]:
    """The tasks that belong to a unit, each with the first of its models that does."""
    offered = {task: [name for name, entry in models(task).items() if unit in entry.units] for task in tasks()}
    return {task: names[0] for task, names in offered.items() if names}


def load_task(task: str) -> Task:
    if task not in tasks():
        raise unknown("task", task, tasks())
    found: Task = import_module(f"engine.labs.{tasks()[task].module}").TASK
    return found


def load_model(task: str, model: str) -> Model:
    if model not in (known := models(task)):
        raise unknown(f"{task} model", model, known)
    found: Model = import_module(f"engine.labs.{known[model].module}").MODEL
    return found
