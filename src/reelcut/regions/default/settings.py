"""The tuned constants of the default regions method. `bench.regions_search` varies them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Colours are in Lab units, and lengths in pixels of the working size."""

    # Cells.
    cells: int = 2100
    """In a frame. Twice as many take longer, and found no more objects on BMS."""
    compactness: float = 6.0
    """The colour distance that is as bad as lying a whole step from a cell's centre."""
    smallest_cell: float = 0.22
    """A part under this share of a grid square joins the neighbour nearest in colour."""
    chroma_gain: float = 1.5
    """Shading changes lightness within an object more than it changes hue."""

    # Their motion.
    bond: float = 4.0
    """The colour mismatch that a pixel of border is worth, per pixel of disagreement."""
    bond_colour: float = 5.0
    """A bond falls by e over this colour distance..."""
    weakest_bond: float = 0.03
    """...down to this share, so that a cell unlike all around it still has company."""
    camera_pull: float = 0.5
    """A pixel's bond to the camera. It keeps an object's flow off a plain road or wall."""
    centre_weight: float = 0.15
    """The say in the camera's motion of the frame's centre, where the subject is. Its edge has 1
    more."""
    stiffness: float = 0.75
    """Smoothness against brightness constancy in the sub-pixel step."""
    sweeps: int = 4
    """Of that step over the cells."""

    # Borders.
    smoothness: float = 16.0
    """The summed RGB difference that one more neighbour of the same region makes up for."""
    snaps: int = 2
    """A border moves by a pixel each time, and an enlargement leaves it up to two pixels out."""


DEFAULTS = Settings()
