"""POSIX patterns, basic and extended, rewritten for Python's `re` and run where they can be stopped."""

import math
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

from engine.errors import InputError, quoted
from engine.text import safe_regex
from engine.text.pipeline.characters import named_class
from engine.text.pipeline.tool import Meter, unsupported
from engine.text.safe_regex import Match

DEEPEST = 30
BATCH = 1_000  # lines; with more, a pattern that only matches often would be stopped as if it were slow
UNITS_PER_SECOND = 1_000_000  # many slow patterns must not add up, though each stays within its own limit

_TOKEN = re.compile(r"(?s)\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.")
_SPECIAL = "+?|(){}"  # in a basic pattern these need a backslash
_PLACES = {r"\b": r"\b", r"\B": r"\B", r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)"}

Answer = TypeVar("Answer")
Job: TypeAlias = Callable[[str, Sequence[str], int], list[Answer]]


class _Piece(NamedTuple):
    source: str
    longest: float = 1
    is_one: bool = True  # a repeat can follow it without brackets


@dataclass(frozen=True)
class Pattern:
    typed: str
    source: str
    flags: int
    warning: str = ""

    @property
    def groups(self) -> list[int]:
        """Their numbers as typed, in the order in which a match lists them."""
        return list(map(int, re.findall(r"\(\?P<g(\d+)>", self.source)))

    def _run(self, job: Job[Answer], lines: Sequence[bytes], meter: Meter) -> list[Answer]:
        meter.spend(len(lines), sum(map(len, lines)))
        answers: list[Answer] = []
        for first in range(0, max(len(lines), 1), BATCH):
            batch, started = [line.decode("latin-1") for line in lines[first : first + BATCH]], time.monotonic()
            try:
                answers += job(self.source, batch, self.flags)
            except InputError as error:
                raise InputError(str(error).replace(quoted(self.source), quoted(self.typed))) from None
            meter.spend((time.monotonic() - started) * UNITS_PER_SECOND)
        return answers

    def search(self, lines: Sequence[bytes], meter: Meter) -> list[bool]:
        return self._run(safe_regex.search, lines, meter)

    def find_all(self, lines: Sequence[bytes], meter: Meter) -> list[list[Match]]:
        """Unlike Python, POSIX has no empty match right after another match."""
        return [
            [match for at, match in enumerate(found) if not at or match.end > found[at - 1].end]
            for found in self._run(safe_regex.find_all, lines, meter)
        ]


def read_pattern(
    typed: Sequence[str], dialect: str, *, ignore_case: bool = False, escapes: bool = False, around: str = "{}"
) -> Pattern:
    """It matches wherever one of `typed` does. With `escapes`, as in sed and awk, \\t is a tab."""
    pieces, warning = [], ""
    for text in typed:
        bytewise = text.encode().decode("latin-1")
        if dialect == "fixed":
            pieces.append(_Piece(re.escape(bytewise), len(bytewise)))
            continue
        if escapes:
            bytewise = re.sub(r"\\.", lambda found: {r"\t": "\t", r"\n": "\n"}.get(found[0], found[0]), bytewise)
        tokens = _TOKEN.findall(bytewise)
        if r"\d" in tokens:
            warning = r"Here \d is only the letter d. Write [0-9] for a digit."
        elif dialect == "basic" and (plain := next((token for token in tokens if token in ("+", "?", "|")), "")):
            warning = f"Without -E, {plain} is an ordinary character."
        try:
            pieces.append(_Translator(tokens, dialect == "basic").whole())
        except InputError as error:
            raise InputError(f"in the pattern {quoted(text)}: {error}") from None
    flags = re.ASCII | re.DOTALL | (re.IGNORECASE if ignore_case else 0)
    return Pattern(" or ".join(typed), around.format(f"(?:{_either(pieces).source})"), flags, warning)


def _either(branches: Sequence[_Piece]) -> _Piece:
    """POSIX takes the longest alternative and Python the first, so those that can be longest go first.

    That is not exact where a shorter alternative would let the rest match more, or as much.
    """
    ordered = sorted(branches, key=lambda branch: -branch.longest)
    return _Piece("|".join(branch.source for branch in ordered), ordered[0].longest)


