"""What a problem would come to with the editor's changes, worked in the background while the learner types."""

from collections.abc import Mapping
from threading import Thread

from engine.catalog import Run
from engine.core import Spans
from engine.errors import InputError
from tui.text import Line, Span, wrap
from tui.views import panels
from tui.views.look import Look, Scroll
from tui.views.panels import Panel

Changes = Mapping[str, str | None]


class Preview:
    """One run at a time. Text typed meanwhile is taken up when that run ends."""

    def __init__(self, run: Run, front: Panel) -> None:
        self._base, self._front = run, front
        self._shown, self._fault = run, ""
        self._wanted: Changes = {}
        self._worked: Changes = {}
        self._worker: Thread | None = None

    @property
    def is_behind(self) -> bool:
        return self._worked != self._wanted

    def want(self, changes: Changes) -> None:
        self._wanted = changes
        if self.is_behind and not (self._worker and self._worker.is_alive()):
            self._worker = Thread(target=self._work, args=[changes], daemon=True)
            self._worker.start()

    def _work(self, changes: Changes) -> None:
        try:
            self._shown, self._fault = self._base.changed(changes), ""
        except InputError as fault:
            self._fault = str(fault)
        finally:
            self._worked = changes

    def draw(self, width: int, height: int) -> list[Line]:
        """The table that was in front, after the text itself where a problem marks up a text."""
        if self._fault:
            return wrap(self._fault, width, lead=[Span("✗ ", "wrong")])[:height]
        trace = self._shown.trace
        twin = trace.twin_of(self._front.anchor)
        shown = [Panel(trace.home_of(twin.table), twin)] if twin else []
        if isinstance(first := trace.views[0], Spans) or not shown:
            shown = [Panel(first, panels.first_cell(first)), *(panel for panel in shown if panel.view is not first)]
        look = Look(before=None if isinstance(first, Spans) else self._base.trace)
        lines: list[Line] = []
        for panel in shown:
            panels.pack(lines, panels.draw(panel, look, Scroll(), width, height), width, height)
        return lines
