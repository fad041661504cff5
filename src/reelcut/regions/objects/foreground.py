"""Score each cell of a window as a weighted sum of terms. Above 0 it is foreground."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from reelcut.arrays import Singles
from reelcut.regions.objects.cues import Clue, Terms, on_rim, quantile, shortest_paths
from reelcut.regions.objects.settings import Settings
from reelcut.regions.objects.volume import Bins, Volume

# Scores are log odds. No cell is surer than this, so that its neighbours can always outvote it.
SUREST = 4.0
# In colour units: the whole range of lightness.
HIGHEST_WALL = 100


class Evidence:
    """The terms of a window's cells. `changes` is empty unless there is a backdrop."""

    def __init__(self, clues: Sequence[Clue], changes: Sequence[Terms], settings: Settings) -> None:
        self._volume, self._clues, self._settings = Volume(clues, settings), clues, settings
        self._is_steady = bool(changes)
        more = changes or [clue.pixel_terms() for clue in clues]
        parts = [clue.terms | terms for clue, terms in zip(clues, more, strict=True)]
        own = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        lasting = [name for name in own if not name.endswith("_now")]
        pooled = self._volume.along_paths(np.column_stack([own[name] for name in lasting]))
        self._terms: Terms = own | dict(zip(lasting, pooled.T.copy(), strict=True))

        frames, sizes = [clue.frame for clue in clues], self._volume.sizes
        colours = np.concatenate([frame.cells.colours for frame in frames]) / settings.look_colour
        textures = np.concatenate([frame.motion.texture for frame in frames]) / sizes
        grain = np.log(textures + 0.1) / settings.look_texture
        self._looks = Bins(np.column_stack([colours, grain]), sizes)
        rim = np.concatenate([on_rim(frame.cells) for frame in frames]).astype(np.float32)
        self._terms |= {
            "bias": np.ones_like(sizes),
            "one_way": np.hypot(self._terms["across"], self._terms["down"]),
            "rim_look": np.log(self._looks.means(rim) / rim.mean() + 0.05),
        }

    def scores(self) -> list[Singles]:
        """For each frame. A later round learns the foreground's look from the one before."""
        settings = self._settings
        first, later = settings.steady if self._is_steady else settings.moving
        total = _weighed(self._terms, first)
        scores = self._evened(total if self._is_steady else self._lifted(total))
        for _ in range(settings.rounds):
            share = self._looks.means(expit(scores))
            odds = (share + settings.look_doubt) / (1 - share + settings.look_doubt)
            terms = self._terms | {"earlier": scores, "look": np.log(odds)}
            if "walled" in later:
                terms["walled"] = self._walled(scores)
            scores = self._evened(_weighed(terms, later))
        return self._volume.by_frame(scores)

    def _evened(self, scores: Singles) -> Singles:
        return self._volume.flattened(scores.clip(-SUREST, SUREST))

    def _lifted(self, scores: Singles) -> Singles:
        """Raise the frames whose best cells pass, but faintly, as where an object fills the view.

        Such an object is there, and the rest of it lies just under 0.
        """
        frames = self._volume.by_frame(scores)
        tops = gaussian_filter1d([quantile(frame, 0.995) for frame in frames], 3)
        lifts = np.interp(tops, [0, self._settings.faint, SUREST], [0, self._settings.lift, 0])
        return scores + np.repeat(lifts.astype(np.float32), list(map(len, frames)))

    def _walled(self, scores: Singles) -> Singles:
        """The jumps in colour and velocity that part each cell from sure background.

        A shadow has a single soft one, and the inside of a car many.
        """
        settings, heights = self._settings, []
        for clue, part in zip(self._clues, self._volume.by_frame(scores), strict=True):
            walls = clue.steps + settings.wall_shear * clue.shear
            starts = np.where(part < settings.sure, 0, HIGHEST_WALL)
            heights.append(shortest_paths(clue.bonds, walls, starts)[0])
        levels = np.log1p(np.concatenate(heights) / settings.plain_step)
        return self._volume.along_paths(levels[:, None])[:, 0]


def _weighed(terms: Terms, weights: Mapping[str, float]) -> Singles:
    return np.asarray(sum(weight * terms[name] for name, weight in weights.items()), np.float32)
