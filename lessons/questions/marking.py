"""The one marker: compare a typed answer with a key, and say why a wrong one is wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from engine.core.numbers import TIE, Value, close, is_whole, show
from lessons.questions import typed

TOLERANCE = 0.005  # relative; it is the most that rounding to three significant figures can cost

Answer: TypeAlias = tuple[Value, ...]
Readings: TypeAlias = Sequence[Sequence[Value]]


class Diagnosis(NamedTuple):
    kind: Literal["slip", "convention"]
    id: str
    message: str
    detail: str = ""  # about this problem's numbers

    def __str__(self) -> str:
        return f"{self.message} {self.detail}".strip()


def written_slip(answer: str, said: str) -> Diagnosis:
    """A lesson's feedback on one wrong answer. It has no id of its own, so the answer serves."""
    return Diagnosis("slip", "-".join(answer.lower().split())[:80], said)


class Trap(NamedTuple):
    answer: Answer
    diagnosis: Diagnosis


@dataclass
class Key:
    answer: Answer
    exact: bool = False
    also: list[Answer] = field(default_factory=list)  # what rounding along the way leads to
    ties: Callable[[Readings], bool] = lambda readings: False

    def __str__(self) -> str:
        return written(self.answer)

    def matches(self, readings: Readings, answer: Answer) -> bool:
        return all(any(self._near(x, value) for x in options) for options, value in zip(readings, answer, strict=True))

    def accepts(self, readings: Readings) -> bool:
        return any(self.matches(readings, answer) for answer in [self.answer, *self.also]) or self.ties(readings)

    def _near(self, given: Value, value: Value) -> bool:
        if isinstance(given, str) and isinstance(value, str):
            return given.casefold() == value.casefold()
        return close(given, value, TIE if self.exact and is_whole(value) else TOLERANCE)


@dataclass(frozen=True)
class Verdict:
    """`follows`: wrong only through an earlier error. `rough`: right as far as it goes, but rounded too far."""

    status: Literal["right", "follows", "rough", "wrong"]
    given: Answer = ()
    diagnoses: Sequence[Diagnosis] = ()
    note: str = ""

    @property
    def earns_credit(self) -> bool:
        return self.status in ("right", "follows")

    @property
    def named(self) -> Sequence[Diagnosis]:
        """The slips that were surely made. Where several fit one typed answer, none is held against the learner."""
        return () if self.given and len(self.diagnoses) > 1 else self.diagnoses

    @property
    def remarks(self) -> list[str]:
        said = list(dict.fromkeys(map(str, self.diagnoses)))
        opening = ["More than one slip gives that."] if len(said) > 1 and self.given else []
        return [*filter(None, [self.note]), *opening, *said]


def written(answer: Answer, digits: int = 4) -> str:
    return (" " if isinstance(answer[0], str) else ", ").join(show(value, digits) for value in answer)


def as_readings(answer: Answer) -> Readings:
    return [[value] for value in answer]


def mark(
    text: str, key: Key, traps: Callable[[], Sequence[Trap]], carried: Callable[[], Answer | None] = lambda: None
) -> Verdict:
    """`carried` gives the answer that the learner's own earlier numbers lead to. Both are asked only if needed."""
    readings = typed.entries(text, key.answer)
    if key.accepts(readings):
        return Verdict("right", key.answer)
    given = tuple(options[0] for options in readings)
    if (own := carried()) is not None and key.matches(readings, own):
        return Verdict("follows", given, note="That follows correctly from your earlier error, so it earns credit.")
    fitting = {trap.diagnosis.id: trap.diagnosis for trap in reversed(traps()) if key.matches(readings, trap.answer)}
    if fitting:
        return Verdict("wrong", given, list(reversed(fitting.values())))
    pairs = list(zip(readings, key.answer, strict=True))
    misses = [(options[0], value) for options, value in pairs if not key.matches([options], (value,))]
    if not key.exact and all(_is_rough(*miss) for miss in misses):
        return Verdict("rough", given, note="That is rounded too far. Give three significant figures.")
    tally = f" {len(pairs) - len(misses)} of its {len(pairs)} entries are right." if len(pairs) > 1 else ""
    return Verdict("wrong", given, note=f"None of the usual slips gives that.{tally}")


def _is_rough(given: Value, value: Value) -> bool:
    return isinstance(given, Decimal) and bool(given) and typed.figures(given) < 3 and typed.rounds_to(value, given)
