"""Cut a sequence into events: describe, embed, merge neighbours, choose the cuts."""

import math
from functools import partial
from numbers import Real
from typing import Any, Literal, Unpack, get_args

from numpy.typing import NDArray

from reelcut.errors import ReelcutError, check_count, check_detail
from reelcut.events.columns import Columns
from reelcut.events.default.method import fit, reduced
from reelcut.events.hierarchy import Hierarchy, Ranked
from reelcut.events.options import EventLevel, PaperEvents
from reelcut.events.paper.method import published_features, published_ranking
from reelcut.events.plan import Plan
from reelcut.events.result import Events
from reelcut.events.spacing import Spacing, no_times
from reelcut.sources.opening import FeatureSource, ReadOptions, Source, open_source
from reelcut.threads import one_core
lazy from reelcut.events.describe import FrameFeatures, describe
lazy from reelcut.events.footage.levels import plan_levels


def segment_events(
    source: Source,
    *,
    n_events: int | None = None,
    level: EventLevel | None = None,
    method: Literal["paper"] | PaperEvents | None = None,
    detail: float = 1.0,
    min_frames: int | None = None,
    min_seconds: float | None = None,
    features: FrameFeatures = None,
    **reading: Unpack[ReadOptions],
) -> Events:
    """Cut a video, a photo stream or a sequence of features into events.

    Args:
        source: A path, an array or an iterable of frames, or (K, P) features.
        n_events: Exactly this many events. By default the count is chosen from the data.
        level: For video and photos: "shots" gives the changes of shot and nothing else, and
            "scenes" groups the shots by content. By default, the shots and what happens within
            long ones.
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
    _check_level(level, paper)
    _check_options(n_events, detail, min_frames, min_seconds)
    opened = open_source(source, **reading)
    with one_core():
        values: NDArray[Any]
        if isinstance(opened, FeatureSource):
            for name, value in ("features", features), ("level", level):
                if value is not None:
                    raise ReelcutError(f"{name} is for frames, but the source holds features")
            spacing = Spacing.of(opened.timeline, min_frames, min_seconds)
            values, known, plan = opened.values, opened.known, Plan()
        else:
            if min_seconds is not None and not opened.has_times:
                raise no_times()
            footage = describe(opened, features)
            spacing = Spacing.of(opened.timeline, min_frames, min_seconds)
            values, known, plan = footage.vectors, None, plan_levels(footage, level, spacing)
            del footage
        spacing.check_room(n_events or 1)
        published = None if paper is None else published_features(Columns(values), paper)
        components = reduced(values, one_unit=not isinstance(opened, FeatureSource))
        del values  # A long video's descriptors would add a sixth to the peak memory.
        model = fit(components, known=known)
        del components
        best = model.chooser(spacing, plan.fixed, plan.shortest)
        hierarchy = Hierarchy(
            model=model,
            choose=partial(plan.choose, best)
            if published is None
            else Ranked(published_ranking(published), spacing),
            spacing=spacing,
            shots=plan.kinds,
            features=published,
        )
        if n_events is None:
            n_boundaries = ((plan.n_automatic or best.n_automatic) - 1) * float(detail)
            n_events = 1 + math.floor(min(n_boundaries, spacing.max_events - 1) + 0.5)
        fields, change = hierarchy.cut(n_events, opened.timeline.entries), hierarchy.change()
    return Events(**fields, change=change, timeline=opened.timeline, hierarchy=hierarchy)


def _paper_options(method: object) -> PaperEvents | None:
    if method is None or isinstance(method, PaperEvents):
        return method
    if isinstance(method, str) and method == "paper":
        return PaperEvents()
    raise ReelcutError(f"method must be None, 'paper' or a PaperEvents, not {method!r}")


def _check_level(level: object, paper: PaperEvents | None) -> None:
    if level is None:
        return
    if not (isinstance(level, str) and level in get_args(EventLevel)):
        raise ReelcutError(f"level must be None, 'shots' or 'scenes', not {level!r}")
    if paper is not None:
        raise ReelcutError("the published method has no levels; give level or method, not both")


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
