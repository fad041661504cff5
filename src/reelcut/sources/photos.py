"""A folder of photos as frames."""

import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import PIL.Image
from natsort import natsorted, ns
from PIL import ExifTags, ImageOps

from reelcut.arrays import Image, Size
from reelcut.errors import DamagedError, ReelcutError, import_extra
from reelcut.limits import check_size
from reelcut.progress import track
from reelcut.sources.arrays import IndexedFrames
from reelcut.sources.pixels import to_image, white_level
from reelcut.sources.selection import Selection
from reelcut.sources.timeline import Timeline

_HEIC = {".heic", ".heif", ".hif"}
PHOTO_SUFFIXES = _HEIC | {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".webp", ".avif"),
    *(".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".pnm", ".tga"),
}
_SIDEWAYS = {5, 6, 7, 8}  # EXIF orientations that swap width and height.
_PILLOW_SETTINGS = threading.RLock()


class _Photo(NamedTuple):
    path: Path
    size: Size
    captured: datetime | None
    wide: bool


class PhotoFrames(IndexedFrames):
    """Photos in order of capture if all have a time, else in natural order of name."""

    kind = "photos"

    def __init__(self, path: Path, selection: Selection) -> None:
        self.path = path
        self._unreadable: list[str] = []
        files = photo_files(path) if path.is_dir() else [path]
        if heic := next((file for file in files if file.suffix.lower() in _HEIC), None):
            plugin = import_extra("pillow_heif", extra="heic", purpose=f"reading {heic}")
            plugin.register_heif_opener(decode_threads=1)
        photos = list(self._headers(files, selection.partial))
        if not photos:
            raise DamagedError(f"none of the photos in {path} can be read")
        self._photos, starts = _in_order(photos)
        self._dated = starts is not None
        self._select(len(photos), None if starts is None else np.array(starts), selection)
        self.size = self._photos[self._rows[0]].size
        wide = [photo.path for photo in photos if photo.wide]
        self._white = white_level(map(_decode, wide)) if wide else 255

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
            height, width = self._photos[positions[name]].size
            scale = max(size) / max(height, width) if size else 1
            fitted = max(1, round(height * scale)), max(1, round(width * scale))
            yield self._image(positions[name], fitted)

    def _headers(self, files: list[Path], partial: bool) -> Iterator[_Photo]:
        for file in track(files, "listing", len(files), "photos"):
            try:
                photo = _header(file)
                if partial:
                    _decode(file, (1, 1))
                yield photo
            except DamagedError as error:
                if not partial:
                    raise DamagedError(f"{error}; pass --partial to leave it out") from None
                self._unreadable.append(file.name)

    def _selected(self) -> list[_Photo]:
        return self._photos[self._rows.start : self._rows.stop]

    def _image(self, index: int, size: Size | None) -> Image:
        photo = self._photos[index]
        try:
            picture = _decode(photo.path, size)
        except DamagedError as error:
            raise DamagedError(f"{error}; pass --partial to leave it out") from None
        return to_image(picture, size or photo.size, self._white, str(photo.path))

    def _annotate(self, timeline: Timeline) -> Timeline:
        photos = self._selected()
        captured = tuple(photo.captured.isoformat() for photo in photos if photo.captured)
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


def is_animation(path: Path) -> bool:
    """Whether a file is an animated WebP, PNG or AVIF. A JPEG's second picture is a preview."""
    if path.suffix.lower() not in {".webp", ".png", ".avif"}:
        return False
    with _opened(path) as image:
        return bool(getattr(image, "is_animated", False))


def _in_order(photos: list[_Photo]) -> tuple[list[_Photo], list[float] | None]:
    """Sort by capture time if all have one. Photos of the same moment keep their order."""
    moments = [photo.captured for photo in photos if photo.captured]
    if len(moments) < len(photos):
        return photos, None
    if not all(moment.tzinfo for moment in moments):
        moments = [moment.replace(tzinfo=UTC) for moment in moments]
    order = sorted(range(len(photos)), key=moments.__getitem__)
    seconds = [(moments[index] - moments[order[0]]).total_seconds() for index in order]
    return [photos[index] for index in order], seconds


@contextmanager
def _opened(path: Path) -> Iterator[PIL.Image.Image]:
    """Open a photo under reelcut's size limit in place of Pillow's, which 200 megapixels pass."""
    with _PILLOW_SETTINGS, warnings.catch_warnings(action="ignore"):
        limit, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, None
        try:
            with PIL.Image.open(path, formats=_formats()) as image:
                check_size((image.height, image.width), str(path))
                yield image
        except ReelcutError:
            raise
        except Exception as error:  # Each of Pillow's plugins raises its own kinds.
            raise DamagedError(f"{path} is damaged or not a photo ({error})") from None
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = limit


def _formats() -> list[str]:
    """Photo formats only, so that a misnamed file cannot reach Ghostscript."""
    known = PIL.Image.registered_extensions()
    return sorted({known[suffix] for suffix in PHOTO_SUFFIXES & known.keys()})


def _header(path: Path) -> _Photo:
    with _opened(path) as image:
        # The base class's method does not decode a whole PNG in search of late EXIF data.
        exif = PIL.Image.Image.getexif(image)
        size = (image.height, image.width)
        # Pillow reports a TIFF's size already turned.
        if exif.get(ExifTags.Base.Orientation) in _SIDEWAYS and image.format != "TIFF":
            size = (image.width, image.height)
        return _Photo(path, size, _capture_time(exif), image.mode.startswith("I"))


def _capture_time(exif: PIL.Image.Exif) -> datetime | None:
    tags = exif.get_ifd(ExifTags.IFD.Exif)
    stamp, fraction, offset = (
        str(tags.get(tag, exif.get(tag, ""))).strip("\0 :")
        for tag in (
            ExifTags.Base.DateTimeOriginal,
            ExifTags.Base.SubsecTimeOriginal,
            ExifTags.Base.OffsetTimeOriginal,
        )
    )
    with suppress(ValueError):  # A camera whose clock was never set writes blanks or zeros.
        day, _, clock = stamp.partition(" ")
        return datetime.fromisoformat(f"{day.replace(':', '-')}T{clock}.{fraction or 0}{offset}")
    return None


def _decode(path: Path, size: Size | None = None) -> Image:
    """The upright picture. A JPEG is decoded at the least scale that covers `size`."""
    with _opened(path) as image:
        if size is not None:
            sideways = image.getexif().get(ExifTags.Base.Orientation) in _SIDEWAYS
            image.draft(None, size if sideways else size[::-1])
        ImageOps.exif_transpose(image, in_place=True)
        plain = image.mode in {"RGB", "L", "F"} or image.mode.startswith("I")
        return np.asarray(image if plain else image.convert("RGB"))
