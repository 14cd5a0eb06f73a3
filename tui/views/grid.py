"""A grid with frozen labels. Only the cells in the window are ever computed."""

from engine.core import Cell, Grid
from engine.core.views import Place
from tui.text import Line, Role, Span, fitted, line_width, padded, width_of, window
from tui.views.look import LONGEST_CELL, Look, Scroll

ON_ROUTE = "◆"
NARROWEST = 4  # so that a change of cell rarely changes a column's width


def draw(grid: Grid, look: Look, anchor: Cell, scroll: Scroll, width: int, height: int) -> list[Line]:
    """The part around `anchor` that fits. If any is left out, the last line says so."""
    (rows, columns), at = grid.shape, grid.place_of(anchor)
    lines: list[Line] = []
    if grid.layers is not None and len(grid.layers) > 1:
        where = f"{grid.layers.name} {grid.layers.caption(at.layer)}"
        lines.append([Span(where, "accent"), Span("  { } for others" if anchor == look.cursor else "", "dim")])
    room = height - len(lines) - 1
    body, shown = _window(grid, look, at, scroll, width, room)
    if len(body) - 1 < rows or shown < columns:
        if len(body) > max(room, 2):
            body, shown = _window(grid, look, at, scroll, width, room - 1)
        parts = [("rows", scroll.top, len(body) - 1, rows), ("columns", scroll.left, shown, columns)]
        extent = [f"{name} {first + 1:,}–{first + n:,} of {total:,}" for name, first, n, total in parts if n < total]
        body.append([Span("… " + ", ".join(extent), "dim")])
    return lines + body


def _window(grid: Grid, look: Look, at: Place, scroll: Scroll, width: int, room: int) -> tuple[list[Line], int]:
    rows, columns = grid.shape
    scroll.top = window(scroll.top, at.row, max(room, 1), rows)
    visible = range(scroll.top, min(scroll.top + max(room, 1), rows))
    labels = [grid.row_label(row) for row in visible]
    margin = min(max(map(width_of, [grid.title, *labels])), max(width // 3, 10), LONGEST_CELL) + 1
    drawn: dict[int, list[Line]] = {}

    def size(column: int) -> int:
        if column not in drawn:
            cells = [grid.cell_at(Place(row, column, at.layer)) for row in visible]
            drawn[column] = _column(grid, look, grid.column_label(column), cells)
        return line_width(drawn[column][0])

    first, used = at.column, margin + size(at.column)
    while first > scroll.left and used + size(first - 1) <= width:
        first, used = first - 1, used + size(first - 1)
    last = at.column
    while last + 1 < columns and used + size(last + 1) <= width:
        last, used = last + 1, used + size(last + 1)
    while first and last + 1 == columns and used + size(first - 1) <= width:
        first, used = first - 1, used + size(first - 1)
    scroll.left = first
    lines = [[Span(padded(grid.title, margin - 1) + " ", "strong")]]
    indent = " " * max(margin - 1 - max(map(width_of, labels)), 0)  # under a long title they keep close to their rows
    lines += [[Span(padded(indent + label, margin - 1) + " ", "dim")] for label in labels]
    for column in range(first, last + 1):
        for line, cell in zip(lines, drawn[column], strict=True):
            line += cell
    return lines, last - first + 1


def _column(grid: Grid, look: Look, label: str, cells: list[Cell]) -> list[Line]:
    """Its heading and cells, all one width. Digits line up under a minus sign."""
    values = [look.value(cell) for cell in cells]
    signed = any(value.startswith("−") for value in values)
    indents = [" " if signed and not look.text(cell).startswith("−") else "" for cell in cells]
    texts = [[Span(indent), *_marked(grid, look, cell)] for indent, cell in zip(indents, cells, strict=True)]
    reserve = 2 + signed + (look.before is not None) + _marks_width(grid)
    inner = max(NARROWEST, *map(line_width, texts), *(width_of(value.lstrip("−")) + reserve for value in values))
    if any(cell.table.shade for cell in cells):
        texts = [
            fitted(text, inner) + (look.shading(cell) if cell.table.shade else [])
            for text, cell in zip(texts, cells, strict=True)
        ]
    size = max(inner, min(width_of(label), LONGEST_CELL) + 2 + signed, *map(line_width, texts))
    size += any(cell.table.shade for cell in cells)
    return [fitted([Span(" " * (1 + signed) + label, "dim")], size), *(fitted(text, size) for text in texts)]


def _marks_width(grid: Grid) -> int:
    if grid.pointers is None:
        return 0
    lanes = grid.pointers.axes[1]
    return 3 + (max(map(width_of, lanes.labels)) if len(lanes) > 2 else 0)


def _marked(grid: Grid, look: Look, cell: Cell) -> Line:
    """With its back pointer, and a mark if it lies on the route. Past two lanes an arrow alone is ambiguous."""
    if cell.table is not grid.tables[0] or (grid.pointers is None and grid.route is None):
        return [look.span(cell)]
    lanes, lane = cell.table.axes[1], cell.index[1]
    chosen = grid.route[cell.index[0]] if grid.route else None
    on_route = chosen is not None and look.shows(chosen) and chosen.value == lanes.labels[lane]
    line = [look.span(cell, "strong" if on_route else "")]
    pointer = grid.pointers[cell.index] if grid.pointers else None
    if pointer and look.shows(pointer) and (origin := lanes.find(str(pointer.value))) is not None:
        arrow = "←" if origin == lane else "↖" if origin < lane else "↙"
        role: Role = "source" if pointer in look.sources else "accent"
        line.append(Span(arrow + (lanes.labels[origin] if len(lanes) > 2 else ""), role, pointer))
    return [*line, Span(ON_ROUTE, "right", chosen)] if on_route else line


def moved(grid: Grid, cell: Cell, down: int, right: int, layers: int = 0) -> Cell:
    (rows, columns), at = grid.shape, grid.place_of(cell)
    depth = 1 if grid.layers is None else len(grid.layers)
    limits = zip(at, (down, right, layers), (rows, columns, depth), strict=True)
    return grid.cell_at(Place(*(max(0, min(now + by, size - 1)) for now, by, size in limits)))
