"""The tuned constants of the method that finds moving objects. `bench.objects_*` vary them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from reelcut.regions.default.settings import FINE_FLOW

Weights = Mapping[str, float]
"""Log odds for a unit of each term of one round. docs/objects.md says what the terms measure."""


class Rounds(NamedTuple):
    """The weights that `bench.objects_search` fits."""

    first: Weights
    second: Weights


MOVING = Rounds(
    first={
        "bias": 0.1,
        "salient": 4.18,
        "own_fit": 3.24,
        "gain": 3.01,
        "part_gain": 0.73,
        "rim": -4.63,
        "unexplained": -2.92,
        "followed": -1.33,
        "parallax": -1.62,
        "drift": 2.77,
        "speed": 1.54,
    },
    second={
        "bias": 1.58,
        "earlier": 0.08,
        "look": 0.24,
        "part_look": 0.42,
        "apart": -0.64,
        "part_salient": 2.67,
        "followed": -1.0,
        "parallax": -3.98,
    },
)
STEADY = Rounds(
    first={"bias": -8.25, "moving": 5.12, "changed": 2.03, "outlined": 5.48, "detail": 3.52},
    second={"bias": -1.13, "earlier": 0.12, "look": 0.16, "walled": 1.05},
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
    time_bond: float = 2.0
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
    longest_guess: int = 80
    """How long a guess at what lies behind a shot's first objects is kept."""

    # The foreground.
    moving: Rounds = MOVING
    """Without a backdrop."""
    steady: Rounds = STEADY
    """With one."""
    sure: float = -2.5
    """A cell that scores less is taken for background, from which walls are counted."""
    wall_shear: float = 10.0
    """The step in colour that makes as high a wall as a unit jump in velocity."""
    look_colour: float = 8.0
    """Cells look alike within this colour distance..."""
    look_texture: float = 1.5
    """...and this log ratio of texture."""
    near_pixels: float = 48.0
    """Cells are near each other within about the width of a far car..."""
    near_frames: float = 6.0
    """...and the time that it takes to pass."""
    part_limit: float = -1.5
    """Merging stops at this cost for parts, of which there are about 14..."""
    whole_limit: float = -0.825
    """...and at this one for regions, about 8. Finer ones told objects from scenery less well."""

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
    stray: float = 0.5
    """...plus this share of the way that it went unseen."""
    foreign_colours: float = 0.6
    """The share of such a part that may have other colours than the object."""
    delay: int = 25
    """How far a track is followed beyond a frame before that frame is labelled."""
    shortest_life: int = 5
    """Of an object."""
    least_travel: float = 2.0
    """How far an object gets from where it began. A large one may take the delay to do so."""
    coherence: float = 0.4
    """And that is at least this share of the way that its cells went..."""
    clear_travel: float = 8.0
    """...or this far, which is more than leaves sway."""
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
CELLS = replace(FINE_FLOW, cells=2900)
"""A mask needs finer cells and flow than regions do: with theirs, DAVIS's J is 0.02 lower."""