def _bracket(token: str) -> str:
    is_negated = token[1] == "^"
    body, members = token[1 + is_negated : -1], ""
    if not body:
        raise InputError("a [ is never closed.")
    if re.fullmatch(r":\w+:", body):
        raise InputError(f"a class needs two pairs of brackets: [{token}].")
    if re.search(r"\[[.=]", body[:-1]) and body[-1] in ".=":
        raise unsupported("A collating element")
    for name, first, last in re.findall(r"(?s)\[:(\w+):\]|(.)(?:-(.))?", body):
        if last and last < first:
            raise InputError(f"the range {first}-{last} runs backwards.")
        members += re.escape(named_class(name).decode() if name else first) + (last and f"-{re.escape(last)}")
    return f"[{'^' * is_negated}{members}]"


class _Translator:
    def __init__(self, tokens: Sequence[str], is_basic: bool) -> None:
        swapped = {char: "\\" + char for char in _SPECIAL} | {"\\" + char: char for char in _SPECIAL}
        self.tokens = [swapped.get(token, token) if is_basic else token for token in reversed(tokens)]
        self.is_basic, self.opened = is_basic, 0
        self.closed: set[int] = set()

    def _next_is(self, *options: str) -> bool:
        return (self.tokens[-1] if self.tokens else "") in options

    def whole(self) -> _Piece:
        piece = self._alternatives(0)
        if self.tokens:
            raise InputError("a ) has no partner.")
        return piece

    def _alternatives(self, depth: int) -> _Piece:
        if depth > DEEPEST:
            raise InputError(f"groups nest more than {DEEPEST} deep.")
        branches = [self._branch(depth)]
        while self._next_is("|"):
            self.tokens.pop()
            branches.append(self._branch(depth))
        return _either(branches)

    def _branch(self, depth: int) -> _Piece:
        pieces: list[_Piece] = []
        while not self._next_is("", "|", ")"):
            token = self.tokens.pop()
            can_repeat = bool(pieces) and pieces[-1].source != "^"
            if can_repeat and (repeat := self._repeat(token)):
                source, longest, is_one = pieces.pop()
                most = longest * repeat.longest if longest and repeat.longest else 0
                pieces.append(_Piece((source if is_one else f"(?:{source})") + repeat.source, most, is_one=False))
            elif token in ("*", "+", "?") and not self.is_basic:
                raise InputError(f"{token} has nothing before it to repeat.")
            else:
                pieces.append(self._item(token, depth, is_first=not pieces))
        return _Piece("".join(piece.source for piece in pieces), sum(piece.longest for piece in pieces))

    def _repeat(self, token: str) -> _Piece | None:
        if token in ("*", "+", "?"):
            return _Piece(token, 1 if token == "?" else math.inf)
        if token != "{":
            return None
        if not (found := re.match(r"([0-9]{1,4})\}|[0-9]{0,4},([0-9]{0,4})\}", "".join(reversed(self.tokens)))):
            raise InputError("a count looks like {2} or {2,5}, and is below 10,000.")
        del self.tokens[-found.end() :]
        return _Piece("{" + found[0], float(found[1] or found[2] or math.inf))

    def _item(self, token: str, depth: int, *, is_first: bool) -> _Piece:
        if token == "(":
            self.opened = number = self.opened + 1
            inner = self._alternatives(depth + 1)
            if not self.tokens:
                raise InputError("a ( is never closed.")
            self.tokens.pop()
            self.closed.add(number)
            return _Piece(f"(?P<g{number}>{inner.source})", inner.longest)
        if token == "^" and (is_first or not self.is_basic):
            return _Piece("^", 0, is_one=False)
        if token == "$" and (self._next_is("", "|", ")") or not self.is_basic):
            return _Piece(r"\Z", 0, is_one=False)
        if token in _PLACES:
            return _Piece(_PLACES[token], 0, is_one=False)
        if re.fullmatch(r"\\[1-9]", token):
            if int(token[1]) not in self.closed:
                raise InputError(f"{token} refers to a group that is not there.")
            return _Piece(f"(?P=g{token[1]})", math.inf)
        if token in ("[", "\\"):
            raise InputError("a [ is never closed." if token == "[" else "it ends in a backslash.")
        if token[0] == "[":
            return _Piece(_bracket(token))
        return _Piece(token if token in (".", r"\w", r"\W", r"\s", r"\S") else re.escape(token[-1]))
