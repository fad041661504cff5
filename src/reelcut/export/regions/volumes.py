"""Label volumes, written a frame at a time with no need to know how many will come."""

import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
lazy import imagecodecs
lazy import tifffile
lazy from PIL import Image

from reelcut.arrays import Labels, Size
from reelcut.errors import ReelcutError
from reelcut.export.files import Draft, drafting, free_disk_bytes
from reelcut.export.records import TIFF_SUFFIXES, Record, StrPath
from reelcut.export.regions.coco import coco_writer
from reelcut.export.regions.stream import Sink, Stream
from reelcut.regions.result import Regions

AddLabels = Callable[[Labels], None]

# Classic TIFF has 32-bit offsets. More programs open it, so it is used where it is sure to do.
_CLASSIC_TIFF_BYTES = 2**32 - 2**25
# No input shrinks by more than this under deflate.
_BEST_DEFLATE_RATIO = 1032
# PASCAL VOC's colours, as in DAVIS and CVAT: an id's bits go to red, green and blue in turn.
_VOC_PALETTE = bytes(
    sum((index >> (3 * place + channel) & 1) << (7 - place) for place in range(3))
    for index in range(256)
    for channel in range(3)
)


def save_labels(
    regions: Regions, path: StrPath, *, force: bool = False, record: Record | None = None
) -> None:
    """Write labels that are already in memory as .npy, .tif, COCO .json or a folder of PNGs."""
    timeline, (n_frames, height, width) = regions.timeline, regions.labels.shape
    with drafting(
        path,
        source=timeline.path,
        force=force,
        record=record,
        damage=timeline.damage,
        folder=is_folder(path),
    ) as draft:
        check_room(path, n_frames, (height, width))
        stream = Stream(
            size=(height, width),
            rate=timeline.rate,
            expected_frames=n_frames,
            corner=(0, 0),
            has_background=regions.level == "objects",
            timeline=lambda: timeline,
        )
        with _label_writer(draft, stream) as add:
            for frame in regions.labels:
                add(frame)


def is_folder(path: StrPath) -> bool:
    """Whether a path for labels names a folder of PNGs, and not a file."""
    suffix = Path(path).suffix.lower()
    if os.fspath(path).endswith(("/", os.sep)) or not suffix:
        return True
    if suffix in (".npy", ".json", *TIFF_SUFFIXES):
        return False
    if Path(path).is_dir():
        return True
    raise ReelcutError(
        f"cannot save labels as {path}; end it in .npy, .tif or .json, or in / for a folder of PNGs"
    )


def check_room(path: StrPath, n_frames: int, size: Size) -> None:
    """Refuse a volume that cannot fit on its disk."""
    as_png = is_folder(path)
    if not as_png and Path(path).suffix.lower() == ".json":
        return  # Its size follows the borders, not the pixels.
    needed, free = n_frames * size[0] * size[1] * (1 if as_png else 4), free_disk_bytes(path)
    ways = "choose another disk, or take a part with --start and --end"
    if not as_png and Path(path).suffix.lower() == ".npy":
        ways = f"save it as .tif, which is compressed, {ways}"
    else:
        needed //= _BEST_DEFLATE_RATIO
    if needed > free:
        raise ReelcutError(
            f"{path} needs at least {needed / 1e6:,.0f} MB and its disk has "
            f"{free / 1e6:,.0f} MB free; {ways}"
        )


@contextmanager
def volume_writer(draft: Draft, stream: Stream) -> Iterator[Sink]:
    """Write the labels in the format that the draft's name asks for."""
    with _label_writer(draft, stream) as add:
        yield lambda item: add(item.frame.labels)


def _label_writer(draft: Draft, stream: Stream) -> AbstractContextManager[AddLabels]:
    if draft.path.is_dir():
        return _png_folder(draft.path)
    if draft.path.suffix.lower() == ".npy":
        return _npy(draft.path, stream.size)
    return (coco_writer if draft.path.suffix.lower() == ".json" else _tiff)(draft, stream)


@contextmanager
def _npy(path: Path, size: Size) -> Iterator[AddLabels]:
    n_frames = 0

    def write_header(file: BinaryIO) -> None:
        # NumPy pads the header so that the first axis can grow in place.
        header = {"descr": "<i4", "fortran_order": False, "shape": (n_frames, *map(int, size))}
        np.lib.format.write_array_header_1_0(file, header)

    def add(labels: Labels) -> None:
        nonlocal n_frames
        file.write(np.ascontiguousarray(labels, "<i4").data)
        n_frames += 1

    with path.open("wb") as file:
        write_header(file)
        yield add
        file.seek(0)
        write_header(file)


@contextmanager
def _tiff(draft: Draft, stream: Stream) -> Iterator[AddLabels]:
    def add(labels: Labels) -> None:
        # On labels, zlib-ng is seven times as fast as the deflate that tifffile would call.
        strip = imagecodecs.zlibng_encode(
            cast("bytes", np.ascontiguousarray(labels, "<i4").data), 2
        )
        writer.write(
            iter([bytes(strip)]),
            shape=labels.shape,
            dtype="<i4",
            photometric="minisblack",
            compression="zlib",
            rowsperstrip=len(labels),
            metadata=None,
            description="reelcut labels",
        )

    most = 4 * math.prod(stream.size) * (stream.expected_frames or math.inf)
    with tifffile.TiffWriter(
        draft.path, byteorder="<", bigtiff=most > _CLASSIC_TIFF_BYTES
    ) as writer:
        yield add
    # "shape" and "axes" are tifffile's own keys: with them, even one frame reads as a stack.
    shape = [stream.timeline().n_frames, *map(int, stream.size)]
    about = {"shape": shape, "axes": "TYX", "record": draft.record, "damage": draft.damage}
    tifffile.tiffcomment(draft.path, json.dumps(about))


@contextmanager
def _png_folder(folder: Path) -> Iterator[AddLabels]:
    """Palette PNGs. At the first id that a palette cannot hold, all of them become 16-bit grey."""
    n_frames, is_deep = 0, False

    def save(labels: Labels, file: Path) -> None:
        image = Image.fromarray(labels.astype(np.uint16 if is_deep else np.uint8))
        if not is_deep:
            image.putpalette(_VOC_PALETTE)
        image.save(file, compress_level=1)

    def add(labels: Labels) -> None:
        nonlocal n_frames, is_deep
        if labels.min() < 0 or labels.max() >= 2**16:
            raise ReelcutError(
                f"frame {n_frames} has a region id outside 0-65535, which a 16-bit PNG cannot "
                "hold; save the labels as .tif or .npy"
            )
        if not is_deep and labels.max() >= 2**8:
            is_deep = True
            for file in list(folder.iterdir()):
                with Image.open(file) as written:
                    earlier = np.array(written, np.int32)
                save(earlier, file)
        save(labels, folder / f"{n_frames:06d}.png")
        n_frames += 1

    yield add
