"""Label volumes, written a frame at a time with no need to know how many will come."""

import json
import os
import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from isal import isal_zlib

from reelcut.arrays import Labels, Size
from reelcut.errors import ReelcutError
from reelcut.export.files import Draft, drafting, free_disk_bytes
from reelcut.export.records import TIFF_SUFFIXES, Record, StrPath
from reelcut.regions.result import Regions

AddLabels = Callable[[Labels], None]

_LARGEST_PNG_ID = 2**16 - 1
# Classic TIFF has 32-bit offsets. The margin is for a page's tags and the description.
_CLASSIC_TIFF_BYTES = 2**32 - 2**22
# No input shrinks by more than this under deflate.
_BEST_DEFLATE_RATIO = 1032


def save_labels(
    regions: Regions, path: StrPath, *, force: bool = False, record: Record | None = None
) -> None:
    """Write labels that are already in memory as a .npy file, a .tif file or a folder of PNGs."""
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
        with label_writer(draft, path, (height, width), record) as add:
            for frame in regions.labels:
                add(frame)


def is_folder(path: StrPath) -> bool:
    """Whether a path for labels names a folder of PNGs, and not a file."""
    suffix = Path(path).suffix.lower()
    if os.fspath(path).endswith(("/", os.sep)) or not suffix:
        return True
    if suffix in (".npy", *TIFF_SUFFIXES):
        return False
    if Path(path).is_dir():
        return True
    raise ReelcutError(
        f"cannot save labels as {path}; end it in .npy, in .tif, or in / for a folder of PNGs"
    )


def check_room(path: StrPath, n_frames: int, size: Size) -> None:
    """Refuse a volume that cannot fit on its disk."""
    as_png = is_folder(path)
    needed, free = n_frames * size[0] * size[1] * (2 if as_png else 4), free_disk_bytes(path)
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


def label_writer(
    draft: Draft, path: StrPath, size: Size, record: Record | None
) -> AbstractContextManager[AddLabels]:
    """Open the writer that `path` asks for. It takes int32 frames of `size`."""
    if is_folder(path):
        return _png_folder(draft.path)
    if Path(path).suffix.lower() == ".npy":
        return _npy(draft.path, size)
    return _tiff(draft, size, record)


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
def _tiff(draft: Draft, size: Size, record: Record | None) -> Iterator[AddLabels]:
    """Start as classic TIFF, which more programs open, and turn into BigTIFF on outgrowing it."""
    import tifffile

    writer = tifffile.TiffWriter(draft.path, byteorder="<")
    n_frames, is_big = 0, False

    def write_page(strip: bytes) -> None:
        writer.write(
            iter([strip]),
            shape=size,
            dtype="<i4",
            photometric="minisblack",
            compression="zlib",
            rowsperstrip=size[0],
            metadata=None,
            description="reelcut labels",
        )

    def add(labels: Labels) -> None:
        nonlocal writer, n_frames, is_big
        strip = isal_zlib.compress(np.ascontiguousarray(labels, "<i4").data, 1)
        if not is_big and writer.filehandle.tell() + len(strip) > _CLASSIC_TIFF_BYTES:
            writer.close()
            classic = draft.path.rename(draft.room / "classic.tif")
            writer, is_big = tifffile.TiffWriter(draft.path, byteorder="<", bigtiff=True), True
            with tifffile.TiffFile(classic) as written:
                for page in written.pages:
                    written.filehandle.seek(page.dataoffsets[0])
                    write_page(written.filehandle.read(page.databytecounts[0]))
            classic.unlink()
        write_page(strip)
        n_frames += 1

    try:
        yield add
    finally:
        writer.close()
    # "shape" and "axes" are tifffile's own keys: with them, even one frame reads as a stack.
    about = {"shape": [n_frames, *size], "axes": "TYX", "record": record, "damage": draft.damage}
    tifffile.tiffcomment(draft.path, json.dumps(about))


@contextmanager
def _png_folder(folder: Path) -> Iterator[AddLabels]:
    n_frames = 0

    def add(labels: Labels) -> None:
        nonlocal n_frames
        if labels.min() < 0 or labels.max() > _LARGEST_PNG_ID:
            raise ReelcutError(
                f"frame {n_frames} has a region id outside 0-{_LARGEST_PNG_ID}, which a 16-bit "
                "PNG cannot hold; save the labels as .tif or .npy"
            )
        (folder / f"{n_frames:06d}.png").write_bytes(_grey_png(labels))
        n_frames += 1

    yield add


def _grey_png(labels: Labels) -> bytes:
    """A 16-bit PNG. Framing ISA-L's deflate here is many times faster than OpenCV's encoder."""
    height, width = labels.shape
    rows = np.zeros((height, 1 + 2 * width), np.uint8)  # Each row starts with its filter: none.
    rows[:, 1:] = labels.astype(">u2", order="C").view(np.uint8)
    header = struct.pack(">IIBBBBB", width, height, 16, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + isal_zlib.compress(rows.data, 1), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", isal_zlib.crc32(chunk))
        for chunk in chunks
    )
