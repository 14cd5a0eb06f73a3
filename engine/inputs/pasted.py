"""Read vectors, matrices and labelled tables from text as it is typed or pasted.

These functions only arrange cells of text. The field types turn the cells into numbers.
"""

import re
from collections.abc import Iterable

from engine.errors import InputError, listing, quoted
from engine.inputs.rows import Row, below_titles, is_number, is_wordy, labelled_rows, lines_of, number_row

_WRAPPING = re.compile(
    r"\b(?:np\.|numpy\.|torch\.)?(?:array|[Tt]ensor|matrix)\(|,\s*(?:dtype|grad_fn|requires_grad|device)=[^)]*"
    r"|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\(?:left|right)[()]?|\\hline|(?<!\\)\\[\[\]]|\$"
)
_NEXT_PAIR = re.compile(r"[;\n]|,(?=\s|[^\d\s])|(?<=[\d%])\s+(?=[^\s=]+\s*=)")


def _unwrapped(text: str) -> str:
    """Drop what numpy, torch and LaTeX put around the numbers."""
    text = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2", text)
    text = re.sub(r"\A[\s$]*\w+ *= *(?=[\[(\\a-z])", "", text)  # the name in W = [[…]]
    text, calls = _WRAPPING.subn("", text.strip())
    if calls or text.startswith("("):
        text = re.sub(r"\)[\s,]*\(", "\n", text).strip("() \n")
    return text.replace("&", " ").strip()


def _number_rows(text: str) -> list[Row]:
    lines = lines_of(re.sub(r"[\[\]]", " ", re.sub(r"\][\s,]*\[|\\\\", "\n", text)))
    rows = [number_row(line.rstrip("; ")) for line in lines]
    return below_titles(rows, lambda row: bool(row) and all(map(is_number, row[:20])), is_wordy)


def vector(text: str) -> list[str]:
    text = _unwrapped(text)
    rows = _number_rows(" ".join(text.split()) if text.startswith("[") else text)  # a long print-out wraps
    if len(rows) > 1 and max(map(len, rows)) > 1:
        raise InputError(f"it needs one row or one column of numbers, but has {len(rows)} rows.")
    return [cell for row in rows for cell in row]


def matrix(text: str) -> list[Row]:
    text = _unwrapped(text)
    if re.match(r"\[\s*\[", text):  # brackets mark the rows, and long rows wrap
        text = " ".join(text.split())
    return _number_rows(text.replace(";", "\n") if len(lines_of(text)) == 1 else text)


def _header_and_body(rows: list[Row]) -> tuple[Row, list[Row], int]:
    """The header is the last line above the data that is long enough. Also returns the numbers per row."""
    is_data = [len(row) > 1 and not is_wordy(row[1:]) for row in rows]
    longest = max((row for row, data in zip(rows[1:], is_data[1:], strict=True) if data), key=len, default=None)
    if longest is None:
        raise InputError("it needs a line of column labels, then a line for each row: its label and its numbers.")
    wide = [at for at, row in enumerate(rows) if len(row) >= len(longest) - 1]
    first = next((at for at in wide[1:] if is_data[at] and len(rows[at]) == len(longest)), 0)
    top = max((at for at in wide if at < first and not is_data[at]), default=wide[0])
    # Under a long title, 1 2 3 is the header and not a short row, if the rows go by words.
    is_numbered = first > 0 and len(rows[first - 1]) == len(longest) - 1 and all(map(str.isdigit, rows[first - 1]))
    if is_numbered and first == top + 2 and not any(row[0].isdigit() for row in rows[first:]):
        top = first - 1
    # Whole numbers may be labels. Others show that the header is missing.
    if top >= first or any(is_number(cell) and not cell.isdigit() for cell in rows[top][1:] if is_data[top]):
        raise InputError(f"row {quoted(longest[0])} has {len(longest) - 1} numbers, but no line above labels them all.")
    return rows[top], rows[top + 1 :], len(longest) - 1


