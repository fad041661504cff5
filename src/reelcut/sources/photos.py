"""A folder of photos as frames."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from natsort import natsorted, ns

from reelcut.arrays import Doubles, Image, Size
from reelcut.errors import DamagedError, ReelcutError, import_extra
from reelcut.images import fitted
from reelcut.progress import track
from reelcut.sources.arrays import IndexedFrames
from reelcut.sources.pixels import measure_range, to_image
from reelcut.sources.selection import Selection
from reelcut.sources.stills import HEIC_SUFFIXES, PHOTO_SUFFIXES, Photo, decode, read_header
from reelcut.sources.timeline import Timeline


class PhotoFrames(IndexedFrames):
    """Photos in order of capture if most have a time, else in natural order of name."""

    kind = "photos"

    def __init__(self, path: Path, selection: Selection) -> None:
        self.path = path
        self._unreadable: list[str] = []
        files = photo_files(path) if path.is_dir() else [path]
        if heic := next((file for file in files if file.suffix.lower() in HEIC_SUFFIXES), None):
            plugin = import_extra("pillow_heif", extra="heic", purpose=f"reading {heic}")
            plugin.register_heif_opener(decode_threads=1)
        photos = list(self._headers(files, selection.partial))
        if not photos:
            raise DamagedError(f"none of the photos in {path} can be read")
        starts = _capture_seconds(photos)
        order = np.arange(len(photos)) if starts is None else np.argsort(starts, kind="stable")
        self._photos, self._dated = [photos[index] for index in order], starts is not None
        self._select(len(photos), None if starts is None else starts[order], selection)
        self.size = self._photos[self._rows[0]].size
        self._shown = measure_range(decode, [photo.path for photo in self._photos if photo.deep])

    def require_one_size(self) -> None:
        first = self._photos[self._rows[0]]
        for photo in self._selected():
            if photo.size != first.size:
                raise ReelcutError(
                    f"{photo.path} is {photo.size[1]}x{photo.size[0]} but {first.path.name} is "
                    f"{first.size[1]}x{first.size[0]}; regions need photos of one size"
                )

    def images_at(
        self, timeline: Timeline, indices: Iterable[int], size: Size | None = None
    ) -> Iterator[Image]:
        # By name, since the folder may have gained or lost photos since the result was made.
        positions = {photo.path.name: index for index, photo in enumerate(self._photos)}
        for index in indices:
            name = (timeline.names or ())[index]
            if name not in positions:
                raise ReelcutError(f"{name} is no longer in {self.path}")
            own = self._photos[positions[name]].size
            yield self._image(positions[name], fitted(own, max(size)) if size else own)

    def _headers(self, files: list[Path], partial: bool) -> Iterator[Photo]:
        for file in track(files, "listing", len(files), "photos"):
            try:
                photo = read_header(file)
                if partial:
                    decode(file, (1, 1))
                yield photo
            except DamagedError as error:
                if not partial:
                    raise DamagedError(f"{error}; pass --partial to leave it out") from None
                self._unreadable.append(file.name)

    def _selected(self) -> list[Photo]:
        return self._photos[self._rows.start : self._rows.stop]

    def _image(self, index: int, size: Size | None) -> Image:
        photo = self._photos[index]
        try:
            picture = decode(photo.path, size)
        except DamagedError as error:
            raise DamagedError(f"{error}; pass --partial to leave it out") from None
        return to_image(picture, size or photo.size, self._shown, str(photo.path))

    def _annotate(self, timeline: Timeline) -> Timeline:
        photos = self._selected()
        captured = tuple(photo.captured.isoformat() if photo.captured else "" for photo in photos)
        return replace(
            timeline,
            names=tuple(photo.path.name for photo in photos),
            captured=captured if self._dated else None,
            damage=f"left out as unreadable: {', '.join(self._unreadable)}"
            if self._unreadable
            else None,
        )


def photo_files(folder: Path) -> list[Path]:
    """A folder's photos in natural order of name, without hidden and stray files."""
    files = [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in PHOTO_SUFFIXES
        and not file.name.startswith(".")
        and not file.is_dir()
    ]
    if not files:
        raise ReelcutError(
            f"{folder} is empty or has no photos (JPEG, PNG, HEIC, TIFF and the like); "
            "folders and videos inside it are not searched, so name those as inputs"
        )
    return natsorted(files, key=lambda file: file.stem, alg=ns.IGNORECASE)


def _capture_seconds(photos: list[Photo]) -> Doubles | None:
    """When each photo was taken, if most say. The others lie between their neighbours by name."""
    dated = [index for index, photo in enumerate(photos) if photo.captured]
    if 2 * len(dated) <= len(photos):
        return None
    seconds = np.zeros(len(photos))
    seconds[dated] = _seconds([photo.captured for photo in photos if photo.captured])
    cameras = [re.sub(r"\d+", "", photo.path.stem).lower() for photo in photos]  # Such as "img_".
    for index in set(range(len(photos))).difference(dated):
        place = bisect(dated, index)
        beside = dated[max(place - 1, 0) : place + 1]
        beside = [other for other in beside if cameras[other] == cameras[index]] or beside
        # Where time falls from one name to the next, a counter has wrapped: there is no between.
        seconds[index] = np.interp(index, beside, np.maximum.accumulate(seconds[beside]))
    return seconds


def _seconds(moments: list[datetime]) -> list[float]:
    """A moment with no zone has that of the two beside it, or of the nearest on the clock."""
    zones = [moment.tzinfo for moment in moments]
    known = sorted({m.replace(tzinfo=None): m.tzinfo for m in moments if m.tzinfo}.items())
    for index, moment in enumerate(moments):
        if moment.tzinfo is None:
            place = bisect(known, moment, key=lambda pair: pair[0])
            near = known[max(place - 1, 0) : place + 1] or [(moment, UTC)]
            nearest = min(near, key=lambda pair: abs(pair[0] - moment))[1]
            before, after = moments[index - 1].tzinfo, moments[(index + 1) % len(moments)].tzinfo
            zones[index] = before if before and before == after else nearest
    zoned = [moment.replace(tzinfo=zone) for moment, zone in zip(moments, zones, strict=True)]
    return [(moment - zoned[0]).total_seconds() for moment in zoned]
