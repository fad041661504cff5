"""The lines of a text table: its frames, its header, and those that are reported as skipped."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import compress, takewhile, zip_longest
from pathlib import Path
from statistics import mode

import numpy as np

from reelcut.errors import ReelcutError
from reelcut.sources.cells import is_number, is_remark, is_value, is_word, read_cells
from reelcut.sources.columns import is_label
from reelcut.sources.files import connect, read_text

_FOOTER = re.compile(r"|((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_SNIFF = "SELECT Delimiter FROM sniff_csv(?, quote='', ignore_errors=true, all_varchar=true)"
Row = tuple[int, list[str]]  # A line's number, and its cells.


def split_rows(path: Path, lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The stripped cells of all lines but blank ones. DuckDB would not say which line is which."""
    tidy = (" ".join(text.split()) if separator == " " else text.strip(" ") for text in lines)
    reader = csv.reader((text + "\n" for text in tidy), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            for cell in cells if reader.line_num > line else ():
                pieces = cell.replace("\n", separator).split(separator)  # Rows, or a long note?
                if "\n" in cell and len(pieces) > len(cells) and any(map(is_value, pieces)):
                    raise csv.Error("a quote that opens there swallows the rows below")
            if cells:
                yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ReelcutError(f"{path}, line {line}: {error}; check its quotes") from None


class TextTable:
    """A table whose comments, footer, titles and header have been read, and blanked in `lines`."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self.skipped = path, set[int]()
        self.lines = lines = read_text(path, encoding).rstrip(" ,;|\t\n").split("\n")
        comments = {n: line[2:] for n, line in enumerate(lines, 1) if line.startswith(("# ", "% "))}
        self._skip(comments)
        self.separator, self.sample = separator, sample = _sniff(lines)
        self.width = width = mode(map(len, sample))
        self._numeric = [any(map(is_value, cells)) for cells in zip_longest(*sample, fillvalue="")]
        self._skip(takewhile(self._is_footer, range(len(lines), 0, -1)))
        above = self._rows_above()
        self._skip(range(1, max((n + 1 + "".join(c).count("\n") for n, c in above), default=0)))
        # The header has a cell for most columns. NumPy writes it as the last comment on top.
        full = [(n, c) for n, c in above if 2 * sum(map(bool, c)) >= width <= len(c) + 1]
        full = [(n, c) for n, c in full if len(c) == len(full[-1][1]) and c[0][-1:] != ":"]
        noted = [(n, _cells(comments[n], separator)) for n in comments if n <= len(comments)]
        self.header = dict(full or [(n, cells) for n, cells in noted[-1:] if len(cells) == width])

    def frames(self) -> Iterator[Row]:
        """The rows that are frames, each with a cell for each column."""
        header = list(self.header.values())
        width = max([self.width, *map(len, header)])
        for line, cells in split_rows(self.path, self.lines, self.separator):
            if (len(cells) != width or cells in header or cells[0][:1] == "#") and is_remark(cells):
                self.skipped.add(line)
            elif len(cells) > width and any(map(is_number, cells[width:])):
                raise ReelcutError(f"{self.path}: line {line} has more than {width} cells")
            else:
                yield line, cells[:width] + [""] * (width - len(cells))

    def _skip(self, lines: Iterable[int]) -> None:
        for line in lines:
            self.skipped |= {line} if self.lines[line - 1].strip(" ,;\t") else set()
            self.lines[line - 1] = ""

    def _is_footer(self, line: int) -> bool:
        first = next(filter(None, cells := _cells(self.lines[line - 1], self.separator)), "")
        return bool(_FOOTER.fullmatch(first)) or (len(cells) < self.width and is_remark(cells))

    def _is_wordy(self, cells: list[str]) -> bool:
        """Whether a row has a word where frames have a value."""
        return any(map(is_word, compress(cells, self._numeric)))

    def _rows_above(self) -> list[Row]:
        """Titles, names and units. They end once rows like frames have half a frame's values."""
        above, last, n_values = list[Row](), list[str](), 0
        for line, cells in split_rows(self.path, self.lines, self.separator):
            if self._is_heading(line, cells, last):
                above.append((line, cells))
            elif len(cells) >= self.width and not self._is_wordy(cells):
                n_values += sum(map(is_value, cells))
            if 2 * n_values > sum(self._numeric):
                break
            last = cells
        return above

    def _is_heading(self, line: int, cells: list[str], last: list[str]) -> bool:
        names = self._is_wordy(cells) and (is_label(cells[0]) or is_remark(cells))
        if not last:
            return names or self._is_numbered(line, cells) or cells in (["error"], ["Error"])
        if not any(cells):  # A spreadsheet's blank row under a title.
            return self._is_wordy(last) and set(last[1:]) == {""}
        # Units may be `-` or `%`. They do not repeat, as a logger's mark for no reading does.
        signs = self._is_wordy(last) and not re.search(r"\w", "".join(cells))
        once = self.lines[line - 2 : line + 1].count(self.lines[line - 1]) == 1
        amount = self.width == 1 and re.search(r"\d\.\d", cells[0])
        return once and not amount and (names or signs)

    def _is_numbered(self, line: int, cells: list[str]) -> bool:
        """Whether headings are pandas' `0,1,2`, or years or wavelengths, and unlike the frames."""
        frames = [_cells("".join(self.lines[line : line + 1]), self.separator), *self.sample]
        whole = all(cell.isdecimal() for row in self.sample for cell in row[1:])
        if len(cells) <= 3:
            pandas = (",0", ",0,1", *(() if whole else ("0,1", "0,1,2")))
            return ",".join(cells) in pandas and cells not in frames
        counts = whole and is_value(cells[0]) and cells[0] != "0"
        return not counts and _rises(cells) and not any(_rises(row) for row in frames if row[3:])


def _rises(cells: list[str]) -> bool:
    """Whether numbers, after any label, rise too evenly or too long for chance."""
    numbers = read_cells(cells[not is_value(cells[0]) :])
    steps = np.diff(numbers) if numbers.dtype != object else np.zeros(1)
    return all(steps > 0) and (len(steps) > 7 or np.allclose(steps, steps[:1]))


def _cells(line: str, separator: str) -> list[str]:
    return next(split_rows(Path(), [line], separator), (0, [""]))[1]


def _sniff(lines: list[str]) -> tuple[str, list[list[str]]]:
    """The separator, and a sample of rows from the second half that shows what a frame is."""
    count = min(3 + 20_000 // (len(lines[-1]) + 1), 200)  # Fewer lines if they are long.
    some = lines[len(lines) // 2 :: len(lines) // (2 * count) + 1]
    some = [line for line in some if re.search(r"\w", line)] or ["0"]
    starts = [line[:1000] for line in some[:50]]
    with tempfile.TemporaryDirectory() as folder, connect() as database:
        (file := Path(folder, "sample")).write_text(
            re.sub('".*?"', "x", "\n".join(starts)), "utf-8"
        )
        ((guess,),) = database.execute(_SNIFF, [str(file)]).fetchall()

    def digits_in_numbers(mark: str) -> int:
        numbers = (cell for line in starts for cell in _cells(line, mark) if is_number(cell))
        return sum(map(str.isdecimal, "".join(numbers)))

    # DuckDB splits `1,5;2,5` at its commas, and never tries spaces.
    spaced = any(re.match(r"[^,;|\t]*$|[-\d ]+,\d+ +-?\d", line.strip()) for line in starts)
    marks = [mark for mark in (guess, *"\t;|", *" " * spaced) if mark in "".join(starts)]
    separator = max([*marks, guess], key=digits_in_numbers)
    return separator, [_cells(line, separator) for line in some]
