"""The conventions behind a result, and what it comes to under the others."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from engine.conventions import Convention, conventions, option_as_text, unprompted
from engine.core import Cell, Trace
from engine.core.numbers import close, show
from engine.core.rework import Rework, TooMuchWork
from engine.core.slips import Rewrite
from engine.core.table import Table
from engine.errors import InputError
from tui.activities.menu import Item, Menu
from tui.activities.stepping import Stepping
from tui.frame import Frame
from tui.screens.hosting import MenuScreen
from tui.shell import Hint, Shell
from tui.text import Line, Span, padded, wrap

KEY_WIDTH = 17
MOST_WATCHED = 4


class ConventionsScreen(MenuScreen):
    def __init__(self, shell: Shell, stepping: Stepping) -> None:
        super().__init__("Conventions", Menu(self._items))
        self.shell, self._stepping, self._opened_on = shell, stepping, stepping.trace
        self._used = conventions(stepping.walk.run)

    def _items(self, width: int) -> list[Item]:
        return [Item(_option_lines(each, width), partial(self._switch, each), each) for each in self._used]

    def _switch(self, convention: Convention) -> None:
        """An option that this problem cannot take is passed over."""
        if not convention.key:
            raise InputError(
                "No key switches this one. An answer that is checked is told if another convention gives it."
            )
        run, options, refusal = self._stepping.walk.run, convention.options, ""
        at = options.index(convention.value)
        for value in [*options[at + 1 :], *options[:at]]:
            try:
                self._stepping.change_to(run.changed({convention.key: value}))
            except InputError as fault:
                refusal = refusal or f"Not {option_as_text(value)}: {fault}"
            else:
                self._list_again(convention, value)
                break
        self.shell.notice = refusal or self.shell.notice

    def _list_again(self, switched: Convention, value: object) -> None:
        """The key under the cursor stays, with its options in the same order, so that enter goes round them."""
        switched.value = value
        fresh = conventions(self._stepping.walk.run)
        if twin := next((each for each in fresh if each.id == switched.id), None):
            switched.about = twin.about
        self._used = [each for each in fresh if each is not twin]
        self._used.insert(self.menu.position, switched)
        self.menu.position = self._used.index(switched)

    def _watched(self, trace: Trace) -> list[Cell]:
        """The cell under the cursor, then the results that are single values, from the last back."""
        singles = (each.cell if isinstance(each, Table) and not each.axes else each for each in trace.results.values())
        results = sorted((each for each in singles if isinstance(each, Cell)), key=trace.step_of, reverse=True)
        cells = [self._stepping.board.cursor, *results, trace.steps[-1].focus]
        return [cell for cell in dict.fromkeys(cells) if cell.tree]

    def draw(self, width: int, height: int) -> Frame:
        trace, chosen = self._stepping.trace, self.menu.current
        above = [] if self._stepping.is_hidden else self._results(trace, width)
        above += wrap(" ".join(trace.givens), width, "dim")[:3] if trace.givens else []
        if chosen is None:
            return Frame([*above, [], *wrap("This algorithm has no conventions to choose among.", width)])
        below = [[Span("─" * width, "dim")], *self._about(chosen.subject, trace, width)][: height // 3 + 1]
        room = max(height - len(above) - height // 3 - 2, 2)
        return Frame([*above, [], *(self.menu.draw(width, room) + [[]] * room)[:room], *below])

    def _results(self, trace: Trace, width: int) -> list[Line]:
        watched = [(cell, self._opened_on.twin_of(cell)) for cell in self._watched(trace)]
        moved = [(cell, old) for cell, old in watched if old and not close(old.value, cell.value)]
        spans = [Span(f"{cell.name} = {cell} (was {old})   ", "changed", cell) for cell, old in moved]
        spans += [Span(f"{cell.name} = {cell}   ", "strong", cell) for cell, old in watched if (cell, old) not in moved]
        return [*wrap(spans[:MOST_WATCHED], width), []][:2]

    def _about(self, convention: Convention, trace: Trace, width: int) -> list[Line]:
        if convention.key:
            return wrap(convention.about, width)
        lines = wrap("No key switches this." + " Done otherwise:" * bool(convention.slips), width, "dim")
        for slip in convention.slips:
            watched = () if self._stepping.is_hidden else tuple(self._watched(trace))
            if callable(slip.change) and (others := _under(watched, slip.change)):
                lines += wrap([Span(f"{others}. ", "strong"), Span(slip.message)], width)
            else:
                lines += wrap(unprompted(slip), width)
        return lines

    def hints(self) -> list[Hint]:
        return [("↑↓", "choose"), ("enter", "switch"), ("esc", "back")]


def _option_lines(convention: Convention, width: int) -> list[Line]:
    if not convention.key:
        return wrap(convention.about, width)
    spans = [
        Span(f"[{option_as_text(option)}] ", "accent")
        if option == convention.value
        else Span(f"{option_as_text(option)} ", "dim")
        for option in convention.options
    ]
    return wrap(spans, width, lead=[Span(padded(convention.key, KEY_WIDTH))])


@lru_cache(maxsize=16)
def _under(cells: Sequence[Cell], rewrite: Rewrite) -> str:
    """Those of the cells that come out differently."""
    rework = Rework(rewrite=rewrite)
    with suppress(TooMuchWork):
        moved = ((cell, value) for cell in cells if not close(value := rework.value(cell), cell.value, 1e-6))
        return ", ".join(f"{cell.name} = {show(value)}" for cell, value in islice(moved, 2))
    return ""
