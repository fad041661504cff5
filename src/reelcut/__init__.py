"""Segment video into events and regions, without training, on one CPU core."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reelcut import metrics as metrics
    from reelcut.errors import DamagedError as DamagedError
    from reelcut.errors import DamageWarning as DamageWarning
    from reelcut.errors import ReelcutError as ReelcutError
    from reelcut.events.options import PaperEvents as PaperEvents
    from reelcut.events.result import Events as Events
    from reelcut.events.segment import segment_events as segment_events
    from reelcut.export.events.formats import save_events as save_events
    from reelcut.export.events.json_file import load_events as load_events
    from reelcut.export.events.key_frames import save_key_frames as save_key_frames
    from reelcut.export.events.split import split_events as split_events
    from reelcut.export.regions.volumes import save_labels as save_labels
    from reelcut.pipelines import save_regions as save_regions
    from reelcut.regions.options import PaperRegions as PaperRegions
    from reelcut.regions.result import Regions as Regions
    from reelcut.regions.segment import iter_regions as iter_regions
    from reelcut.regions.segment import segment_regions as segment_regions
    from reelcut.sources.timeline import Timeline as Timeline

__version__ = "0.1.0"

# Each name is imported on first use, so that a program pays only for what it calls.
_HOMES = {
    "DamageWarning": "errors",
    "DamagedError": "errors",
    "Events": "events.result",
    "PaperEvents": "events.options",
    "PaperRegions": "regions.options",
    "ReelcutError": "errors",
    "Regions": "regions.result",
    "Timeline": "sources.timeline",
    "iter_regions": "regions.segment",
    "load_events": "export.events.json_file",
    "metrics": "metrics",
    "save_events": "export.events.formats",
    "save_key_frames": "export.events.key_frames",
    "save_labels": "export.regions.volumes",
    "save_regions": "pipelines",
    "segment_events": "events.segment",
    "segment_regions": "regions.segment",
    "split_events": "export.events.split",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'reelcut' has no attribute {name!r}")
        module = importlib.import_module(f"reelcut.{_HOMES[name]}")
        return module if name == _HOMES[name] else getattr(module, name)

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]
