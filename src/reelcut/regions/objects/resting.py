"""Keep hold of an object that has stopped, for as long as its pixels stay."""

import cv2
import numpy as np

from reelcut.arrays import Mask
from reelcut.regions.default.frames import CellFrame

# Enough pixels to measure a correlation to within a few hundredths.
N_POINTS = 400
# The shifts tried around the one that the flow predicts, so that its errors do not add up.
NUDGES = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)])


class Template:
    """An object's outline and pixels in one frame, and how far they have drifted since."""

    def __init__(self, frame: CellFrame, members: Mask) -> None:
        self._image, self._cells, self._members = frame.image, frame.cells.labels, members
        self._drift = np.zeros(2)

    def covered(self, frame: CellFrame) -> Mask:
        """The cells of `frame` whose centres lie in the outline."""
        xs, ys = np.rint(frame.cells.centres - self._drift).astype(np.intp).T
        height, width = self._cells.shape
        inside = (xs >= 0) & (xs < width) & (ys >= 0) & (ys < height)
        return np.asarray(inside & self._members[self._cells[ys * inside, xs * inside]])

    def follow(self, frame: CellFrame, covered: Mask) -> float:
        """Move on to the next frame, and return how well its pixels correlate with the object's.

        A rim of background is compared too, so that a plain object has something to match.
        """
        mask = self._members.take(self._cells).view(np.uint8)
        places = np.flatnonzero(cv2.dilate(mask, np.ones((3, 3), np.uint8)).view(np.bool_))
        rows, columns = np.divmod(places[:: len(places) // N_POINTS + 1], mask.shape[1])
        points = np.column_stack([columns, rows])
        self._drift += np.median(frame.motion.flow[covered], axis=0)
        tried = points + np.rint(self._drift).astype(np.intp) + NUDGES[:, None]
        xs, ys = np.moveaxis(tried.clip(0, np.array(mask.shape[::-1]) - 1), 2, 0)
        seen, known = frame.image[ys, xs], self._image[rows, columns]
        now, then = (
            (pixels - pixels.mean(axis=-2, keepdims=True)).reshape(-1, known.size)
            for pixels in (seen, known)
        )
        fits = now @ then[0] / (np.linalg.norm(now, axis=1) * np.linalg.norm(then) + 1)
        self._drift += NUDGES[fits.argmax()] / 2
        return float(fits.max())
