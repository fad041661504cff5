"""The largest sources that reelcut takes."""

from reelcut.errors import ReelcutError

MAX_PIXELS = 250_000_000  # Above a 200-megapixel phone photo and 16K video.
MAX_SIDE = 32_000  # Above a phone's panorama; OpenCV's warps stop at 32,767.
MAX_FRAMES = 20_000_000  # Frames or rows: a week of video at 30 frames a second.
MAX_BYTES = 4 * 2**30  # Of text or of a .npz array, once inflated. Both are held in memory.


def check_size(size: tuple[int, int], name: str) -> None:
    """Refuse a frame that is empty or beyond the limits."""
    height, width = size
    if min(size) < 1:
        raise ReelcutError(f"{name} has empty frames ({width}x{height})")
    if height * width > MAX_PIXELS or max(size) > MAX_SIDE:
        raise ReelcutError(
            f"{name} is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE:,} pixels a side; scale it down first"
        )


def check_length(n_frames: int, name: str) -> None:
    """Refuse a source with too many frames or rows."""
    if n_frames > MAX_FRAMES:
        raise ReelcutError(
            f"{name} has {n_frames:,} frames or more, over the limit of {MAX_FRAMES:,}; "
            "select a part with --start and --end"
        )


def check_bytes(n_bytes: int, name: str) -> None:
    """Refuse text or a .npz array that is too large to be read whole."""
    if n_bytes > MAX_BYTES:
        raise ReelcutError(
            f"{name} is over the limit of {MAX_BYTES / 2**30:g} GB for a file that is read whole; "
            "save it as .npy, which is not"
        )
