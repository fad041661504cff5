"""Decide what a source is, and open it. Each reader is imported only when it is needed."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reelcut.errors import ReelcutError
from reelcut.sources.arrays import IterableFrames, StackFrames
from reelcut.sources.features import FeatureSource, feature_source
from reelcut.sources.frames import FrameSource
from reelcut.sources.selection import ReadOptions, Selection

__all__ = ["FeatureSource", "ReadOptions", "Source", "load_array", "open_frames", "open_source"]

Source: TypeAlias = (
    "str | os.PathLike[str] | ArrayLike | Iterable[Any] | FrameSource | FeatureSource"
)

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt"}
_CONVERT_FIRST = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "save the sheet as CSV"),
    **dict.fromkeys((".pkl", ".pickle", ".pt", ".pth"), "pickles can run code, so save it as .npy"),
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
    if isinstance(source, str | os.PathLike):
        try:
            return _open_path(Path(source).expanduser(), selection)
        except OSError as error:
            raise ReelcutError(
                f"cannot read {error.filename or source}: {error.strerror}"
            ) from None
    if hasattr(source, "columns") or hasattr(source, "to_frame"):
        from reelcut.sources.data_frames import read_data_frame

        series: Any = source
        table = series if hasattr(series, "columns") else series.to_frame("value")
        return read_data_frame(table, selection)
    if hasattr(source, "__array__") or _is_list_of_rows(source):
        return _open_array(_as_array(source), selection)
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        _refuse_columns(selection, "the source")
        return IterableFrames(source, selection)
    raise ReelcutError(f"a source is a path, an array or an iterable, not {type(source).__name__}")


def open_frames(source: Source, **reading: Unpack[ReadOptions]) -> FrameSource:
    """Open a source that must have pictures."""
    opened = open_source(source, **reading)
    if isinstance(opened, FeatureSource):
        raise ReelcutError(
            f"{opened.timeline.path or 'the source'} holds features of shape "
            f"{opened.values.shape}, not frames; frames are (T, H, W, 3) or (T, H, W)"
        )
    return opened


def _open_path(path: Path, selection: Selection) -> FrameSource | FeatureSource:
    status, suffix = path.stat(), path.suffix.lower()
    folder = stat.S_ISDIR(status.st_mode)
    if not folder:
        if not stat.S_ISREG(status.st_mode):
            raise ReelcutError(f"{path} is a pipe or a device; save it to a file first")
        if status.st_size == 0:
            raise ReelcutError(f"{path} is empty")
        if suffix in _CONVERT_FIRST:
            raise ReelcutError(f"{path} is not read: {_CONVERT_FIRST[suffix]}")
        if suffix in _TABLE_SUFFIXES:
            from reelcut.sources.tables import read_table

            return read_table(path, selection)
        if suffix in {".npy", ".npz"}:
            return _open_array(load_array(path, "features"), selection, path)
    _refuse_columns(selection, str(path))
    if not folder and suffix in {".tif", ".tiff"}:
        from reelcut.sources.tiff import TiffFrames

        return TiffFrames(path, selection)
    from reelcut.sources.photos import PHOTO_SUFFIXES, PhotoFrames

    if folder or suffix in PHOTO_SUFFIXES:
        return PhotoFrames(path, selection)
    from reelcut.sources.video import VideoFrames

    return VideoFrames(path, selection)


def load_array(path: Path, name: str) -> NDArray[Any]:
    """Map a .npy file, or read a .npz file's only array or the one called `name`."""
    try:
        stored = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(stored, np.memmap):
            if stored.offset + stored.nbytes == path.stat().st_size:
                return stored
            raise ValueError
        with stored:
            names = stored.files
            if name in names or len(names) == 1:
                return np.asarray(stored[name if name in names else names[0]])
    except PermissionError:
        raise
    except Exception:  # NumPy, zipfile and zlib each raise their own kinds.
        raise ReelcutError(
            f"{path} is damaged, ends early, is longer than its header says, "
            "or holds pickled objects, which are never loaded"
        ) from None
    raise ReelcutError(f"{path} holds the arrays {names}; name the one to read {name!r}")


def _is_list_of_rows(source: object) -> bool:
    if not isinstance(source, list | tuple | range):
        return False
    return len(source) == 0 or _as_array(source[0]).ndim < 2


def _as_array(source: Any) -> NDArray[Any]:
    if np.ma.is_masked(source):
        raise ReelcutError("the source has masked values; fill or drop them")
    try:
        return np.asarray(source)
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
