"""One photo: its size and capture time from its header, and its upright pixels."""

import re
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ExifTags

from reelcut.arrays import Size
from reelcut.errors import DamagedError, ReelcutError
from reelcut.limits import check_size
from reelcut.sources.pixels import check_picture, is_deep, is_sideways, upright
lazy from reelcut.sources.tiff import TiffPages, orientation_of

HEIC_SUFFIXES = {".heic", ".heif", ".hif"}
TIFF_SUFFIXES = {".tif", ".tiff"}
PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jp2", ".png", ".webp", ".avif"),
    *(".bmp", ".ppm", ".pgm", ".pnm", ".tga", *HEIC_SUFFIXES, *TIFF_SUFFIXES),
}
_PILLOW_SETTINGS = threading.RLock()


class Photo(NamedTuple):
    path: Path
    size: Size
    captured: datetime | None
    deep: bool


def read_header(path: Path) -> Photo:
    """What is known of a photo without decoding it."""
    if _is_tiff(path):
        with closing(TiffPages(path)) as pages:
            if pages.count > 1:
                raise ReelcutError(f"{path} is a stack, not one photo; name it as an input")
            page = pages.first
            size, orientation = (page.imagelength, page.imagewidth), orientation_of(page)
            tags, deep = page.tags.valueof("ExifTag"), is_deep(np.dtype(page.dtype))
    else:
        with _opened(path) as image:
            size, tags = (image.height, image.width), _tags(image)
            orientation, deep = _orientation(tags), _is_deep(image)
    captured = _capture_time(tags) if isinstance(tags, dict) else None
    return Photo(path, size[::-1] if is_sideways(orientation) else size, captured, deep)


def decode(path: Path, size: Size | None = None) -> NDArray[Any]:
    """The upright picture. A JPEG is decoded at the least scale that covers `size`."""
    if _is_tiff(path):
        with closing(TiffPages(path)) as pages:
            picture = pages.picture(0)
        check_picture(picture.shape, picture.dtype, str(path))
        return picture
    with _opened(path) as image:
        orientation = _orientation(_tags(image))
        if _is_deep(image) and len(image.getbands()) > 1:  # Pillow would keep only the high bytes.
            stored: Any = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
            return upright(stored[..., 2::-1], orientation)
        if size is not None:
            image.draft(None, size if is_sideways(orientation) else size[::-1])
        return pillow_picture(image)


def pillow_picture(image: PIL.Image.Image) -> NDArray[Any]:
    """A Pillow image of any mode as upright grey or RGB."""
    image.load()  # This turns a TIFF upright, and so comes before the tags.
    tags = _tags(image)
    if image.mode in {"P", "PA"}:
        picture = np.asarray(image.convert("RGBA"))
    elif image.mode in {"RGB", "L", "F"} or image.mode.startswith("I"):
        picture = np.asarray(image)
    else:
        picture = np.asarray(image.convert("RGB"))
    # Pillow inverts a TIFF whose zero is white only up to 8 bits.
    inverted = image.mode.startswith("I;16") and tags.get("PhotometricInterpretation") == 0
    return upright(~picture if inverted else picture, _orientation(tags))


def is_animation(path: Path) -> bool:
    """Whether a file is an animated WebP, PNG or AVIF. A JPEG's second picture is a preview."""
    if path.suffix.lower() not in {".webp", ".png", ".avif"}:
        return False
    with _opened(path) as image:
        return bool(getattr(image, "is_animated", False))


@contextmanager
def _opened(path: Path) -> Iterator[PIL.Image.Image]:
    """Open a photo under reelcut's size limit in place of Pillow's, which 200 megapixels pass."""
    known = PIL.Image.registered_extensions()
    # Photo formats only, so that a misnamed file cannot reach Ghostscript.
    formats = sorted({known[suffix] for suffix in PHOTO_SUFFIXES & known.keys()})
    with _PILLOW_SETTINGS, warnings.catch_warnings(action="ignore"):
        limit, PIL.Image.MAX_IMAGE_PIXELS = PIL.Image.MAX_IMAGE_PIXELS, None
        try:
            with PIL.Image.open(path, formats=formats) as image:
                check_size((image.height, image.width), str(path))
                yield image
        except ReelcutError:
            raise
        except Exception as error:  # Each of Pillow's plugins raises its own kinds.
            raise DamagedError(f"{path} is damaged or not a photo ({error})") from None
        finally:
            PIL.Image.MAX_IMAGE_PIXELS = limit


def _is_tiff(path: Path) -> bool:
    """Whether a file is a TIFF, whatever its name. One that cannot be opened is left to Pillow."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(2) in {b"II", b"MM"}
    return False


def _is_deep(image: Any) -> bool:
    return image.mode[0] in "IF" or (image.format == "PNG" and ";16" in str(image.tile))


def _tags(image: PIL.Image.Image) -> dict[str, Any]:
    """The EXIF tags by name, as far as they can be read."""
    tags: dict[int, Any] = {}
    with suppress(Exception):  # Bad metadata raises almost anything, and is no damage.
        # The base class's method does not decode a whole PNG in search of late EXIF data.
        exif = PIL.Image.Image.getexif(image)
        tags[ExifTags.Base.Orientation] = exif.get(ExifTags.Base.Orientation)
        tags.update(exif.get_ifd(ExifTags.IFD.Exif))
        tags.update(exif)
    return {ExifTags.TAGS.get(number, ""): value for number, value in tags.items()}


def _orientation(tags: Mapping[str, Any]) -> int:
    found = re.search("[1-8]", str(tags.get("Orientation")))  # Of whatever type.
    return int(found[0]) if found else 1


def _capture_time(tags: Mapping[str, Any]) -> datetime | None:
    """A tag of another type, or with rubbish in it, counts for what can be found in its text."""
    day = re.search(r"(\d{4})\D(\d\d)\D(\d\d)\D([\d:]{8})", str(tags.get("DateTimeOriginal")))
    fraction = re.search(r"(?<![x\d])\d+|$", str(tags.get("SubsecTimeOriginal")))
    zone = re.search(r"[-+][01]\d:[0-5]\d|$", str(tags.get("OffsetTimeOriginal")))
    with suppress(ValueError):  # A camera whose clock was never set writes blanks or zeros.
        if day and fraction and zone:
            stamp = day.expand(r"\1-\2-\3T\4")
            return datetime.fromisoformat(f"{stamp}.{fraction[0] or 0}{zone[0]}")
    return None
