"""The tuned constants of the method that finds moving objects. `bench.objects_*` vary them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from reelcut.regions.default.settings import Settings as FrontEnd

Weights = Mapping[str, float]
"""Log odds for a unit of each term of one round. docs/objects.md says what the terms measure."""


class Rounds(NamedTuple):
    """The weights that `bench.objects_search` fits."""

    first: Weights
    second: Weights


MOVING = Rounds(
    first={
        "bias": -1.9,
        "own_fit": 3.63,
        "region_fit": 4.69,
        "gain": 1.23,
        "drift": 3.39,
        "followed": -2.32,
        "rim": -1.89,
        "rim_torn": 4.37,
        "rim_enclosed": -3.5,
        "calm_look": 1.48,
        "calm_parallax": 19.3,
        "parallax": -35.07,
        "salient": 7.81,
        "drifting": -4.04,
        "outer": -3.71,
        "ragged": -1.36,
    },
    second={
        "bias": 4.03,
        "earlier": 0.21,
        "look": 0.28,
        "motion": 0.21,
        "apart": -1.12,
        "drifting": -2.05,
        "ahead": 1.34,
        "salient": 8.12,
        "own_fit": -0.46,
    },
)
STEADY = Rounds(
    first={"bias": -8.52, "moving": 5.31, "changed": 1.82, "outlined": 6.84, "detail": 3.23},
    second={"bias": -0.95, "earlier": 0.12, "look": 0.21, "walled": 1.3},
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
    space_bond: float = 5.0
    """The log odds that a pixel of border between like cells is worth, against a pixel of area."""
    time_bond: float = 2.0
    """Likewise for a pixel that the flow carries from one cell to a like one."""
    bond_colour: float = 6.0
    """A bond falls by e over this colour distance..."""
    bond_shear: float = 2.0
    """...and over this jump in velocity..."""
    weakest_bond: float = 0.02
    """...down to this share."""
    bond_jolt: float = 5.0
    """A bond in time halves where the velocity changes by this many times the lesser speed and the
    noise. Or the ground that an object uncovers would take on its drift."""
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
    least_evidence: float = 8.0
    """The sum of an object's scores over its frames: two sure ones, or many in doubt. A short
    shot asks for half its length."""
    least_travel: float = 2.0
    """How far an object gets from where it began. A large one may take the delay to do so."""
    coherence: float = 0.4
    """And that is at least this share of the further way that its cells went..."""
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
CELLS = FrontEnd(
    inside_bars=True,
    # Single cells are judged by their motion. With the flow of regions, DAVIS's J is 0.03 lower.
    cells=2900,
    flow_pixels=427 * 240,
    sweeps=10,
    lone_pull=0,  # It would give slow objects to the camera.
    smoothness=6,  # More would wear thin limbs away.
)
