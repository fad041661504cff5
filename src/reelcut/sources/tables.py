"""A CSV or TSV file as features. DuckDB finds the dialect and parses it."""

import re
import tempfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray

from reelcut.errors import ReelcutError
from reelcut.sources.columns import Roles, assign_roles, title
from reelcut.sources.features import FeatureSource, feature_source
from reelcut.sources.layout import find_layout, is_number
from reelcut.sources.selection import Selection
from reelcut.sources.table_text import copy_rows

_SAMPLE_ROWS = 60  # Enough to hold any title and header and still be mostly data.
_SNIFF_SEPARATOR_ONLY = (  # Trying quotes and types too takes seconds on a wide table.
    """quote='"', escape='"', comment='', auto_type_candidates=['VARCHAR'], ignore_errors=true"""
)
_GROUPED = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def read_table(path: Path, selection: Selection) -> FeatureSource:
    """Read the feature columns, and the column that labels the rows if there is one."""
    with tempfile.TemporaryDirectory() as folder:
        tidy = Path(folder, "table.csv")
        lines = copy_rows(path, tidy)
        try:
            with duckdb.connect(config={"threads": 1, "temp_directory": folder}) as database:
                database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
                return _Table(_cells(database, tidy), path, lines).features(selection)
        except duckdb.Error as error:
            found = re.search(r"Line: (\d+)", str(error))
            where = f"; see line {lines[min(int(found[1]), len(lines)) - 1]}" if found else ""
            raise ReelcutError(f"{path} is not a table whose rows all line up{where}") from None


