"""Lines of text in pieces, with tags beneath them."""

from itertools import takewhile

from engine.core import Cell, Spans
from tui.text import Line, Span, fitted, line_width, padded, width_of, window
from tui.views.look import LONGEST_CELL, Look, Scroll


def draw(spans: Spans, look: Look, anchor: Cell, scroll: Scroll, width: int, height: int) -> list[Line]:
    axis, depth = spans.pieces.axes[0], len(spans.tables)
    room = max((height - (1 if len(axis) * depth < height else 2)) // depth, 1)
    scroll.top = window(scroll.top, anchor.index[0], room, len(axis))
    visible = range(scroll.top, min(scroll.top + room, len(axis)))
    margin = min(max(width_of(axis.caption(row)) for row in visible), LONGEST_CELL) + 1
    lines: list[Line] = [[Span(spans.title, "strong")]]
    for row in visible:
        pieces = _pieces(spans, look, row, anchor.index[1] if row == anchor.index[0] else 0, width - margin)
        lines += [
            [Span(padded("" if at else axis.caption(row), margin), "dim"), *line] for at, line in enumerate(pieces)
        ]
    if len(visible) < len(axis):
        lines.append([Span(f"… rows {visible[0] + 1:,}–{visible[-1] + 1:,} of {len(axis):,}", "dim")])
    return lines


def _pieces(spans: Spans, look: Look, row: int, wanted: int, width: int) -> list[Line]:
    """One line of each table, from as far left as still shows the wanted piece."""
    first = max(wanted - width // 3, 0)
    reach = range(first, min(wanted + width // 3 + 1, len(spans.pieces.axes[1])))
    stacks = [
        [[look.span(table[row, at], "accent" if table is spans.tags else "")] for table in spans.tables]
        for at in takewhile(lambda at: at <= wanted or spans.pieces[row, at].raw is not None, reach)
    ]
    sizes = [max(map(line_width, stack)) for stack in stacks]
    start, end = 0, len(stacks)
    while start < wanted - first and sum(sizes[start : wanted - first + 1]) > width - 2:
        start += 1
    while end > start + 1 and sum(sizes[start:end]) > width - 2:
        end -= 1
    return [
        [
            Span("…" * bool(first + start), "dim"),
            *(span for at in range(start, end) for span in fitted(stacks[at][depth], sizes[at])),
            Span("…" * (end < len(stacks)), "dim"),
        ]
        for depth in range(len(spans.tables))
    ]


def moved(spans: Spans, cell: Cell, down: int, right: int) -> Cell:
    rows, places, depth = *map(len, spans.pieces.axes), len(spans.tables)
    row, level = divmod(max(0, min(cell.index[0] * depth + (cell.table is spans.tags) + down, rows * depth - 1)), depth)
    at = max(0, min(cell.index[1] + right, places - 1))
    while at and spans.pieces[row, at].raw is None:
        at -= 1
    return spans.tables[level][row, at]