def _labels_first(rows: list[Row]) -> list[Row]:
    """The rows' labels may stand in any column, if that one alone holds no numbers."""
    width, body = len(rows[0]), rows[1:]
    if not body or any(len(row) != width or not is_number(row[0]) for row in body):
        return rows
    wordy = [at for at in range(width) if all(row[at] and is_wordy([row[at]]) for row in body)]
    if len(wordy) != 1 or len({row[wordy[0]] for row in body}) < len(body):
        return rows
    return [[row[wordy[0]], *row[: wordy[0]], *row[wordy[0] + 1 :]] for row in rows]


def _check_row_labels(labels: Row) -> None:
    """Whole numbers that all differ may be labels. Other numbers are the table's first column."""
    if "" in labels:
        raise InputError(f"row {labels.index('') + 1} has no label before its numbers.")
    if all(map(is_number, labels)) and not (
        all(x.lstrip("-−+").isdigit() for x in labels) and len(set(labels)) == len(labels)
    ):
        raise InputError(f"its rows need labels, but begin with the numbers {listing(labels, 3)}.")
    _no_repeats(labels, "row")


def labelled_table(text: str) -> dict[str, dict[str, str]]:
    header, body, width = _header_and_body(_labels_first(labelled_rows(text)))
    if len(header) > width + 1 and header[0] != "" and "\\" not in header and "/" not in header:
        raise InputError(f"the header has {len(header)} labels, but row {quoted(body[0][0])} has {width} numbers.")
    columns = header[1:] if header[0] == "" else header[-width:]
    _no_repeats(columns, "column")
    _check_row_labels([row[0] for row in body])
    for label, *cells in body:
        if len(cells) != len(columns) or "" in cells:
            filled = len(cells) - cells.count("")
            raise InputError(f"row {quoted(label)} has {filled} numbers, but the header asks for {len(columns)}.")
    return {label: dict(zip(columns, cells, strict=True)) for label, *cells in body}


def labelled_vector(text: str) -> dict[str, str]:
    """From "a = 1, b = 2", from a label and a number on each line, or from a line of labels over one of numbers."""
    if re.search(r"\S\s*[=:]\s*[-−+.\d]", text.strip("{} \r\n").rpartition("\n")[2]):
        entries = [entry for entry in _NEXT_PAIR.split(text.strip("{} \r\n")) if entry.strip()]
        pairs = [[side.strip().strip("\"'") for side in re.split(r"[=:](?=[^=:]*$)", entry)] for entry in entries]
    else:
        pairs = _tabled_pairs(labelled_rows(text))
    for pair in pairs:
        if len(pair) != 2:
            raise InputError(f"{quoted(' '.join(pair))} should be a label and a number, as in 'a = 0.5'.")
    _no_repeats((label for label, _ in pairs), "label")
    return {pair[0]: pair[1] for pair in pairs}


def _tabled_pairs(rows: list[Row]) -> list[Row]:
    labels, numbers = rows[-2:] if len(rows) > 1 else ([], [])
    if len(rows) == len(labels) == len(numbers) == 2 and all(map(is_number, labels + numbers)):
        raise InputError("its labels could be the first row or the first column. Write it as '1 = 0.5, 2 = 0.5'.")
    if len(numbers) > 2 and not is_number(numbers[0]):  # the row of numbers has a name of its own
        labels, numbers = labels[len(labels) == len(numbers) :], numbers[1:]
    is_across = len(labels) == len(numbers) > 0 and all(map(is_number, numbers[:20]))
    if is_across and (is_wordy(labels[-1:]) or (len(rows) == 2 and all(map(str.isdigit, labels)))):
        return [list(pair) for pair in zip(labels, numbers, strict=True)]
    # One word alone on a line may be a label that lost its number, so it is no title.
    return below_titles(
        rows, lambda row: len(row) == 2 and is_number(row[1]), lambda row: is_wordy(row) and " " in " ".join(row)
    )


def _no_repeats(labels: Iterable[str], what: str) -> None:
    seen = set()
    for label in labels:
        if label in seen:
            raise InputError(f"{what} {quoted(label)} stands there twice.")
        seen.add(label)
