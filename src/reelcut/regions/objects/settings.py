"""The tuned constants of the method that finds moving objects. `bench.objects_*` vary them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Weights(NamedTuple):
    """Log odds for a unit of each term, which `bench.objects_search` varies."""

    first: Mapping[str, float]
    """In the first round."""
    later: Mapping[str, float]
    """In the rounds that know the foreground's look."""


# docs/objects.md says what each term measures.
MOVING = Weights(
    first={
        "bias": -3.8,
        "salient": 8.6,
        "moving": 3.4,
        "parallax": -4.2,
        "followed": -2.2,
        "own_fit": 1.5,
        "unexplained": -1.0,
        "rim_look": -0.2,
    },
    later={"bias": 1.85, "earlier": 0.67, "look": 0.45, "speed_now": 0.5, "one_way": -2.0},
)
STEADY = Weights(
    first={"bias": -5.5, "moving": 2.8, "changed_now": 2.4, "outlined": 2.9, "detail": 2.1},
    later={"bias": -1.9, "earlier": 0.55, "look": 0.55, "walled": 2.0, "dark": -1.2},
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
    moving: Weights = MOVING
    """Without a backdrop."""
    steady: Weights = STEADY
    """With one."""
    faint: float = 1.5
    """A frame whose best cells score only this much in the first round..."""
    lift: float = 0.9
    """...has all its scores raised by this much, unless there is a backdrop."""
    rounds: int = 1
    """After the first. More let the foreground's look feed on its own mistakes."""
    sure: float = -2.5
    """A cell that scores less is taken for background, from which walls are counted."""
    wall_shear: float = 10.0
    """The step in colour that makes as high a wall as a unit jump in velocity."""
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
    stray: float = 0.5
    """...plus this share of the way that it went unseen."""
    foreign_colours: float = 0.6
    """The share of such a part that may have other colours than the object."""
    delay: int = 25
    """How far a track is followed beyond a frame before that frame is labelled."""
    shortest_life: int = 5
    """Of an object."""
    least_peak_score: float = 1.0
    """Some cell of an object scores this much at some time. Ripples and glints do not."""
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
