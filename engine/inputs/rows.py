"""Cut typed or pasted text into rows of cells, and tell a table's data from the titles above it."""

import csv
import re
from collections.abc import Callable

from engine.core.arithmetic import readings
from engine.errors import InputError, quoted
from engine.inputs import limits

Row = list[str]

_FENCED = re.compile(r"```[\w ]*\r?\n(.*)```", re.DOTALL)
_MARKDOWN_RULE = re.compile(r"(?=.*(?:--|\|))[\s|:+=]*-[-\s|:+=]*")
_DECIMAL_COMMA = re.compile(r"[;\t] *[-−]?\d+,\d+ *(?:[;\t\r]|$)", re.MULTILINE)
_THOUSANDS_POINT = re.compile(r"(?:^|[;\t]) *([-−]?[1-9]\d{0,2}\.\d{3}) *(?:[;\t\r]|$)", re.MULTILINE)
_GROUPED = re.compile(r"[-−]?\d{1,3}(?:[\xa0\u202f\u2009]\d{3})+(?:[.,]\d+)?")  # 1 200, with a space that binds
_NO_VALUE = re.compile(r"|[-−–—?]|#?n/?a|nan|null|none|[-−+]?(?:inf|infinity|∞)|#\S+[!?]", re.IGNORECASE)


def unfenced(text: str) -> str:
    """Text copied from a README or a chat often brings its code fence along."""
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced else text


def lines_of(text: str) -> list[str]:
    """The lines that hold something."""
    lines = [line for line in re.split(r"\r\n?|\n", text) if line.strip().strip(" \t,;|")]
    limits.at_most(limits.TABLE_CELLS, len(lines), "its lines")
    if (doubtful := _THOUSANDS_POINT.search(text)) and _DECIMAL_COMMA.search(text):
        raise InputError(f"beside decimal commas, the point in {quoted(doubtful[1])} may mark thousands. Leave it out.")
    return [line for line in lines if not _MARKDOWN_RULE.fullmatch(line)]


def is_number(cell: str) -> bool:
    try:
        return any(map(str.isdigit, cell)) and readings(cell)[0].is_finite()
    except InputError:
        return False


def is_wordy(cells: Row) -> bool:
    """Whether most cells are words. A mistyped number or a mark such as n/a is no word: it must be reported."""
    sample = [cell for cell in cells[:20] if cell]
    words = [cell for cell in sample if re.fullmatch(r"\D*|[^\W\d][\w\s:/-]*", cell) and not _NO_VALUE.fullmatch(cell)]
    return 2 * len(words) > len(sample)


def below_titles(rows: list[Row], is_data: Callable[[Row], bool], is_title: Callable[[Row], bool]) -> list[Row]:
    """Drop all down to the last title or heading that stands above the first clean row of data."""
    # With no clean row an error must follow, and it should not blame the heading.
    untitled = next((at for at, row in enumerate(rows) if not is_title(row)), 0)
    first = next((at for at, row in enumerate(rows) if is_data(row)), untitled)
    return rows[next((at + 1 for at in reversed(range(first)) if is_title(rows[at])), 0) :]


def _cut(line: str, separator: str) -> Row:
    if separator == "|":
        cells = line.strip().removeprefix("|").split("|")
    else:
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            raise InputError(f"the line {quoted(line)} has a cell that is too long.") from None
    cells = [cell.strip().removeprefix("**").removesuffix("**").strip("`") for cell in cells]
    cells = [re.sub(r"\s", "", cell) if _GROUPED.fullmatch(cell) else cell for cell in cells]
    while cells and not cells[-1]:  # spreadsheets pad short rows
        cells.pop()
    if separator == ";":
        return [cell.replace(",", ".") if re.fullmatch(r"[-−+]?\d+,\d+%?", cell) else cell for cell in cells]
    return cells


def number_row(line: str) -> Row:
    """A line that holds only numbers, parted in any of the usual ways."""
    line = line.strip()
    if separator := next((mark for mark in "|;\t" if mark in line), "," if '"' in line else ""):
        return _cut(line, separator)
    if not re.search(r",\s|\s,", line):
        # In "0,5 0,25" the spaces part the cells, so the commas belong to the numbers.
        return line.split() if re.search(r"\s", line) else _cut(line, ",")
    groups = re.split(r",\s+", line.rstrip(","))
    if re.search(r"\d,\d", line) and groups[1:] and all(map(is_number, groups[:20])):
        raise InputError(f"in {quoted(line)} a comma could part numbers or mark decimals. Write decimals with a point.")
    return [number for cell in _cut(line, ",") for number in cell.split() or [""]]


def labelled_rows(text: str) -> list[Row]:
    """Lines that hold labels too, so one separator has to serve them all."""
    lines = lines_of(text)
    if not lines:
        raise InputError("it is empty.")
    # The last two lines are data or header, never a title. A space-parted row may have decimal commas.
    separator = next((mark for mark in "|\t;" if all(mark in line.strip() for line in lines[-2:])), "")
    if not separator and all("," in line for line in lines[-2:]) and not re.search(r"[^,\s]\s+[-−.\d]", lines[-1]):
        separator = ","
    rows = [row for line in lines if (row := _cut(line, separator) if separator else line.split())]
    margin = min((next(at for at, cell in enumerate(row) if cell) for row in rows), default=0)
    is_indented = margin and not is_number(rows[-1][margin])  # a sheet filled in from column B on
    return [row[margin:] for row in rows] if is_indented else rows
