"""The tuned constants of shot detection. Lengths are in seconds, and levels run from 0 to 255."""

from dataclasses import dataclass


@dataclass(frozen=True)
class _Settings:
    """`bench/shots_settings.py` varies each of these but the three for unseen frames."""

    # Pictures.
    interval: float = 0.03
    """Pictures are this far apart, so faster video is thinned to about 30 a second."""
    repeat: float = 5.0
    """Levels by which compression can change a pixel of a frame that is shown again."""
    noise: float = 1.0
    """Levels of texture that a plain area has from noise alone."""
    unrelated: float = 0.7
    """The novelty from which two pictures have nothing in common."""
    clear: float = 1.1
    """The mismatch that motion alone seldom reaches, since it keeps colours and layout."""

    # Cuts.
    floor: float = 0.09
    """The least mismatch of a cut: that of a slide with new text, or of a person who has moved."""
    margin: float = 1.75
    """A cut exceeds `floor` by this many times the largest step around it..."""
    clear_margin: float = 0.65
    """...or `clear` by this many times their median, which other cuts do not raise."""
    reach: float = 1.5
    """Steps further away say nothing of the motion. Video at one frame a second is within it."""
    relight: float = 9.0
    """The novelty that a change of light may explain, for each unit of its log ratio."""
    peak: float = 30.0
    """Levels by which something changes in a cut between like pictures. A key frame does less."""
    brief: float = 0.3
    """What is shown for less may be a flash, and is no shot if it is blank."""
    glare: float = 0.1
    """A flash that burns out this share of the picture may last twice as long."""
    slide: float = 1.0
    """A single frame that is shown this long is a slide."""

    # Frames that go unseen, between two that are a few frames apart.
    calm_most: float = 0.9
    """The most mismatch across them. Beyond it, motion could hide a cut."""
    calm_margin: float = 1.3
    """It may be this many times that of the steps before, which is well short of `margin`."""
    calm_texture: float = 0.08
    """The most by which the log of the texture changes. Fades and dissolves dim it."""

    # Gradual transitions.
    longest: float = 4.0
    """The longest window. The middle of a longer transition still fits it."""
    screen: float = 0.55
    """A model is tried if its coarse error is under this share of the nearer end's."""
    dissolve: float = 1.25
    """The evidence that a dissolve needs, or half a fade."""
    wipe: float = 0.8
    """The evidence that a wipe or a push needs."""
    faint: float = 0.25
    """At the bottom of a fade, at most this share of the texture is left."""
    ramp: float = 0.02
    """A fade goes on while the texture changes by this share from picture to picture."""
    abrupt: float = 0.6
    """A step to a blank picture is a hard cut if this share of the texture was still there."""
    hold: float = 3.0
    """Blank pictures that last longer are a shot of their own."""

    # Photo streams.
    scatter: float = 0.8
    """A step is a jump if it differs by this share of what several steps do."""
    stream: float = 16.0
    """Within video, a stream needs this many more jumps than ordinary steps."""
    burst: float = 0.15
    """What an ordinary step counts for in a folder, where photos come in bursts."""
