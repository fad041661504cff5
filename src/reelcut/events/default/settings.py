"""The default method's tuned constants."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Private: `bench.events_accuracy` varies these, and docs/events.md has the formulas."""

    n_components: int = 20
    n_moving: int = 6
    """The components whose steps make up motion. Its cost is cubic in this."""
    n_patterned: int = 4
    """The components in which cycles and patches are compared."""

    # The weights of the views. At 1, a cut that gains the bound for noise pays its penalty.
    level: float = 1.25
    motion: float = 1.8
    pattern: float = 0.085
    jump: float = 0.32
    level_odds: float = 0.6
    """Noise passes the level's bound with a chance of about K / 16 to the minus this."""
    motion_odds: float = 2.0
    """It passes motion's with a chance of about e to the minus this."""
    level_power: float = 5.5
    """Smooth movement is no AR(1) noise, so its level counts for less by this power of r₂."""
    motion_power: float = 0.85
    """Motion counts for less by this power of the steps' memory and dispersion."""

    # The test for no change. Chosen so that simulated noise stays one event.
    level_caution: float = 0.3
    """The level's bound is raised by this share of its odds,"""
    level_margin: float = 1.0
    """and by this many odds, since in wide noise every cut gains nearly as much as the best."""
    motion_caution: float = 3.2
    clear: float = 2.4
    """A cut that gains this many penalties even so ends a stretch."""

    outlier: float = 0.27
    """The most that one frame may gain, as a share of the level's bound."""
    step_cap: float = 2.5
    """Motion counts no squared step as more than this many usual ones."""
    still: float = 0.03
    """Motion below this share of the mean energy is as good as none."""

    shortest_patch: int = 8
    longest_patch: int = 512
    n_neighbours: int = 4
    taper: float = 0.3
    """Cosine j weighs j to the minus this, since most events are long."""
    regularity: float = 3.0
    """N r², which N cycles that match with r must pass."""
    cycle_steps: float = 8.0
    """In a cycle, the noise is at least its sum of squared steps over this."""


SETTINGS = Settings()
