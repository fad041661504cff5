"""The levels of footage, and the settings of the published events method."""

from dataclasses import dataclass
from typing import Literal

from reelcut.errors import ReelcutError, check_count

EventLevel = Literal["shots", "scenes"]

MAX_SIZE = 200  # For a half patch or a number of components. Memory grows with each.


@dataclass(frozen=True, kw_only=True)
class PaperEvents:
    """Temporal segmentation by nonlocal self-similarity (Dimiccoli and Wendt 2019).

    Attributes:
        half_patch: A frame's patch is this many neighbours on each side (the paper's M).
        n_components: How many principal components of the features are kept.
        n_nonlocal_components: How many principal components of the similarity rows are kept.
        window: Compare only frames at most `window / 2` apart (the paper's N). By default, all.
        local: Run the paper's baseline, which merges the features' components directly.
    """

    half_patch: int = 2
    n_components: int = 6
    n_nonlocal_components: int = 6
    window: int | None = None
    local: bool = False

    def __post_init__(self) -> None:
        for name in ("half_patch", "n_components", "n_nonlocal_components"):
            check_count(name, value := getattr(self, name))
            if value > MAX_SIZE:
                raise ReelcutError(f"{name} must be at most {MAX_SIZE}, not {value}")
        if self.window is not None:
            check_count("window", self.window, least=2)
