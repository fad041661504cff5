"""Tidy a table's text, so that the parser sees only its rows."""

import re
from array import array
from collections.abc import Sequence
from pathlib import Path

import charset_normalizer

from reelcut.errors import ReelcutError
from reelcut.limits import check_length

# A lone "" is no blank row: it is how a table of one column spells an empty cell.
_BLANK = re.compile(r'(?!""\s*$)[\s,;"|\x1a]*|"?sep=."?\s*')
_TOTAL = re.compile(r'[\s,;"]*(grand )?(totals?|sum|mean|average)\b', re.IGNORECASE)
_SPACED_NUMBERS = re.compile(r"([-+.\deE]+ +)+[-+.\deE]+\s*")


def copy_rows(path: Path, target: Path) -> Sequence[int]:
    """Copy as UTF-8, without blank rows, comments and a last row of totals.

    Returns the line number that each copied line had.
    """
    with path.open("rb") as file:
        text = charset_normalizer.from_bytes(file.read(1 << 20)).best()
    if text is None:
        raise ReelcutError(f"{path} is not a text file; save the table as CSV")
    numbers, last = array("q"), ""
    spaced = bool(_SPACED_NUMBERS.fullmatch(_sample_line(str(text))))
    with (
        path.open(encoding=text.encoding, errors="replace") as source,
        target.open("w", encoding="utf-8") as tidy,
    ):
        for number, raw in enumerate(source, 1):
            line = raw.lstrip("\ufeff ")
            if "\0" in line:
                raise ReelcutError(
                    f"{path} is damaged: line {number} holds bytes that are not text"
                )
            if _BLANK.fullmatch(line) or (numbers and line.startswith("# ")):
                continue
            line = line.removeprefix("# ")  # `numpy.savetxt` writes its header so.
            tidy.write(last)
            last = "\t".join(line.split()) + "\n" if spaced else line
            numbers.append(number)
            check_length(len(numbers) - 1, str(path))
        if len(numbers) > 1 and _TOTAL.match(last):
            numbers.pop()
        else:
            tidy.write(last)
    if not numbers:
        raise ReelcutError(f"{path} is empty")
    return numbers


def _sample_line(text: str) -> str:
    lines = [line.strip() for line in text.splitlines()[:40] if line.strip()] or [""]
    return lines[len(lines) // 2]
