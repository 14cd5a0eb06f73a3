"""Shows a frame's lines, and repaints only the part of a line that changed."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.text import Line, Role, line_width, visible, width_of

# The terminal's own sixteen colours, so that light and dark themes both read well.
_COLOURS: dict[Role, str] = {
    "": "none",
    "strong": "bold",
    "emphasis": "italic",
    "code": "cyan",
    "dim": "dim",
    "accent": "cyan",
    "title": "bold cyan",
    "cursor": "bold reverse",
    "source": "bold yellow",
    "changed": "magenta",
    "right": "bold green",
    "wrong": "bold red",
}
STYLES = {role: Style.parse(colour) for role, colour in _COLOURS.items()}


class Paper(Widget):
    DEFAULT_CSS = "Paper { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Line] = []

    def show(self, lines: Sequence[Line]) -> None:
        before, self.lines = self.lines, lines
        if len(before) != len(lines):
            self.refresh()
        elif changed := [
            _changed(y, *pair) for y, pair in enumerate(zip(before, lines, strict=True)) if _differ(*pair)
        ]:
            self.refresh(*changed)

    def render_line(self, y: int) -> Strip:
        line, base = self.lines[y] if y < len(self.lines) else [], self.rich_style
        segments = [Segment(visible(span.text), base + STYLES[span.role]) for span in line if span.text]
        return Strip(segments, line_width(line)).simplify().adjust_cell_length(self.size.width, base)

    def target_at(self, x: int, y: int) -> object:
        for span in self.lines[y] if y < len(self.lines) else []:
            if (x := x - width_of(span.text)) < 0:
                return span.target
        return None


def _differ(old: Line, new: Line) -> bool:
    return len(old) != len(new) or any(a.text != b.text or a.role != b.role for a, b in zip(old, new, strict=True))


def _changed(y: int, old: Line, new: Line) -> Region:
    same = next(
        (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a[:2] != b[:2]), min(len(old), len(new))
    )
    left, right = line_width(old[:same]), max(line_width(old), line_width(new))
    if line_width(old) == line_width(new):
        for a, b in zip(reversed(old[same:]), reversed(new[same:]), strict=False):
            if a[:2] != b[:2]:
                break
            right -= width_of(a.text)
    return Region(left, y, max(right - left, 1), 1)
