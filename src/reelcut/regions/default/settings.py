"""The tuned constants of the default regions method, which the benchmarks vary."""

from dataclasses import dataclass

from reelcut.regions.flow import Effort


@dataclass(frozen=True, kw_only=True)
class Weights:
    """Of the terms of the merge cost. A positive one keeps two neighbours apart."""

    size: float = 0.85
    """The log of Ward's nm / (n + m), for sizes as shares of the whole."""
    affinity: float = -0.35
    """The log of the mean affinity of the links between the two."""
    contact: float = -0.353
    """The log of those links' share of all that the lesser of the two has."""
    motion: float = 0.499
    """The log of the squared difference in velocity, frame by frame, relative to their speed."""
    shear: float = 0.463
    """The log of the mean jump in velocity across the links."""
    colour: float = 1.4
    """Hellinger's distance between histograms. It is bounded, so it cannot outweigh motion."""
    crispness: float = 0.6
    """The log of how far the variance between the two exceeds `crisp_ratio` times that within
    them: a shape on a plain ground is an object even if it is small and still."""
    plainness: float = 1.0
    """The log of how far all their variance falls short of the squared mismatch that motion
    leaves: on one plain, noisy surface, a difference in flow is guesswork."""
    enclosure: float = 0.584
    """How unlike they are in reaching the frame's edge, as background does and objects do not."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Colours are in Lab units, and lengths in pixels of the working size."""

    # Cells.
    inside_bars: bool = False
    """Whether black bars are cut off first, so that shots may differ in size."""
    cells: int = 2100
    """In a frame. Twice as many take longer, and found no more objects on BMS."""
    compactness: float = 6.0
    """The colour distance that is as bad as lying a whole step from a cell's centre."""
    smallest_cell: float = 0.22
    """A part under this share of a grid square joins the neighbour nearest in colour."""
    chroma_gain: float = 1.5
    """Shading changes lightness within an object more than it changes hue."""

    # Their motion.
    flow_pixels: int = 272 * 153
    """Dense flow is only a first guess, so it is found at 40% of the working size..."""
    flow_effort: Effort = Effort(stride=4, steps=12, refinements=0)  # noqa: RUF009
    """...and roughly. Four times the effort gives hardly better regions."""
    bond: float = 4.0
    """The colour mismatch that a pixel of border is worth, per pixel of disagreement."""
    bond_colour: float = 5.0
    """A bond falls by e over this colour distance..."""
    weakest_bond: float = 0.03
    """...down to this share, so that a cell unlike all around it still has company."""
    camera_pull: float = 0.5
    """A pixel's bond to the camera. It keeps an object's flow off a plain road or wall."""
    lone_pull: float = 0.1
    """The same in a first pass with no neighbours, where it settles ties. 0 leaves that out."""
    centre_weight: float = 0.15
    """The say in the camera's motion of the frame's centre, where the subject is. Its edge has 1
    more."""
    stiffness: float = 0.75
    """Smoothness against brightness constancy in the sub-pixel step."""
    sweeps: int = 4
    """Of that step over the cells."""

    # The graph of cells.
    spread_rounds: int = 24
    """Laplacian products that spread velocity from textured cells into plain ones."""
    spread_colour: float = 2.7
    """It spreads less by e over this colour distance."""
    hold: float = 0.27
    """How firmly a cell keeps its own velocity, for each unit of texture."""
    texture_floor: float = 0.02
    """The texture that even a plain pixel counts as."""
    flow_noise: float = 0.03
    """The unit of velocity is this many pixels..."""
    speed_share: float = 0.4
    """...plus this share of both the median and the mean speed."""
    fast: float = 6.0
    """Speeds past this many units grow logarithmically, or a swinging arm would outrank a car."""
    affinity_colour: float = 4.0
    """Affinity falls by e over a unit of velocity, over this distance in mean colour..."""
    affinity_contrast: float = 8.0
    """...and over this contrast across the border..."""
    weakest_affinity: float = 1e-3
    """...down to this, so that a highlight is no object."""

    # The merge cost.
    weights: Weights = Weights()
    relative_motion: float = 0.991
    """Squared differences in velocity are divided by 1 plus this times the slower one's squared
    speed, since an arm and a body move apart and are yet one thing."""
    motion_floor: float = 0.143
    """Squared differences in velocity below this are noise."""
    shear_floor: float = 0.0755
    """So are jumps in velocity below this."""
    colour_noise: float = 2.0
    """And this much variance in colour."""
    crisp_ratio: float = 50.0
    """Natural surfaces seldom differ by more than this many times their own variance."""
    limit: float = -0.54
    """With no count, merging stops at this cost. It is a little finer than the search's, and gives
    the paper's over-segmentation on 10 frames."""

    # Merging.
    groups: int = 1500
    """A block's cells merge to this many by the cheap cost..."""
    groups_per_region: int = 6
    """...or to this many times the count, since small regions last only a few frames."""
    pieces: int = 150
    """Those merge to this many by the full cost..."""
    spare_pieces: int = 300
    """...or until a frame has twice the count or this many more, to leave the window a choice."""
    cell_pace: float = 0.6
    """The share of nodes whose edges one round considers. Cells can afford haste..."""
    pace: float = 0.2
    """...and pieces and regions cannot."""

    # Keeping ids.
    fading: float = 0.606
    """What is settled counts for this much less after each stride..."""
    remembered_frames: int = 20
    """...and its motion is dropped after these frames."""
    succession: float = 0.7
    """A region takes the id of one that ends if this share of it flows from there."""
    unchanged: float = 1.0
    """Cells whose colours are this close, and which cover the same pixels, have not changed."""
    still_share: float = 0.9
    """A piece stays in an earlier one's region if this share of it is an unchanged part of that."""

    # Borders.
    speck_cells: float = 3.0
    """A speck is a part of a region in one frame that is smaller than this many cells..."""
    speck_share: float = 0.3
    """...and than this share of the region's largest part."""
    smoothness: float = 16.0
    """The summed RGB difference that one more neighbour of the same region makes up for."""
    snaps: int = 2
    """A border moves by a pixel each time, and an enlargement leaves it up to two pixels out."""


DEFAULTS = Settings()
