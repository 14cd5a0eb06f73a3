"""A graph as boxes and arrows, with each edge's cell written on it."""

from functools import lru_cache
from itertools import pairwise

from engine.core import Cell, Graph
from tui.text import Line, Span, padded, shortened, width_of, window
from tui.views.graph_layout import Column, Stop, layout
from tui.views.look import LONGEST_CELL, Look, Scroll

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_WIRES = " ───│╯╰┴│╮╭┬│┤├┼"  # by the sum of the sides that a wire touches

_layout = lru_cache(maxsize=8)(layout)


class _Canvas:
    def __init__(self, graph: Graph, look: Look) -> None:
        self.look = look
        self.wires: dict[tuple[int, int], int] = {}
        self.texts: dict[tuple[int, int], Span] = {}
        self.spots: dict[Cell, tuple[int, int]] = {}
        self.height = self.width = 0
        exits: dict[Stop, int] = {}
        for column in _layout(graph):
            self._edges(column, exits)
            start = self.width
            for stop in column.stops:
                exits[stop] = start + self._box(stop, start)
                self.height = max(self.height, stop.top + stop.height)
            self.width = max(exits[stop] for stop in column.stops)

    def _room_for(self, cell: Cell) -> int:
        look = self.look
        return max(width_of(look.value(cell)), width_of(look.text(cell))) + 2 + (look.before is not None)

    def _put(self, cell: Cell, row: int, at: int) -> None:
        self.texts[row, at], self.spots[cell] = self.look.span(cell), (row, at)

    def _edges(self, column: Column, exits: dict[Stop, int]) -> None:
        entries = [(stop, *entry) for stop in column.stops for entry in stop.entries()]
        if not entries:
            return
        turns = {source: self.width + 1 + at for at, source in enumerate(column.trunks)}
        label = self.width + 1 + len(turns)
        self.width = label + max((self._room_for(cell) for _, _, cell, _ in entries if cell), default=0) + 1
        for stop, source, cell, row in entries:
            self._wire((source.exit, exits[source] - 1), (source.exit, turns[source]))
            self._wire((source.exit, turns[source]), (row, turns[source]))
            self._wire((row, turns[source]), (row, self.width - 1))
            if stop.node:
                self.texts[row, self.width - 1] = Span("▸", "dim")
            if cell:
                self._put(cell, row, label)

    def _wire(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        (top, left), (bottom, right) = sorted([start, end])
        points = [(row, at) for row in range(top, bottom + 1) for at in range(left, right + 1)]
        for before, after in pairwise(points):
            self.wires[before] = self.wires.get(before, 0) | (_RIGHT if top == bottom else _DOWN)
            self.wires[after] = self.wires.get(after, 0) | (_LEFT if top == bottom else _UP)

    def _box(self, stop: Stop, left: int) -> int:
        """Returns its width."""
        if stop.node is None:
            return 0
        label, cells = shortened(stop.node.label, LONGEST_CELL), stop.node.cells
        inner = max([width_of(label), *(width_of(cell.table.heading) + self._room_for(cell) for cell in cells)])
        self.texts[stop.top, left] = Span("╭", "dim")
        self.texts[stop.top, left + 1] = Span(label, "strong")
        self.texts[stop.top, left + 1 + width_of(label)] = Span("─" * (inner - width_of(label)) + "╮", "dim")
        for row in range(stop.top + 1, stop.top + stop.height - 1):
            self.texts[row, left] = self.texts[row, left + inner + 1] = Span("│", "dim")
        for row, cell in enumerate(cells, stop.top + 1):
            self.texts[row, left] = Span("│" + cell.table.heading, "dim")
            self._put(cell, row, left + 1 + width_of(cell.table.heading))
        self.texts[stop.top + stop.height - 1, left] = Span("╰" + "─" * inner + "╯", "dim")
        return inner + 2

    def line(self, row: int, left: int, right: int) -> Line:
        line: Line = []
        at = left
        while at < right:
            span = self.texts.get((row, at)) or Span(_WIRES[self.wires.get((row, at), 0)], "dim")
            if at + width_of(span.text) > right:
                span = span._replace(text=padded(span.text, right - at))
            if line and span.target is None and line[-1][1:] == span[1:]:
                line[-1] = span._replace(text=line[-1].text + span.text)
            else:
                line.append(span)
            at += width_of(span.text)
        return line


def draw(graph: Graph, look: Look, anchor: Cell, scroll: Scroll, width: int, height: int) -> list[Line]:
    canvas = _Canvas(graph, look)
    if canvas.width <= width and canvas.height <= height:
        return [canvas.line(row, 0, canvas.width) for row in range(canvas.height)]
    (row, at), room = canvas.spots[anchor], max(height - 1, 1)
    for margin in (-1, 1):
        scroll.top = window(scroll.top, row + 2 * margin * (room > 4), room, canvas.height)
        scroll.left = window(scroll.left, at + margin * width // 4, width, canvas.width)
    rows = range(scroll.top, min(scroll.top + room, canvas.height))
    lines = [canvas.line(each, scroll.left, min(scroll.left + width, canvas.width)) for each in rows]
    return [*lines, [Span("… it scrolls with the cursor", "dim")]]


def moved(graph: Graph, look: Look, cell: Cell, down: int, right: int) -> Cell:
    """The nearest cell in that direction, or for a long move the farthest."""
    spots = _Canvas(graph, look).spots
    row, at = spots[cell]

    def offset(other: Cell) -> tuple[float, float]:
        rows, columns = spots[other][0] - row, (spots[other][1] - at) / 4
        return (rows * down, abs(columns)) if down else (columns * right, abs(rows))

    ahead = [other for other in spots if offset(other)[0] > 0]
    choose = max if abs(down + right) > 1 else min
    return choose(ahead, key=lambda other: offset(other)[0] + 2 * offset(other)[1], default=cell)
