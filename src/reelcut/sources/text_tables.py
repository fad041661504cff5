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
_TOTALS = re.compile(r'\W*(grand )?(totals?|sum|mean|average)[:" ]*([,;|\t]| -?\d)', re.IGNORECASE)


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
    """A table whose `lines` are blank but for the frames, and for remarks among them."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self.lines = path, (lines := read_text(path, encoding).split("\n"))
        # The lines, from 1, that hold something but are neither headings nor frames.
        self.skipped = {n for n, line in enumerate(lines, 1) if line.startswith(("# ", "% "))}
        # Lines from all over the second half, and few of them if they are long.
        count = min(5 + 50_000 // (len(lines[len(lines) // 2]) + 1), 200)
        some = lines[(len(lines) - 1) // 2 :: len(lines) // (2 * count) + 1]
        some = [line for line in some if re.match(r"(?![#%] ).*\w", line)] or ["0"]
        self.separator = _separator(some)
        self.sample = [next(split_rows(path, [line], self.separator, 0)).cells for line in some]
        self.width = mode(map(len, reversed(self.sample)))
        for number in self.skipped:
            lines[number - 1] = lines[number - 1][2:]  # `numpy.savetxt` comments its header out.
        above = self._rows_of_words()
        full = [row for row in above if self._is_full(row.cells)]
        full = [r for r in full[:-1] if self._heads(r.cells, len(full[-1].cells))] + full[-1:]
        named = [row for row in full if len(set(row.cells)) == len(row.cells)][:1]
        named = named or [row for row in full if len(set(row.cells[1:])) > 1] or full
        self.header = [row.cells for row in full]  # Names, units, or DeepLabCut's three rows.
        self.headings = [" ".join(at).strip() for at in zip(*dict(named).values(), strict=True)]
        self.width = max(self.width, len(self.headings))
        for number in {*self.skipped, *range(1, above[-1].line + 1 if above else 0)}:
            self.skipped |= {number} if lines[number - 1].strip(" ,;\t") else set()
            lines[number - 1] = ""
        self.skipped -= dict(named).keys()
        while lines and (not lines[-1].strip(' ,;|\t"') or _TOTALS.match(lines[-1])):
            if _TOTALS.match(lines.pop()):
                self.skipped.add(len(lines) + 1)

    def frames(self) -> Iterator[Row]:
        """The rows that are frames, each with a cell for each column."""
        for line, cells in split_rows(self.path, self.lines, self.separator, self.width):
            if (len(cells) == 1 < self.width or cells in self.header) and is_text(cells[-1]):
                self.skipped.add(line)  # A remark, or the header again where files were joined.
            elif len(cells) > self.width and any(map(is_number, cells[self.width :])):
                raise ReelcutError(f"{self.path}: line {line} has more than {self.width} cells")
            else:
                yield Row(line, (cells + [""] * (self.width - len(cells)))[: self.width])

    def _rows_of_words(self) -> list[Row]:
        """Titles and header: the rows with words where values belong, before a row of values."""
        columns = enumerate(zip_longest(*self.sample, fillvalue=""))
        valued = [i for i, cells in columns if 0 < _n_values(cells) >= _n_words(cells)]
        above: list[Row] = []
        for row in split_rows(self.path, self.lines, self.separator, self.width) if valued else ():
            cells = [row.cells[index] for index in valued if index < len(row.cells)]
            n_values, n_words = _n_values(cells), _n_words(cells)
            if len(above) > 1 and row.cells == above[-1].cells and len(cells) == n_words:
                return above[:-1]  # Units do not repeat, but a logger's mark for no reading does.
            if above and self._heads(above[-1].cells, len(row.cells)):
                dashes = (
                    "-" in cells and "-" not in above[-1].cells and row.line == above[-1].line + 1
                )
                wordy = not n_values and (n_words > 0 or dashes)
            else:
                wordy = n_words >= max(n_values, 1) or self._has_odd_headings(row.cells)
            if wordy or row.line in self.skipped:
                above.append(row)
            elif not n_words and 2 * n_values > len(valued):
                break
        return above

    def _is_full(self, cells: list[str]) -> bool:
        """Whether a row has about a cell for each column, as a title has not."""
        return 2 * sum(map(bool, cells)) >= self.width <= len(cells) + 1

    def _heads(self, cells: list[str], width: int) -> bool:
        return self._is_full(cells) and len(cells) == width and not _n_values(cells)

    def _has_odd_headings(self, cells: list[str]) -> bool:
        """Headings that read as values: `time,400,410`, a lone `error`, or pandas' `0,1,2`."""
        if is_label(cells[0]) or cells in (["error"], ["Error"]):
            return all(row[0] != cells[0] for row in self.sample)
        counted = cells if is_number(cells[0]) else cells[1:]
        unlike = len(cells) > 3 or not all(cell.isdecimal() for row in self.sample for cell in row)
        return unlike and counted == list(map(str, range(len(counted) or 1)))


def _n_values(cells: Sequence[str]) -> int:
    return sum(is_number(cell) or bool(_DATE.match(cell)) for cell in cells)


def _n_words(cells: Sequence[str]) -> int:
    return sum(is_text(cell) and not _DATE.match(cell) for cell in cells)


def _separator(lines: list[str]) -> str:
    lines = [re.sub('"[^"]*"?', "x", line) for line in lines]
    if any(2 * sum(mark in line for line in lines) > len(lines) for mark in "\t;|"):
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
