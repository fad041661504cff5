"""Files as text, as arrays, or through DuckDB. Each library is imported when it is needed."""

import gzip
import math
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import duckdb
lazy from charset_normalizer import from_bytes

from reelcut.errors import ReelcutError
from reelcut.limits import MAX_FRAMES, check_bytes, check_size

# The first that fits is taken: a table has too few words for the likeliest to be right.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file, which may be gzipped, as text whose lines end in a line feed."""
    data = bytearray()
    try:
        check_bytes(path.stat().st_size, str(path))
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while block := file.read(1 << 24):
                data += block
                check_bytes(len(data), str(path))
        if encoding is None:
            matches = from_bytes(
                data, threshold=math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
            )
            encoding = min((m.encoding for m in matches), key=_ENCODINGS.index, default="utf_8")
        text = data.decode(encoding)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ReelcutError(f"{path} is damaged or ends early ({error})") from None
    except (UnicodeError, LookupError) as error:
        raise ReelcutError(f"cannot read {path} as text ({error}); see --encoding") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ReelcutError(f"{path} is damaged or not text: line {line} holds a zero byte")
    return text.replace("\ufeff", "").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def connect() -> duckdb.DuckDBPyConnection:
    """A database in memory that is quiet, keeps to one core and downloads nothing."""
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    return database.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")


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
            if name not in names and len(names) != 1:
                raise ReelcutError(
                    f"{path} holds the arrays {names}; name the one to read {name!r}"
                )
            name = name if name in names else names[0]
            _check_header(stored.zip, name, path)
            return np.asarray(stored[name])
    except PermissionError, ReelcutError:
        raise
    except Exception:  # NumPy, zipfile and zlib each raise their own kinds.
        raise ReelcutError(
            f"{path} is damaged, ends early, is longer than its header says, "
            "or holds pickled objects, which are never loaded"
        ) from None


def _check_header(archive: zipfile.ZipFile, name: str, path: Path) -> None:
    """Refuse an array beyond the limits before it is inflated."""
    with archive.open(f"{name}.npy") as file:
        old = np.lib.format.read_magic(file) == (1, 0)
        read = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, _, dtype = read(file)
    if shape and shape[0] > MAX_FRAMES:
        raise ReelcutError(
            f"{path} has {shape[0]:,} frames, over the limit of {MAX_FRAMES:,}; "
            "save it as .npy, and select a part with --start and --end"
        )
    if len(shape) > 2:
        check_size((shape[1], shape[2]), str(path))
    check_bytes(math.prod(shape) * dtype.itemsize, str(path))
