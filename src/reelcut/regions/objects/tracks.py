"""What is remembered of one moving thing, and the judgements made from it."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Singles, Size
from reelcut.regions.objects.resting import Template
from reelcut.regions.objects.settings import Settings

# A track's velocity and colours are means over about ten frames, and its size over a hundred.
RECENT, LASTING = 0.9, 0.99
# The pixels by which a box of cells misplaces what is in it.
BOX_NOISE = 4.0


class Sighting(NamedTuple):
    """A patch of cells in one frame."""

    area: float
    box: Singles
    """(2, 2): the least and the greatest x and y."""
    velocity: Singles
    """The mean, less the camera's."""
    speed: float
    """The mean over its cells, which is more if they move every which way."""
    camera: Singles
    score: float
    """The mean log odds of its cells, where they speak for the foreground."""
    histogram: Singles
    """Pixels by colour."""
    parallax: float
    """How much it moves as near scenery would, from 0 to 1."""
    pinned: float
    """The share of it that keeps its place in the picture, as a caption does."""


class Track:
    """A patch followed through time. It may prove to be an object, part of one, or nothing."""

    def __init__(self, first: Sighting) -> None:
        self.number = 0
        """Its id, from when it is first shown."""
        self.host: Track | None = None
        """The track that it proved to be part of."""
        self.template: Template | None = None
        self.contacts: Counter[Track] = Counter()
        """In how many frames it touched each other track."""
        self.age = self.missed = self.rested = 0
        """Frames seen; frames since it was last seen; frames since it last moved."""
        self.has_left = False
        """Whether it should by now be outside the frame."""
        self.box, self.area = first.box, first.area
        self.full_area, self.full_extent = first.area, first.box[1] - first.box[0]
        """Its size when nothing hides it: the largest of late."""
        self._weight, self._momentum, self._look = 0.0, 0 * first.velocity, 0 * first.histogram
        self.farthest = 0.0
        """How far it has been from where it began, both by the flow and by its box."""
        self._travel, self._origin = 0 * first.velocity, first.box.mean(axis=0) - first.camera
        self._stir = self._parallax = self._pinned = self._evidence = 0.0
        self._was_pinned = first.pinned

    @property
    def whole(self) -> Track:
        """The track that it is now known as."""
        return self.host.whole if self.host else self

    @property
    def velocity(self) -> Singles:
        """Recent frames count by squared area, since the flow of a sliver is poor."""
        return self._momentum / self._weight

    def see(self, sighting: Sighting) -> None:
        """Add a frame in which it shows."""
        self.age, self.missed = self.age + 1, 0
        self.box, self.area = sighting.box, sighting.area
        self.full_area = max(LASTING * self.full_area, self.area)
        self.full_extent = np.maximum(LASTING * self.full_extent, self.box[1] - self.box[0])
        self._weight = RECENT * self._weight + self.area**2
        self._momentum = RECENT * self._momentum + self.area**2 * sighting.velocity
        self._look = RECENT * self._look + self.area * sighting.histogram
        self._travel += sighting.velocity
        self._origin += sighting.camera
        self._stir += sighting.speed
        moved = 3 * _length(self.box.mean(axis=0) - self._origin) + BOX_NOISE
        self.farthest = max(self.farthest, min(_length(self._travel), moved))
        self._parallax += sighting.parallax
        # The lesser of two frames, since anything may halt for one.
        self._pinned += sighting.speed * min(sighting.pinned, self._was_pinned)
        self._was_pinned = sighting.pinned
        self._evidence += sighting.score

    def miss(self, camera: Singles, size: Size) -> None:
        """Add a frame in which it is hidden, and presumably goes on as before."""
        self.missed += 1
        self.box, self.area = self.box + self.velocity + camera, 0
        least, most = self.box + np.array([[-BOX_NOISE], [BOX_NOISE]])
        self.has_left = bool((most < 0).any() or (least > size[::-1]).any())

    def absorb(self, part: Track) -> None:
        """Take in a track that proved to be a part of this one, or this one come back."""
        part.host, part.template = self, None
        self.farthest = max(self.farthest, part.farthest)
        if self.missed > part.missed:
            self.box, self.area, self.missed = part.box, part.area, part.missed
            self.has_left = part.has_left

    def shared_colours(self, histogram: Singles) -> float:
        """How many of a patch's pixels have this track's colours, in its proportions."""
        usual = self._look * (np.maximum(self.full_area, histogram.sum()) / self._weight)
        return float(np.minimum(usual, histogram).sum())

    def is_object(self, shot_length: int, settings: Settings) -> bool:
        """Whether it has shown clearly, has gone somewhere, and is no passing scenery or caption.

        Leaves sway and water flows, but they stay where they are. An object gets clear of that
        doubt by going far, or by going one way with all its parts.
        """
        # Errors in the flow add up with time, and average out over a large patch.
        doubt = self.age / settings.delay + BOX_NOISE / self.full_area**0.5
        wandered = settings.coherence * (self._stir - settings.least_travel)
        return (
            self._evidence >= min(settings.least_evidence, shot_length / 2)
            and self.farthest >= settings.least_travel * min(doubt, 1)
            and self.farthest >= min(settings.clear_travel, wandered)
            and self._parallax < self.age / 4
            and self._pinned <= self._stir / 4
        )

    def reach(self, settings: Settings) -> Singles:
        """A box that every part of it overlaps."""
        room = self._room(settings)
        return np.array([self.box[0] - room, self.box[1] + room], np.float32)

    def _room(self, settings: Settings) -> Singles:
        unseen = abs(self.velocity) * self.missed
        return np.asarray(settings.stretch * self.full_extent + settings.stray * unseen, np.float32)

    def misfit(self, host: Track, settings: Settings) -> float:
        """How badly it would do as a part of `host`. Under 1 it is one.

        A part moves like its host, or is small and stays with it like a limb. It touches the
        host, or else the two fit into the host's full extent, as on both sides of a post or after a
        hidden stretch.
        """
        speed = max(_length(self.velocity), _length(host.velocity))
        slip = _length(self.velocity - host.velocity)
        unlike = slip / (settings.like_velocity * speed + settings.slow)
        stays = slip * min(self.age, settings.trial) < host.area**0.5 / 2
        is_limb = stays and self.full_area < settings.limb * host.area
        if self.contacts[host] >= 0.75 * min(self.age, host.age):
            return min(unlike, 0.99) if is_limb else unlike
        if is_limb and (self.box[0] > host.box[0]).all() and (self.box[1] < host.box[1]).all():
            return min(unlike, 0.99)
        extent = np.maximum(self.box[1], host.box[1]) - np.minimum(self.box[0], host.box[0])
        look = self._look * (self.full_area / self._weight)
        foreign = 1 - host.shared_colours(look) / self.full_area
        return max(
            unlike, float((extent / host._room(settings)).max()), foreign / settings.foreign_colours
        )


def _length(vector: Singles) -> float:
    return float(np.hypot(*vector))
