"""Settings of the published events method."""

from dataclasses import dataclass
from numbers import Integral

from reelcut.errors import ReelcutError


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
        check_count("half_patch", self.half_patch)
        check_count("n_components", self.n_components)
        check_count("n_nonlocal_components", self.n_nonlocal_components)
        if self.window is not None:
            check_count("window", self.window, least=2)


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ReelcutError(f"{name} must be a whole number of at least {least}, not {value!r}")
