"""Read a cut list: a table with a `start` column, JSON, or a plain list of frames or times."""

import re
from pathlib import Path

from reelcut.errors import ReelcutError
from reelcut.export.events.cut_rows import Row, json_rows
from reelcut.export.events.json_file import event_objects, read_json, stored_events
from reelcut.export.events.tables import FORMULA
from reelcut.sources.files import read_text
from reelcut.sources.text_tables import split_rows

_HEADINGS = {
    **dict.fromkeys(("start", "start_frame", "frame"), "start"),
    **dict.fromkeys(("start_time", "start_time_seconds", "time", "seconds"), "start_time"),
}
_SEPARATORS = "\t;,"  # The first serves a table of one column, whose commas are decimal marks.
_VALUE = r"-?\.?\d[\d.:]*(?:(?<=:\d\d),\d{3}(?![\d:]))?(?:e[-+]?\d+)?(?: ?s\b)?"
_VALUES_AND_TITLE = re.compile(rf"((?:{_VALUE}(?:[\s,;]+|$))+)(?:# .*|(?:[-\u2013|] +)?(.*))")
_LABEL = re.compile(r'^"?[^\W\d][\w ]*"?\s*(?:[:=]\s*|$)')  # Such as "cuts:".


def read_cut_list(path: Path, encoding: str | None = None) -> list[Row]:
    """A row for each start in the file. `placed` turns them into frames of a source."""
    if path.suffix.lower() == ".json":
        return _from_json(path)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise ReelcutError(f"{path} is not read: save the sheet as CSV")
    lines = read_text(path, encoding).split("\n")
    for index, line in enumerate(lines):
        if re.match(r"\W*\d", line):
            continue
        if any(_heading(cell) in _HEADINGS for cell in re.split(f"[{_SEPARATORS}]", line)):
            separator = max(_SEPARATORS, key=line.count)
            rows = _from_table([""] * index + lines[index:], separator, path)
            break
    else:
        rows = _from_list(lines, path)
    if not rows:
        raise ReelcutError(f"{path} has no frames or times; for one event, list its start, 0")
    return rows


def _from_json(path: Path) -> list[Row]:
    content = read_json(path)
    if isinstance(content, dict) and "format_version" in content and "frames" in content:
        content = event_objects(stored_events(content, path))
    elif isinstance(content, dict):
        content = content.get("events", content.get("boundaries"))
    if not isinstance(content, list):
        raise ReelcutError(f'{path} has no list of "boundaries" or "events"')
    return json_rows(content, f"{path}, item")


def _from_table(lines: list[str], separator: str, path: Path) -> list[Row]:
    """`lines` are blank down to the headings."""
    (_, header), *body = split_rows(path, lines, separator)
    written = list(map(_heading, header))
    known = _HEADINGS | ({"start_frame": "scene_frame"} if "scene_number" in written else {})
    headings = [known[name] if known.get(name, name) not in written else name for name in written]
    rows = []
    for line, cells in body:
        where = f"{path}, row {line}"
        if not any(cells) or (len(cells) == 1 and cells[0].startswith("#")):
            continue
        if any(cells[len(headings) :]):
            raise ReelcutError(
                f"{where} has more cells than headings; put quotes around a cell with {separator!r}"
            )
        named = dict(zip(headings, cells + [""] * len(headings), strict=False))
        if (title := named.get("title", "")).startswith("'") and FORMULA.match(title):
            named["title"] = title[1:]
        rows.append(Row(where, named))
    return rows


def _from_list(lines: list[str], path: Path) -> list[Row]:
    """One value a line, with any title after it, or all of them on one line or in brackets."""
    filled = {
        number: bare
        for number, line in enumerate(lines, 1)
        if (bare := line.strip(' \t,;"')) and not bare.startswith("#")
    }
    if filled:
        first = min(filled)
        filled[first] = _LABEL.sub("", filled[first])
        if not re.search(r"\d", filled[first]) and re.search(f"[{_SEPARATORS}]", filled[first]):
            raise ReelcutError(f'{path} needs a column headed "start", of frames or times')
    filled = {number: line for number, line in filled.items() if line}
    is_bracketed = next(iter(filled.values()), "").startswith(("[", "("))
    rows = []
    for number, line in filled.items():
        where, bare = f"{path}, row {number}", line.strip("[]() ") if is_bracketed else line
        match = _VALUES_AND_TITLE.fullmatch(bare)
        values, title = (re.findall(_VALUE, match[1]), match[2]) if match else ([bare], None)
        if len(values) > 1 and (title or not (is_bracketed or len(filled) == 1)):
            raise ReelcutError(
                f"{where}: {line[:40]!r} holds several numbers; write one a row, with a decimal "
                'point and not a comma, or head the columns "start" and "title"'
            )
        titled = {"title": title.strip('"')} if title else {}
        rows += [Row(where, {"start": value} | titled) for value in values if value]
    return rows


def _heading(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower()))
