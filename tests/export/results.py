"""Results with known values, so that the writers are tested apart from the methods."""

import resource
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from importlib.util import find_spec

import numpy as np

from reelcut.events.result import Events
from reelcut.export.events.formats import SUFFIXES, save_events
from reelcut.sources.opening import open_frames
from reelcut.sources.timeline import Timeline

_MISSING = () if find_spec("opentimelineio") else (".otio", ".xml", ".fcpxml")
INSTALLED_SUFFIXES = [suffix for suffix in SUFFIXES if suffix not in _MISSING]


def events_on(timeline, boundaries):
    edges = np.array([0, *boundaries, timeline.n_frames])
    return Events(
        boundaries=edges[1:-1],
        strengths=np.linspace(0.6, 1, len(boundaries)),
        kinds=np.resize(["cut", "dissolve"], len(boundaries)),
        key_frames=(edges[:-1] + edges[1:]) // 2,
        groups=np.arange(len(edges) - 1) % 2,
        change=np.random.default_rng(0).random(timeline.n_frames, np.float32),
        timeline=timeline,
    )


def timed_events(rate=Fraction(25), **fields):
    """Three events in 100 frames."""
    timeline = Timeline(100, "video", times=np.arange(101) / float(rate), rate=rate, size=(9, 16))
    return events_on(replace(timeline, **fields), [25, 60])


def saved(events, path):
    """The text of a file that `events` are saved as."""
    save_events(events, path, force=True)
    return path.read_text(encoding="utf-8")


def read(source, **reading):
    """A source's frames and its timeline."""
    opened = open_frames(source, **reading)
    frames = np.array([frame.image(opened.size) for frame in opened.frames()])
    return frames, opened.timeline


@contextmanager
def no_room():
    """Have the system refuse any write past a file's 100th byte, as a full disk would."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def difference(first, second):
    """The mean difference in grey levels of the two frames that differ most."""
    assert first.shape == second.shape
    return abs(first.astype(float) - second).mean(axis=(-3, -2, -1)).max()
