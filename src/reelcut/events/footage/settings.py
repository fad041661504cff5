"""The tuned constants of scenes and activity. Lengths are in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class _Settings:
    """Private: `bench.footage_accuracy` varies these, and users do not."""

    # Scenes. Colours weigh 1, and unrelated shots are about 1 apart in them.
    edges: float = 1.2
    """The weight of where the edges are, which finds a logo, a ticker, bars or the same set."""
    pace: float = 0.45
    """The weight of a shot's length, since a montage is alike in little else."""
    length_power: float = 0.3
    """A take weighs its length to this power. At 1, every long shot would be a scene."""
    same_view: float = 0.2
    """Neighbours within this squared distance are one take, with a jump cut."""
    return_share: float = 0.1
    """A shot returns if it is within this share of its distance to those between."""
    other_camera: float = 1.0
    """Neighbours whose edges are at this squared distance are from two cameras."""
    dialogue: float = 1.5
    """The shots within a dialogue weigh this much more, as they surely are a scene."""
    contrast: float = 0.3
    """A boundary also gains this share of the squared distance between the two shots at it."""
    scene_penalty: float = 2.5
    """What a boundary between scenes must gain."""

    # Activity.
    long_shot: float = 15.0
    """Shorter shots are left whole: an editor has already chosen what they show."""
    shortest_visit: float = 2.0
    """The least time that something stays in view, or that the view stays empty."""
    settled: float = 10.0
    """What rests this long has come to stay. If it took less to arrive, that is one boundary."""
    light: int = 7
    """Light is taken to be even over this many pixels of a sample, a quarter of the picture."""
    sway: int = 1
    """What has moved by no more than this many pixels is nothing new."""
    noise: float = 6.0
    """The change in percent that compression alone gives a pixel."""
    restlessness: float = 2.5
    """On top of that, a pixel may change by this many times what it does when it is quiet."""
    turned: float = 0.7
    """The camera has turned if this share of the edges changes. Near lorries change two thirds."""
    least_visitor: float = 0.05
    """The least that is new, in percent over the whole picture: a dark figure on 1/500 of it."""
    liveliness: float = 2.5
    """On top of that, this many times what moves in the background, which may be a speaker."""
    lasting: float = 30.0
    """Without a background, only a change that lasts this long counts."""
    busier: float = 4.0
    """It is a change of motion by this factor,"""
    new_colours: float = 0.3
    """or one of the view with colours this far apart."""


SETTINGS = _Settings()
