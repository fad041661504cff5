"""Part each frame's foreground among tracks, and carry them on along the flow."""

from functools import cache
from typing import NamedTuple

import numpy as np

from reelcut.arrays import Indices, Mask, Singles
from reelcut.regions.default.graph import connect, greatest
from reelcut.regions.default.sums import sum_by
from reelcut.regions.objects.cues import Clue, quantile, shortest_paths
from reelcut.regions.objects.resting import Template
from reelcut.regions.objects.settings import Settings
from reelcut.regions.objects.tracks import Sighting, Track

# The walls between the bins of a track's histogram, in L and in a and b.
LIGHTS, HUES = (20, 40, 60, 80), (-24, -8, 8, 24)
N_COLOURS = (len(LIGHTS) + 1) * (len(HUES) + 1) ** 2


class Parting(NamedTuple):
    """Which cells of one frame are whose."""

    owners: Indices
    """0 for the background, and otherwise one more than the place in `tracks`."""
    tracks: list[Track]


class Tracker:
    """Follows the foreground of one shot."""

    def __init__(self, settings: Settings) -> None:
        self.n_frames = 0
        self._settings = settings
        self._tracks: list[Track] = []
        self._last = Parting(np.empty(0, np.int64), [])

    def add(self, clue: Clue, scores: Singles) -> Parting:
        """Part the next frame. O(cells), and a box test for each pair of tracks."""
        self.n_frames += 1
        if not self._tracks and scores.max() <= 0:
            self._last = Parting(np.zeros(len(scores), np.int64), [])
            return self._last
        owners = self._inherited(clue, scores > 0)
        held = self._hold_resting(clue, owners)
        parting = self._parted(clue, scores, owners)
        if hidden := set(self._tracks) - set(parting.tracks):
            camera = np.array([quantile(axis, 0.5) for axis in clue.frame.motion.camera.T])
            for track in hidden:
                track.miss(camera, clue.frame.cells.labels.shape)
        for owner, track in enumerate(parting.tracks, 1):
            if track not in held and track.area > self._settings.mostly * track.full_area:
                track.template = Template(clue.frame, parting.owners == owner)
        self._last = parting
        self.settle()
        return parting

    def objects_in(self, parting: Parting) -> Mask:
        """The cells whose tracks look like objects so far."""
        verdicts = [t.whole.is_object(self.n_frames, self._settings) for t in parting.tracks]
        return np.array([False, *verdicts]).take(parting.owners)

    def settle(self, *, at_end: bool = False) -> None:
        """Join young tracks to those that they are parts of, and forget the long lost."""
        settings = self._settings

        def rank(track: Track) -> tuple[bool, float]:
            return track.number > 0, track.full_area

        ranked = sorted(self._tracks, key=rank)
        reaches = cache(lambda: np.array([track.reach(settings) for track in ranked]))
        for place, track in enumerate(ranked):
            is_due = at_end or track.missed == 1 or track.age % settings.trial == 0
            if is_due and not track.number and track.missed <= 1:
                lows, highs = reaches().swapaxes(0, 1)
                near = ((lows <= track.box[1]) & (highs >= track.box[0])).all(1)
                hosts = [
                    ranked[other]
                    for other in np.flatnonzero(near)
                    if not ranked[other].host and (other > place or ranked[other].missed > 1)
                ]
                misfits = [track.misfit(host, settings) for host in hosts]
                if min(misfits, default=1) < 1:
                    hosts[np.argmin(misfits)].absorb(track)
        self._tracks = [
            track
            for track in self._tracks
            if not (track.host or track.has_left)
            and track.missed <= settings.longest_hidden * track.is_object(self.n_frames, settings)
        ]
        for gone in set(ranked) - set(self._tracks):  # Or the living would keep them in memory.
            for other in list(gone.contacts):
                del other.contacts[gone]
            gone.contacts.clear()

    def _inherited(self, clue: Clue, foreground: Mask) -> Indices:
        """Each foreground cell's track in the frame before, as a place in `_tracks` from 1."""
        owners = np.zeros(len(foreground), np.int64)
        if not (clue.links and self._last.tracks):
            return owners
        places = {track: place for place, track in enumerate(self._tracks, 1)}
        earlier = np.array([0, *(places.get(track.whole, 0) for track in self._last.tracks)])
        now, then, (strengths,) = clue.links.select(
            np.flatnonzero(foreground.take(clue.links.firsts))
        )
        voters = earlier[self._last.owners[then]]
        cast = np.flatnonzero(voters)
        keys = now[cast] * np.int64(len(places) + 1) + voters[cast]
        pairs, which = np.unique(keys, return_inverse=True)
        votes = sum_by(which.astype(np.uint32), strengths[cast], len(pairs))
        cells, candidates = np.divmod(pairs, len(places) + 1)
        best = greatest(np.unique(cells, return_inverse=True)[1], votes)
        best = best[votes[best] > self._settings.least_vote * clue.frame.cells.sizes[cells[best]]]
        owners[cells[best]] = candidates[best]
        return owners

    def _hold_resting(self, clue: Clue, owners: Indices) -> set[Track]:
        """Give each track that has stopped the cells on which it stands. Returns those tracks."""
        settings, held = self._settings, set()
        moves = clue.speeds > clue.noise + settings.slow
        votes = np.bincount(owners, np.where(moves, 1, -1), len(self._tracks) + 1)
        for owner, track in enumerate(self._tracks, 1):
            if votes[owner] > 0:
                track.rested = 0
                continue
            if not track.template or track.farthest < np.sqrt(track.full_area) / 2:
                continue
            covered = track.template.covered(clue.frame)
            free = covered & ((owners == 0) | (owners == owner))
            if not free.any() or moves[free].mean() > 0.5:
                continue
            match = track.template.follow(clue.frame, free)
            if match > settings.least_match and track.rested < settings.longest_rest:
                owners[free] = owner
                track.rested += 1
                held.add(track)
            elif (free == covered).all():
                track.template = None
        return held

    def _parted(self, clue: Clue, scores: Singles, owners: Indices) -> Parting:
        """Cut the foreground into patches. A track keeps its best, and the rest start anew."""
        bonds, foreground = clue.bonds, (scores > 0) | (owners > 0)
        inner = np.flatnonzero(foreground.take(bonds.firsts) & foreground.take(bonds.seconds))
        borders, smooth = bonds.select(inner), clue.shear[inner] < self._settings.tear
        steps = np.where(smooth, 1 / borders.sums.strength, np.float32(np.inf))
        owners = owners[shortest_paths(borders, steps, np.where(owners > 0, 0, np.inf))[1]]
        firsts, seconds = owners[borders.firsts], owners[borders.seconds]
        joined = (firsts == seconds) & (smooth | (firsts > 0))
        parts = connect(len(owners), borders.firsts[joined], borders.seconds[joined])
        members = np.flatnonzero(foreground)
        _, leaders, patches = np.unique(parts[members], return_index=True, return_inverse=True)
        sightings = _sightings(clue, scores, members, patches)

        heirs: dict[int, Track] = {}
        claims = owners[members[leaders]]
        for owner in np.unique(claims[claims > 0]):
            track, claimants = self._tracks[owner - 1], np.flatnonzero(claims == owner)
            shared = [track.shared_colours(sightings[patch].histogram) for patch in claimants]
            best = claimants[np.argmax(shared)]
            # A last scrap may well be something else, so it has to prove itself anew.
            if sightings[best].area >= self._settings.limb * track.full_area:
                heirs[best] = track
        tracks = [heirs.get(patch) or Track(seen) for patch, seen in enumerate(sightings)]
        self._tracks += [track for track in tracks if not track.age]
        for track, sighting in zip(tracks, sightings, strict=True):
            track.see(sighting)

        owners[members] = patches + 1
        ends = owners[borders.firsts[~joined]].tolist(), owners[borders.seconds[~joined]].tolist()
        for one, other in {*zip(*ends, strict=True), *zip(*ends[::-1], strict=True)}:
            tracks[one - 1].contacts[tracks[other - 1]] += 1
        return Parting(owners, tracks)


