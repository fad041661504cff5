"""The HTML report on regions."""

import base64
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction

import cv2
import numpy as np

from reelcut.arrays import Labels, Size
from reelcut.export.files import Draft
from reelcut.export.pages import css_colour, data_url, page
from reelcut.export.regions.overlay import SLIDE_RATE
from reelcut.export.regions.stream import Numbered, Sink, Stream
from reelcut.images import fitted, resized
from reelcut.media.films import film_writer
from reelcut.pictures.canvas import PALETTE
from reelcut.pictures.regions import overlay
from reelcut.regions.table import RegionTable
from reelcut.text import counted

# The page holds its own video, so a long source is thinned. These keep it to some 40 MB.
_MOST_FRAMES = 1000
_BITS_A_FRAME = 100_000
_SPARE_BITS = 20_000_000  # Enough that a short video is not held back at all.
_QUALITY = "26"
_MOST_ROWS = 1000
_LONGEST_SIDE = 720


@contextmanager
def report_writer(draft: Draft, stream: Stream) -> Iterator[Sink]:
    """Take the frames as they stream, then write the page with their overlay and table."""
    stride, rate = math.ceil((stream.expected_frames or 1) / _MOST_FRAMES), SLIDE_RATE
    film, size = draft.room / "overlay.mp4", fitted(stream.size, _LONGEST_SIDE)
    height, width = (side + side % 2 for side in size)  # The video's, which must be even.
    totals, maps = RegionTable(), list[str]()
    greatest: dict[int, tuple[int, int]] = {}  # Each region's area in the video, and where.

    def add(item: Numbered) -> None:
        totals.add(item.measures)
        # The expected count may be short or unknown, so there is a hard stop too.
        if item.number % stride or len(maps) == 2 * _MOST_FRAMES:
            return
        picture = resized(item.frame.picture.image(), size)
        drawn = overlay(picture, item.frame.labels, has_background=stream.has_background)
        # Evenly spaced, so that the page knows the frame from the time.
        add_to_film(drawn, float(len(maps) / rate), float(1 / rate))
        shapes = item.measures.shapes
        for region, area in zip(shapes.ids.tolist(), shapes.areas.tolist(), strict=True):
            if area > greatest.get(region, (0, 0))[0]:
                greatest[region] = area, len(maps)
        maps.append(_packed(item.frame.labels, size))

    if stream.rate:
        rate = min(max(stream.rate, Fraction(1)), Fraction(60))
    ceiling = str(round(_BITS_A_FRAME * rate))
    limits = {"crf": _QUALITY, "maxrate": ceiling, "bufsize": str(_SPARE_BITS)}
    with film_writer(film, size, rate, **limits) as add_to_film:
        yield add

    timeline = stream.timeline()
    columns, n_seen = totals.columns(timeline), timeline.n_frames
    n_regions = len(columns["region"])
    largest = np.argsort(-columns["area"], kind="stable")[:_MOST_ROWS]
    rows = [{name: column[n].item() for name, column in columns.items()} for n in largest]
    for row in rows:
        row["tint"] = css_colour(PALETTE[row["region"] % len(PALETTE)].tolist())
        row["colour"] = css_colour((row["red"], row["green"], row["blue"]))
        nearest = 0, row["first_frame"] // stride  # For a region between the video's frames.
        row["largest"] = greatest.get(row["region"], nearest)[1]
    notes = [f"The video has one frame in {stride}."] * (stride > 1)
    notes += [f"It stops at frame {len(maps) * stride:,}."] * (len(maps) * stride < n_seen)
    text = page(
        "regions.html",
        timeline,
        counted(n_regions, "region"),
        data={
            "height": height,
            "width": width,
            "rate": float(rate),
            "stride": stride,
            "maps": maps,
        },
        has_background=stream.has_background,
        video=data_url(film.read_bytes(), "video/mp4"),
        video_note=" ".join(notes),
        rows=rows,
        pixels=int(columns["area"].sum()),
        table_note=f"The {len(rows):,} largest of {n_regions:,}." * (len(rows) < n_regions),
    )
    draft.path.write_text(text, encoding="utf-8")


def _packed(labels: Labels, size: Size) -> str:
    """The region under each pixel of a frame of the video, as the page's script unpacks it."""
    small = cv2.resize(labels, size[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    even = np.pad(small, [(0, side % 2) for side in size], "edge")
    steps = np.diff(even, axis=0, prepend=0).astype("<i4")  # Nearly all zeros.
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()
