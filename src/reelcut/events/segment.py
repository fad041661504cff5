"""Cut a sequence into events: describe, embed, merge neighbours, choose the cuts."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np

from reelcut.errors import ReelcutError, check_count, check_detail
from reelcut.events.columns import Columns
from reelcut.events.default.method import fit
from reelcut.events.hierarchy import Hierarchy, Ranked
from reelcut.events.options import PaperEvents
from reelcut.events.paper.method import published_features, published_ranking
from reelcut.events.result import Events
from reelcut.events.spacing import Spacing, no_times
from reelcut.sources.opening import FeatureSource, ReadOptions, Source, open_source
from reelcut.threads import one_core

if TYPE_CHECKING:
    from reelcut.events.describe import FrameFeatures


def segment_events(
    source: Source,
    *,
    n_events: int | None = None,
    method: Literal["paper"] | PaperEvents | None = None,
    detail: float = 1.0,
    min_frames: int | None = None,
    min_seconds: float | None = None,
    features: "FrameFeatures" = None,
    **reading: Unpack[ReadOptions],
) -> Events:
    """Cut a video, a photo stream or a sequence of features into events.

    Args:
        source: A path, an array or an iterable of frames, or (K, P) features.
        n_events: Exactly this many events. By default the count is chosen from the data.
        method: "paper" or a `PaperEvents` for the published method, which takes O(K²) time.
            The default is more accurate and takes O(K).
        detail: Multiplies the automatic number of boundaries: 2 is finer, 0.5 is coarser.
        min_frames: No event has fewer frames.
        min_seconds: No event is shorter. The source must have times, or `fps` be given.
        features: How frames are described: a callable on a batch of them, or a timm model's
            name or folder. By default, by colour and layout.
        **reading: `start`, `end`, `fps`, `columns` and `partial` say what to read.

    Raises:
        ReelcutError: The source or an option is bad, or the count does not fit.
    """
    paper = _paper_options(method)
    _check_options(n_events, detail, min_frames, min_seconds)
    opened = open_source(source, **reading)
    with one_core():
        if isinstance(opened, FeatureSource):
            if features is not None:
                raise ReelcutError("features= describes frames, but the source holds features")
            values, shots, min_uncut = opened.values, np.empty(0, np.int64), 1
        else:
            from reelcut.events.describe import describe

            if min_seconds is not None and not opened.has_times:
                raise no_times()
            values, cuts, strengths, min_uncut = describe(opened, features)
            shots = cuts[np.argsort(-strengths, kind="stable")]
        spacing = Spacing.of(opened.timeline, min_frames, min_seconds)
        spacing.check_room(n_events or 1)
        published = None if paper is None else published_features(Columns(values), paper)
        model = fit(values, one_unit=not isinstance(opened, FeatureSource))
        del values  # A long video's descriptors would add a sixth to the peak memory.
        best = model.chooser(spacing, shots, min_uncut)
        hierarchy = Hierarchy(
            model=model,
            choose=best if published is None else Ranked(published_ranking(published), spacing),
            spacing=spacing,
            shots=dict.fromkeys(best.fixed.tolist(), "cut"),
            features=published,
        )
        if n_events is None:
            n_boundaries = min((best.n_automatic - 1) * float(detail), spacing.max_events - 1)
            n_events = 1 + math.floor(n_boundaries + 0.5)
        level, change = hierarchy.cut(n_events, opened.timeline.entries), hierarchy.change()
    return Events(**level, change=change, timeline=opened.timeline, hierarchy=hierarchy)


def _paper_options(method: object) -> PaperEvents | None:
    if method is None or isinstance(method, PaperEvents):
        return method
    if isinstance(method, str) and method == "paper":
        return PaperEvents()
    raise ReelcutError(f"method must be None, 'paper' or a PaperEvents, not {method!r}")


def _check_options(
    n_events: object, detail: object, min_frames: object, min_seconds: object
) -> None:
    check_detail(detail, "n_events", n_events)
    if min_frames is not None:
        check_count("min_frames", min_frames)
    if min_seconds is not None and not _is_finite(min_seconds):
        raise ReelcutError(f"min_seconds must be a number from 0 up, not {min_seconds!r}")


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) < math.inf
