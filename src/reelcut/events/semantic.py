"""Describe frames with the user's own function, or with a pretrained timm model."""

import os
from array import array
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from reelcut.arrays import Image, Size
from reelcut.errors import ReelcutError, import_extra
from reelcut.sources.frames import Frame

Embedder = Callable[[NDArray[np.uint8]], ArrayLike]
"""From (N, H, W, 3) uint8 RGB to one row of numbers a frame."""
FrameFeatures = Embedder | str | os.PathLike[str] | None
"""What `features=` takes: a callable on a batch of frames, or a timm model's name or folder."""

# A larger batch is no faster on one core, and a network's activations grow with it.
BATCH_FRAMES, BATCH_BYTES = 8, 64_000_000


class SemanticFeatures:
    """Push frames in order, then call `finish` for the values of all their rows."""

    def __init__(self, features: FrameFeatures, size: Size) -> None:
        if isinstance(features, str | os.PathLike):
            features, size = _timm_model(features)
        if not callable(features):
            raise ReelcutError(
                "features must be a function of a batch of frames, or a timm model's name or "
                f"folder, not {type(features).__name__}"
            )
        self._embed, self._size = features, size
        self._batch_frames = min(BATCH_FRAMES, max(1, BATCH_BYTES // (3 * size[0] * size[1])))
        self._batch: list[Image] = []
        self._last = self._width = 0
        self._values = array("f")

    def push(self, frame: Frame) -> None:
        """Add the next frame."""
        self._batch.append(frame.image(self._size).copy())  # A camera may reuse its buffer.
        self._last = frame.index
        if len(self._batch) == self._batch_frames:
            self._flush()

    def finish(self) -> NDArray[np.float32]:
        """The rows, end to end."""
        if self._batch:
            self._flush()
        return np.frombuffer(self._values, np.float32)

    def _flush(self) -> None:
        batch = np.stack(self._batch)
        self._batch.clear()
        count, first = len(batch), self._last + 1 - len(batch)
        result = self._embed(batch)
        try:
            with np.errstate(over="ignore"):
                rows = np.asarray(result).astype(np.float32, casting="same_kind")
        except (TypeError, ValueError, RuntimeError) as error:
            raise ReelcutError(f"features must return an array of real numbers: {error}") from None
        if rows.shape[:1] != (count,) or rows.size == 0:
            raise ReelcutError(
                f"features returned shape {rows.shape} for {count} frames; return one row a frame"
            )
        rows = rows.reshape(count, -1)
        self._width = self._width or rows.shape[1]
        if rows.shape[1] != self._width:
            raise ReelcutError(
                f"features returned {rows.shape[1]} values for frame {first} and {self._width} "
                "for those before; return the same number for every frame"
            )
        if not (finite := np.isfinite(rows).all(axis=1)).all():
            raise ReelcutError(
                f"features returned NaN or infinity for frame {first + finite.argmin()}; "
                "return finite values that fit float32"
            )
        self._values.frombytes(rows.tobytes())


def _timm_model(name: str | os.PathLike[str]) -> tuple[Embedder, Size]:
    """A model's pooled features, and the size of its input. The whole frame is squeezed to that."""
    timm = import_extra("timm", extra="timm", purpose=f"the model {name}")
    import torch

    address = os.fspath(name)
    if Path(name).is_dir():
        address = f"local-dir:{address}"
    elif not isinstance(name, str) or name.startswith((".", "/")):
        raise ReelcutError(f"{name} is not a folder; give one with a timm config.json and weights")
    elif "/" in name and ":" not in name:
        address = f"hf-hub:{name}"
    try:
        model = timm.create_model(address, pretrained=True, num_classes=0).eval()
    except Exception as error:  # timm, the hub's client and safetensors each have their own.
        raise ReelcutError(
            f"cannot load the timm model {name}: {error}\nGive a name such as "
            "timm/resnet18.a1_in1k, or a folder with a timm config.json and weights"
        ) from error
    config = timm.data.resolve_model_data_config(model)
    mean, spread = (255 * torch.tensor(config[key]).view(-1, 1, 1) for key in ("mean", "std"))

    def embed(frames: NDArray[np.uint8]) -> ArrayLike:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with torch.inference_mode():
                rows = model((torch.from_numpy(frames).permute(0, 3, 1, 2) - mean) / spread)
        finally:
            torch.set_num_threads(threads)
        return np.asarray(rows)

    _, height, width = config["input_size"]
    return embed, (height, width)
