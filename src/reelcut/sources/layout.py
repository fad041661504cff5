"""Find a table's header and its kinds of column in the text of its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reelcut.sources.columns import Column, Content, is_label

Row = Sequence[str]

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{1,4}}([-/.])\d{{1,2}}\1\d{{1,4}}(?!\d).*|\d{{4}}-\d\d|\d{{8}}T\d.*|\d+:\d\d.*"
    rf"|.*\d[- ]{_MONTH}\b.*|.*\b{_MONTH}[- .]+\d.*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)  # noqa: RUF001
# A number with a unit, a currency sign or brackets. It is refused by name, not taken for a label.
_DECORATED = re.compile(r"\W*\d[\d.,' \xa0\u202f]*[^\d.]{0,4}|(?i:true|false)")
_MISSING = re.compile(
    r"|[-?.]+|#?n/?a|[-+]?(nan|inf|infinity)|null|none|#[\w/]+[!?]", re.IGNORECASE
)


class Layout(NamedTuple):
    n_header_rows: int
    columns: list[Column]


def is_number(cell: str) -> bool:
    """Whether a cell is a plain number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell))


def find_layout(rows: Sequence[Row]) -> Layout:
    """Header rows come before the first row of numbers, and have words above the numbers."""
    contents = [content_of(cells) for cells in zip(*rows[len(rows) // 2 :], strict=True)]
    numeric = [index for index, content in enumerate(contents) if content == "numbers"]
    n_header = 0
    for number, row in enumerate(rows):
        only_titles = number == n_header and not any(any(above[1:]) for above in rows[:number])
        if _is_header(row, numeric) or (only_titles and _is_numbered_header(row, rows)):
            n_header = number + 1
        elif all(is_number(row[index]) for index in numeric):
            break
    body, header = rows[n_header:] or [[""] * len(contents)], rows[:n_header]
    columns = []
    fullest = max(header, key=lambda row: len(set(row) - {""}), default=None)
    for index, cells in enumerate(zip(*body, strict=True)):
        label = next((row[index] for row in header[-2:] if is_label(row[index])), None)
        heading = None if fullest is None else label or fullest[index]
        stray = not heading and 2 * cells.count("") > len(cells)  # A few rows have a cell too many.
        falls = bool(heading and is_label(heading)) and _falls(cells)
        columns.append(Column(heading, "nothing" if stray else content_of(cells), falls))
    return Layout(n_header, columns)


def _falls(cells: Sequence[str]) -> bool:
    plain = str.maketrans(",\u2212", ".-")
    numbers = [float(cell.translate(plain)) for cell in cells if is_number(cell)]
    return numbers != sorted(numbers)


def _cell_content(cell: str) -> Content:
    if _MISSING.fullmatch(cell):
        return "nothing"
    if is_number(cell):
        return "numbers"
    if _DATE.fullmatch(cell):
        return "dates"
    return "numbers" if _DECORATED.fullmatch(cell) else "text"


def content_of(cells: Sequence[str]) -> Content:
    """What most of a column's cells hold."""
    counts = Counter(map(_cell_content, cells))
    del counts["nothing"]
    if not counts:
        return "numbers" if any(cells) else "nothing"
    # Many numbers among words are a spoilt feature, to be refused and not passed over as a label.
    return "numbers" if 4 * counts["numbers"] >= counts.total() else counts.most_common(1)[0][0]


def _is_header(row: Row, numeric: list[int]) -> bool:
    if not numeric:
        return False
    above_numbers = {_cell_content(row[index]) for index in numeric}
    if any(is_number(row[index]) for index in numeric):
        return False
    return above_numbers != {"nothing"} or _cell_content(row[0]) == "text"


def _is_numbered_header(row: Row, rows: Sequence[Row]) -> bool:
    """Headings that are numbers: `0,1,2` as pandas writes them, or `time,400,410`."""
    below = [other for other in rows[-5:] if other is not row]
    if not below or len(row) < 2:
        return False
    if is_label(row[0]) and all(other[0] != row[0] for other in below):
        return True
    counted = row[1:] if row[0] == "" else row
    return list(counted) == [str(index) for index in range(len(counted))] and (
        row[0] == "" or len(row) > 3 or not all(cell.isdecimal() for one in below for cell in one)
    )
