"""The HTML report on regions."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from reelcut.export.files import Draft
from reelcut.export.pages import css_colour, data_url, page
from reelcut.export.regions.overlay import REPORT_SIDE, SLIDE_RATE, Shown, overlay_writer
from reelcut.export.regions.table import RegionTable
from reelcut.pictures.canvas import PALETTE
from reelcut.regions.result import LabelledFrame
from reelcut.sources.frames import FrameSource
from reelcut.text import counted

# The page holds its own video, so a long source is thinned. These keep it to some 20 MB.
_MOST_FRAMES = 1000
_BITS_A_FRAME = 100_000
_SPARE_BITS = 20_000_000  # Enough that a short video is not held back at all.
_QUALITY = "26"
_MOST_ROWS = 1000


@contextmanager
def report_writer(
    draft: Draft, source: FrameSource, totals: RegionTable
) -> Iterator[Callable[[LabelledFrame, Shown], None]]:
    """Take the frames as they stream, then write the page with their overlay and `totals`."""
    stride = math.ceil((source.expected_frames or 1) / _MOST_FRAMES)
    film, n_seen, middles = draft.room / "overlay.mp4", 0, list[float]()

    def add(frame: LabelledFrame, shown: Shown) -> None:
        nonlocal n_seen
        # The expected count may be short or unknown, so there is a hard stop too.
        if n_seen % stride == 0 and len(middles) < 2 * _MOST_FRAMES:
            add_to_film(frame, shown._replace(time=shown.time / stride))
            middles.append(shown.time / stride + shown.duration / 4)
        n_seen += 1

    ceiling = str(round(_BITS_A_FRAME * min(max(float(source.rate or SLIDE_RATE), 1), 1000)))
    limits = {"crf": _QUALITY, "maxrate": ceiling, "bufsize": str(_SPARE_BITS)}
    with overlay_writer(film, source, REPORT_SIDE, **limits) as add_to_film:
        yield add

    columns = totals.columns(source.timeline)
    n_regions = len(columns["region"])
    largest = np.argsort(-columns["area"], kind="stable")[:_MOST_ROWS]
    rows = [{name: column[n].item() for name, column in columns.items()} for n in largest]
    for row in rows:
        row["tint"] = css_colour(PALETTE[row["region"] % len(PALETTE)].tolist())
        row["colour"] = css_colour((row["red"], row["green"], row["blue"]))
        row["seek"] = round(middles[min(-(-row["first_frame"] // stride), len(middles) - 1)], 4)
    notes = [f"It shows one frame in {stride}."] * (stride > 1)
    notes += [f"It stops at frame {len(middles) * stride:,}."] * (len(middles) * stride < n_seen)
    text = page(
        "regions.html",
        source.timeline,
        counted(n_regions, "region"),
        video=data_url(film.read_bytes(), "video/mp4"),
        video_note=" ".join(notes),
        rows=rows,
        pixels=int(columns["area"].sum()),
        table_note=f"The {len(rows):,} largest of {n_regions:,}." * (len(rows) < n_regions),
    )
    draft.path.write_text(text, encoding="utf-8")
