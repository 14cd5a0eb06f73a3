"""Running text as an input, and the options that cut it into sentences and tokens."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Any, Literal

import regex
from pydantic import AfterValidator, BeforeValidator, Field

from engine.errors import InputError
from engine.inputs import limits
from engine.inputs.fields import Line, from_text
from engine.inputs.problem import Problem

START, END, UNKNOWN = "<s>", "</s>", "<UNK>"

LETTER = r"[\w\p{N}]"  # for regex, whose \w takes in vowel signs. That of re cuts a Hindi word at each of them.
WORD = rf"{LETTER}+(?:['’]{LETTER}+)*"
_MARKER = r"</?s>|<UNK>"
_TOKENS: dict[str, Callable[[str], list[str]]] = {
    "whitespace": str.split,
    "words": regex.compile(rf"{WORD}|{_MARKER}|\S").findall,
    "long-words": re.compile(rf"{_MARKER}|\w\w+").findall,
    "characters": re.compile(rf"{_MARKER}|\S").findall,
}
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]?(?=\s)""")
_BLANK_LINE = re.compile(r"\n\s*\n")
_EDGE = re.compile("</?[sS]>")


def _joined(given: Any) -> Any:
    """A sentence may come as a list of its tokens."""
    return " ".join(map(str, given)) if isinstance(given, list) else given


def _has_text(lines: list[str]) -> list[str]:
    limits.at_most(limits.TEXT_CHARACTERS, sum(map(len, lines)), "its characters")
    if not any(line.strip() for line in lines):
        raise InputError("it holds no text.")
    return lines


Corpus = Annotated[
    list[Annotated[Line, BeforeValidator(_joined)]],
    Field(max_length=limits.TEXT_LINES),
    AfterValidator(_has_text),
    from_text(re.compile(r"\r\n?|\n").split, limits.TEXT_CHARACTERS),
]


class TextProblem(Problem):
    """The base of a problem that reads a `Corpus`."""

    lowercase: bool = Field(False, description="Fold the text to lower case.")
    tokens: Literal["whitespace", "words", "long-words", "characters"] = Field(
        "whitespace",
        description="What a token is: text between spaces, a word or punctuation mark, a word of two or more letters, "
        "or a character.",
    )
    split: Literal["lines", "sentences"] = Field(
        "lines", description="Where a sentence ends: at each line, or in running prose at . ! ? and blank lines."
    )

    def cut(self, line: str) -> list[str]:
        line = unicodedata.normalize("NFC", line)  # é is one letter, however it was typed
        line = line.replace("<S>", START).replace("</S>", END)
        if self.lowercase:
            line = line.lower().replace(UNKNOWN.lower(), UNKNOWN)
        return _TOKENS[self.tokens](line)

    def sentences(self, corpus: list[str]) -> list[list[str]]:
        """Tokens by sentence. Markers in the text end a sentence and are dropped, so padding never doubles them."""
        if self.split == "sentences":
            corpus = [_SENTENCE_END.sub(rf"\g<0>{END}", _BLANK_LINE.sub(END, "\n".join(corpus)))]
        return [tokens for line in corpus for part in _EDGE.split(line) if (tokens := self.cut(part))]
