"""Where the words of a plot's points go, on a grid of character cells."""

from collections.abc import Iterator, Sequence

Spot = tuple[int, int]  # column and row

REACH = 2  # rows between a point and its word, past which they would not be read together


def lettering(points: Sequence[tuple[Spot, str]], room: set[Spot], lines: set[Spot]) -> dict[Spot, str]:
    """A letter for each cell that takes one. A word covers a line only if it must, and earlier words choose first."""
    free, letters = set(room), dict[Spot, str]()
    for spot, word in points:
        places = ([(x + at, y) for at in range(len(word))] for x, y in _starts(spot, len(word)))
        fitting = [cells for cells in places if free.issuperset(cells)]
        if cells := min(fitting, key=lambda cells: len(lines & set(cells)), default=None):
            (start, row), (end, _) = cells[0], cells[-1]
            free -= {*cells, (start - 1, row), (end + 1, row)}
            letters.update(zip(cells, word, strict=True))
    return letters


def _starts(spot: Spot, length: int) -> Iterator[Spot]:
    """Row by row outwards, and in each row the nearest first."""
    x, y = spot
    for far in range(REACH + 1):
        for by in (0, 1 - length, 1, -length, 2, -1 - length, 3, -2 - length):
            yield from ((x + by, row) for row in sorted({y - far, y + far}))


def crossed(start: Spot, end: Spot) -> set[Spot]:
    """The cells on a straight line."""
    across, down = end[0] - start[0], end[1] - start[1]
    steps = max(abs(across), abs(down), 1)
    return {(start[0] + round(across * n / steps), start[1] + round(down * n / steps)) for n in range(steps + 1)}
