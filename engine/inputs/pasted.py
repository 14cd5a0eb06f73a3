"""Read vectors, matrices and labelled tables from text as it is typed or pasted.

These functions only cut text into cells. The field types turn the cells into numbers.
"""

import csv
import re

from engine.core.arithmetic import readings
from engine.errors import InputError, quoted

_WRAPPING = re.compile(
    r"\b(?:np\.|numpy\.|torch\.)?(?:array|[Tt]ensor|matrix)\(|,\s*(?:dtype|grad_fn|requires_grad|device)=[^)]*"
    r"|\\(?:begin|end)\{\w+\*?\}(?:\{[lcr| ]+\})?|\\(?:left|right|hline)|\$"
)
_MARKDOWN_RULE = re.compile(r"[\s|:+=]*-[-\s|:+=]*")


def _lines(text: str) -> list[str]:
    return [line for line in re.split(r"\r\n?|\n", text) if line.strip(" \t,;|") and not _MARKDOWN_RULE.fullmatch(line)]


def _unwrapped(text: str) -> str:
    """Drop what numpy, torch and LaTeX put around the numbers, leaving one row per line."""
    text = re.sub(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2", text)
    text, calls = _WRAPPING.subn("", text.strip())
    if calls or text.startswith("("):
        text = re.sub(r"\)\s*,?\s*\(", "\n", text).strip("() \n")
    if re.match(r"\[\s*\[", text):  # brackets mark the rows, and long rows wrap
        text = " ".join(text.split())
    text = re.sub(r"\]\s*,?\s*\[|\\\\", "\n", text)
    return re.sub(r"[\[\]]", " ", text).replace("&", " ")


def _decimal_commas(cells: list[str]) -> list[str]:
    return [cell.replace(",", ".") if re.fullmatch(r"[-−+]?\d+,\d+%?", cell) else cell for cell in cells]


def _without_padding(cells: list[str]) -> list[str]:
    """Spreadsheets pad short rows with empty cells."""
    cells = [cell.strip().strip("`") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _number_cells(line: str) -> list[str]:
    line = line.strip(" |")
    if ";" in line:
        return _decimal_commas(_without_padding(line.split(";")))
    if "\t" in line.strip() or "|" in line:
        return _without_padding(re.split(r"[\t|]", line.strip()))
    # In "0,5 0,25" the spaces part the cells, so the commas belong to the numbers.
    spaced = len(line.split()) > 1 and not re.search(r",\s|\s,", line)
    return line.split() if spaced else _without_padding(re.split(r"\s*,\s*|\s+", line.strip()))


def vector(text: str) -> list[str]:
    rows = [_number_cells(line) for line in _lines(_unwrapped(text))]
    if len(rows) > 1 and max(map(len, rows)) > 1 and not text.lstrip().endswith(("]", ")")):
        raise InputError(f"it needs one row or one column of numbers, but has {len(rows)} rows.")
    return [cell for row in rows for cell in row]


def matrix(text: str) -> list[list[str]]:
    lines = [line.rstrip("; ") for line in _lines(_unwrapped(text))]
    rows = [_number_cells(line) for line in (_lines(lines[0].replace(";", "\n")) if len(lines) == 1 else lines)]
    # A title or column headings hold no number. A row that holds one is data, and any slip in it is reported.
    first = next((at for at, row in enumerate(rows) if _is_number(row[0]) or all(map(_is_number, row[1:] or [""]))), 0)
    return [[cell.strip('"') for cell in row] for row in rows[first:]]


def _is_number(cell: str) -> bool:
    try:
        return readings(cell.strip('"'))[0].is_finite() and any(character.isdigit() for character in cell)
    except InputError:
        return False


def _split_table(text: str) -> list[list[str]]:
    lines = _lines(text)
    if not lines:
        raise InputError("it is empty.")
    # The last two lines are data or header, never a title. A space-parted row may have decimal commas.
    separator = next((mark for mark in "|\t;" if all(mark in line for line in lines[-2:])), "")
    if not separator and all("," in line for line in lines[-2:]) and not re.search(r"[^,\s]\s+[-−.\d]", lines[-1]):
        separator = ","
    if not separator:
        return [line.split() for line in lines]
    if separator == "|":
        return [_without_padding(line.strip().removeprefix("|").split("|")) for line in lines]
    rows = [_without_padding(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in lines]
    return [_decimal_commas(row) for row in rows] if separator == ";" else rows


def labelled_table(text: str) -> dict[str, dict[str, str]]:
    rows = _split_table(text)
    is_data = [sum(map(_is_number, row[1:4])) * 2 >= len(row[1:4]) > 0 for row in rows]
    width = max((len(row) for row, data in list(zip(rows, is_data, strict=True))[1:] if data), default=0)
    top = next((at for at in range(len(rows) - 1) if is_data[at + 1] and len(rows[at]) >= width - 1), None)
    if top is None:
        raise InputError("it needs a line of column labels, then a line for each row: its label and its numbers.")
    header, body = rows[top], rows[top + 1 :]
    if len(header) > width and header[0] != "" and "\\" not in header and "/" not in header:
        raise InputError(f"the header has {len(header)} labels, but row {quoted(body[0][0])} has {width - 1} numbers.")
    columns = header[1:] if header[0] == "" else header[len(header) - width + 1 :]
    _no_repeats(columns, "column")
    _no_repeats([row[0] for row in body], "row")
    for label, *cells in body:
        if len(cells) != len(columns) or "" in cells:
            filled = len(cells) - cells.count("")
            raise InputError(
                f"row {quoted(label)} has {filled} of the {len(columns)} numbers that the header asks for."
            )
    return {label: dict(zip(columns, cells, strict=True)) for label, *cells in body}


def labelled_vector(text: str) -> dict[str, str]:
    """From "a = 1, b = 2", from a label and a number on each line, or from a line of labels over one of numbers."""
    if re.search(r"\S\s*[=:]\s*[-−+.\d]", text):
        entries = [entry for entry in re.split(r"[;\n]|,(?=\s*[^\d\s])|,\s+", text.strip("{} \r\n")) if entry.strip()]
        pairs = [[side.strip().strip("\"'") for side in re.split(r"[=:](?=[^=:]*$)", entry)] for entry in entries]
    else:
        pairs = _split_table(text)
        if len(pairs) == 2 and len(pairs[0]) == len(pairs[1]) and not _is_number(pairs[0][-1]):
            pairs = [list(pair) for pair in zip(*pairs, strict=True)] if _is_number(pairs[1][0]) else pairs[1:]
    for pair in pairs:
        if len(pair) != 2:
            raise InputError(f"{quoted(' '.join(pair))} should be a label and a number, as in 'a = 0.5'.")
    _no_repeats([label for label, _ in pairs], "label")
    return {pair[0]: pair[1] for pair in pairs}


def _no_repeats(labels: list[str], what: str) -> None:
    seen = set()
    for label in labels:
        if label in seen:
            raise InputError(f"{what} {quoted(label)} stands there twice.")
        seen.add(label)
