"""Self-contained HTML pages. Every value is escaped on its way in."""

import base64
from collections.abc import Iterable
from typing import Any

import jinja2

from reelcut.export.text import partial_note, reading_notes, source_name, unit_of
from reelcut.sources.timeline import Timeline
from reelcut.text import clock, counted

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("reelcut.export"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def page(template: str, timeline: Timeline, *facts: str, **values: Any) -> str:
    """Fill a template, under a heading that describes the source."""
    about = [*facts, counted(timeline.n_frames, unit_of(timeline))]
    if timeline.size:
        about.append(f"{timeline.size[1]}\u00d7{timeline.size[0]}")
    if timeline.times is not None:
        about.append(f"{clock(timeline.times[0])} to {clock(timeline.times[-1])}")
    if timeline.first_frame:
        about.append(f"counted from {unit_of(timeline)} {timeline.first_frame} of the source")
    about += reading_notes(timeline)
    return _TEMPLATES.get_template(template).render(
        name=source_name(timeline), facts=about, partial=partial_note(timeline), **values
    )


def data_url(content: bytes, kind: str) -> str:
    """A file as an address that holds it."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def css_colour(rgb: Iterable[float]) -> str:
    """Red, green and blue in 0-255 as #rrggbb."""
    return "#" + bytes(round(part) for part in rgb).hex()
