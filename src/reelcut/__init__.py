"""Segment video into events and regions, without training, on one CPU core."""

# Each name is imported on first use, so that a program pays only for what it calls.
lazy from reelcut import metrics
lazy from reelcut.errors import DamagedError, DamageWarning, ReelcutError
lazy from reelcut.events.options import PaperEvents
lazy from reelcut.events.result import Events
lazy from reelcut.events.segment import segment_events
lazy from reelcut.export.events.formats import save_events
lazy from reelcut.export.events.json_file import load_events
lazy from reelcut.export.events.key_frames import save_key_frames
lazy from reelcut.export.events.split import split_events
lazy from reelcut.export.regions.volumes import save_labels
lazy from reelcut.pipelines import save_regions
lazy from reelcut.regions.options import PaperRegions
lazy from reelcut.regions.result import Regions
lazy from reelcut.regions.segment import iter_regions, segment_regions
lazy from reelcut.sources.timeline import Timeline

__version__ = "0.1.0"

__all__ = [
    "DamageWarning",
    "DamagedError",
    "Events",
    "PaperEvents",
    "PaperRegions",
    "ReelcutError",
    "Regions",
    "Timeline",
    "iter_regions",
    "load_events",
    "metrics",
    "save_events",
    "save_key_frames",
    "save_labels",
    "save_regions",
    "segment_events",
    "segment_regions",
    "split_events",
]
