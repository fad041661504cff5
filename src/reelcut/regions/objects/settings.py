"""The tuned constants of the method that finds moving objects. `bench.objects_*` vary them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Weights(NamedTuple):
    """Log odds for a unit of each term, as `bench.objects_weights` fits them."""

    first: Mapping[str, float]
    """In the first round."""
    later: Mapping[str, float]
    """In the rounds that know the foreground's look."""


MOVING = Weights(
    {
        "bias": -4.31,
        "speed": 3.33,
        "salient": 5.94,
        "moving": 2.13,
        "parallax": -4.24,
        "followed": -2.22,
        "own_fit": 1.38,
        "unexplained": -0.82,
        "rim_look": -0.2,
    },
    {
        "bias": 2.76,
        "earlier": 1.18,
        "look": 0.74,
        "now_speed": 0.4,
        "speed": -0.97,
        "coh": -2.19,
    },
)
STEADY = Weights(
    {
        "bias": -5.93,
        "moving": 3.42,
        "salient": 2.14,
        "changed": 1.8,
        "outlined": 1.12,
        "detail": 1.05,
        "tint": 0.6,
        "now_changed": 1.29,
    },
    {
        "bias": -3.33,
        "moving": 0.35,
        "salient": 0.81,
        "changed": -0.89,
        "outlined": -1.49,
        "detail": 0.7,
        "tint": -0.26,
        "now_changed": 0.96,
        "look": 0.68,
        "walled": 2.61,
    },
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Colours are in Lab units, lengths in pixels of the working size, and times in frames."""

    # Cues.
    least_noise: float = 0.03
    """Of the flow on a still scene. Twice the frame's median speed is added to it."""
    slow: float = 0.1
    """A speed, or a difference of speeds, too small to act on."""
    plain_step: float = 4.0
    """A smaller step in colour is shading, and does not enclose anything."""

    # The graph.
    space_bond: float = 15.0
    """The log odds that a pixel of border between like cells is worth, against a pixel of area."""
    time_bond: float = 1.0
    """Likewise for a pixel that the flow carries from one cell to a like one."""
    bond_colour: float = 6.0
    """A bond falls by e over this colour distance..."""
    bond_shear: float = 2.0
    """...and over this jump in velocity..."""
    weakest_bond: float = 0.02
    """...down to this share."""
    memory: float = 0.9
    """The weight of a cue one frame away along the flow."""

    # The backdrop.
    shake: float = 0.04
    """The share of the frame's width by which a camera may stray and still be in place."""
    least_peak: float = 0.1
    """Of the phase correlation between two pictures of one view."""
    least_change: float = 1.5
    """The grey levels of noise in a pixel that never varied."""
    edge_noise: float = 0.04
    """The share of an edge's contrast that compression and shake add to that."""
    doubt: float = -1.0
    """Cells that score more on motion alone stay out of a shot's first backdrop."""

    # The foreground.
    moving: Weights = MOVING
    """Without a backdrop."""
    steady: Weights = STEADY
    """With one."""
    rounds: int = 1
    """After the first."""
    look_colour: float = 8.0
    """Cells look alike within this colour distance..."""
    look_texture: float = 1.5
    """...and this log ratio of texture."""
    look_doubt: float = 0.005
    """The chance that remains for a look that was never seen on the foreground, or off it."""

    # Tracks.
    least_vote: float = 0.15
    """The share of a cell that must come from a track, in like colours, for it to stay there."""
    tear: float = 2.0
    """A track does not spread across a greater jump in velocity."""
    trial: int = 8
    """How often a track that is not yet shown is tried as a part of the others."""
    like_velocity: float = 0.5
    """The share of their speed by which the parts of one object may differ."""
    limb: float = 0.2
    """A part under this share of the object's area may move as it likes."""
    stretch: float = 1.3
    """Parts that do not touch span at most this many times the object's extent..."""
    stray: float = 0.3
    """...plus this share of the way that it went unseen."""
    foreign_colours: float = 0.6
    """The share of such a part that may have other colours than the object."""
    delay: int = 25
    """How far a track is followed beyond a frame before that frame is labelled."""
    shortest_life: int = 5
    """Of an object."""
    least_travel: float = 2.0
    """How far an object gets from where it began, within the delay."""
    longest_hidden: int = 150
    """Until a lost object is forgotten."""

    # Objects at rest.
    mostly: float = 0.6
    """The share of an object that must show for a frame to serve as its template."""
    least_match: float = 0.7
    """The correlation with its template at which an object is still there."""
    longest_rest: int = 1500
    """Until it joins the background: a minute, which outlasts a red light."""


DEFAULTS = Settings()
