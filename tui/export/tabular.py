"""Any view as rows of strings, for formats that have tables of their own. The first row is the header."""

from engine.core import Graph, Grid, Spans
from engine.core.views import Place
from tui.views import panels
from tui.views.look import Look
from tui.views.panels import Panel


def rows_of(panel: Panel, look: Look) -> list[list[str]]:
    match panel.view:
        case Grid() as grid:
            layer, (rows, columns) = panels.layer_of(panel), map(range, grid.shape)
            where = f", {grid.layers.name} {grid.layers.caption(layer)}" if grid.layers else ""
            body = [
                [grid.row_label(row), *(look.text(grid.cell_at(Place(row, at, layer))) for at in columns)]
                for row in rows
            ]
            return [[grid.title + where, *map(grid.column_label, columns)], *body]
        case Spans() as spans:
            lines, places = spans.pieces.axes
            body = [
                [lines.caption(row), *(look.text(table[row, at]) for at in range(len(places)))]
                for row in range(len(lines))
                for table in spans.tables
            ]
            return [[spans.title, *places.labels], *body]
        case Graph(_, nodes, edges):
            body = []
            for at, node in enumerate(nodes):
                entering = [edge.cell for edge in edges if edge.end == at and edge.cell]
                groups = ("; ".join(f"{c.name} = {look.text(c)}" for c in cells) for cells in (node.cells, entering))
                body.append([node.label, *groups])
            return [["node", "its values", "edges into it"], *body]
    return []
