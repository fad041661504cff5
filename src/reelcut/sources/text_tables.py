"""A text table's header and rows, each row with its line number.

DuckDB detects the separator. It does not split the rows, because it numbers no lines, and takes
all that comes before a row with a cell too many for a title.
"""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from statistics import median_high, median_low, mode
from typing import NamedTuple

from reelcut.errors import ReelcutError
from reelcut.sources.cells import is_number, n_values, n_words
from reelcut.sources.columns import is_label
from reelcut.sources.files import connect, read_text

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
    """A table whose titles, header, comments and totals have been read, and blanked in `lines`."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.lines = lines = read_text(path, encoding).rstrip(" ,;|\t\n").split("\n")
        count = min(5 + 50_000 // (len(lines[-1]) + 1), 200)  # Fewer lines if they are long.
        some = lines[len(lines) // 2 :: len(lines) // (2 * count) + 1]
        some = [line for line in some if re.match(r"(?![#%] ).*\w", line)] or ["0"]
        self.separator = _separator(some)
        self.sample = list(map(self._cells, some))
        self.width = width = mode(map(len, self.sample))
        comments = {n for n, line in enumerate(lines, 1) if line.startswith(("# ", "% "))}
        for number in comments:
            lines[number - 1] = lines[number - 1][2:]  # `numpy.savetxt` comments its header out.
        above = self._rows_above(comments)
        full = [(n, row) for n, row in above if 2 * sum(map(bool, row)) >= width <= len(row) + 1]
        header = {n: row for n, row in full if len(row) == len(full[-1][1]) and row[0][-1:] != ":"}
        # Of names, units and DeepLabCut's three rows, take those that tell the columns apart.
        named = [n for n, row in header.items() if len(set(row)) == len(row) > 1][:1]
        named = named or [n for n, row in header.items() if len(set(row[1:])) > 1] or [*header][-1:]
        self.header = list(header.values())
        self.headings = [" ".join(at).strip() for at in zip(*map(header.get, named), strict=True)]
        self.width = max(width, len(self.headings))
        end = max((n + "".join(row).count("\n") for n, row in above), default=0)
        footer = takewhile(lambda n: self._is_footer(lines[n - 1]), range(len(lines), end, -1))
        others = {*range(1, end + 1), *comments, *footer}
        self.skipped = {n for n in others if lines[n - 1].strip(" ,;\t")}
        self.skipped -= set(header if named[1:] else named)
        for number in others:
            lines[number - 1] = ""

    def frames(self) -> Iterator[Row]:
        """The rows that are frames, each with a cell for each column."""
        width = self.width
        for row in split_rows(self.path, self.lines, self.separator, width):
            if self._is_remark(cells := row.cells):
                self.skipped.add(row.line)
            elif len(cells) > width and any(map(is_number, cells[width:])):
                raise ReelcutError(f"{self.path}: line {row.line} has more than {width} cells")
            else:
                cells[width:] = [""] * (width - len(cells))
                yield row

    def _cells(self, line: str) -> list[str]:
        return next(split_rows(self.path, [line], self.separator, 0), Row(0, [])).cells

    def _is_remark(self, cells: list[str]) -> bool:
        """Whether a row is a remark, or the header again where files were joined."""
        unlike = len(cells) != self.width or cells in self.header or cells[0].startswith("#")
        return unlike and n_words(cells) > 0 == n_values(cells)

    def _is_footer(self, line: str) -> bool:
        first = next(filter(None, cells := self._cells(line)), "")
        return not first or bool(_TOTALS.fullmatch(first)) or self._is_remark(cells)

    def _rows_above(self, comments: set[int]) -> list[Row]:
        """Titles and header: rows with more words than the sample's, before any row like those."""
        values = median_high(map(n_values, self.sample))
        words = median_low(map(n_words, self.sample))
        above: list[Row] = []
        for row in split_rows(self.path, self.lines, self.separator, self.width):
            line, cells = row
            if line not in comments and len(above) > 1 and above[-1] == (line - 1, cells):
                return above[:-1]  # Units do not repeat, but a logger's mark for no reading does.
            wordy = n_words(cells) > max(words - (not cells[0]), 0)  # pandas' first is empty.
            heads = wordy and (is_label(cells[0]) or not n_values(cells))
            heads &= not (above and self.width == 1 and re.search(r"\d\W\d", cells[0]))  # No unit.
            heads |= line == 1 and self._reads_as_values(cells)
            # Dashes under headings are units, and bare separators under a title are a blank line.
            last = above[-1].cells if above and above[-1].line == line - 1 else []
            rule = set("".join(cells)) == ({"-"} if any(last[1:]) or len(last) < 2 else set())
            if heads or (last and rule) or line in comments:
                above.append(row)
            elif not wordy and n_values(cells) >= values:
                break
        return above

    def _reads_as_values(self, cells: list[str]) -> bool:
        """Whether a first line is pandas' headings `0,1,2`, years, or the lone heading `error`."""
        counted = cells if is_number(cells[0]) else cells[1:]
        first = int(cells[1]) if cells[3:] and n_words(cells[:1]) and cells[1].isdecimal() else 0
        counts = counted == list(map(str, range(first, first + (len(counted) or 1))))
        unlike = len(cells) > 3 or not all(c.isdecimal() for row in self.sample for c in row[1:])
        return (counts and unlike) or cells in (["error"], ["Error"])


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
