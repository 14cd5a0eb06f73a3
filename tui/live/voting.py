"""A student's answer to the teacher's question. It is marked at once, and the verdict waits for the reveal."""

from collections.abc import Callable
from statistics import fmean

from lessons.classroom import polls
from lessons.classroom.live import Json, Poll
from lessons.questions.attempt import mark_all
from tui.activities.filling import Filling
from tui.activities.sheet import Sheet
from tui.activities.solution import Solution, handed_back
from tui.frame import Frame, Handler
from tui.screens.hosting import ActivityScreen
from tui.shell import Hint, Part, Shell
from tui.text import Span, wrap


class _Waiting(Part):
    """The question stays in view, since this is when neighbours talk it over."""

    def __init__(self, sheet: Sheet, answer: list[str]) -> None:
        self._sheet, self._given = sheet, "; ".join(answer)
        if options := sheet.question.options:
            self._given = "; ".join(options[int(number) - 1] for number in self._given.split())

    def draw(self, width: int, height: int) -> Frame:
        options = self._sheet.options
        sent = wrap([Span("Your answer is in: ", "accent"), Span(self._given)], width)[:3]
        below = [[], *([*options.draw(width), []] if options else []), *sent, [Span("Wait for the teacher.", "dim")]]
        return self._sheet.draw_above(below, width, height)

    def handlers(self) -> list[Handler]:
        return [self._sheet.board] if self._sheet.board else []

    def hints(self) -> list[Hint]:
        return [] if self._sheet.options else self._sheet.hints()


class VoteScreen(ActivityScreen):
    context = "Vote"

    def __init__(self, shell: Shell, poll: Poll, member_id: str, send: Callable[[Json], None]) -> None:
        self.shell, self.poll, self._send = shell, poll, send
        self.title = "A question for the class" if poll["round"] == 1 else "Talk it over, then answer again"
        self.question = polls.question_of(poll, member_id)
        self._answer: list[str] | None = None
        self.activity = self._filling = Filling(shell, self.question, [""] * len(self.question.blanks))

    def update(self, poll: Poll, counted: list[str] | None) -> None:
        """`counted` is the answer that the server holds, perhaps from an earlier connection."""
        self.poll = poll
        if counted and counted != self._answer:
            self._wait_with(counted)
        if poll["is_revealed"] and not isinstance(self.activity, Solution):
            self.title, self.activity = "The answer", self._solution()

    def _wait_with(self, answer: list[str]) -> None:
        self._answer, self.activity = answer, _Waiting(self._filling.sheet, answer)

    def _solution(self) -> Solution:
        question, texts = self.question, self._answer or [""] * len(self.question.blanks)
        return handed_back(self.shell, question, texts, mark_all(question.blanks, texts), lambda by: None)

    def handlers(self) -> list[Handler]:
        return [*self.activity.handlers(), *[self] * (self.activity is self._filling)]

    def hints(self) -> list[Hint]:
        if self.activity is self._filling:
            return [("enter", "send"), *self.activity.hints()]
        return self.activity.hints()[1:] if self.poll["is_revealed"] else self.activity.hints()

    def do_submit(self) -> None:
        texts = self._filling.texts
        if self._filling.go_on() and any(text.strip() for text in texts):
            verdicts = mark_all(self.question.blanks, texts)
            self._send({"do": "vote", "poll": self.poll["id"], "vote": polls.vote_of(texts, verdicts)})
            if self.poll["round"] == 1:  # a later answer shows what the neighbours know
                score = fmean(verdict.earns_credit for verdict in verdicts)
                slips = [slip for verdict in verdicts for slip in verdict.named]
                self.shell.progress.record(self.poll["id"], self.question, score, slips)
            self._wait_with(texts)
