"""What one cell of a table holds: a number, nothing, or text."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ORNAMENTS = str.maketrans("\u2212\u2013\u2014", "---", '"$€£¥%')
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,.'\u2019\s])(\d{2,3}\1)*\d{3}((?!\1)[.,]\d+)?")
_MISSING = re.compile(
    r"[-?.*]*|\W?(n\W?a|nan.ind|nat|nil|null|none|missing|err(or)?)\W?|#[\w/]+[!?]"
)
_DATE = re.compile(r"\d+([-/])\w+\1\d|\d+\.\w+\.\d\d(\d\d)?\b|\d+:\d\d|\d{4}-\d\d\b|\d{8}T")
AMBIGUOUS = re.compile(r"\W*[1-9]\d{0,2}[,.]\d{3}\W*")  # A fraction, or thousands?


def read_cell(cell: str, thousands: str = "") -> float | str:
    """A number, NaN if it is missing, or the text. `thousands` is the mark that groups digits."""
    if _DATE.match(cell := cell.strip()):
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


def read_cells(cells: Collection[str], thousands: str = ",") -> NDArray[Any]:
    """Floats, or objects if there is text among them."""
    plain = (c.replace(".", "?").replace(",", ".") for c in cells) if thousands == "." else cells
    with suppress(ValueError):
        return np.array([float(cell or "nan") for cell in plain])
    values = [read_cell(cell, thousands) for cell in cells]
    return np.array(values, object if str in set(map(type, values)) else float)


def is_number(cell: str) -> bool:
    return isinstance(value := read_cell(cell), float) and not math.isnan(value)


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, a date or a time."""
    return is_number(cell) or bool(_DATE.match(cell))


def is_word(cell: str) -> bool:
    return isinstance(read_cell(cell), str) and not _DATE.match(cell)


def is_remark(cells: list[str]) -> bool:
    """Whether a row has words and no values. `true` may be a heading."""
    return any(map(is_word, cells)) and not any(is_value(c) for c in cells if not c.isalpha())
