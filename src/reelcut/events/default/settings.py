"""The default method's tuned constants."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Private: `bench.events_settings` varies these, and docs/events.md has the formulas."""

    # The weights of the terms. At 1, a cut that gains the bound for noise pays its penalty.
    level: float = 0.85
    motion: float = 1.0
    pattern: float = 0.029
    spread: float = 1.3
    jump: float = 0.37
    odds: float = 0.65
    """Noise passes a bound with a chance of about K / 16 to the minus this."""
    level_power: float = 5.0
    """Smooth movement is no AR(1) noise, so its level counts for less by this power of r."""
    motion_power: float = 0.65
    """Motion counts for less by this power of the steps' memory and dispersion."""
    own_side: float = 19.0
    """The weight of neighbours that lie in a frame's own event, over the root of K."""

    # The test for no change, in penalties.
    clear: float = 3.5
    """A cut that gains this stands alone, and vouches for no other."""
    evidence: float = 0.33
    """What the other cuts between two such must together gain beyond their penalties."""

    outlier: float = 0.22
    """The most that one frame may gain, as a share of the level's bound."""
    step_cap: float = 2.0
    """Motion counts no squared step as more than this many usual ones."""
    still: float = 0.06
    """Motion below this share of the mean energy is as good as none."""

    longest_patch: int = 512
    n_neighbours: int = 3
    """One patch's match is chance; many reach beyond a short event."""
    regularity: float = 3.0
    """N r², which N cycles that match with r must pass."""
    cycle_steps: float = 8.0
    """In a cycle, the noise is at least its sum of squared steps over this."""


SETTINGS = Settings()
