"""Which columns of a table are features, and which label its rows."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from reelcut.errors import ReelcutError

Content = Literal["numbers", "dates", "text", "nothing"]

_UNIT = r"(s|secs?|seconds|ms|us|ns|millis|milliseconds|min|minutes|h|hours|utc)"
_COUNTER = r"(no|nr|num|number|id|idx|index)"
_LABEL = re.compile(
    rf"(unnamed \d+|{_COUNTER}|(t|pts|epoch|unix|elapsed|sec|secs|seconds)( {_UNIT})?"
    rf"|((start|end|elapsed|unix|frame|pts) ?)?(date ?)?(time ?stamp|time|date)( ?(in )?{_UNIT})?"
    rf"|(frame|row|sample|step|time ?step|image|photo)( ?{_COUNTER})?"
    r"|file ?(name)?|name|label)"
)
# These also head measurements: a temperature, nitric oxide, a sound's samples, a pedometer's steps.
_DOUBTFUL = {"t", "no", "num", "number", "sample", "step"}
_SECONDS = re.compile(r"(.+ s|(.+ )?(secs?|seconds))")


class Column(NamedTuple):
    heading: str | None
    """None in a table with no header."""
    content: Content
    falls: bool
    """Whether it holds numbers that ever go down, as a clock's or a counter's do not."""


class Roles(NamedTuple):
    features: list[int]
    label: int | None
    seconds: bool
    """Whether the label's heading says that it is in seconds."""


def is_label(heading: str) -> bool:
    """Whether a heading such as `Time (s)`, `frame_no` or `#` marks a column of row labels."""
    words = _words(heading)
    return heading.strip() == "#" or bool(_LABEL.fullmatch(words))


def title(columns: Sequence[Column], index: int) -> str:
    """A column as messages name it."""
    heading = columns[index].heading
    return f"column {index + 1}" + (f" ({heading!r})" if heading else "")


def assign_roles(columns: Sequence[Column], chosen: Sequence[str] | None, name: str) -> Roles:
    """Take the `chosen` columns as features, or else every column that is not a label."""
    labels = [index for index, column in enumerate(columns) if _labels_rows(column, index)]
    if chosen is not None:
        features = [_find(columns, choice, name) for choice in chosen]
    else:
        features = [
            index
            for index, (heading, content, _) in enumerate(columns)
            if index not in labels and (content != "nothing" or (heading and not is_label(heading)))
        ]
    for index in features:
        if columns[index].content in {"text", "dates"}:
            raise ReelcutError(
                f"{title(columns, index)} of {name} holds {columns[index].content}, not numbers; "
                "choose the features with --columns"
            )
    if not features:
        raise ReelcutError(f"{name} has no columns of numbers other than row labels; see --columns")

    def in_seconds(index: int) -> bool:
        return bool(_SECONDS.fullmatch(_words(columns[index].heading or "")))

    label = min(
        (index for index in labels if index not in features),
        key=lambda index: (columns[index].content != "dates", not in_seconds(index)),
        default=None,
    )
    return Roles(features, label, label is not None and in_seconds(label))


def _labels_rows(column: Column, index: int) -> bool:
    heading, content, falls = column
    if content != "numbers":
        return content != "nothing"
    if not heading:
        return heading == "" and index == 0  # As pandas and R write their row names.
    return is_label(heading) and not (falls and _words(heading) in _DOUBTFUL)


def _words(heading: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", heading.casefold()))


def _find(columns: Sequence[Column], choice: object, name: str) -> int:
    wanted = str(choice).strip()
    headings = [column.heading or "" for column in columns]
    for same in (str.strip, str.casefold):
        found = [index for index, heading in enumerate(headings) if same(heading) == same(wanted)]
        if len(found) == 1:
            return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return int(wanted) - 1
    known = ", ".join(filter(None, headings[:20])) or f"numbered 1 to {len(columns)}"
    raise ReelcutError(f"{name} has no single column {wanted!r}; its columns are {known}")
