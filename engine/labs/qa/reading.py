"""Passages, questions and triples from files. What a file holds is told from its lines."""

import csv
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from engine.errors import InputError, quoted
from engine.inputs import at_most
from engine.labs.finished import MOST_TYPED
from engine.labs.lab import Settings
from engine.labs.qa import squad
from engine.labs.sources import Source
from engine.qa.sources import LAB_CHARACTERS, PASSAGE_CHARACTERS, SEPARATORS, Triple, Triples, passage_lines

SAMPLED_LINES = 50
_ENDS_QUESTION = re.compile(r"""[?？]["']?$""")


class QaSettings(Settings):
    passage: Literal["guess", "line", "paragraph"] = Field(
        "guess", description="What a passage is in plain text. The guess is paragraphs where lines are wrapped."
    )


class Asked(NamedTuple):
    question: str
    answers: list[str]
    passage: str = ""  # the one that it was written about, if the file says


@dataclass
class Material:
    passages: dict[str, None] = field(default_factory=dict)  # in order, each once
    questions: list[Asked] = field(default_factory=list)
    triples: list[Triple] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_material(sources: Sequence[Source], settings: QaSettings) -> Material:
    material, texts = Material(), []
    for source in sources:
        lines = [(number, line) for number, line in source.lines() if line.strip(f"{SEPARATORS} ")]
        if re.match(r'\s*(?:\[\s*)?\{\s*["}]', source.text) or re.search(r"\.jsonl?(?:\.gz)?$", source.name, re.I):
            _add_squad(material, source)
        elif questions := _questions(source, lines):
            material.questions += questions
            material.notes.append(f"{source.name} is read as questions, each followed by its answers.")
        elif _mostly(lines, lambda line: len(re.split(r"[|\t]", line)) == len(Triple._fields)):
            material.triples += _triples(source)
            material.notes.append(f"{source.name} is read as triples.")
        else:
            texts.append(source.name)
            material.passages |= {piece: None for text in _split(source.text, settings) for piece in _pieces(text)}
    if texts:
        material.notes.append(f"{texts[0]}{f' and {len(texts) - 1:,} more are' if texts[1:] else ' is'} read as text.")
    at_most(LAB_CHARACTERS, sum(map(len, material.passages)), "The characters of the passages")
    return material


def _mostly(lines: list[tuple[int, str]], holds: Callable[[str], bool]) -> bool:
    return 2 * sum(holds(line) for _, line in lines[:SAMPLED_LINES]) > len(lines[:SAMPLED_LINES])


def _split(text: str, settings: QaSettings) -> list[str]:
    if settings.passage == "guess":
        return passage_lines(text)
    return re.split(r"\n" if settings.passage == "line" else r"\n\s*\n", text)


def _pieces(passage: str) -> list[str]:
    """One that is too long to step through is cut between words."""
    passage = " ".join(passage.split())
    if len(passage) > PASSAGE_CHARACTERS:
        return textwrap.wrap(passage, PASSAGE_CHARACTERS // 2, break_on_hyphens=False)
    return [passage] if passage else []


def _asked(question: str, answers: Sequence[str], where: str) -> Asked:
    question, *answers = (" ".join(text.split()) for text in [question, *answers])
    at_most(MOST_TYPED, len(question), f"{where}: the characters of a question")
    if not re.search(r"[^\W_]", question):
        raise InputError(f"{where}: the question {quoted(question)} holds no word.")
    return Asked(question, list(dict.fromkeys(filter(None, answers))))


def _add_squad(material: Material, source: Source) -> None:
    unanswerable = 0
    for number, (context, questions) in enumerate(squad.records(source), 1):
        pieces = _pieces(context)
        material.passages |= dict.fromkeys(pieces)
        for each in (_asked(*pair, f"{source.name}, paragraph {number}") for pair in questions):
            if each.answers:
                right = next((piece for piece in pieces if each.answers[0] in piece), pieces[0])
                material.questions.append(each._replace(passage=right))
            else:
                unanswerable += 1
    left_out = f" Questions without an answer are left out: {unanswerable:,}." * bool(unanswerable)
    material.notes.append(f"{source.name} is read as SQuAD.{left_out}")


def _cells(line: str, mark: str) -> list[str]:
    """Quotation marks are ordinary characters, unless a whole cell stands in them."""
    try:
        cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True, strict=True))
    except csv.Error:
        cells = line.split(mark)
    return [cell.strip() for cell in cells]


def _layout(lines: list[tuple[int, str]]) -> tuple[str, int, int, list[int]] | None:
    """The separator, the lines to pass over, the question's column, and the answers'. Without these, all the rest."""
    for (at, (_, line)), mark in product(enumerate(lines[:10]), SEPARATORS):
        names = [cell.lower().removesuffix("s") for cell in _cells(line, mark)]
        answers = [n for n, name in enumerate(names) if re.fullmatch(r"answer[ _]?\d*", name)]
        if "question" in names and answers:
            return mark, at + 1, names.index("question"), answers
    for mark in SEPARATORS:

        def is_question(line: str, mark: str = mark) -> bool:
            first, *rest = _cells(line, mark)
            is_clue = mark in "|\t" and first.endswith(".") and len(first.split()) > 3
            return any(rest) and bool(is_clue or _ENDS_QUESTION.search(first))

        if _mostly(lines, is_question):
            title = next(at for at, (_, line) in enumerate(lines) if any(_cells(line, mark)[1:]) or "?" in line)
            return mark, title, 0, []
    return None


def _questions(source: Source, lines: list[tuple[int, str]]) -> list[Asked]:
    if not (layout := _layout(lines)):
        if _mostly(lines, lambda line: bool(_ENDS_QUESTION.search(line.strip()))):
            raise InputError(f"{source.name} has questions without answers. Write each as: question | answer")
        return []
    (mark, skipped, question_at, answers_at), questions = layout, []
    for number, line in lines[skipped:]:
        cells = dict(enumerate(_cells(line, mark)))
        answers = [cells.get(at, "") for at in answers_at or range(1, len(cells))]
        questions.append(_asked(cells.get(question_at, ""), answers, f"{source.name}, line {number}"))
        if not questions[-1].answers:
            raise source.error(number, f"{quoted(line)} needs a question, then {quoted(mark)} and its answer.")
    return questions


def _triples(source: Source) -> list[Triple]:
    try:
        return TypeAdapter[list[Triple]](Triples).validate_python(source.text)
    except ValidationError as error:
        raise InputError(f"{source.name}: {error.errors()[0]['ctx']['error']}") from None
