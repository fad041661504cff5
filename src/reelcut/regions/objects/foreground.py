"""Score each cell of a window as a weighted sum of terms. Above 0 it is foreground."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from reelcut.arrays import Singles
from reelcut.regions.objects.cues import Clue, Terms, lengths, on_rim, shortest_paths
from reelcut.regions.objects.settings import Settings
from reelcut.regions.objects.volume import Bins, Volume

# Scores are log odds. No cell is surer than this, so that its neighbours can always outvote it.
SUREST = 4.0


class Evidence:
    """The terms of a window's cells. `changes` is empty unless there is a backdrop."""

    def __init__(self, clues: Sequence[Clue], changes: Sequence[Terms], settings: Settings) -> None:
        self.volume, self._clues, self._settings = Volume(clues, settings), clues, settings
        self.is_steady = bool(changes)
        parts = [clue.terms for clue in clues]
        if changes:
            parts = [part | change for part, change in zip(parts, changes, strict=True)]
        columns = [np.concatenate([part[name] for part in parts]) for name in parts[0]]
        frames, sizes = [clue.frame for clue in clues], self.volume.sizes
        heading = np.concatenate(
            [
                c.frame.motion.velocity
                / (lengths(c.frame.motion.velocity)[:, None] + c.noise + 0.07)
                for c in clues
            ]
        )
        pooled = self.volume.along_paths(np.column_stack([*columns, heading])).T
        self.terms: Terms = dict(zip(parts[0], pooled.copy(), strict=False))
        self.terms["coh"] = np.hypot(*pooled[-2:])
        self.terms |= {"now_" + k: c for k, c in zip(parts[0], columns, strict=True)}

        colours = np.concatenate([frame.cells.colours for frame in frames]) / settings.look_colour
        textures = np.concatenate([frame.motion.texture for frame in frames]) / sizes
        grain = np.log(textures + 0.1) / settings.look_texture
        self._looks = Bins(np.column_stack([colours, grain]), sizes)
        side = np.sqrt(frames[0].cells.labels.size)
        places = np.concatenate(
            [
                np.column_stack([f.cells.centres * (4 / side), np.full(len(f.cells.sizes), t / 8)])
                for t, f in enumerate(frames)
            ]
        )
        self._local = Bins(np.column_stack([colours / 2, places]).astype(np.float32), sizes)
        rim = np.concatenate([on_rim(frame.cells) for frame in frames]).astype(np.float32)
        self.terms["rim_look"] = np.log(self._looks.means(rim) / rim.mean() + 0.05)
        self.terms["bias"] = np.ones_like(sizes)

    def scores(self) -> list[Singles]:
        """For each frame. Each round learns the foreground's look from the round before."""
        first, later = self._settings.steady if self.is_steady else self._settings.moving
        scores = self.weighed(self.terms, first)
        for _ in range(self._settings.rounds):
            scores = self.weighed(self.terms_after(scores), later)
        return self.volume.by_frame(scores)

    def weighed(self, terms: Terms, weights: Mapping[str, float]) -> Singles:
        """The weighted sum, evened out over the graph."""
        total = np.sum([weight * terms[name] for name, weight in weights.items()], axis=0)
        return self.volume.flattened(total.clip(-SUREST, SUREST))

    def terms_after(self, scores: Singles) -> Terms:
        """All the terms, with those that need an earlier round's scores."""
        share, doubt = self._looks.means(expit(scores)), self._settings.look_doubt
        terms = {"earlier": scores, "look": np.log((share + doubt) / (1 - share + doubt))}
        share = self._local.means(expit(scores))
        terms["local"] = np.log((share + 0.02) / (1.02 - share))
        if self.is_steady:
            db = []
            for clue, z in zip(self._clues, self.volume.by_frame(scores), strict=True):
                b = clue.frame.cells.borders
                w = (
                    np.maximum(np.sqrt(b.squared_distances(clue.frame.cells.colours)) - 2, 0.3)
                    + 10 * clue.shear
                )
                db.append(shortest_paths(b, w, np.where(z < -2.5, 0, 500))[0])
            terms["walled"] = self.volume.along_paths(np.log1p(np.concatenate(db) / 5)[:, None])[
                :, 0
            ]
        return self.terms | terms
