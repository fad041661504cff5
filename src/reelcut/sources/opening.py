"""Decide what a source is, and open it. Each reader is imported only when it is needed."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reelcut.errors import ReelcutError
from reelcut.sources.arrays import IterableFrames, StackFrames
from reelcut.sources.cropping import CroppedFrames
from reelcut.sources.features import FeatureSource, feature_source
from reelcut.sources.files import load_array
from reelcut.sources.frames import FrameSource
from reelcut.sources.selection import ReadOptions, Selection
lazy from reelcut.sources.photos import PhotoFrames
lazy from reelcut.sources.stills import PHOTO_SUFFIXES, TIFF_SUFFIXES, is_animation
lazy from reelcut.sources.tables import read_data_frame, read_parquet, read_text_table
lazy from reelcut.sources.tiff import TiffFrames
lazy from reelcut.sources.video import VideoFrames

__all__ = ["FeatureSource", "ReadOptions", "Source", "open_frames", "open_source"]

type Source = str | os.PathLike[str] | ArrayLike | Iterable[Any] | FrameSource | FeatureSource

_URL = re.compile(r"[a-z][a-z\d+.-]+://|(https?|rts?mp|rtsp|ftp|s3|gs):/", re.IGNORECASE)
_TEXT_TABLES = {".csv", ".tsv", ".tab", ".txt", ".dat"}
_NOT_READ = {
    ".xlsx .xlsm .xlsb .xls .ods .numbers": "save the sheet as CSV",
    ".pkl .pickle .pt .pth .joblib": "pickles can run code, so save it as .npy",
    ".h5 .hdf5 .hdf .mat .nc .nwb .slp .safetensors": "save the array as .npy, or the table as CSV",
    ".feather .arrow .json .jsonl .xml .arff .sav .dta .rds .rdata .db .sqlite .edf .c3d .gpx": (
        "save the table as CSV or Parquet"
    ),
    ".nd2 .czi .lif .dcm .nii .fits .psd .exr": "export it as a TIFF stack",
    ".cr2 .cr3 .nef .arw .dng .raf .orf .rw2 .svg": "export it as JPEG, PNG or TIFF",
    ".pdf .ppt .pptx .key .doc .docx .html": "export its pages as pictures or as a video",
    ".zip .gz .bz2 .xz .zst .tar .tgz .7z .rar": "unpack it first",
}


def open_source(source: Source, **reading: Unpack[ReadOptions]) -> FrameSource | FeatureSource:
    """Open frames or features. A source that is already open passes through."""
    if unknown := reading.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    if isinstance(source, FrameSource | FeatureSource):
        return source
    if isinstance(columns := reading.get("columns"), str):
        reading["columns"] = [columns]
    selection = Selection(**reading)
    opened = _open(source, selection)
    if selection.crop is None:
        return opened
    if isinstance(opened, FeatureSource):
        name = opened.timeline.path or "the source"
        raise ReelcutError(f"--crop applies to pictures, and {name} holds features; see --columns")
    return CroppedFrames(opened, selection.crop)


def open_frames(source: Source, **reading: Unpack[ReadOptions]) -> FrameSource:
    """Open a source that must have pictures."""
    opened = open_source(source, **reading)
    if isinstance(opened, FeatureSource):
        raise ReelcutError(
            f"{opened.timeline.path or 'the source'} holds features of shape "
            f"{opened.values.shape}, not frames; frames are (T, H, W, 3) or (T, H, W)"
        )
    return opened


def _open(source: Any, selection: Selection) -> FrameSource | FeatureSource:
    if isinstance(source, str | os.PathLike):
        if _URL.match(str(source)):  # A `Path` has made one slash of the two.
            raise ReelcutError(f"{source} is a URL, and only local files are read; download it")
        try:
            return _open_path(Path(source).expanduser(), selection)
        except OSError as error:
            raise ReelcutError(
                f"cannot read {error.filename or source}: {error.strerror}"
            ) from None
    if hasattr(source, "columns") or hasattr(source, "to_frame"):
        table = source if hasattr(source, "columns") else source.to_frame("value")
        return read_data_frame(table, selection)
    if hasattr(source, "__array__") or _is_list_of_rows(source):
        return _open_array(_as_array(source), selection)
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        _refuse_columns(selection, "the source")
        return IterableFrames(source, selection)
    raise ReelcutError(f"a source is a path, an array or an iterable, not {type(source).__name__}")


def _open_path(path: Path, selection: Selection) -> FrameSource | FeatureSource:
    status, suffix = path.stat(), path.suffix.lower()
    folder = stat.S_ISDIR(status.st_mode)
    if not folder:
        if not stat.S_ISREG(status.st_mode):
            raise ReelcutError(f"{path} is a pipe or a device; save it to a file first")
        if status.st_size == 0:
            raise ReelcutError(f"{path} is empty")
        if _is_text_table(path):
            return read_text_table(path, selection)
        if suffix in {".parquet", ".pq"}:
            return read_parquet(path, selection)
        if suffix in {".npy", ".npz"}:
            return _open_array(load_array(path, "features"), selection, path)
        for suffixes, advice in _NOT_READ.items():
            if suffix in suffixes.split():
                raise ReelcutError(f"{path} is a kind of file that reelcut does not read: {advice}")
    _refuse_columns(selection, str(path))
    if not folder and suffix in TIFF_SUFFIXES:
        return TiffFrames(path, selection)
    if folder or (suffix in PHOTO_SUFFIXES and not is_animation(path)):
        return PhotoFrames(path, selection)
    return VideoFrames(path, selection)


def _is_text_table(path: Path) -> bool:
    if path.suffix.lower() == ".dat":
        with path.open("rb") as file:
            return file.read(4) not in {b"RIFF", b"\0\0\1\xba"}  # A Video CD's MPEG is a .dat too.
    return Path(path.name.lower().removesuffix(".gz")).suffix in _TEXT_TABLES


def _is_list_of_rows(source: object) -> bool:
    if not isinstance(source, list | tuple | range):
        return False
    return len(source) == 0 or _as_array(source[0]).ndim < 2


def _as_array(source: Any) -> NDArray[Any]:
    try:
        return source if np.ma.is_masked(source) else np.asarray(source)
    except ValueError:
        raise ReelcutError("the source's rows differ in length") from None


def _open_array(
    array: NDArray[Any], selection: Selection, path: Path | None = None
) -> FrameSource | FeatureSource:
    name = str(path or "the source")
    _refuse_columns(selection, name)
    if array.ndim in {1, 2}:
        return feature_source(array, selection, path=path)
    if array.ndim == 3 and array.shape[2] == 3:
        raise ReelcutError(
            f"{name} has shape {array.shape}, which is one picture; add a time axis with "
            "array[None] (for grey frames 3 pixels wide, add a last axis)"
        )
    if array.ndim not in {3, 4}:
        raise ReelcutError(
            f"{name} has shape {array.shape}; features are (K, P) and frames are (T, H, W, 3)"
        )
    return StackFrames(array.__getitem__, len(array), selection, path)


def _refuse_columns(selection: Selection, name: str) -> None:
    if selection.columns is not None:
        raise ReelcutError(f"--columns applies to tables, and {name} is not one")
