"""The roles of a table's columns: features, the rows' labels, and their times."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reelcut.arrays import Doubles
from reelcut.errors import ReelcutError
from reelcut.sources.files import connect

_LABEL = re.compile(
    r"unnamed \d+|index level \d|id|idx|index|nr|secs?|seconds?|minute|hour|day|month|year|label"
    r"|((start|end) )?(date ?)?(time ?stamp|time|date)( (in )?(s|secs?|seconds|ms|min|h|utc))?"
    r"|(frame|row|image|photo)?( ?(id|idx|index))?|(frame|row) ?(no|nr|num|number)|(file ?)?name"
)
# These also head measurements: a temperature, nitric oxide, audio samples, a pedometer's steps.
_LABEL_UNLESS_IT_FALLS = {"t", "no", "number", "sample", "step"}
_SECONDS_IN = {
    r".+ s|(.+ )?(secs?|seconds)( .+)?": 1.0,
    r"(.+ )?(ms|millis|milliseconds)": 1e-3,
    r"(.+ )?(us|μs|micros|microseconds)": 1e-6,
    r"(.+ )?(ns|nanos|nanoseconds)": 1e-9,
}
_WITH_UNIT = re.compile(r"\W+[\d.,]+\W?|\W?[\d.,]*\d ?[^\d.]{1,4}")  # Such as "2 kg" or "<0.1".
_MOMENT = re.compile(r"(?P<time>\d+:\d\d:\d\d)|\d{4}[-/](?P<zone>.*:.*[^\d.,:])?")  # No 1/2/2024.
_MIN_EVEN_TICKS = 5  # And twice as many uneven ones, which 1 column of noise in 20 million has.


class Column(NamedTuple):
    heading: str
    values: NDArray[Any]
    """Numbers, dates or durations, or objects that are each a float or a text. NaN is missing."""
    header: Sequence[str] = ()
    """Its cell in each row of the header, which may give a unit."""
    is_index: bool = False
    """Whether its source says that it is no feature."""

    @property
    def filled(self) -> NDArray[np.intp]:
        """The rows that have a value: only NaN and NaT differ from themselves."""
        return np.flatnonzero(self.values == self.values)


def is_label(heading: str) -> bool:
    """Whether a heading such as `Time (s)`, `frame_no` or `#` marks a column of row labels."""
    words = _words(heading)
    return heading == "#" or bool(words and _LABEL.fullmatch(words))


def assign_roles(
    columns: Sequence[Column], chosen: Sequence[str] | None, name: str
) -> tuple[list[int], list[int]]:
    """The features, which are the `chosen` columns or else all measurements, and the labels."""
    filled = [index for index, column in enumerate(columns) if len(column.filled)]
    named = {index for index in filled if _labels_rows(columns[index])}
    clocks = [index for index in filled if index not in named and _is_clock(columns[index].values)]
    labels = named.union(clocks)
    # Where nothing else is left, rising columns are the measurements, after one for the clock.
    rising = clocks[1:] if len(clocks) > 1 and not named else clocks
    features = sorted(set(filled) - labels) or rising
    if chosen is not None:
        features = [_find(columns, choice, name) for choice in chosen]
    if not features:
        raise ReelcutError(f"{name} has no columns of numbers other than row labels; see --columns")
    return features, sorted(labels - set(features))


def seconds(column: Column) -> Doubles | None:
    """The time of each row, if the column rises and its unit is certain."""
    values = column.values[known := column.filled]
    if values.dtype.kind in "mM":
        times = (values - values[0]) / np.timedelta64(1, "s")
    elif found := _MOMENT.match(str(values[0])):
        kind = "INTERVAL" if found["time"] else "TIMESTAMPTZ" if found["zone"] else "TIMESTAMP"
        query = f"SELECT epoch(TRY_CAST(unnest(string_split(?, ';')) AS {kind})) t"
        cells = ";".join(map(str, values)).replace(",", ".")
        with connect() as database:
            times = np.ma.filled(database.execute(query, [cells]).fetchnumpy()["t"], np.nan)
    elif values.dtype != object and np.isfinite(values).all():
        about = _words(" ".join(column.header).replace("/", "per"))
        unit = sum(unit for words, unit in _SECONDS_IN.items() if re.fullmatch(words, about))
        times = (values - float(values[0])) * unit
    else:
        return None
    rises = len(times) == len(known) and times[-1] > times[0] and (np.diff(times) >= 0).all()
    return np.interp(np.arange(len(column.values)), known, times) if rises else None


def _labels_rows(column: Column) -> bool:
    values = column.values[column.filled]
    if column.is_index or is_label(column.heading) or values.dtype.kind in "mM":
        return True
    if values.dtype != object:
        return _words(column.heading) in _LABEL_UNLESS_IT_FALLS and all(values[1:] >= values[:-1])
    # Many numbers among the words make a spoilt feature, to be refused and not passed over,
    # unless they count the rows, as `0.1s` and `#2` do.
    texts = [cell for cell in values[:1000] if isinstance(cell, str)]
    amounts = [float(re.sub(r"\D", "", cell) or 0) for cell in texts if _WITH_UNIT.fullmatch(cell)]
    share = 1 - (len(texts) - len(amounts)) / len(values[:1000])
    few = share * len(values) < min(len(column.values) / 4, 3 * len(texts))
    return few or (2 * len(amounts) > len(values[:1000]) and _is_clock(np.array(amounts)))


def _is_clock(values: NDArray[Any]) -> bool:
    """Whether numbers tick steadily one way, though they may pause, wrap round or start again."""
    steps = np.diff(values[np.isfinite(values)] * 1.0) if values.dtype != object else np.empty(0)
    ticks = steps[places := np.flatnonzero(steps)]
    if len(ticks) < _MIN_EVEN_TICKS or (one_way := abs(np.sign(ticks).mean())) < 0.8:
        return False
    short, long = np.quantile(np.diff(places), [0.1, 0.9])  # For which a value is held.
    even = np.isclose(ticks, np.median(ticks), 1 / 3, 0).mean() >= 0.9 and long <= 2 * short
    return bool(even or (one_way >= 0.98 and len(ticks) >= 2 * _MIN_EVEN_TICKS))


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).casefold()))


def _find(columns: Sequence[Column], choice: object, name: str) -> int:
    wanted = str(choice).strip()
    for same in (str.strip, str.casefold):
        names = (map(same, (column.heading, *column.header)) for column in columns)
        if len(found := [index for index, own in enumerate(names) if same(wanted) in own]) == 1:
            return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    known = ", ".join(column.heading or str(place) for place, column in enumerate(columns[:20], 1))
    raise ReelcutError(f"{name} has no single column {wanted!r}; its columns are {known}")
