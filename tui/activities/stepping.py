"""The stepper: a trace's tables filling in, one step at a time."""

from collections.abc import Callable
from functools import lru_cache

from engine.catalog import Run
from engine.core import Cell, Plot, Trace
from engine.errors import InputError
from lessons.walkthrough import Walkthrough
from tui.activities.board import Board
from tui.activities.why import Why
from tui.frame import Frame, Handler
from tui.shell import Hint, Part, Shell
from tui.text import Line, wrap
from tui.views.look import Look
from tui.views.prose import MEASURE

AUTOPLAY_SECONDS = 1.5
TALL = 30  # from this height a page's prose stays in view past its first step
CAPTION_ROWS = 2
PLOT_ROWS = 10


class Stepping(Part):
    context = "Steps"

    def __init__(
        self,
        shell: Shell,
        walk: Walkthrough,
        intro: Callable[[int], list[Line]] = lambda width: [],
        leave: Callable[[int], None] = lambda by: None,
    ) -> None:
        self.shell, self.original, self._intro, self._leave = shell, walk, intro, leave
        self.drafts: dict[str, str] = {}  # the editor's text that has not been applied
        self.to_edit: list[str] = []  # words of a page's instruction; the editor opens on the first that is a key
        self._is_playing = False
        self._tight_at = (0, 0)
        self._open(walk, Look(), walk.first)

    def _open(self, walk: Walkthrough, look: Look, step: int) -> None:
        self.walk, trace = walk, walk.run.trace
        step_of = lru_cache(maxsize=20_000)(trace.step_of)
        look.shows = lambda cell: step_of(cell) <= self.step
        self.board = Board(self.shell, trace, look, trace.steps[step].focus)
        self.why = Why(self.board, self.reveal)
        self.board.show(next((view for view in trace.views if view.title == walk.view), self.board.view))
        self.go_to_step(step)

    @property
    def trace(self) -> Trace:
        return self.walk.run.trace

    def go_to_step(self, step: int) -> None:
        """A plot has no cursor to follow, so it stays in front."""
        self.step = self.board.step = max(self.walk.first, min(step, self.walk.last))
        view = self.board.view
        self.why.forget_trail()
        self.board.present(self.trace.steps[self.step].focus)
        if isinstance(view, Plot):
            self.board.show(view)

    def reveal(self, cell: Cell) -> None:
        if cell.value is not None and self.trace.step_of(cell) <= self.walk.last:
            self.go_to_step(max(self.trace.step_of(cell), self.step))
        self.board.present(cell)

    def change_to(self, run: Run) -> None:
        """Stay at the same step and cell if the new trace has them, and mark what differs from the old one."""
        old, cursor = self.walk, self.board.cursor
        walk = self.original if run is self.original.run else self.original.carried_to(run)
        step = walk.last if self.step == old.last else walk.step_like(old, self.step, walk.last)
        before = None if walk is self.original else old.run.trace
        plot = self.board.view.title if isinstance(self.board.view, Plot) else None
        self._open(walk, Look(notation=self.board.look.notation, before=before), step)
        if twin := run.trace.twin_of(cursor):
            self.board.present(twin)
        if plot:
            self.board.show(next((each for each in run.trace.views if each.title == plot), self.board.view))
        self.shell.notice = " ".join(run.trace.notes)

    def draw(self, width: int, height: int) -> Frame:
        """Blank lines are given up for good once a table needs their room, so that the layout does not flicker."""
        intro = self._intro(width) if self.step == self.walk.first or height >= TALL else []
        caption = wrap(self.walk.caption(self.step), min(width, MEASURE))
        caption += [[]] * (CAPTION_ROWS - len(caption))
        layouts = [[*intro, [], *caption, []], [*intro, []], intro] if intro else [[*caption, []], caption]
        for above in layouts[self._tight_at == (width, height) and not intro :]:
            frame = self.why.draw(width, height - len(above)).under(above)
            is_flat = frame.inset is not None and frame.inset.height < PLOT_ROWS
            if not (self.board.is_cut or self.board.left_out or is_flat) or height >= TALL:
                break
            self._tight_at = self._tight_at if intro else (width, height)
        return frame

    def handlers(self) -> list[Handler]:
        return self.why.handlers() if self.why.is_picking else [self, *self.why.handlers()]

    def hints(self) -> list[Hint]:
        if self.why.is_picking:
            return self.why.hints()
        steps = [("a", "stop")] if self._is_playing else [("space", "next"), ("b", "back")]
        return [*steps, *self.why.hints(), ("t", "try it"), ("e", "edit"), ("tab", "table"), ("f", "notation")]

    def status(self) -> str:
        edited = "" if self.walk is self.original else "edited · "
        return f"{edited}step {self.step - self.walk.first + 1}/{self.walk.last - self.walk.first + 1}"

    def click(self, target: object) -> None:
        self.why.click(target)

    def interval(self) -> float | None:
        return AUTOPLAY_SECONDS if self._is_playing else None

    def tick(self) -> None:
        self.go_to_step(self.step + 1)
        self._is_playing = self.step < self.walk.last

    def _step_by(self, by: int) -> None:
        self._is_playing = False
        if self.walk.first <= self.step + by <= self.walk.last:
            self.go_to_step(self.step + by)
        else:
            self._leave(by)

    def do_next_step(self) -> None:
        self._step_by(1)

    def do_previous_step(self) -> None:
        self._step_by(-1)

    def do_first_step(self) -> None:
        self.go_to_step(self.walk.first)

    def do_last_step(self) -> None:
        self.go_to_step(self.walk.last)

    def do_autoplay(self) -> None:
        self._is_playing = not self._is_playing
        if self._is_playing and self.step == self.walk.last:
            self.do_first_step()

    def do_try_it(self) -> None:
        from lessons.questions.from_trace import remaining
        from tui.screens.quiz import QuizScreen

        walk = self.walk
        question = remaining(walk.run, self.step, walk.last) or remaining(walk.run, walk.first - 1, walk.last)
        if question is None:
            raise InputError("These steps have no cells to fill in.")
        self.shell.push(QuizScreen(self.shell, "Try it", iter([question])))

    def do_edit(self) -> None:
        from tui.screens.editor import EditorScreen

        self.shell.push(EditorScreen(self.shell, self))

    def do_source(self) -> None:
        from tui.screens.reference import SourceScreen

        self.shell.push(SourceScreen(self.shell, self.walk.run.algorithm))