def _cells(database: duckdb.DuckDBPyConnection, file: Path) -> duckdb.DuckDBPyRelation:
    """Every row as text, titles and headers too."""
    with file.open(encoding="utf-8") as text:
        sample = list(islice(text, _SAMPLE_ROWS))
    # Beside semicolons or tabs, a comma is a decimal mark, which DuckDB would take for a separator.
    body = [re.sub('"[^"]*"', "", line) for line in sample[len(sample) // 2 :]]
    separator = next((mark for mark in "\t;" if all(mark in line for line in body)), None)
    if separator is None:
        options = f"sample_size={_SAMPLE_ROWS}, {_SNIFF_SEPARATOR_ONLY}"
        sniffed = database.execute(f"SELECT Delimiter FROM sniff_csv(?, {options})", [str(file)])
        (separator,) = sniffed.fetchall()[0]
    # Spare columns let a title, or a row with too many cells, through to be judged by name.
    width = max(line.count(separator) for line in sample) + 1
    return database.read_csv(
        str(file),
        sep=separator,
        quotechar='"',
        escapechar='"',
        header=False,
        auto_detect=False,
        null_padding=True,
        parallel=False,
        hive_partitioning=False,
        columns={f"c{index}": "VARCHAR" for index in range(width)},
    )


class _Table:
    def __init__(self, cells: duckdb.DuckDBPyRelation, path: Path, lines: Sequence[int]) -> None:
        self._path = path
        sample = [
            [(cell or "").strip().strip('"') for cell in row]
            for row in cells.limit(_SAMPLE_ROWS).fetchall()
        ]
        skipped, self._columns = find_layout(sample)
        self._sample, self._lines = sample[skipped:], lines[skipped:]
        self._header = sample[:skipped]
        self._cells = cells.limit(len(lines), offset=skipped)
        if not self._sample:
            raise ReelcutError(f"{path} has a header but no rows")

    def features(self, selection: Selection) -> FeatureSource:
        roles = assign_roles(self._columns, selection.columns, str(self._path))
        decimal_comma = self._has_decimal_commas(roles.features)
        spare = [
            index
            for index, column in enumerate(self._columns)
            if column.content == "nothing" and not column.heading and selection.columns is None
        ]
        for index in spare:
            (filled,) = self._fetch([f"coalesce(trim(c{index}), '') != ''"])
            if filled.any():
                raise self._bad_cell(filled.argmax(), index, "where the other rows have nothing")
        values = self._values(roles.features, decimal_comma)
        if roles.label is None:
            return feature_source(values, selection, path=self._path)
        label = f"coalesce(trim(c{roles.label}), '')"
        names, starts = self._fetch([label, self._seconds(roles, roles.label)])
        return feature_source(values, selection, path=self._path, names=list(names), starts=starts)

    def _fetch(self, expressions: list[str]) -> list[NDArray[Any]]:
        fields = ", ".join(f"{sql} AS f{place}" for place, sql in enumerate(expressions))
        return [np.asarray(column) for column in self._cells.project(fields).fetchnumpy().values()]

    def _values(self, features: list[int], decimal_comma: bool) -> NDArray[np.float64]:
        # One expression over a list of cells: DuckDB takes seconds to plan thousands of them.
        cells = ", ".join(f"c{index}" for index in features)
        (flat,) = self._fetch(
            [f"unnest(list_transform([{cells}], lambda cell: {_number('cell', decimal_comma)}))"]
        )
        values = flat.reshape(-1, len(features))
        if not (finite := np.isfinite(values)).all():
            row, column = np.argwhere(~finite)[0]
            raise self._bad_cell(row, features[column], "which is not a finite number")
        return values

    def _has_decimal_commas(self, features: list[int]) -> bool:
        cells = [row[index] for row in self._sample for index in features if is_number(row[index])]
        commas = [cell for cell in cells if "," in cell]
        if commas and len(commas) < len(cells) and all(map(_GROUPED.fullmatch, commas)):
            raise ReelcutError(
                f"{self._path} has {commas[0]!r}, which could be a fraction or a number of "
                "thousands; save it with decimal points and no grouping of digits"
            )
        one_heading = len(self._header) == 1 and not any(self._header[0][1:])
        if one_heading and features == [0, 1] and all(c.lstrip("-").isdecimal() for c in cells):
            raise ReelcutError(
                f"{self._path} has one heading over rows like {','.join(self._sample[0])!r}, which "
                "could be one number or two; use decimal points, or give each column a heading"
            )
        return len(commas) > sum("." in cell for cell in cells)

    def _seconds(self, roles: Roles, label: int) -> str:
        """SQL for a row's time. Of dates, only those that start with the year are unambiguous."""
        if roles.seconds:
            return _number(f"c{label}", any("," in row[label] for row in self._sample))
        cell = f"trim(c{label})"
        return (
            rf"coalesce(CASE WHEN regexp_matches({cell}, '^\d{{4}}[-/]') "
            f"THEN epoch(TRY_CAST({cell} AS TIMESTAMPTZ)) "
            rf"WHEN regexp_matches({cell}, '^\d+:\d\d:\d\d(\.\d+)?$') "
            f"THEN epoch(TRY_CAST({cell} AS INTERVAL)) END, 'nan'::DOUBLE)"
        )

    def _bad_cell(self, row: int | np.intp, column: int, problem: str) -> ReelcutError:
        cell = (self._cells.limit(1, offset=int(row)).fetchall()[0][column] or "").strip()
        return ReelcutError(
            f"{self._path}: row {self._lines[int(row)]}, {title(self._columns, column)} "
            + (f"holds {cell[:40]!r}, {problem}" if cell else "is empty")
            + "; mend it, or choose other columns with --columns"
        )


def _number(cell: str, decimal_comma: bool) -> str:
    """SQL for a cell as a number, NaN where it is not one. Only a cell that fails is tidied."""
    mark, group = (",", ".") if decimal_comma else (".", ",")
    grouped = rf"-?\d{{1,3}}([{group}\pZ]\d{{3}})+[{mark}]\d+"
    ungrouped = rf"regexp_replace({cell}, '[{group}\pZ]', '', 'g')"
    plain = f"CASE WHEN regexp_full_match({cell}, '{grouped}') THEN {ungrouped} ELSE {cell} END"
    if decimal_comma:  # A lone point among decimal commas is ambiguous, so it must fail.
        cell, plain = (f"translate({text}, ',.', '.?')" for text in (cell, plain))
    tidied = f"replace(trim({plain}, ' \"\u00a0'), '\u2212', '-')"
    return f"coalesce(TRY_CAST({cell} AS DOUBLE), TRY_CAST({tidied} AS DOUBLE), 'nan'::DOUBLE)"
