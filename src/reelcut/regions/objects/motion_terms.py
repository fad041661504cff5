"""The evidence for the foreground where there is no backdrop."""

from collections.abc import Sequence

import numpy as np

from reelcut.arrays import Singles
from reelcut.regions.default.blocks import BLOCK_FRAMES
from reelcut.regions.default.sums import chain_sums
from reelcut.regions.objects.cues import Clue, clearness, lengths, quantile
from reelcut.regions.objects.foreground import DOUBT, SUREST, Terms, chances_of, odds_of
from reelcut.regions.objects.groups import Bins, Groups, Outlines
from reelcut.regions.objects.moving import Cues
from reelcut.regions.objects.settings import Settings
from reelcut.regions.objects.volume import Volume

# The log ratio by which a cell's own motion fits better than the camera's, by fitting noise alone.
LEAST_GAIN = 0.03
# Scenery drifts as much as this quantile of the frame's edge, of which an object may hold the rest.
RIM_SHARE = 0.8


class MotionEvidence:
    """A cell's motion is noisy, so each term is a mean along the flow, or over a region.

    What a drift means depends on the background. Where that is calm, the slightest one is an
    object. Where parallax or water keep it restless, an object has to stand out.
    """

    def __init__(self, clues: Sequence[Clue], frames: Sequence[Cues], settings: Settings) -> None:
        self.volume, self.weights = (volume := Volume(clues, settings)), settings.moving
        self._cues, self._settings = (cues := chain_sums(list(frames))), settings
        blocks = volume.for_cells(np.arange(len(clues)) // BLOCK_FRAMES)
        self._parts, self._wholes = (
            Groups((regions + blocks * (regions.max() + 1)).astype(np.uint32), volume.sizes)
            for regions in (cues.parts, cues.wholes)
        )
        self._part_outlines = Outlines(self._parts, volume.borders)
        self._velocities = np.concatenate([clue.frame.motion.velocity for clue in clues])
        self._drift = lengths(np.transpose([volume.along_paths(v) for v in self._velocities.T]))
        self._least_drift = settings.least_noise / 3
        medians = [quantile(frame, 0.5) for frame in volume.by_frame(self._drift)]
        self._noise = self._least_drift + 2 * volume.for_cells(medians)
        self._drifting = clearness(self._drift, self._noise)
        self._fits = np.tanh(4 * np.log(cues.by_camera / cues.by_own))
        self._own_fit = volume.along_paths(self._fits)

    def first(self) -> Terms:
        volume, cues, wholes, along = self.volume, self._cues, self._wholes, self.volume.along_paths
        calm, parallax = self._calm(self._noise), along(cues.parallax)
        restless, frames = 1 - calm, zip(volume.by_frame(self._drift), volume.clues, strict=True)
        on_rim = volume.for_cells([quantile(drift[clue.rim], RIM_SHARE) for drift, clue in frames])
        n_frames = min(len(volume.clues), BLOCK_FRAMES)
        rim = np.minimum(wholes.means(cues.rim) * np.sqrt(wholes.areas / n_frames), 1)
        shears = np.concatenate([clue.shear for clue in volume.clues])
        gain = np.log(wholes.means(cues.by_camera) / wholes.means(cues.by_own))
        stirring = clearness(self._drift, self._noise / 2)
        return {
            "own_fit": self._own_fit,
            "region_fit": wholes.means(self._fits),
            "gain": np.log(np.maximum(gain, 0) + LEAST_GAIN) * along(cues.outer),
            "ragged": np.log(self._part_outlines.lengths / np.sqrt(self._parts.areas * n_frames)),
            "drift": along(clearness(self._drift, (self._least_drift + on_rim) / 2)),
            "followed": along(cues.followed),
            "rim": rim,
            "rim_torn": rim * Outlines(wholes, volume.borders).means(np.tanh(shears / 2)),
            "rim_enclosed": rim * along(cues.enclosed),
            "calm_look": calm * along(odds_of(volume.looks.means(stirring))),
            "calm_parallax": calm * parallax,
            "parallax": restless * parallax,
            "salient": restless * along(cues.salient),
            "drifting": restless * along(self._drifting),
            "outer": restless * wholes.means(cues.outer),
        }

    def second(self, scores: Singles) -> Terms:
        volume, chances, settings = self.volume, chances_of(scores), self._settings
        background = (1 - chances) ** 4 + 1e-6
        frames = zip(volume.by_frame(self._drift), volume.by_frame(background), strict=True)
        calm = self._calm(
            self._least_drift
            + volume.for_cells([float(own @ say / say.sum()) for own, say in frames])
        )
        places = np.concatenate([clue.frame.cells.centres for clue in volume.clues])
        near = self._bins(places / settings.near_pixels, settings.near_frames).means(chances)
        near += DOUBT
        noises = volume.for_cells([clue.noise for clue in volume.clues])
        # Bins of velocity widen with it, and hold two frames.
        alike = self._bins(1.5 * np.arcsinh(self._velocities / noises[:, None]), 2)
        logs = np.log(self._drift + self._noise)
        return {
            "earlier": volume.along_paths(scores.clip(-2 * SUREST, 2 * SUREST)),
            "look": odds_of(volume.looks.means(chances * near) / volume.looks.means(near)),
            "motion": odds_of(alike.means(chances)),
            "apart": self._wholes.means(volume.walls(scores > 0)),
            "drifting": self._wholes.means(self._drifting),
            "ahead": self._part_outlines.lead(logs),
            "salient": calm * self._parts.means(self._cues.salient),
            "own_fit": (1 - calm) * self._own_fit,
        }

    def _calm(self, drift: Singles) -> Singles:
        """From 1 down to 0, as the background drifts."""
        return np.asarray(1 / (1 + drift / self._settings.slow))

    def _bins(self, pairs: np.ndarray, frames: float) -> Bins:
        """Cells that are close in time and in two other measures."""
        rows = np.zeros((len(pairs), 4), np.float32)
        rows[:, :2] = pairs
        rows[:, 2] = self.volume.for_cells(np.arange(len(self.volume.clues)) / frames)
        return Bins(rows, self.volume.sizes)
