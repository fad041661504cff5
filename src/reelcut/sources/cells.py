"""What one cell of a table holds: a number, nothing, or text."""

import math
import re

_ORNAMENTS = str.maketrans("\u2212\u2013", "--", '"$€£¥%')
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\u2019\s])(\d{2,3}\1)*\d{3}((?!\1)[.,]\d+)?")
_MISSING = re.compile(r"[-?.*]*|[#<]?n/?a>?|nat|null|none|missing|err(or)?|#[\w/]+[!?]")
_DATE = re.compile(r"\d+([-/.])\w+\1\d|\d+:\d\d|\d{4}-\d\d\b|\d{8}T")
AMBIGUOUS = re.compile(r"\W*[1-9]\d{0,2}[,.]\d{3}\W*")  # A fraction, or thousands?


def read_cell(cell: str, thousands: str = "") -> float | str:
    """A number, NaN if it is missing, or the text. `thousands` is the mark that groups digits."""
    if _DATE.match(cell) and not _GROUPED.fullmatch(cell):
        return cell
    text = cell.translate(_ORNAMENTS).strip().lower()
    if (found := _GROUPED.fullmatch(text)) and (
        found[1] == thousands or not AMBIGUOUS.fullmatch(text)
    ):
        text = text.replace(found[1], "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan if _MISSING.fullmatch(text) else {"true": 1.0, "false": 0.0}.get(text, cell)


def is_number(cell: str) -> bool:
    return isinstance(value := read_cell(cell), float) and not math.isnan(value)


def n_values(cells: list[str]) -> int:
    """How many cells hold a number, a date or a time."""
    digits = (cell for cell in cells if not cell.isalpha())  # `true` may be a heading.
    return sum(is_number(cell) or bool(_DATE.match(cell)) for cell in digits)


def n_words(cells: list[str]) -> int:
    return sum(isinstance(read_cell(cell), str) and not _DATE.match(cell) for cell in cells)
