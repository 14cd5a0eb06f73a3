"""Sitting a mock exam or a placement test. Every keystroke of an answer is saved."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from engine.errors import InputError
from lessons.record import exam as exams
from lessons.record.exam import Exam, Purpose
from tui.activities.menu import Item, Menu
from tui.activities.sheet import Sheet
from tui.activities.solution import Remark, draw_remarks
from tui.entry import Entry
from tui.frame import Frame, Handler
from tui.screens.hosting import joined
from tui.screens.report import ReportScreen
from tui.shell import Hint, Screen, Shell
from tui.text import Span, counted, shortened, wrap

TITLES = {"mock": "Mock exam", "placement": "Test me"}
SECONDS_BETWEEN_SAVES = 5


def resumed_or(shell: Shell, purpose: Purpose, fresh: Callable[[], Exam]) -> "ExamScreen":
    saved = exams.latest(shell.progress, purpose)
    return ExamScreen(shell, exams.reopened(shell.progress, saved) if saved and exams.is_unfinished(saved) else fresh())


@dataclass
class _Earlier:
    do_previous_blank: Callable[[], None]
    context = "Exam table"


class ExamScreen(Screen):
    context = "Exam"

    def __init__(self, shell: Shell, exam: Exam, clock: Callable[[], float] = time.monotonic) -> None:
        self.shell, self.exam, self.paper, self._clock = shell, exam, exam.paper, clock
        self.title = TITLES[self.paper.purpose]
        self._counted_until = clock()
        self._turn_to(self.paper.position)
        self._overview: Menu | None = Menu(self._items, self.paper.position)

    @property
    def _texts(self) -> list[str]:
        return self.paper.answers[self.paper.position]

    def _turn_to(self, position: int) -> None:
        self.paper.position, self._overview = position, None
        self.sheet = Sheet(self.shell, self.exam.questions[position], self._keep)
        self._fill(self._texts.index("") if "" in self._texts else 0)

    def _fill(self, blank: int) -> None:
        self._blank, self._remarks = blank, list[Remark]()
        blanks = self.sheet.question.blanks
        own = {b.cells[0]: text for b, text in zip(blanks, self._texts, strict=True) if text and len(blanks) > 1}
        self.sheet.turn_to(blanks[blank], self._texts[blank], own)

    def _keep(self) -> None:
        self._texts[self._blank] = self.sheet.text
        self._save()

    def _save(self) -> None:
        now = self._clock()
        if self.paper.used or any(map(any, self.paper.answers)) or not self._overview:
            self.paper.used += now - self._counted_until
            self.exam.save()
        self._counted_until = now
        if self._texts[self._blank] != self.sheet.text:  # another tutor has this exam open
            self._fill(self._blank)

    def interval(self) -> float | None:
        return SECONDS_BETWEEN_SAVES if self.paper.seconds else None

    def tick(self) -> None:
        self._save()
        if self.paper.is_handed_in:
            self._hand_in()
        elif self.exam.seconds_left == 0:
            self._hand_in()
            self.shell.notice = "Time is up. Your answers have been handed in as they stood."

    def _confirmed(self, reply: str) -> None:
        if reply.lower() in ("y", "yes"):
            self._hand_in()

    def _hand_in(self) -> None:
        self.exam.hand_in()
        self.shell.replace(ReportScreen(self.shell, self.exam))

    def _items(self, width: int) -> Sequence[Item]:
        paper = self.paper
        clock = "The clock starts with the first question, and stops while the exam is closed." if paper.seconds else ""
        rules = "No hints, and no marks until you hand in. You can skip questions and come back."
        items = [Item([*wrap(f"{rules} {clock}", width, "dim"), []])]
        for number, (question, texts) in enumerate(zip(self.exam.questions, paper.answers, strict=True)):
            state = "answered" if all(texts) else "begun" if any(texts) else "–"
            line = [
                Span(f"{number + 1:>2}  {state:<9} "),
                Span(shortened(" ".join(question.prompt.split()), width - 14)),
            ]
            items.append(Item([line], partial(self._turn_to, number)))
        left = sum(not all(texts) for texts in paper.answers)
        closing = [Span("Hand in", "accent"), Span(f"  with {counted(left, 'question')} left open" * bool(left), "dim")]
        return [
            *items,
            Item([[]]),
            Item([closing], partial(self.shell.ask, "Hand in for good? Type y", self._confirmed)),
        ]

    def draw(self, width: int, height: int) -> Frame:
        if self._overview:
            return Frame(self._overview.draw(width, height))
        blank = self.sheet.question.blanks[self._blank]
        return self.sheet.draw(width, height, blank, draw_remarks(self._remarks, width))

    def handlers(self) -> list[Handler]:
        if self._overview:
            return [self._overview]
        return [*self.sheet.handlers(), self, *([_Earlier(partial(self._fill, self._blank - 1))] * bool(self._blank))]

    def entry(self) -> Entry | None:
        return None if self._overview or self.sheet.options else self.sheet.line

    def hints(self) -> list[Hint]:
        if self._overview:
            return [("↑↓", "choose"), ("enter", "open"), ("esc", "leave; the exam is kept")]
        typing = self.sheet.line.text
        moves = (
            [("ctrl+p", "previous"), ("ctrl+g", "all")]
            if typing
            else [("]", "skip"), ("ctrl+p", "previous"), (">", "all, hand in")]
        )
        return [*self.sheet.hints(), ("enter", "next"), *moves, *[("backspace", "cell before")] * bool(self._blank)]

    def status(self) -> str:
        left = self.exam.seconds_left
        clock = "" if left is None else f"{math.ceil(left / 60)} min left"
        if self._overview:
            return joined(counted(len(self.exam.questions), "question"), clock)
        cell = f"cell {self._blank + 1}/{len(self._texts)}" * (len(self._texts) > 1)
        return joined(f"question {self.paper.position + 1}/{len(self.exam.questions)}", cell, clock)

    def click(self, target: object) -> None:
        self.sheet.click(target)

    def do_submit(self) -> None:
        try:
            if self.sheet.text.strip():  # the verdict is thrown away: this only asks whether it can be read
                self.sheet.question.blanks[self._blank].mark(self.sheet.text, {})
        except InputError as fault:
            self._remarks = [Remark("?", str(fault), "changed")]
            return
        if self._blank + 1 < len(self._texts) and any(self._texts):
            self._fill(self._blank + 1)
        else:
            self.do_next_question()

    def do_next_question(self) -> None:
        if self.paper.position + 1 < len(self.exam.questions):
            self._turn_to(self.paper.position + 1)
        else:
            open_ones = (number for number, texts in enumerate(self.paper.answers) if not all(texts))
            self._overview = Menu(self._items, next(open_ones, len(self.exam.questions)))
        self._save()

    def do_previous_question(self) -> None:
        self._turn_to(max(self.paper.position - 1, 0))
        self._save()

    def do_overview(self) -> None:
        self._overview = Menu(self._items, self.paper.position)
