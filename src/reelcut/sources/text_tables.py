"""A text table's header and rows, each row with its line number.

DuckDB detects the separator. It does not split the rows, because it numbers no lines, and takes
all that comes before a row with a cell too many for a title.
"""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from reelcut.errors import ReelcutError
from reelcut.sources.cells import is_number, is_text
from reelcut.sources.columns import is_label
from reelcut.sources.files import connect, read_text

_DATE = re.compile(r"\d+[-/:]\w|\d+\.\d+\.\d|\d{8}T")  # Or a time.
_READING = re.compile(r"^[-+]?[\d.,]+$|\d[.,:-]\d")  # As no unit is written.
_TOTALS = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(path: Path, lines: Iterable[str], separator: str, width: int) -> Iterator[Row]:
    """The stripped cells of all lines but blank ones. `width` is the usual number of cells."""
    tidy = (" ".join(text.split()) if separator == " " else text.strip(" ") for text in lines)
    reader = csv.reader((text + "\n" for text in tidy), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            for cell in cells if reader.line_num > line else ():
                pieces = cell.replace("\n", separator).split(separator)  # Rows, or a long note?
                if len(pieces) > width and any(map(is_number, pieces)):
                    raise csv.Error("a quote that opens there swallows the rows below")
            if cells:
                yield Row(line, list(map(str.strip, cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ReelcutError(f"{path}, line {line}: {error}; check its quotes") from None


class TextTable:
    """A table whose header has been read, and blanked in `lines` with all else that is no frame."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.lines = lines = read_text(path, encoding).rstrip(" ,;|\t\n").split("\n")
        # The lines, from 1, that hold something but are neither headings nor frames.
        self.skipped = {n for n, line in enumerate(lines, 1) if line.startswith(("# ", "% "))}
        # Lines from all over the second half, and few of them if they are long.
        count = min(5 + 50_000 // (len(lines[-1]) + 1), 200)
        some = lines[len(lines) // 2 :: len(lines) // (2 * count) + 1]
        some = [line for line in some if re.match(r"(?![#%] ).*\w", line)] or ["0"]
        self.separator = _separator(some)
        self.sample = [self._cells(line) for line in some]
        self.width = mode(map(len, self.sample))
        for number in self.skipped:
            lines[number - 1] = lines[number - 1][2:]  # `numpy.savetxt` comments its header out.
        above = self._rows_of_words()
        header = [row for row in above if 2 * _n_filled(row) >= self.width <= len(row.cells) + 1]
        header = [row for row in header if row == header[-1] or _heads(row, header[-1])]
        # Of names, units and DeepLabCut's three rows, those that tell the columns apart.
        named = [row for row in header if len(set(row.cells)) == len(row.cells) > 1][:1]
        named = named or [row for row in header if len(set(row.cells[1:])) > 1] or header[-1:]
        self.header = [row.cells for row in header]
        self.headings = [" ".join(at).strip() for at in zip(*dict(named).values(), strict=True)]
        self.width = max(self.width, len(self.headings))
        end = max((line + "".join(cells).count("\n") for line, cells in above), default=0)
        for number in {*self.skipped, *range(1, end + 1)}:
            lines[number - 1] = ""
        self.skipped = (self.skipped | {n for n, row in above if any(row)}) - dict(named).keys()
        while lines and self._is_footer(cells := self._cells(lines[-1])):
            self.skipped |= {len(lines)} if any(cells) else set()
            lines.pop()

    def frames(self) -> Iterator[Row]:
        """The rows that are frames, each with a cell for each column."""
        for line, cells in split_rows(self.path, self.lines, self.separator, self.width):
            if self._is_remark(cells):
                self.skipped.add(line)
            elif len(cells) > self.width and any(map(is_number, cells[self.width :])):
                raise ReelcutError(f"{self.path}: line {line} has more than {self.width} cells")
            else:
                yield Row(line, (cells + [""] * (self.width - len(cells)))[: self.width])

    def _cells(self, line: str) -> list[str]:
        return next(split_rows(self.path, [line], self.separator, 0), Row(0, [])).cells

    def _is_remark(self, cells: list[str]) -> bool:
        """Whether a row is a remark, or the header again where files were joined."""
        unlike = len(cells) != self.width or cells in self.header or cells[0].startswith("#")
        return unlike and _n_words(cells) > 0 == _n_values(cells)

    def _is_footer(self, cells: list[str]) -> bool:
        first = next(filter(None, cells), "")
        return not first or bool(_TOTALS.fullmatch(first)) or self._is_remark(cells)

    def _rows_of_words(self) -> list[Row]:
        """Titles and header: the rows with words where values belong, before a row of values."""
        columns = enumerate(zip_longest(*self.sample, fillvalue=""))
        valued = [i for i, cells in columns if 0 < _n_values(cells) >= _n_words(cells)]
        seen: list[Row] = []
        n_above = 0
        for row in split_rows(self.path, self.lines, self.separator, self.width) if valued else ():
            cells = [row.cells[index] for index in valued if index < len(row.cells)]
            n_values, n_words = _n_values(cells), _n_words(cells)
            if row.line in self.skipped:
                wordy = True
            elif n_above and _heads(seen[n_above - 1], row):
                if n_above > 1 and row.cells == seen[-1].cells and _heads(seen[n_above - 2], row):
                    return seen[: n_above - 1]  # Units do not repeat, but a logger's errors do.
                dashes = n_above == len(seen) and any(set(cell) == {"-"} for cell in cells)
                wordy = (n_words > 0 or dashes) and not any(map(_READING.search, cells))
            else:
                wordy = n_words >= max(n_values, 1) or self._is_odd_header(row.cells, 0 in valued)
                wordy |= n_above > 0 and not any(row.cells)  # A spreadsheet's line below a title.
            if not (wordy or n_words) and 2 * n_values > len(valued):
                break
            seen.append(row)
            n_above = len(seen) if wordy else n_above
        return seen[:n_above]

    def _is_odd_header(self, cells: list[str], over_values: bool) -> bool:
        """Headings that read as values: `time,400,410`, a lone `error`, or pandas' `0,1,2`."""
        if over_values and (is_label(cells[0]) or cells in (["error"], ["Error"])):
            return True
        counted = cells if is_number(cells[0]) else cells[1:]
        first = int(cells[1]) if is_text(cells[0]) and "".join(cells[1:2]).isdecimal() else 0
        unlike = len(cells) > 3 or not all(c.isdecimal() for row in self.sample for c in row[1:])
        return unlike and counted == list(
            map(str, range(first, first + max(len(counted), 1 + bool(first))))
        )


def _heads(row: Row, below: Row) -> bool:
    """Whether a row has words for the columns of another, and is no title or setting."""
    words = not _n_values(row.cells) and not row.cells[0].endswith(":")
    return words and len(row.cells) == len(below.cells) < 2 * _n_filled(row) + 1


def _n_filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _n_values(cells: Sequence[str]) -> int:
    return sum(is_number(cell) or bool(_DATE.match(cell)) for cell in cells)


def _n_words(cells: Sequence[str]) -> int:
    return sum(is_text(cell) and not _DATE.match(cell) for cell in cells)


def _separator(lines: list[str]) -> str:
    lines = [re.sub('"[^"]*"?', "x", line) for line in lines]
    marks = ("\t", ";", r"\|", r"^ *-?\d+,\d+ +-?\d")
    if any(2 * sum(bool(re.search(mark, line)) for line in lines) > len(lines) for mark in marks):
        # Beside these a comma is a decimal mark, which DuckDB would take for the separator.
        lines = [line.replace(",", ".") for line in lines]
    with tempfile.TemporaryDirectory() as folder, connect() as database:
        Path(folder, "sample").write_text("\n".join(lines), encoding="utf-8")
        ((separator, width),) = database.execute(
            "SELECT Delimiter, len(Columns) FROM sniff_csv(?, quote='', escape='', comment='',"
            " auto_type_candidates=['VARCHAR'], ignore_errors=true, null_padding=true)",
            [str(Path(folder, "sample"))],
        ).fetchall()
    spaced = sum(any(map(is_number, line.split()[1:9])) for line in lines)  # DuckDB never tries it.
    return " " if width == 1 and 2 * spaced > len(lines) else str(separator)
