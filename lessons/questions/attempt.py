"""One learner's way through one question: tries, hints, and the credit that they earn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean
from uuid import uuid4

from engine.core import Cell
from engine.core.numbers import Value
from engine.errors import InputError
from lessons.questions.marking import Diagnosis, Verdict
from lessons.questions.question import Blank, Question

UNAIDED, HINTED, CORRECTED, MISSED = 1.0, 0.6, 0.3, 0.0


@dataclass(eq=False)
class Attempt:
    question: Question
    id: str = field(default_factory=lambda: uuid4().hex)
    hints: list[str] = field(default_factory=list)  # given so far for the present blank
    slips: dict[str, Diagnosis] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.waiting: list[Blank] = list(self.question.blanks)
        self.filled: set[Cell] = set()
        self._credit: dict[Blank, float] = {}
        self._own: dict[Cell, Value] = {}
        self._broken_down: set[Blank] = set()

    @property
    def blank(self) -> Blank:
        return self.waiting[0]

    @property
    def is_finished(self) -> bool:
        return not self.waiting

    @property
    def score(self) -> float | None:
        """From 0 to 1 over the blanks tried so far; None while there is nothing to count."""
        earned = [self._credit[blank] for blank in self.question.blanks if blank in self._credit]
        return fmean(earned) if earned and self.question.kind != "explain" else None

    def answer(self, text: str) -> Verdict:
        """Text that cannot be read raises InputError and changes nothing."""
        blank = self.blank
        verdict = blank.mark(text, self._own)
        if verdict.status == "rough":
            return verdict
        for cell, value in zip(blank.cells, verdict.given, strict=False):
            self._own.setdefault(cell, value)  # the first try is what their paper has
        self.slips |= {diagnosis.id: diagnosis for diagnosis in verdict.named}
        if verdict.earns_credit:
            aided = self.hints or blank in self._broken_down
            self._move_on(CORRECTED if blank in self._credit else HINTED if aided else UNAIDED)
        else:
            self._credit[blank] = MISSED
        return verdict

    def next_hint(self) -> str | None:
        return next((hint for hint in self.blank.hints() if hint not in self.hints), None)

    def give_up(self) -> None:
        self._move_on(MISSED)

    def lead_up(self) -> list[Blank]:
        if self.blank in self._broken_down:
            return []
        return [blank for blank in self.blank.lead_up() if not self.filled.issuperset(blank.cells)]

    def break_down(self) -> None:
        """Go through the hidden cells on the way to the present blank, one by one."""
        earlier = self.lead_up()
        self._broken_down |= {self.blank, *earlier}
        self.waiting[:0], self.hints = earlier, []

    def _move_on(self, credit: float) -> None:
        blank = self.waiting.pop(0)
        self._credit[blank], self.hints = credit, []
        self.filled.update(blank.cells)


def mark_all(blanks: Sequence[Blank], texts: Sequence[str], *, strict: bool = False) -> list[Verdict]:
    """Mark answers that were given without feedback, each in the light of those before it."""
    own: dict[Cell, Value] = {}
    verdicts = []
    for blank, text in zip(blanks, texts, strict=True):
        try:
            verdicts.append(blank.mark(text, own))
        except InputError as fault:
            if strict:
                raise
            verdicts.append(Verdict("wrong", note=str(fault) if text.strip() else "Not answered."))
        own |= zip(blank.cells, verdicts[-1].given, strict=False)
    return verdicts
