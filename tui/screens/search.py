"""Search as you type. It also serves to choose the algorithm for a problem of one's own."""

from functools import partial

from engine import catalog
from lessons.search import Hit, search
from lessons.walkthrough import Walkthrough
from tui.activities.menu import Item, Menu
from tui.entry import Entry
from tui.frame import Frame
from tui.screens.explore import ExploreScreen
from tui.screens.hosting import MenuScreen
from tui.screens.lesson import LessonScreen
from tui.shell import Shell
from tui.text import Span, padded


class SearchScreen(MenuScreen):
    def __init__(self, shell: Shell, *, own_problem: bool = False) -> None:
        super().__init__("Your own problem" if own_problem else "Search", Menu(self._items))
        self.shell, self._own_problem = shell, own_problem
        self._line = Entry(on_change=lambda: setattr(self.menu, "position", 0))

    def _items(self, width: int) -> list[Item]:
        hits = [hit for hit in search(self._line.text) if hit.algorithm or not self._own_problem]
        lines = ([Span(padded(hit.title, 42) + " "), Span(hit.where, "dim")] for hit in hits)
        found = [Item([line], partial(self._open, hit)) for hit, line in zip(hits, lines, strict=True)]
        return found or [Item([[Span("Nothing has all of those words.", "dim")]])]

    def _open(self, hit: Hit) -> None:
        if hit.lesson:
            self.shell.replace(LessonScreen(self.shell, hit.lesson, hit.page))
            return
        self.shell.replace(screen := ExploreScreen(self.shell, Walkthrough.whole(catalog.run(hit.algorithm))))
        if self._own_problem:
            screen.stepping.do_edit()

    def entry(self) -> Entry:
        return self._line

    def draw(self, width: int, height: int) -> Frame:
        wanted = "which algorithm?" if self._own_problem else "a lesson, an algorithm or a term"
        return super().draw(width, height - 2).under([[Span("/ ", "accent"), *self._line.line(width - 2, wanted)], []])