def _sightings(clue: Clue, scores: Singles, members: Indices, patches: Indices) -> list[Sighting]:
    """Describe the patches that the cells `members` make up."""
    cells, count = clue.frame.cells, int(patches.max(initial=-1)) + 1
    groups, sizes, motion = patches.astype(np.uint32), cells.sizes[members], clue.frame.motion
    areas = sum_by(groups, sizes, count)

    shares = sizes / areas[patches]

    def mean(values: Singles) -> Singles:
        return sum_by(groups, (values.T * shares).T, count)

    at_rim = np.bincount(patches, clue.rim[members], count) > 0
    light, a, b = cells.colours[members].T
    bins = np.digitize(light, LIGHTS)
    for hue in a, b:
        bins = bins * (len(HUES) + 1) + np.digitize(hue, HUES)
    histograms = sum_by((patches * N_COLOURS + bins).astype(np.uint32), sizes, count * N_COLOURS)
    boxes = np.full((count, 2, 2), [[np.inf], [-np.inf]], np.float32)
    radii = np.sqrt(sizes)[:, None] / 2
    np.minimum.at(boxes[:, 0], patches, cells.centres[members] - radii)
    np.maximum.at(boxes[:, 1], patches, cells.centres[members] + radii)
    measures = motion.velocity, clue.speeds, motion.camera, np.maximum(scores, 0)
    means = (mean(values[members]) for values in measures)
    parallax = mean(clue.parallax(members)) * at_rim
    pinned = mean(clue.pinned(members).astype(np.float32))
    histograms = histograms.reshape(-1, N_COLOURS)
    return list(map(Sighting, areas, boxes, *means, histograms, parallax, pinned, strict=True))
